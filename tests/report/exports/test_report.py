import json
import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

import gridscan_core as gs
from gridscan_core.report.exports.recipe import Step, settings
from gridscan_core.report.exports.report import html_report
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
    figures = {
        f"heading {HOSTILE}": series_chart(found.data.sample.stream, [0], found=found),
        "unescaped": go.Figure(layout_title_text=HOSTILE),
    }
    return Page(
        html_report(
            f"title {HOSTILE}",
            gs.verdict(found),
            figures,
            findings=changes_table(found).rename(columns={"at": f"column {HOSTILE}"}),
            settings=settings(Step("found", gs.detect_changes, (), {"rng": 4321, "metric": HOSTILE})),
            notes=(f"note {HOSTILE}",),
            code=f"code {HOSTILE}",
        )
    )


def test_it_holds_verdict_seed_version_and_figures(page, found):
    verdict = gs.verdict(found)
    for part in (verdict.headline, *verdict.details, "seed (rng)4321", f"gridscan {gs.__version__}"):
        assert part in page.text
    assert len(page.scripts[0]) > 1e6, "Plotly itself is in the file"
    assert sum("Plotly.newPlot" in script for script in page.scripts[1:]) == 2


def test_names_stay_text(page):
    for start in ("title ", "heading ", "column ", "metric", "note ", "code ", "level of "):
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
        findings = pd.DataFrame({"north": [15_812_345.25], "significant": np.array([False])})
        return html_report("A", Verdict("found", "B", ()), {"C": go.Figure()}, findings=findings)

    first = report()
    assert first == report()
    assert "<td>15812345.25</td><td>no</td>" in first
