import io
import json
import re
from html.parser import HTMLParser

import networkx as nx
import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

import gridscan_core as gs
from gridscan_core.report.exports.contents import Contents, Picture, contents
from gridscan_core.report.exports.recipe import Step, settings
from gridscan_core.report.exports.report import files, html_report
from gridscan_core.report.exports.tables import changes_table
from gridscan_core.report.figures.series import series_chart
from gridscan_core.report.verdicts import Verdict

HOSTILE = "</script><img src=x>{{ 7*7 }}<!--"


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text, self.scripts, self.styles = [], "", [], []
        self._inside = None
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self._inside = {"script": self.scripts, "style": self.styles}.get(tag)

    def handle_endtag(self, tag):
        self._inside = None

    def handle_data(self, data):
        if self._inside is None:
            self.text += data
        else:
            self._inside.append(data)


@pytest.fixture(scope="module")
def found():
    values = gs.simulate_stream(40, 1, effect=5).values
    return gs.detect_changes(gs.Stream(values, (HOSTILE,), pd.RangeIndex(40, name=HOSTILE)), n_resamples=39)


@pytest.fixture(scope="module")
def page(found):
    pictures = [
        Picture(f"heading {HOSTILE}", series_chart(found.data.sample.stream, [0], found=found)),
        Picture("unescaped", go.Figure(layout_title_text=HOSTILE), f"caption {HOSTILE}"),
    ]
    parts = Contents(
        verdict=gs.verdict(found),
        pictures=lambda: pictures,
        findings=changes_table(found).rename(columns={"at": f"column {HOSTILE}"}),
        notes=(f"note {HOSTILE}",),
    )
    used = settings(Step("found", gs.detect_changes, (), {"rng": 4321, "metric": HOSTILE}))
    return Page(html_report(parts, f"title {HOSTILE}", settings=used, code=f"code {HOSTILE}"))


def test_it_holds_verdict_seed_version_and_figures(page, found):
    verdict = gs.verdict(found)
    for part in (verdict.headline, *verdict.details, "seed (rng)4321", f"gridscan {gs.__version__}"):
        assert part in page.text
    assert len(page.scripts[0]) > 1e6, "Plotly itself is in the file"
    assert sum("Plotly.newPlot" in script for script in page.scripts[1:]) == 2


def test_names_stay_text(page):
    for start in ("title ", "heading ", "caption ", "column ", "metric", "note ", "code ", "level of "):
        assert start + HOSTILE in page.text
    assert "img" not in dict(page.tags)
    assert not any("<!--" in script or "<img" in script for script in page.scripts[1:])


def test_it_loads_nothing_and_forbids_loading(page):
    assert not any({"src", "href", "action", "data"} & set(attributes) for _, attributes in page.tags)
    assert not re.search(r"url\(|@import", "".join(page.styles))
    (policy,) = [
        each["content"] for _, each in page.tags if each.get("http-equiv") == "Content-Security-Policy"
    ]
    assert policy.startswith("default-src 'none'")
    assert not re.search(r"http|\*", policy)


def test_no_figure_offers_to_send_the_data_away(page):
    for script in page.scripts[1:]:
        assert json.loads(re.search(r'\{"displaylogo".*?\}', script)[0])["showSendToCloud"] is False


def test_the_same_analysis_gives_the_same_file_and_keeps_every_digit_of_a_coordinate():
    def report():
        findings = pd.DataFrame({"north": [15_812_345.25], "sure": np.array([False]), "p-value": [1 / 3]})
        pictures = [Picture("C", go.Figure())]
        parts = Contents(verdict=Verdict("found", "B", ()), pictures=lambda: pictures, findings=findings)
        return html_report(parts, "A")

    first = report()
    assert first == report()
    assert "<td>15812345.25</td><td>no</td><td>0.33</td>" in first


def saved(result, folder, **shown):
    gs.save_report(result, folder / "report.html", **shown)
    return Page((folder / "report.html").read_text("utf-8"))


def test_a_long_series_keeps_its_pairs_and_path_on_the_chosen_subgraph(tmp_path):
    found = gs.detect_changes(gs.simulate_stream(1_201, 2, effect=2).values, n_resamples=39)
    text = saved(found, tmp_path, subgraph="greedy", level=3).text
    for part in ("The ESPM path", "Greedy (closest pair first), number 3", "spaced rows of the 1,201"):
        assert part in text


def planted_grid():
    values = gs.simulate_lattice((16, 16), effect=0, radius=3).values
    return gs.scan_lattice(gs.plant_disk(values, center=(5, 9), radius=3, effect=4), n_resamples=39)


def injected_series():
    changed = gs.inject_change(gs.simulate_stream(40, 2, effect=0).values, start=20, effect=6)
    return gs.detect_changes(gs.remove_pattern(changed, period=4).stream, n_resamples=39)


@pytest.mark.parametrize("analyse", [planted_grid, injected_series])
def test_all_that_leaves_a_what_if_says_so(analyse):
    result = analyse()
    verdict, offered = gs.verdict(result), files(contents(result))
    made = {file.label: file.make() for file in offered}
    assert verdict.headline.startswith("What if: ")
    assert "not the data as they were given" in verdict.what_if
    assert verdict.what_if in str(verdict)
    assert verdict.what_if in Page(made["Report"]).text
    assert all(file.name.startswith("what-if-") for file in offered)
    for table in (gs.findings(result), pd.read_csv(io.BytesIO(made["Findings"]))):
        assert set(table["what if"]) == {verdict.what_if}
    if "Pairs" in made:
        assert nx.read_graphml(io.BytesIO(made["Pairs"])).graph["what_if"] == verdict.what_if
    else:
        assert np.loadtxt(io.BytesIO(made["Mask"]), delimiter=",")[5, 9] == 1


def test_data_as_they_were_given_are_not_marked(found):
    assert "what if" not in gs.findings(found)
    assert not any("what" in file.name for file in files(contents(found)))
    assert "What if" not in str(gs.verdict(found))


def test_what_has_no_report_or_is_not_there_is_refused(found, tmp_path):
    with pytest.raises(gs.InputError, match="needs a result that has a verdict"):
        saved(found.data, tmp_path)
    with pytest.raises(gs.InputError, match="band"):
        saved(planted_grid(), tmp_path, band="infrared")
