"""The controls that split the rows into groups."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

import gridscan_core as gs
from gridscan_core.inputs.grouped import MAX_GROUPS
from gridscan_core.inputs.labels import grouping_columns, pairing_columns
from gridscan_core.inputs.rows import as_stream
from gridscan_core.inputs.subsets import group_names
from gridscan_core.report.exports.recipe import Part, Step
from gridscan_core.report.verdicts.changes import moment
from pages.common import view
from pages.common.controls import choose, slider, toggle
from pages.common.running import run
from pages.common.text import plain

MOST_OFFERED = 200  # groups in a list


@dataclass(frozen=True, eq=False)
class Grouping:
    by: Step | str  # for `compare_groups`
    options: dict[str, Any]  # likewise
    two: Step  # the labels of the two groups that are linked
    is_timed: bool  # whether the links are to allow for memory


def choose_groups(data: Step | Part, stream: gs.Stream) -> Grouping:
    st.subheader("Groups")
    columns = run(Step("columns", grouping_columns, (Step("stream", as_stream, (data,)), MOST_OFFERED)))
    offered = {f"Column “{name}”": name for name in columns} | {"Before and after a split": ""}
    column = choose("Take them from", "groups", offered, of_data=True)
    by, two, options = _from_column(data, column) if column else _from_split(data, stream)
    about = "Rows that follow each other in time tend to be alike, and the tests then allow for that."
    has_times = not column or not isinstance(stream.index, pd.RangeIndex)
    is_timed = toggle("Rows are in time order", "timed", has_times, help=about, of_data=True)
    # With no times the switch starts off, and the comparison is left to its own default.
    options |= {"dependence": "none"} if has_times and not is_timed else {}
    return Grouping(by, options, two, is_timed)


def _from_column(data: Step | Part, column: str) -> tuple[Step | str, Step, dict[str, Any]]:
    names = {name: name for name in run(Step("names", group_names, (data, column)))}
    is_all = len(names) == 2
    if 2 < len(names) <= MAX_GROUPS:
        is_chosen = bool({"first", "second"} & view.current().settings.keys())  # by a link
        is_chosen = st.session_state.setdefault(f"chosen_{view.current().arrival}", is_chosen)
        is_all = toggle(f"Compare all {len(names)} groups", "all", not is_chosen, of_data=True)
    first, second = list(names)[:2]
    if len(names) > 2:
        first = choose("Link the rows of" if is_all else "Compare", "first", names, of_data=True)
        others = {name: name for name in names if name != first}
        second = choose("With", "second", others, of_data=True)
    two, options = Step("groups", gs.column_groups, (data, column, first, second)), {}
    if units := run(Step("units", pairing_columns, (data, column))):
        about = "The subject or the day that rows of different groups share. Each is then its own control."
        offered = {"Nothing named": ""} | {f"Column “{name}”": name for name in units}
        unit = choose("Rows are paired by", "paired", offered, help=about, of_data=True)
        options = {"paired_by": unit} if unit else {}
    return column if is_all else two, two, options


def _from_split(data: Step | Part, stream: gs.Stream) -> tuple[Step | str, Step, dict[str, Any]]:
    rows = len(stream.values)
    percent = slider("Split at", "split", (1, 99), 50, 1, format="%d%%", of_data=True)
    start = min(max(rows * percent // 100, 2), rows - 1)
    st.caption(f"The second group starts at {plain(moment(stream, start))}.")
    labels = Step("groups", gs.split_groups, (data, start))
    return labels, labels, {}
