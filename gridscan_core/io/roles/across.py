"""Tables whose times run across the top."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from gridscan_core.io.cells.clocks import parse_clocks
from gridscan_core.io.cells.columns import is_number
from gridscan_core.io.cells.dates import looks_like_dates, numbered_dates, parse_dates
from gridscan_core.io.cells.days import month_number
from gridscan_core.io.cells.table import Table
from gridscan_core.io.log import ReadingLog, listed
from gridscan_core.io.names import PARTS, named

_YEAR = r"^(?:[^\W\d]+[ _.]?)?((?:1[789]|20)\d\d)(?:\.0|[-/]\d\d| ?[\[(].*|\*+| ?[a-z]{1,4}\.?)?$"
# As in "Week 3". T1 and T2 are as often thermometers.
_STEPS = r"time|hour|day|week|wk|month|year|period|visit|wave"
_FEWEST = 4  # columns


def times_across(table: Table, day_first: bool | None, log: ReadingLog) -> pd.Series | None:
    """The year or date of each column that is named for one, if most of the columns of numbers are."""
    names = _number_columns(table)
    years = names.str.extract(_YEAR)[0].astype(float).dropna()
    if _are_most(years, names) and years.is_unique and not looks_like_dates(names[years.index]):
        return years.rename("year")
    steps = names.str.extract(r"^(?P<unit>[^\W\d_]+)[ _]?(?P<number>\d+)$").dropna()
    if _are_most(steps, names) and steps.unit.nunique() == 1 and named(steps.unit.iloc[0], _STEPS):
        return steps.number.astype(float).rename(steps.unit.iloc[0])
    digits = names[names.str.fullmatch(r"\d{6,8}")].astype(float)
    if _are_most(digits, names) and (stamps := numbered_dates(digits, epochs=False)) is not None:
        return stamps.rename("date")
    dated = names[names.str.contains(r"\d\D+\d|\d{2}")]
    if not _are_most(dated, names) or not looks_like_dates(dated):
        return None
    times = parse_dates(dated.rename("the header"), day_first, log)
    return (dated if times is None else times.dropna()).rename("date")


def parts_across(table: Table) -> pd.Series | None:
    """Likewise for the parts of a year, a month or a day, as with a row a year and a column a month."""
    names, first = _number_columns(table), table.frame.iloc[:, 0]
    if (
        not table.has_header
        and table.frame.shape[1] == 13
        and is_number(first)
        and first.between(1700, 2100).all()
    ):
        return pd.Series(np.arange(1.0, 13), table.frame.columns[1:], name="month")
    if not _FEWEST <= len(names) <= 300:
        return None
    has_month = any(named(name, PARTS["month"]) for name in table.frame)
    numbers = names.str.extract(r"(?i)^(?:[dhm]|he|hour|day)?[ _]?(\d\d?)$")[0].astype(float).dropna()
    candidates = {
        "month": names[names.str.fullmatch(r"[^\W\d]{3,10}\.?")].map(month_number).dropna().astype(float),
        "quarter": names.str.extract(r"^Q([1-4])$")[0].astype(float).dropna(),
        "time": names[parse_clocks(names.where(names.str.contains(":"))).notna()],
        {12: "month", 24: "hour", 31: "day" if has_month else ""}.get(len(numbers), "") + " ": numbers,
    }
    for part, found in candidates.items():
        if part.strip() and _are_most(found, names) and found.is_unique:
            return found.rename(part.strip())
    return None


def _number_columns(table: Table) -> pd.Series:
    names = [name for name, column in table.frame.items() if is_number(column) and name not in table.unnamed]
    return pd.Series(names, names, dtype="str")


def _are_most(found: pd.Series | pd.DataFrame, names: pd.Series) -> bool:
    return len(found) >= _FEWEST and 2 * len(found) > len(names)


def unroll(table: Table, top: pd.Series, keep: list[str], log: ReadingLog) -> Table:
    """A row for each cell under `top`, beside the columns to `keep` and its part of the time."""
    frame = table.frame
    log.note(
        f"The columns {listed(top.index, 3)} are times, so each of their cells became a row.",
        matters=not table.has_header,
    )
    log.left_out(
        "column",
        [name for name in frame if name not in (*keep, *top.index)],
        "not one of the times",
        matters=True,
    )
    rows = np.repeat(np.arange(len(frame)), len(top))
    long = (
        frame[keep].iloc[rows].rename(columns=lambda name: re.sub(f"^({top.name}|value)$", r"\1 (2)", name))
    )
    long[top.name], long["value"] = np.tile(top.to_numpy(), len(frame)), frame[top.index].to_numpy().ravel()
    return replace(table, frame=long.set_axis(range(1, len(long) + 1)))
