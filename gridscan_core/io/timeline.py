"""Which of a table's columns say when each row was observed."""

from calendar import month_abbr
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gridscan_core.io.columns import as_text, is_identifier, is_number, is_text, is_whole, named
from gridscan_core.io.dates import parse_clocks, parse_dates
from gridscan_core.io.log import ReadingLog
from gridscan_core.io.table import Table

_YEAR = r"(fiscal |calendar )?year|yr|yyyy|jahr|année|annee|año|ano|anno"
_DATE = r"(.* )?(date|datetime|timestamp)( .*)?|datum|fecha"
_PARTS = {"month": "month|mon|mo|monat", "day": "day|tag", "hour": "hour|hr", "minute": "minute"}
_MONTHS = {name.lower(): float(number) for number, name in enumerate(month_abbr) if number}
_CALENDAR = "|".join([_YEAR, *_PARTS.values(), "week|quarter|qtr|doy|day of (year|week)|weekday"])
_TIME = (
    r"t|(elapsed )?time( ?\w+)?|zeit|elapsed|seconds|minutes|hours|days"
    r"|step|period|sample|frame|epoch|cycle|trial|run|batch"
)


@dataclass(frozen=True, eq=False)
class Timeline:
    labels: pd.Series  # times, numbers or text, named for the axis
    columns: tuple[str, ...]  # the columns that they were made from
    orders: bool = True  # whether the rows are to be sorted by them


def find_timeline(table: Table, day_first: bool | None, log: ReadingLog) -> Timeline | None:
    """The best account of time in the table: dates, then years, then other times, then row numbers."""
    frame = table.frame
    names = sorted(frame.columns, key=lambda name: not named(name, f"{_DATE}|{_TIME}"))
    for name in names:
        if (times := _as_times(frame[name], day_first, log)) is not None:
            return _with_clock(times, frame)
    measures = [name for name in frame if is_number(frame[name]) and frame[name].notna().any()]
    if len(measures) > 1:  # a lone column of numbers is the data, whatever its name
        for name in measures:
            if named(name, f"{_YEAR}|{_DATE}"):
                return _with_calendar(frame[name], frame)
        for name in measures:
            if named(name, f"{_TIME}|{_CALENDAR}") and _runs_like_time(frame[name]):
                return Timeline(frame[name], (name,))
    for name in names:
        timely = named(name, f"{_DATE}|{_TIME}|{_CALENDAR}") or _is_clock(frame[name])
        if timely and is_text(frame[name]) and frame[name].nunique() > len(frame) / 2:
            return Timeline(frame[name], (name,), orders=False)
    return _row_numbers(table) if len(measures) > 1 else None


def timeline_of(frame: pd.DataFrame, name: str, day_first: bool | None, log: ReadingLog) -> Timeline:
    """The timeline in a column that the user chose."""
    times = _as_times(frame[name], day_first, log)
    if times is not None:
        return _with_clock(times, frame)
    if is_number(frame[name]) and named(name, _YEAR):
        return _with_calendar(frame[name], frame)
    return Timeline(frame[name], (name,), orders=is_number(frame[name]))


def bookkeeping(table: Table) -> list[str]:
    """The columns of numbers that count time or rows, and so change along any series."""
    found = []
    for (name, column), written in zip(table.frame.items(), _written(table), strict=True):
        if not is_number(column):
            continue
        calendar = named(name, _CALENDAR) and is_whole(column.to_numpy())
        timer = named(name, f"{_TIME}|{_DATE}") and _runs_like_time(column)
        if calendar or timer or is_identifier(column, written):
            found.append(name)
    return found


def _written(table: Table) -> tuple[str | None, ...]:
    return table.header or (None,) * table.frame.shape[1]


def _row_numbers(table: Table) -> Timeline | None:
    for (name, column), written in zip(table.frame.items(), _written(table), strict=True):
        if is_identifier(column, written) and column.is_unique:
            # An identifier that is out of order names the rows; it does not say that they were shuffled.
            ordered = column.is_monotonic_decreasing and bool(written)
            return Timeline(column.rename(name if written else "row"), (name,), orders=ordered)
    first = table.frame.iloc[:, 0]
    if is_number(first) and len(first) >= 8 and first.is_monotonic_increasing and _is_even(first):
        return Timeline(first, (first.name,))
    return None


def _is_even(column: pd.Series) -> bool:
    with np.errstate(all="ignore"):
        steps = np.diff(np.sort(column.dropna().to_numpy()))
        return bool(len(steps) and steps[0] > 0 and np.allclose(steps, steps[0], rtol=0.02, atol=0))


def _runs_like_time(column: pd.Series) -> bool:
    """A column called "time" can also be a measurement, such as the time that a task took."""
    values = column.dropna().to_numpy()
    rises, falls = (values[1:] > values[:-1]).sum(), (values[1:] < values[:-1]).sum()
    return bool(min(rises, falls) < 0.1 * max(rises, falls)) or _is_even(column)


def _as_times(column: pd.Series, day_first: bool | None, log: ReadingLog) -> pd.Series | None:
    if is_text(column):
        return parse_dates(column, day_first, log)
    if not is_number(column):
        return column
    if not named(column.name, _DATE) or column.isna().all():
        return None
    if column.dropna().between(15_000, 80_000).all() and not named(column.name, ".*timestamp.*"):
        log.note(f"The numbers in “{column.name}” were read as a spreadsheet's dates.")
        return pd.to_datetime(column, unit="D", origin="1899-12-30").dt.round("s")
    if column.dropna().between(1500_01_01, 2200_12_31).all():
        times = pd.to_datetime(as_text(column), format="%Y%m%d", errors="coerce")
        return times if times.count() == column.count() else None
    return None


def _is_clock(column: pd.Series) -> bool:
    return is_text(column) and parse_clocks(column.iloc[:50]).notna().mean() > 0.8


def _with_clock(times: pd.Series, frame: pd.DataFrame) -> Timeline:
    """Add the time of day, where it has a column of its own."""
    if times.dropna().dt.normalize().equals(times.dropna()):
        for name in frame.columns.drop(times.name):
            if _is_clock(frame[name]):
                return Timeline((times + parse_clocks(frame[name])).rename(times.name), (times.name, name))
    return Timeline(times, (times.name,))


def _with_calendar(years: pd.Series, frame: pd.DataFrame) -> Timeline:
    """Add the month, day, hour and minute, where they have columns of their own."""
    parts = {"year": years}
    for part, pattern in _PARTS.items():
        name = next((name for name in frame if named(name, pattern)), None)
        if name is None:
            break
        column = frame[name]
        parts[part] = column if is_number(column) else as_text(column).str[:3].str.lower().map(_MONTHS)
    if len(parts) > 1 and all(part.between(0, 9999).all() for part in parts.values()):
        times = pd.to_datetime(pd.DataFrame({"day": 1} | parts), errors="coerce")
        if times.notna().all():
            return Timeline(times.rename("date"), tuple(part.name for part in parts.values()))
    return Timeline(years, (years.name,))
