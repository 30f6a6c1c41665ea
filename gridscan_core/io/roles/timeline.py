"""Which of a table's columns say when each row was observed, and the order that follows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gridscan_core.errors import AmbiguityError
from gridscan_core.io.cells.columns import is_number, is_text, is_time, is_whole
from gridscan_core.io.cells.dates import looks_like_dates, numbered_dates, parse_dates, serial_dates
from gridscan_core.io.cells.days import full_years
from gridscan_core.io.cells.table import Table
from gridscan_core.io.log import ReadingLog, counted, listed
from gridscan_core.io.names import CALENDAR, DATE, PARTS, TIME, YEAR, mentions, named
from gridscan_core.io.roles.calendar import is_clock, months_of, with_calendar, with_clock
from gridscan_core.io.roles.counters import (
    disorder,
    is_even,
    is_identifier,
    is_monotonic,
    runs_like_time,
    unnamed_dates,
)

_OF_THE_SUBJECT = (
    r"birth\w*|born|dob|expiry|built|founded"  # dates that say nothing of when a row was observed
)
_IN_ORDER = 0.2  # the most disorder that a few series, one under another, can give


@dataclass(frozen=True, eq=False)
class Timeline:
    labels: pd.Series  # times, numbers or text, named for the axis
    columns: tuple[str, ...]  # the columns that they were made from
    is_certain: bool = True  # they are dates or years, so the rows can be sorted by them

    @property
    def is_named(self) -> bool:
        """Whether its column is called a time."""
        return named(self.columns[0], f"{DATE}|{TIME}|{CALENDAR}")


def find_timeline(table: Table, day_first: bool | None, log: ReadingLog) -> Timeline | None:
    """The best account of time in the table: dates or years, then other times, then row numbers."""
    frame = table.frame
    numbers = [name for name, column in frame.items() if is_number(column) and column.notna().any()]
    # A lone column of numbers is the data, whatever its name.
    names = [
        name
        for name in frame
        if name not in numbers
        or len(numbers) > 1
        or (named(name, f"{DATE}|{YEAR}") and len(frame.columns) > 1)
    ]
    found, questions = [], []
    for name in sorted(names, key=lambda name: name in numbers):
        if not mentions(name, _OF_THE_SUBJECT):
            try:
                found.append(_certain(frame, name, day_first, log))
            except AmbiguityError as question:
                questions.append(question)
    dated = [timeline for timeline in found if timeline and timeline.labels.nunique() > 1]
    # Beside dates that are in order, those in doubt are another column's business.
    if questions and not any(is_time(t.labels) and disorder(t.labels) < _IN_ORDER for t in dated):
        raise questions[0]
    others = _other_times(table, names)
    if not dated:
        return next(others, None)
    best = _best(dated, log)
    if best.labels.nunique() < len(frame) / 2 and not is_time(best.labels):  # years, beside finer labels
        return next((t for t in others if is_text(t.labels) and t.labels.is_unique), best)
    return best


def timeline_of(frame: pd.DataFrame, name: str, day_first: bool | None, log: ReadingLog) -> Timeline:
    """The timeline in a column that the user chose."""
    column = frame[name]
    return _certain(frame, name, day_first, log, is_chosen=True) or Timeline(
        column, (name,), is_number(column)
    )


def _certain(
    frame: pd.DataFrame, name: str, day_first: bool | None, log: ReadingLog, *, is_chosen: bool = False
) -> Timeline | None:
    column = frame[name]
    if not is_number(column):
        times = parse_dates(column, day_first, log) if is_text(column) else column
    elif _holds_years(column):
        times, used = with_calendar(column, frame)
        is_short = not is_time(times) and {0, 99} <= set(times)
        return Timeline(
            pd.Series(full_years(times.to_numpy()), times.index, name=name) if is_short else times,
            tuple(used),
        )
    elif column.isna().all() or named(name, PARTS["week"]):  # 202305 can be a week
        times = None
    elif is_chosen or named(name, f"{DATE}|{TIME}|{CALENDAR}"):
        times = numbered_dates(column, epochs=True)
        if (
            times is None
            and mentions(name, "date|datetime|datum|fecha")
            and (times := serial_dates(column)) is not None
        ):
            log.note(f"The numbers in “{name}” were read as a spreadsheet's dates.")
    else:
        times = unnamed_dates(column)
    if times is None:
        return None
    times, used = with_clock(times, frame, [name])
    return Timeline(times, tuple(used))


def _holds_years(column: pd.Series) -> bool:
    low, high = column.min(), column.max()
    if named(column.name, YEAR):
        return bool(high < 10_000)
    if not 1700 <= low <= high <= 2100:
        return False
    distinct = column.dropna().drop_duplicates()
    leads = column.name == "column 1" and is_monotonic(column) and distinct.diff().max() == 1
    return named(column.name, f"{DATE}|{TIME}|season") or (
        is_whole(distinct) and (leads or len(distinct) >= 5) and is_monotonic(distinct) and is_even(distinct)
    )


def _best(dated: list[Timeline], log: ReadingLog) -> Timeline:
    """The finest of those that the file is sorted by. If it is sorted by none, they must agree."""
    ordered = [timeline for timeline in dated if disorder(timeline.labels) < _IN_ORDER]
    finest = max(timeline.labels.nunique() for timeline in ordered or dated)
    fine = [timeline for timeline in ordered or dated if timeline.labels.nunique() > finest / 2]
    best = min(fine, key=lambda timeline: disorder(timeline.labels) if ordered else 0)
    ranks = best.labels.rank()
    if not ordered and any(ranks.corr(timeline.labels.rank()) < 0.9 for timeline in fine):
        names = [timeline.columns[0] for timeline in fine]
        log.ask(
            "time",
            (*names, False),
            f"Several columns hold dates ({listed(names)}). Choose the one that gives the order (time).",
        )
    return best


def _other_times(table: Table, names: list[str]) -> Iterator[Timeline]:
    """What labels the rows without proving their order."""
    frame = table.frame
    for name in names:
        column, timely = frame[name], named(name, f"{DATE}|{TIME}|{CALENDAR}")
        if is_text(column) and column.nunique() > 2:
            is_label = (
                timely
                and not column.str.fullmatch(r"[^:]{1,3}:.*").all()  # durations
                and (column.nunique() > len(frame) / 2 or column.str.contains(r"\d").all())
            )
            if is_label or is_clock(column) or looks_like_dates(column) or months_of(column) is not None:
                yield Timeline(column, (name,), is_certain=False)
        elif (
            is_number(column)
            and timely
            and (runs_like_time(column) or (named(name, DATE) and column.nunique() > 2))
        ):
            yield Timeline(column, (name,), is_certain=False)
    for name in names:
        column = frame[name]
        if column.is_unique and is_identifier(column, name in table.unnamed and table.has_header):
            yield Timeline(column.rename("row" if name in table.unnamed else name), (name,), is_certain=False)
    first = frame.iloc[:, 0]
    if (
        first.name in names
        and is_number(first)
        and len(first) >= 8
        and is_monotonic(first)
        and is_even(first)
    ):
        yield Timeline(first, (first.name,), is_certain=False)


def should_sort(timeline: Timeline) -> bool:
    """Sorting on a doubtful time could scramble the series, as where a week's number starts again at 1."""
    labels = timeline.labels.dropna()
    if is_number(labels) and not timeline.is_certain:
        is_shuffled = (
            is_even(labels) and disorder(labels) > _IN_ORDER and named(labels.name, f"{TIME}|{CALENDAR}")
        )
        return is_shuffled or (labels.is_monotonic_decreasing and labels.name != "row")
    return timeline.is_certain or _sort_keys(labels).is_monotonic_decreasing


def time_order(labels: pd.Series, log: ReadingLog) -> np.ndarray:
    """The positions of the rows, earliest first. A row without a time stays beside the row above it."""
    times = _sort_keys(labels).ffill().bfill()
    order = np.arange(len(times))
    if repeats := labels.dropna().duplicated().sum():
        what = f"The time of {counted(repeats, 'row')} is also that of another row."
        log.note(f"{what} All of them are kept.", matters=repeats > _IN_ORDER * len(labels))
    if times.hasnans or times.is_monotonic_increasing or _only_the_clock_goes_back(times):
        return order
    if times.is_monotonic_decreasing or _only_the_clock_goes_back(times[::-1]):
        log.note("The file has the newest row first, so the rows were reversed.")
        return order[::-1]
    log.note(f"The rows were not in order, and were sorted by “{labels.name}”.", matters=True)
    return times.argsort(kind="stable").to_numpy()


def _sort_keys(labels: pd.Series) -> pd.Series:
    """Text has an order only by a year or a number that each label has to itself, as in 2019/20 or Day 7."""
    if not is_text(labels):
        return labels
    if labels.str.replace(r"\d+$", "", regex=True).nunique() == 1 and labels.is_unique:
        return labels.str.extract(r"(\d+)$")[0].astype(float)
    years = labels.str.extract(r"^\D*((?:1[789]|20)\d\d)(?:[-/–]\d\d(?:\d\d)?)?\D*$")[0].astype(float)
    return years if years.count() == labels.count() and years.dropna().is_unique else years * np.nan


def _only_the_clock_goes_back(times: pd.Series) -> bool:
    """As when summer time ends, a clock of 12 hours has no a.m. or p.m., or the day ends at 00:00."""
    if not is_time(times) or times.dt.tz is not None:
        return False
    days, back = times.dt.normalize(), times.diff() < pd.Timedelta(0)
    landings = times[back]
    explained = (landings == days[back]) | (landings.dt.hour <= 3) & (
        times.shift()[back].dt.hour.isin([1, 2, 3, 12])
    )
    return bool(days.is_monotonic_increasing and explained.all() and back.mean() < _IN_ORDER)
