"""The period of each row of a map."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from gridscan_core.errors import InputError
from gridscan_core.io import limits
from gridscan_core.io.cells.columns import is_number, is_text, is_time, is_whole
from gridscan_core.io.cells.table import Table
from gridscan_core.io.log import ReadingLog
from gridscan_core.io.names import CALENDAR, DATE, TIME, named, natural_order
from gridscan_core.io.roles.calendar import months_of
from gridscan_core.io.roles.events import PERIODS
from gridscan_core.io.roles.timeline import Timeline, find_timeline, timeline_of
from gridscan_core.places import Model

# Rows with dates of their own are gathered until a period holds so many, or its trend would explain them all.
ROWS_IN_A_PERIOD = 20
_REMEDY = "Choose a longer period (per), keep a part, or add up over time (time=False)."

TimeOptions = tuple[str | Literal[False] | None, str | None, bool | None]  # time, per and day_first


def find_periods(
    table: Table, place: np.ndarray, model: Model, options: TimeOptions, log: ReadingLog
) -> tuple[np.ndarray, pd.Index | None]:
    """The number of each row's period, or −1 if it has none, and the periods in order."""
    (time, per, day_first), frame = options, table.frame
    log.choose("time", time, False, (*frame.columns, False))
    if time is None:
        timeline = _guess(table, place, model, day_first, log)
    else:
        timeline = timeline_of(frame, time, day_first, log) if time else None
    if per is not None and (timeline is None or not is_time(timeline.labels)):
        raise InputError("per gathers dates into periods, so it needs a column of dates (time).")
    if timeline is None:
        return np.zeros(len(frame), np.int64), None
    log.offer("time", timeline.columns[0], (*frame.columns, False))
    labels = _gathered(timeline.labels, place, per, log) if is_time(timeline.labels) else timeline.labels
    periods = _in_order(labels.dropna().drop_duplicates())
    if len(periods) < 2:
        raise InputError(
            f"“{labels.name}” gives fewer than two periods. Choose another column, or time=False."
        )
    limits.check(len(periods), limits.MAX_PERIODS, "periods", _REMEDY)
    limits.check(len(periods) * (place.max() + 1), limits.MAX_PLACE_PERIODS, "places times periods", _REMEDY)
    log.note(f"“{labels.name}” gives the time, in {len(periods):,} periods.")
    period = periods.get_indexer(labels)
    return period, periods.astype(np.int64) if is_number(labels) and is_whole(labels) else periods


def _guess(
    table: Table, place: np.ndarray, model: Model, day_first: bool | None, log: ReadingLog
) -> Timeline | None:
    frame = table.frame
    if not frame.shape[1]:
        return None
    # The finder takes a lone column of numbers for the data, so it gets two that cannot be time.
    found = find_timeline(replace(table, frame=frame.assign(**{" a": 0.0, " b": 0.0})), day_first, log)
    if found is None or not found.is_certain:
        called = [
            name for name in frame if named(name, f"{DATE}|{TIME}|{CALENDAR}") and frame[name].nunique() > 1
        ]
        found = timeline_of(frame, called[0], day_first, log) if called else None
    if found is None:
        return None
    if _places_recur(found.labels, place):
        return found
    # With one count for each place, a date says when that was reported, not when the cases fell.
    is_dated = is_time(found.labels) or found.is_certain
    if model != "poisson" and is_dated and not found.labels.hasnans and len(frame) >= 2 * ROWS_IN_A_PERIOD:
        return found
    log.left_out("column", [found.labels.name], "it does not follow the places through time", matters=True)
    return None


def _places_recur(labels: pd.Series, place: np.ndarray) -> bool:
    return bool(labels.groupby(place).nunique().mean() >= 1.5)


def _gathered(times: pd.Series, place: np.ndarray, per: str | None, log: ReadingLog) -> pd.Series:
    """Dates that the places share are periods already. Others are gathered by the calendar."""

    def starts(per: str) -> pd.Series:
        return times.dt.tz_localize(None).dt.to_period(PERIODS[per][0]).dt.start_time

    guess, places = None, place.max() + 1
    if len(times) / times.nunique() < min(ROWS_IN_A_PERIOD, places / 2) or not _places_recur(times, place):
        most = min(len(times) / ROWS_IN_A_PERIOD, limits.MAX_PERIODS, limits.MAX_PLACE_PERIODS / places)
        counts = {name: starts(name).nunique() for name in PERIODS}
        several = [name for name in PERIODS if counts[name] > 1]
        guess = next((name for name in several if counts[name] <= most), several[-1] if several else None)
        guess = None if guess and counts[guess] == times.nunique() else guess
    if (per := log.choose("per", per, guess, PERIODS)) is None:
        return times
    log.note(f"The dates were gathered by {per}, and each period is named for its start.")
    return starts(per)


def _in_order(distinct: pd.Series) -> pd.Index:
    """Text is put in order by its month or its numbers, and otherwise stays in the file's order."""
    if not is_text(distinct):
        return pd.Index(distinct.sort_values())
    if (months := months_of(distinct)) is not None and not np.isin(months.diff().dropna() % 12, 1).all():
        return pd.Index(distinct.iloc[months.argsort()])
    has_one_number = distinct.str.fullmatch(r"\D*\d+\D*|\D*\d{4}\D+\d+").all()
    return pd.Index(
        distinct.sort_values(key=lambda text: text.map(natural_order)) if has_one_number else distinct
    )
