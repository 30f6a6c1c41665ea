"""Do two groups of rows differ?"""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

import gridscan_core as gs
from gridscan_core.inputs.rows import as_stream
from gridscan_core.inputs.subsets import group_names
from gridscan_core.report.exports import shapes, tables
from gridscan_core.report.exports.recipe import Step
from gridscan_core.report.figures.distributions import law_chart
from gridscan_core.report.figures.pairs import Plane, distances_chart, groups_chart
from gridscan_core.report.verdicts.changes import moment
from pages.common.charts import chart, open_tab
from pages.common.controls import choose, false_alarm_rate, resampling, slider, switch, toggle
from pages.common.messages import show_verdict
from pages.common.running import run
from pages.common.share import Download, share
from pages.common.sources import await_upload, stream_source
from pages.common.stream_controls import distance_options, plane_choice, point_out_distances
from pages.common.text import plain

LINKS = (
    "A spanning tree joins all rows by the shortest links (the test of Friedman and Rafsky). "
    "A matching pairs them off (Rosenbaum's cross-match test, whose p-value is exact)."
)

with st.sidebar:
    origin, grouping = st.container(), st.container()
    with st.expander("Expert settings"):
        alpha, options = false_alarm_rate(), distance_options() | resampling(dependence=False)
with origin:
    source = stream_source("seattle", key="samples")
if source is None:
    await_upload()
    st.stop()
stream = as_stream(run(source.data))
point_out_distances(stream, options)

with grouping:
    st.subheader("Groups")
    labelled = {f"Column “{name}”": name for name in stream.groups if len(group_names(stream, name)) > 1}
    column = choose("Take them from", "groups", labelled | {"Before and after a split": ""})
    if column:
        names = {name: name for name in group_names(stream, column)[:200]}
        pair = choose("Compare", "first", names), choose("With", "second", names, list(names)[1])
        groups = Step("groups", gs.column_groups, (source.data, column, *pair))
    else:
        rows = len(stream.values)
        start = min(
            max(rows * slider("Split at", "split", (1, 99), 50, 1, format="%d%%") // 100, 2), rows - 1
        )
        st.caption(f"The second group starts at {plain(moment(stream, start))}.")
        groups = Step("groups", gs.split_groups, (source.data, start))
    about = "Rows that follow each other in time tend to be alike, and the test then allows for that."
    timed = toggle(
        "Rows are in time order",
        "timed",
        not column or not isinstance(stream.index, pd.RangeIndex),
        help=about,
    )
    options["dependence"] = "auto" if timed else "none"
    test: Any = switch(
        "Link rows by",
        "links",
        {"A tree": gs.mst_test, "A matching": gs.crossmatch_test},
        help=LINKS,
        width="stretch",
    )
    trees = 1
    if test is gs.mst_test:
        about = "Each further tree avoids the links of the earlier ones. A few give more power than one."
        trees = slider("Trees", "trees", (1, 9), 1, 1, help=about)

step = Step("result", test, (source.data, groups), options)
if trees > 1:  # on the rows as that test prepared them, since fitting their noise is half the work
    step = Step("result", test, (replace(step, name="one_tree")["data"], groups), {"n_trees": trees})
result = run(step, "Linking the rows")
verdict = gs.verdict(result, alpha)
show_verdict(verdict)
picture = st.container()
with st.container(width=420):
    plane = plane_choice(result.data)
with picture:
    about = "Rows are linked by their values alone. If the groups differ, few links join one to the other."
    about += " What each row owes to earlier rows has been filtered out first." * bool(result.data.noise)
    chart(groups_chart(result, plane, height=420), "groups", caption=about)


def law() -> Any:
    return law_chart(result.law, int(result.statistic), "Links between the groups")


def figures() -> dict[str, Any]:
    return {
        "The links": groups_chart(result, Plane.of(result.data)),
        "Against chance": law(),
        "Distances": distances_chart(result),
    }


name, tab = open_tab(["Against chance", "Distances", "Share"], "samples_tab")
with tab:
    if name == "Against chance":
        chart(
            law(),
            "law",
            caption="How many links would join the groups if the labels were dealt out at random.",
        )
    elif name == "Distances":
        about = "The groups are alike just when these three curves agree (Maa, Pearl and Bartoszynski)."
        chart(distances_chart(result), "distances", caption=about)
    else:
        downloads: list[Download] = [
            ("Links", "links.graphml", lambda: shapes.graphml(result)),
            ("Data", "rows.csv", lambda: tables.to_csv(tables.stream_table(stream))),
        ]
        share(
            source,
            step,
            verdict,
            figures,
            downloads,
            notes=stream.notes,
            printed=(f"gs.verdict(result, {alpha})",),
        )
