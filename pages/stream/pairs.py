"""The matched pairs and the ESPM path."""

from dataclasses import replace

import streamlit as st

import gridscan_core as gs
from gridscan_core.published.espm import EspmResult
from gridscan_core.report.exports.recipe import Step
from gridscan_core.report.figures.pairs import arcs_chart, pairs_chart
from gridscan_core.report.figures.paths import path_chart
from gridscan_core.report.verdicts.words import p_text
from gridscan_core.stream.changes.detect import most_matched
from gridscan_core.subgraphs.distances import MAX_ROWS
from pages.common.charts import chart
from pages.common.controls import choose, slider, toggle
from pages.common.running import run
from pages.common.stream_controls import plane_choice

THINNED_ROWS = 300
SUBGRAPHS = {
    "Best matchings": "matching",
    "Relaxed (half pairs allowed)": "relaxed",
    "Greedy (closest pair first)": "greedy",
    "Nearest neighbours": "neighbours",
    "Spanning trees": "trees",
}


def matched_rows(prepared: Step) -> Step:
    """The rows that the slower tests and their pictures use: all, or of a long stream an even selection."""
    data = run(prepared)
    if prepared.options["metric"] == "precomputed":
        return prepared
    rows, quick = len(data.published), most_matched(data)
    if rows <= quick:  # the verdict has matched these very rows already
        return prepared
    if rows <= MAX_ROWS and toggle(f"Match all {rows:,} rows, which is slower", "match_all"):
        return prepared
    step = -(-rows // min(quick, THINNED_ROWS))
    st.caption(f"The verdict uses every row. The pairs, and the tests in the tabs, use one row in {step:,}.")
    return replace(prepared, arguments=(Step("fewer", gs.every_nth, (*prepared.arguments, step)),))


def show_pairs(matched: Step, alpha: float, pinned: EspmResult | None) -> EspmResult:
    data, columns = run(matched), st.columns(3, vertical_alignment="bottom")
    with columns[1]:
        about = (
            "A matching pairs off all rows so that partners are as alike as can be. The others are "
            "cheaper ways to link similar rows."
        )
        subgraph = choose("Link rows by", "subgraph", SUBGRAPHS, help=about)
    espm = run(Step("espm", gs.espm_test, (matched,), {"subgraph": subgraph}), "Matching the rows")
    with columns[0]:
        about = "Each matching is the best one that uses no pair of the earlier ones."
        level = slider("Matching number", "level", (1, max(len(espm.path), 2)), 1, 1, help=about)
        level = min(level, len(espm.path))
    with columns[2]:
        plane = plane_choice(data)

    left, right = st.columns(2)
    with left:
        about = (
            "Rows are paired by their values alone. After a change, early rows pair with early ones and "
            "late with late."
        )
        about += " What each row owes to earlier rows has been filtered out first." * bool(data.noise)
        chart(pairs_chart(espm, plane, level), "pairs", "Similar rows, paired", about)
    with right:
        about = (
            "The path climbs while partners are closer in time than chance would put them, and past "
            "“Needed” that is a finding. Its peak is the ESPM (ensemble sum of pair maxima) test, "
            f"which on its own gives {p_text(espm.pvalue)}."
        )
        figure = path_chart(espm, alpha, level=level, beside=[("Pinned", pinned.path)] if pinned else [])
        chart(figure, "path", "The ESPM path", about)
    chart(
        arcs_chart(espm, level), "arcs", "The same pairs over time", "Few arcs cross the place of a change."
    )
    return espm
