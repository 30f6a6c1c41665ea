"""A column -> times, where they are certain. A column that leaves doubt stays as it is."""

from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gridscan_core.io.cells.clocks import CLOCK, parse_clocks, with_offsets
from gridscan_core.io.cells.days import calendar_days, day_fields, days_by_reading
from gridscan_core.io.log import ReadingLog

_STAMP = (
    rf"^(?P<day>.*?\d.*?)(?:(?:[ T,_:]+|\s+at\s+)(?P<clock>{CLOCK})(?: ?Uhr)?"
    r" ?(?P<zone>Z|(?:UTC|GMT)?[-+]\d\d?:?(?:\d\d)?|[A-Z]{3,4})?"
    r"(?: \(.*\)|\[.*\]| [A-Z]{3,4})?(?P<year> \d{4})?)?$"
)
# Other ways to put a day and its time together, each with the usual way.
_REWRITES = {
    "[\xa0\u202f]": " ",
    r"(\d+[-./]\d+[-./]\d+[ T_]\d\d?)[-.](\d\d)(?:[-.](\d\d))?$": r"\1:\2:\3",
    r"^(\d{8}|\d{4}-\d\d-\d\d)[ T_:](\d\d)(\d\d)(\d\d)?$": r"\1 \2:\3:\4",
    rf"^({CLOCK}),? (.*\d{{4}}.*)$": r"\2 \1",
}
_MOSTLY = 0.8  # the share of a column's cells that must be dates for it to be a column of dates
_ENOUGH = 5  # different dates, before their spacing is evidence of how to read them
_DAY_FIRST, _MONTH_FIRST, _YEAR_FIRST = range(3)
_EPOCH = (3e8, 4.2e9)  # seconds since 1970, from 1979 to 2103


def looks_like_dates(text: pd.Series) -> bool:
    known = text.dropna()
    glance = known.iloc[:: len(known) // 60 + 1].str.slice(0, 80)
    days = _split(glance.astype("str")).day
    return bool(len(days) and np.mean([bool(day_fields(day)[0]) for day in days]) >= _MOSTLY)


def parse_dates(text: pd.Series, day_first: bool | None, log: ReadingLog) -> pd.Series | None:
    """The column as times, or None if it holds something else or its dates are in doubt."""
    glance = text.dropna().iloc[:200]
    if len(glance) and glance.str.fullmatch(r"\d{4}-\d\d-\d\d([T ][\d:.]+)?|\d{8}T\d{4,6}").all():
        try:
            return pd.to_datetime(text, format="ISO8601")
        except ValueError:  # some later cell needs the slower rules
            pass
    if not looks_like_dates(text):
        return None
    parts = _split(text)
    days = _parse_days(parts.day.where(text.notna()).rename(text.name), day_first, log)
    if days is None:
        return None
    codes, clocks = pd.factorize(parts.clock)
    seconds = parse_clocks(pd.Series(clocks)).mask(clocks == "", 0).to_numpy()[codes]
    return with_offsets(days + pd.to_timedelta(seconds, "s").round("us"), parts.zone).rename(text.name)


def _split(text: pd.Series) -> pd.DataFrame:
    cells = pa.array(text, pa.large_string())
    for pattern, usual in _REWRITES.items():
        cells = pc.replace_substring_regex(cells, pattern, usual)
    cells = pc.utf8_rtrim(cells, ":")
    day, clock, zone, year = (
        pd.array(p.fill_null(""), "str") for p in pc.extract_regex(cells, _STAMP).flatten()
    )
    return pd.DataFrame({"day": day + year, "clock": clock, "zone": zone}, text.index)


def _parse_days(text: pd.Series, day_first: bool | None, log: ReadingLog) -> pd.Series | None:
    codes, written = pd.factorize(text)
    spellings = [day_fields(spelling[:80]) for spelling in written]
    shapes = Counter(shape for shape, _ in spellings if shape)
    if not shapes or _lack_a_year(spellings, shapes) or _are_seasons(spellings):
        return None
    readings = {r: days_by_reading(spellings, r) for r in (_DAY_FIRST, _MONTH_FIRST, _YEAR_FIRST)}
    two_ways = not np.array_equal(readings[_DAY_FIRST], readings[_MONTH_FIRST], equal_nan=True)
    if two_ways and day_first is not None:
        log.choose("day_first", day_first, None, (True, False))
        del readings[_MONTH_FIRST if day_first else _DAY_FIRST]
        readings = readings if "nnn" in shapes else {r: readings[r] for r in readings if r != _YEAR_FIRST}
    best = _best_readings(readings, written[0])
    columns = [pd.Series(np.append(readings[r], np.datetime64("NaT", "D"))[codes], text.index) for r in best]
    if len(best) > 1:
        if all(column.dropna().is_monotonic_increasing for column in columns):  # nothing depends on it
            log.offer("day_first", None, (True, False))
            return None
        example = written[np.argmax(readings[best[0]] != readings[best[1]])]
        question = f"The date “{example}” in “{text.name}” can have the day or the month first."
        log.ask("day_first", (True, False), f"{question} Choose which (day_first).")
    days = columns[0].astype("datetime64[us]")
    if days.count() < _MOSTLY * text.count() or _in_doubt(days, readings, best[0], shapes):
        return None
    if two_ways:
        log.offer("day_first", {_DAY_FIRST: True, _MONTH_FIRST: False}.get(best[0]), (True, False))
        log.note(f"The dates in “{text.name}” have the {('day', 'month', 'year')[best[0]]} first.")
    return days


def _lack_a_year(spellings: list[tuple[str, list[int]]], shapes: Counter[str]) -> bool:
    """The 23 of "Jan 23" is a year only if no day can be, or if the month changes far oftener."""
    if shapes.most_common(1)[0][0] not in ("Mn", "nM"):
        return False
    pairs = np.array(
        [numbers[:: 1 if shape == "Mn" else -1] for shape, numbers in spellings if shape in ("Mn", "nM")]
    )
    months, numbers = (np.diff(pairs, axis=0) != 0).sum(axis=0)
    return bool(pairs[:, 1].min() >= 1 and pairs[:, 1].max() <= 31 and months < 2 * numbers)


def _are_seasons(spellings: list[tuple[str, list[int]]]) -> bool:
    """As in 2001-02 and 2002-03."""
    return all(
        shape == "Yn" and (numbers[0] + 1) % 100 == numbers[1] for shape, numbers in spellings if shape
    )


def _best_readings(readings: dict[int, np.ndarray], example: str) -> list[int]:
    """Those that make the most dates, and of them those whose dates are far the most evenly spaced."""
    valid = {r: days[~np.isnat(days)].astype(int) for r, days in readings.items()}
    most, best = max(map(len, valid.values())), list[int]()
    for r, days in valid.items():
        if len(days) == most and not any(np.array_equal(days, valid[other]) for other in best):
            best.append(r)
    if len(best) > 1 and len(np.unique(valid[best[0]])) >= _ENOUGH:
        gaps = {r: np.diff(np.unique(valid[r])) for r in best}
        unevenness = {r: steps.max() / np.median(steps) for r, steps in gaps.items()}
        best = [r for r in best if unevenness[r] < 4 * min(unevenness.values())]
        # Failing that, a file is not in order by chance.
        ordered = [
            r for r in best if len(valid[r]) >= 2 * _ENOUGH and len(set(np.sign(np.diff(valid[r])))) == 1
        ]
        best = ordered or best
    if _YEAR_FIRST in best and len(best) > 1:
        # 23-01-05 to 23-01-28 are days in a row, and not years in a row. Years start on 1 January.
        spans = {r: np.ptp(valid[r]) for r in best}
        is_shortest = min(spans, key=spans.__getitem__) == _YEAR_FIRST and not example.startswith(
            ("01", "1/", "31")
        )
        best = [_YEAR_FIRST] if is_shortest and most >= _ENOUGH else best[:-1]
    return best[:1] if "." in example else best  # where dates have dots, the day comes first


def _in_doubt(days: pd.Series, readings: dict[int, np.ndarray], chosen: int, shapes: Counter[str]) -> bool:
    """Whether some cells are read in another way than the rest, so that sorting could scramble them."""
    if any((np.isnat(readings[chosen]) & ~np.isnat(readings[r])).any() for r in readings if r != _YEAR_FIRST):
        return True
    # A spreadsheet converts the dates that it can read its own way, and leaves the others as text.
    mixed = len(shapes) > 1 and bool({"nnY", "nnn"} & set(shapes))
    crowded = not any("Y" in shape for shape in shapes) and days.dt.year.nunique() > 95
    known = days.dropna()
    return (mixed or crowded) and not (known.is_monotonic_increasing or known.is_monotonic_decreasing)


def numbered_dates(column: pd.Series, *, epochs: bool) -> pd.Series | None:
    """Times that are written as numbers: 20230131 or 202301, and with `epochs` seconds since 1970."""
    low, high = column.min(), column.max()
    for digits in (6, 7, 8, 10, 12, 14):
        unit = 10.0 ** (digits - 4)
        if low >= 1700 * unit and high < 2200 * unit and (column.dropna() % 1 == 0).all():
            times = _stamps(column, digits)
            if times.count() == column.count():
                return times
    for scale in (1, 1e3, 1e6, 1e9) if epochs else ():
        if _EPOCH[0] * scale < low and high < _EPOCH[1] * scale:
            return pd.to_datetime((column / scale * 1e6).round(), unit="us", utc=True)
    return None


def serial_dates(column: pd.Series) -> pd.Series | None:
    """A spreadsheet's count of days, from 1941 to 2119."""
    if not column.dropna().between(15_000, 80_000).all():
        return None
    return pd.to_datetime(column, unit="D", origin="1899-12-30").dt.round("s")


def _stamps(column: pd.Series, digits: int) -> pd.Series:
    if digits == 7:
        return pd.to_datetime(column.astype("Int64").astype("str"), format="%Y%j", errors="coerce")
    full = column.to_numpy() * 10.0 ** (14 - digits) + (1e6 if digits == 6 else 0)
    month, day, hour, minute, second = (full // 10**power % 100 for power in (8, 6, 4, 2, 0))
    seconds = np.where(
        (hour <= 24) & (minute < 60) & (second <= 60), 3600 * hour + 60 * minute + second, np.nan
    )
    days = pd.Series(calendar_days(full // 1e10, month, day), column.index, name=column.name)
    return (days + pd.to_timedelta(seconds, "s")).astype("datetime64[us]")
