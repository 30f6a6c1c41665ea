"""The published tests of two groups: a spanning tree or a matching of the rows."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

import gridscan_core as gs
from gridscan_core.report.exports.contents import samples
from gridscan_core.report.exports.recipe import Part, Step
from gridscan_core.report.verdicts.samples import links_summary
from pages.common.charts import show
from pages.common.controls import slider, switch
from pages.common.messages import show_verdict
from pages.common.running import run
from pages.common.share import share
from pages.common.sources import Source
from pages.common.stream_controls import axes_choice
from pages.common.text import plain
from pages.two_samples.grouping import Grouping

MOST_LINKED = 1_200  # rows, which are linked and drawn while a slider moves
LINKS = (
    "A spanning tree joins all rows by the shortest links (the test of Friedman and Rafsky). "
    "A matching pairs them off (Rosenbaum's cross-match test, whose p-value is exact)."
)
TREES = "Each further tree avoids the links of the earlier ones. A few give more power than one."


@dataclass(frozen=True, eq=False)
class Links:
    step: Step
    axes: list[str]


def show_links(
    data: Step | Part, grouping: Grouping, options: dict[str, Any], alpha: float, *, is_main: bool
) -> Links:
    """With `is_main`, theirs is the page's only verdict."""
    words, (left, middle, right) = st.container(), st.columns(3, vertical_alignment="bottom")
    options = options | {"dependence": "auto" if grouping.is_timed else "none", "max_rows": MOST_LINKED}
    with left:
        tests: dict[str, Any] = {"A tree": gs.mst_test, "A matching": gs.crossmatch_test}
        test = switch("Link rows by", "links", tests, help=LINKS, width="stretch")
    if test is gs.mst_test:
        with middle:
            options["n_trees"] = slider("Trees", "trees", (1, 9), 1, 1, help=TREES)
    step = Step("links", test, (data, grouping.two), options)
    result = run(step, "Linking the rows")
    verdict = gs.verdict(result, alpha)
    with words:
        if is_main:
            show_verdict(verdict)
        else:
            st.markdown(plain(links_summary(result)))
    with right:
        axes = axes_choice(result.data)
    show(samples.links_picture(result, axes), "groups", titled=False)
    return Links(step, axes)


def link_tab(name: str, links: Links, source: Source, alpha: float) -> None:
    result = run(links.step)
    if name == "Against chance":
        show(samples.law_picture(result), "law")
    elif name == "Distances":
        show(samples.distances_picture(result), "distances", titled=False)
    else:
        share(source, links.step, alpha=alpha, axes=links.axes)
