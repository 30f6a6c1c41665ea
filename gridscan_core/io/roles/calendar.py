"""A time that is spread over columns: year, month and day, or a date and its time of day."""

import re

import numpy as np
import pandas as pd

from gridscan_core.io.cells.clocks import HALF_DAY, parse_clocks
from gridscan_core.io.cells.columns import is_number, is_text, is_whole
from gridscan_core.io.cells.days import calendar_days, full_years, month_number
from gridscan_core.io.names import PARTS, TIME, mentions, named
from gridscan_core.io.roles.counters import disorder

_RANGES = {
    "month": 12,
    "quarter": 4,
    "week": 53,
    "day": 31,
    "day of year": 366,
    "hour": 24,
    "minute": 59,
    "second": 60,
}
_CLOCK_NAMES = (
    r"time|zeit|uhrzeit|hour|hora|heure|clock|start|end|begin|finish|arrival|departure|sunrise|sunset"
)
_DURATION_NAMES = (
    r"duration|pace|lap|split|elapsed|wait(ing)?|response|cycle|run|sleep|hours|length|total|avg|average"
)


def months_of(text: pd.Series) -> pd.Series | None:
    """The numbers of the months, if the column holds nothing but their names."""
    names = text.dropna().unique()
    if (
        not is_text(text)
        or not 2 < len(names) <= 36
        or not all(month_number(n) and n.rstrip(".").isalpha() for n in names)
    ):
        return None
    return text.map({name: month_number(name) for name in names}).astype(float)


def with_calendar(years: pd.Series, frame: pd.DataFrame) -> tuple[pd.Series, list[str]]:
    """The dates that a column of years makes with the table's other columns, and all the columns used."""
    used = [years.name]
    month, quarter = _part(frame, "month", used), None
    day = _part(frame, "day", used) if month is not None else None
    offset = None
    if month is None and (offset := _part(frame, "day of year", used, PARTS["day"])) is None:
        week = _part(frame, "week", used)
        quarter = _part(frame, "quarter", used) if week is None else None
        if week is not None:
            fourth = pd.Series(_days(_filled(years, week), 1, 4), years.index)  # 4 January is in week 1
            offset = 7 * week - 3 - fourth.dt.day_of_week
    month = month if quarter is None else 3 * quarter - 2
    finer = next((part for part in (day, month, offset) if part is not None), None)
    if finer is None:
        return years, used
    days = _days(
        _filled(years, finer), 1 if month is None else _filled(month, finer), 1 if day is None else day
    )
    times = pd.Series(days, years.index, name="date").astype("datetime64[us]")
    times += pd.to_timedelta(0 if offset is None else offset - 1, "D")
    if times.count() < 0.8 * finer.count():
        return years, used[:1]
    return with_clock(times.rename("date"), frame, used)


def with_clock(days: pd.Series, frame: pd.DataFrame, used: list[str]) -> tuple[pd.Series, list[str]]:
    """With the time of day, where that has columns of its own."""
    local = days.dropna().dt.tz_localize(None)
    if not local.dt.normalize().equals(local):
        return days, used
    used, repeated = list(used), local.duplicated().any() or days.isna().mean() > 0.5
    for name in frame.columns.drop(used):
        if is_clock(frame[name], is_needed=repeated):
            seconds = parse_clocks(frame[name].str.replace(r" ?[-–] ?\d.*", "", regex=True))  # a span's start
            used.append(name)
            break
    else:
        seconds = _hours(frame, used) if repeated else None
    if seconds is None:
        return days, used
    return (_filled(days, seconds) + pd.to_timedelta(seconds, "s")).rename(days.name), used


def is_clock(text: pd.Series, *, is_needed: bool = False) -> bool:
    """Whether the column gives times of day, and not durations. It `is_needed` where dates repeat."""
    if not is_text(text) or mentions(text.name, _DURATION_NAMES):
        return False
    glance = text.dropna().iloc[:200].str.replace(r" ?[-–] ?\d.*", "", regex=True)
    seconds = parse_clocks(glance)
    if not seconds.notna().mean() > 0.95:
        return False
    if glance.str.contains(HALF_DAY).any() or (len(glance) >= 8 and disorder(seconds) < 0.15):
        return True
    # A time that something took is seldom many hours, or written with a leading zero.
    by_day = seconds.median() > 5 * 3600 and (
        glance.str.match("0").any() or glance.str.count(":").max() == 2 or seconds.max() < 20 * 3600
    )
    return mentions(text.name, _CLOCK_NAMES) and (is_needed or by_day)


def _hours(frame: pd.DataFrame, used: list[str]) -> pd.Series | None:
    """Seconds since midnight from columns of numbers: hour, minute and second, or one such as 1330."""
    if (hours := _part(frame, "hour", used)) is not None:
        minutes = _part(frame, "minute", used)
        seconds = None if minutes is None else _part(frame, "second", used)
        return 3600 * hours + (0 if minutes is None else 60 * minutes) + (0 if seconds is None else seconds)
    for name, column in frame.drop(columns=used).items():
        fits = (
            is_number(column) and is_whole(column) and 24 < column.max() <= 2400 and (column % 100 < 60).all()
        )
        if fits and named(name, f"{PARTS['hour']}|{TIME}") and disorder(column) < 0.3:
            used.append(name)
            return 3600 * (column // 100) + 60 * (column % 100)
    return None


def _part(frame: pd.DataFrame, part: str, used: list[str], other_names: str = "") -> pd.Series | None:
    """The numbers in the first unused column that has the part's name and range. It is added to `used`."""
    for name in frame.columns.drop(used)[:50]:
        column = frame[name]
        values = months_of(column) if part == "month" and is_text(column) else None
        if values is None and named(name, "|".join(filter(None, [PARTS[part], other_names]))):
            values = column.str.extract(r"^\D{0,8}(\d{1,3})$")[0].astype(float) if is_text(column) else column
        if values is None and name == _unnamed_after(used[-1]) and _fills_its_range(column, part):
            values = column
        if (
            values is not None
            and is_number(values)
            and is_whole(values)
            and values.dropna().between(0, _RANGES[part]).all()
        ):
            used.append(name)
            return values
    return None


def _unnamed_after(name: str) -> str | None:
    return f"column {int(name[7:]) + 1}" if re.fullmatch(r"column [0-9]+", name) else None


def _fills_its_range(column: pd.Series, part: str) -> bool:
    """Without a header, a month, day or hour is known by its place and by taking each of its values."""
    return part in ("month", "day", "hour") and column.nunique() == _RANGES[part]


def _filled(coarse: pd.Series, finer: pd.Series) -> pd.Series:
    """A year or a date is often written only where it changes."""
    return coarse.ffill().where(finer.notna()) if coarse.isna().mean() > 0.5 else coarse


def _days(years: pd.Series, months: pd.Series | int, days: pd.Series | int) -> np.ndarray:
    return calendar_days(*np.broadcast_arrays(full_years(years.to_numpy()), months, days))
