"""Dates and times of day, as people spell them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gridscan_core.errors import InputError
from gridscan_core.io.log import ReadingLog

# Formats for text whose separators have become single spaces.
_YEAR_FIRST = ("%Y %m %d", "%Y %m", "%m %Y", "%Y %b %d", "%Y %b")
_MONTH_NAMED = ("%d %b %Y", "%b %d %Y", "%d %b %y", "%b %Y", "%b %y")
_DAY_FIRST, _MONTH_FIRST = ("%d %m %Y", "%d %m %y"), ("%m %d %Y", "%m %d %y")
_CLOCKS = ("%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M:%S%p", "%I:%M%p")
_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[AaPp][Mm])?"
_SHAPE = (
    r"\d{1,4}[-/. 年]+\d{1,4}|\d+[-/. ]+[A-Za-z]{3}|[A-Za-z]{3,9}[-/., ]+\d|\d{4}[- ]?[QM]\d|Q\d[- ]\d{4}"
)
_MOSTLY = 0.8  # the share of a column's cells that must be dates for it to be a column of dates


def parse_dates(text: pd.Series, day_first: bool | None, log: ReadingLog) -> pd.Series | None:
    """The column as times, or None if it holds something else."""
    text = text.str.replace(r"^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? ", "", regex=True)
    glance = text.dropna().iloc[:200]
    if glance.empty or glance.str.match(_SHAPE).mean() < _MOSTLY:
        return None
    if glance.str.match(r"\d{4}-\d\d-\d\d").all():
        times = _parse_iso(text, log)
        if times.count() == text.count():
            return times
    days = _parse_days(text.str.replace(rf"[ T,]+{_CLOCK}.*$", "", regex=True), day_first, log)
    if days.count() < _MOSTLY * text.count():
        return None
    if not text.str.contains(":").any():
        return days
    clocks = parse_clocks(text.str.replace(rf"^.*?[ T]({_CLOCK}).*$", r"\1", regex=True))
    return days + clocks.fillna(pd.Timedelta(0))


def parse_clocks(text: pd.Series) -> pd.Series:
    """The time since midnight, or NaT."""
    clean = text.where(text.str.fullmatch(_CLOCK)).str.replace(" ", "").str.replace(",", ".")
    return _parse(clean, _CLOCKS) - pd.Timestamp("1900-01-01")


def _parse_iso(text: pd.Series, log: ReadingLog) -> pd.Series:
    text = text.str.replace(" UTC", "Z")
    times = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
    zoned = text[times.notna() & text.str.contains(r":\d\d(?:\.\d+)? ?(?:Z|[-+]\d\d:?(?:\d\d)?)$")]
    return times.dt.tz_convert(pd.Timestamp(zoned.iloc[0]).tz if len(zoned) else None)


def _parse(text: pd.Series, formats: Sequence[str]) -> pd.Series:
    """Each cell by the first format that fits it."""
    codes, spellings = pd.factorize(text)
    times = np.full(len(spellings) + 1, np.datetime64("NaT", "us"))  # the last is for the code of a gap, -1
    for form in formats:
        unread = np.flatnonzero(np.isnat(times[:-1]))
        if len(unread):
            times[unread] = pd.to_datetime(spellings[unread], format=form, errors="coerce").as_unit("us")
    return pd.Series(times[codes], index=text.index, name=text.name)


def _parse_days(written: pd.Series, day_first: bool | None, log: ReadingLog) -> pd.Series:
    text = written.str.replace(r"[-/.,\s年月日]+", " ", regex=True).str.strip()
    text = text.str.replace(r"([A-Za-z]{3})[a-z]+", r"\1", regex=True)
    text = text.str.replace(r"^(\d{4}) ?M(\d+)$", r"\1 \2", regex=True)
    if text.str.contains("Q").any():
        for quarter in range(1, 5):
            pattern = rf"^(\d{{4}}) ?Q{quarter}$|^Q{quarter} (\d{{4}})$"
            text = text.str.replace(pattern, rf"\1\2 {3 * quarter - 2}", regex=True)
    clear = _parse(text, _YEAR_FIRST + _MONTH_NAMED)
    by_day, by_month = (_parse(text.where(clear.isna()), forms) for forms in (_DAY_FIRST, _MONTH_FIRST))
    if by_day.equals(by_month):
        return clear.fillna(by_day)
    log.offer("day_first", day_first, (True, False))
    if day_first is None:
        day_first = _day_comes_first(written, by_day, by_month)
        log.offer("day_first", day_first, (True, False))
    log.note(f"The dates in “{written.name}” have the {'day' if day_first else 'month'} first.")
    return clear.fillna(by_day if day_first else by_month)


def _day_comes_first(written: pd.Series, by_day: pd.Series, by_month: pd.Series) -> bool:
    if by_day.count() != by_month.count():
        return bool(by_day.count() > by_month.count())
    example = written[by_day.notna() & (by_day != by_month)].iloc[0]
    if "." in example:
        return True
    if _evenly_spaced(by_day) != _evenly_spaced(by_month):
        return _evenly_spaced(by_day)
    raise InputError(
        f"The date “{example}” in “{written.name}” can have the day or the month first. "
        "Choose which (day_first)."
    )


def _evenly_spaced(times: pd.Series) -> bool:
    steps = times.dropna().drop_duplicates().sort_values().diff().dropna()
    return len(steps) >= 4 and steps.max() <= 4 * steps.min()
