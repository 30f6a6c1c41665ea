"""Which of a table's columns are tested, and which can split its rows into groups."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from gridscan_core.io.cells.columns import as_amounts, is_number, is_text
from gridscan_core.io.cells.dates import looks_like_dates
from gridscan_core.io.cells.table import Table
from gridscan_core.io.log import ReadingLog, listed
from gridscan_core.io.names import CALENDAR, DATE, named
from gridscan_core.io.roles.calendar import is_clock
from gridscan_core.io.roles.counters import IDENTIFIER, bookkeeping, is_monotonic
from gridscan_core.io.roles.summaries import derived_columns

_MANY = 12  # different values, which a few classes or a step do not come to


def amounts_in(frame: pd.DataFrame) -> pd.DataFrame:
    """The columns that can be tested, as floats: numbers, durations, and yes or no."""
    amounts = {}
    for name, column in frame.items():
        values = as_amounts(column) if is_text(column) and not is_clock(column) else column
        if values is not None and is_number(values) and values.notna().any():
            amounts[name] = values
    return pd.DataFrame(amounts, frame.index)


def choose_groups(frame: pd.DataFrame, given: Sequence[str] | None, log: ReadingLog) -> list[str]:
    filled = frame.columns[frame.notna().any()]
    log.left_out("column", frame.columns.drop(filled), "no values")
    groups = log.choose_columns("groups", given, [name for name in filled if is_text(frame[name])], filled)
    if groups:
        log.note(f"Usable as groups: {listed(groups)}.")
    return groups


def choose_variables(
    table: Table, amounts: pd.DataFrame, order: np.ndarray, given: Sequence[str] | None, log: ReadingLog
) -> list[str]:
    """The columns of `amounts` that are measurements. `order` sorts the rows by time."""
    if given is not None:
        chosen = log.choose_columns("columns", given, (), amounts.columns)
        log.left_out("column", amounts.columns.drop(chosen), "not chosen")
        return chosen
    views = [amounts] if (np.diff(order) > 0).all() else [amounts, amounts.iloc[order]]
    found = {name for view in views for name in bookkeeping(replace(table, frame=view))}
    if all(name in found or amounts[name].nunique() == 1 for name in amounts):
        # With nothing else to test, only a name can show that a rising column is no measurement.
        found = {name for name in found if named(name, f"{IDENTIFIER}|{DATE}|{CALENDAR}")}
    counters = [name for name in amounts if name in found]
    derived = derived_columns(amounts.drop(columns=counters))
    log.left_out("column", counters, "a clock, a counter or an identifier", matters=True)
    log.left_out("column", derived, "sums or averages of other values", matters=True)
    chosen = amounts.columns.drop([*counters, *derived])
    if one_way := [name for name in chosen if _runs_one_way(views[-1][name].dropna())]:
        what = (
            f"The values of {listed(one_way, 3)} only go one way, like those of a counter or a running total"
        )
        log.note(f"{what}, so a drift there is no surprise.", matters=True)
    return log.choose_columns("columns", None, chosen, amounts.columns)


def _runs_one_way(values: pd.Series) -> bool:
    return values.nunique() >= _MANY and is_monotonic(values)


def unread_columns(frame: pd.DataFrame) -> list[str]:
    """The columns of text that seem to hold figures, in a spelling that is not known."""
    texts = {name: column.dropna().iloc[:200] for name, column in frame.items() if is_text(column)}
    return [
        name
        for name, text in texts.items()
        if text.nunique() >= _MANY
        and text.str.match(r"\W{0,3}\d").mean() > 0.9
        and not (looks_like_dates(text) or is_clock(text) or named(name, IDENTIFIER))
    ]
