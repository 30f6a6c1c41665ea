"""The manual's examples run, and its links lead somewhere."""

import inspect
import re
import typing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gridscan_core as gs

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:|mailto:)([^)#\s]+)")


def names(path):
    return path.name


@pytest.fixture
def _users_folder(tmp_path, monkeypatch):
    """Examples may write files here, and read the two that the manual speaks of as the user's own."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    plots = pd.DataFrame(np.ndindex(2, 10, 12), columns=["year", "row", "col"]) + np.array([1923, 1, 1])
    plots.assign(**{"yield": rng.normal(size=len(plots))}).to_csv("trial.csv", index=False)
    days = pd.DataFrame({"date": pd.date_range("2024", periods=60), "flow": rng.gamma(9, size=60)})
    days.to_excel("gauge.xlsx", sheet_name="2024", index=False)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))], ids=names
)
@pytest.mark.usefixtures("_users_folder")
def test_the_examples_run_from_top_to_bottom(page):
    text, namespace = page.read_text("utf-8"), {}
    for example in EXAMPLE.finditer(text):
        lines_above = "\n" * text.count("\n", 0, example.start(1))  # so that an error names the page's line
        exec(compile(lines_above + example[1], page, "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=names)
def test_links_and_pictures_exist(page):
    targets = LINK.findall(EXAMPLE.sub("", page.read_text("utf-8")))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_page_has_a_line_for_each_public_name_and_no_other():
    table = (ROOT / "docs/api.md").read_text("utf-8").partition("## Names")[2]
    assert sorted(re.findall(r"^\| `(\w+)` \|", table, re.MULTILINE)) == sorted(gs.__all__)


@pytest.mark.parametrize("page", PAGES, ids=names)
def test_links_to_sections_name_a_heading(page):
    for target, section in re.findall(r"\]\(([\w./-]*)#([^)]+)\)", page.read_text("utf-8")):
        text = EXAMPLE.sub("", (page.parent / (target or page.name)).read_text("utf-8"))
        headings = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
        assert section in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("name", [name for name in gs.__all__ if inspect.isfunction(getattr(gs, name))])
def test_a_public_function_is_documented_and_its_result_type_is_public(name):
    function = getattr(gs, name)
    sections = set(re.findall(r"^(\w+)\n-+$", inspect.getdoc(function), re.MULTILINE))
    assert {"Parameters", "Examples"} <= sections
    assert {"Returns", "Yields"} & sections
    returned = typing.get_type_hints(function)["return"]
    if returned.__module__.startswith("gridscan_core"):
        assert returned.__name__ in gs.__all__
