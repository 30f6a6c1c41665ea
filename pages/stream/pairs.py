"""The matched pairs and the ESPM path."""

from dataclasses import replace
from typing import Any

import streamlit as st

import gridscan_core as gs
from gridscan_core.analyses.series import ChangesResult
from gridscan_core.published.espm import EspmResult
from gridscan_core.published.matched import matching_step
from gridscan_core.report.exports.contents.series import pair_pictures
from gridscan_core.report.exports.recipe import Step
from gridscan_core.report.verdicts.pairs import SUBGRAPHS
from gridscan_core.subgraphs.distances import MAX_ROWS
from pages.common.charts import show
from pages.common.controls import choose, slider, toggle
from pages.common.running import run
from pages.common.stream_controls import axes_choice


def matched_rows(prepared: Step) -> Step:
    """The rows that the slower tests and their pictures use: all, or of a long stream an even selection."""
    data = run(prepared)
    rows, step = len(data.published), matching_step(data)
    if step == 1:
        return prepared
    if rows <= MAX_ROWS and toggle(f"Match all {rows:,} rows, which is slower", "match_all", of_data=True):
        return prepared
    st.caption(f"The verdict uses every row. The pairs, and the tests in the tabs, use one row in {step:,}.")
    return replace(prepared, arguments=(Step("fewer", gs.every_nth, (*prepared.arguments, step)),))


def show_pairs(found: ChangesResult, matched: Step, pinned: EspmResult | None) -> dict[str, Any]:
    """Returns what is shown, as `gs.save_report` takes it."""
    columns = st.columns(3, vertical_alignment="bottom")
    with columns[1]:
        about = (
            "A matching pairs off all rows so that partners are as alike as can be. The others are "
            "cheaper ways to link similar rows."
        )
        subgraph = choose("Link rows by", "subgraph", SUBGRAPHS, help=about)
    step = Step("espm", gs.espm_test, (matched,), {"subgraph": subgraph})
    espm = run(step, "Matching the rows")
    with columns[0]:
        about = "Each matching is the best one that uses no pair of the earlier ones."
        level = slider(
            "Matching number", "level", (1, max(len(espm.path), 2)), 1, 1, help=about, of_data=True
        )
        level = min(level, len(espm.path))
    with columns[2]:
        axes = axes_choice(espm.data)

    pairs, path, arcs = pair_pictures(found, espm, subgraph, level, axes, pinned)
    left, right = st.columns(2)
    with left:
        show(pairs, "pairs")
    with right:
        show(path, "path")
    show(arcs, "arcs")
    return {"subgraph": subgraph, "espm": step, "level": level, "axes": axes}
