"""Do two groups of rows differ?"""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

import gridscan_core as gs
from gridscan_core.inputs.rows import as_stream
from gridscan_core.inputs.subsets import group_names
from gridscan_core.report.exports.contents import samples
from gridscan_core.report.exports.recipe import Step
from gridscan_core.report.verdicts.changes import moment
from pages.common.charts import show
from pages.common.controls import choose, false_alarm_rate, open_tab, resampling, slider, switch, toggle
from pages.common.messages import show_verdict
from pages.common.running import run
from pages.common.share import share
from pages.common.sources import await_upload, stream_source
from pages.common.stream_controls import axes_choice, distance_options, point_out_distances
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
    column = choose("Take them from", "groups", labelled | {"Before and after a split": ""}, of_data=True)
    if column:
        names = {name: name for name in group_names(stream, column)[:200]}
        first = choose("Compare", "first", names, of_data=True)
        second = choose("With", "second", names, list(names)[1], of_data=True)
        groups = Step("groups", gs.column_groups, (source.data, column, first, second))
    else:
        rows = len(stream.values)
        percent = slider("Split at", "split", (1, 99), 50, 1, format="%d%%", of_data=True)
        start = min(max(rows * percent // 100, 2), rows - 1)
        st.caption(f"The second group starts at {plain(moment(stream, start))}.")
        groups = Step("groups", gs.split_groups, (source.data, start))
    about = "Rows that follow each other in time tend to be alike, and the test then allows for that."
    timed = toggle(
        "Rows are in time order",
        "timed",
        not column or not isinstance(stream.index, pd.RangeIndex),
        help=about,
        of_data=True,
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
show_verdict(gs.verdict(result, alpha))
picture = st.container()
with st.container(width=420):
    axes = axes_choice(result.data)
with picture:
    show(samples.links_picture(result, axes), "groups", titled=False)

name, tab = open_tab(["Against chance", "Distances", "Share"], "samples_tab")
with tab:
    if name == "Against chance":
        show(samples.law_picture(result), "law", titled=False)
    elif name == "Distances":
        show(samples.distances_picture(result), "distances", titled=False)
    else:
        share(source, step, alpha=alpha, axes=axes)
