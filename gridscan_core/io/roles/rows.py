"""A table -> a stream: its time, its variables and its series."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from gridscan_core.data import Pivot, Stream
from gridscan_core.errors import InputError
from gridscan_core.io.cells.codes import MissingCodes
from gridscan_core.io.cells.columns import as_text, is_number, is_text, is_time, is_whole
from gridscan_core.io.cells.table import Table
from gridscan_core.io.log import ReadingLog, listed
from gridscan_core.io.roles.across import parts_across, times_across, unroll
from gridscan_core.io.roles.calendar import months_of
from gridscan_core.io.roles.events import count_events
from gridscan_core.io.roles.series import find_series, mixed_series, pivot, series_labels
from gridscan_core.io.roles.summaries import summary_columns, summary_rows
from gridscan_core.io.roles.timeline import Timeline, find_timeline, should_sort, time_order, timeline_of
from gridscan_core.io.roles.variables import amounts_in, choose_groups, choose_variables, unread_columns


@dataclass(frozen=True)
class RowOptions:
    time: str | Literal[False] | None = None
    columns: Sequence[str] | None = None
    groups: Sequence[str] | None = None
    series: str | Sequence[str] | Literal[False] | None = None
    transposed: bool | None = None
    per: str | None = None
    sort: bool | None = None
    day_first: bool | None = None


def stream_of(table: Table, options: RowOptions, codes: MissingCodes, log: ReadingLog) -> Stream:
    """The table's series in time order, whether their times run down the side or across the top."""
    timeline = _timeline(table, options, log)
    is_dated = timeline is not None and timeline.is_certain
    top = parts_across(table) if is_dated else times_across(table, options.day_first, log)
    is_lone_row = len(table.frame) == 1 and not is_dated
    is_across = (top is not None or is_lone_row) and options.columns is None
    if not log.choose("transposed", options.transposed, is_across, (False, True)):
        return _stream_down(table, timeline, options, codes, log)
    labels = [name for name, column in table.frame.items() if is_text(column)]
    if top is None or not (is_dated or any(months_of(table.frame[name]) is not None for name in labels)):
        return _stream_across(table, top, options, codes, log)
    table = unroll(table, top, list(dict.fromkeys([*(timeline.columns if timeline else ()), *labels])), log)
    timeline = _timeline(table, options, log)
    if timeline:  # such as 30 February
        table = replace(table, frame=table.frame[timeline.labels.notna()])
        timeline = replace(timeline, labels=timeline.labels.dropna())
    return _trimmed(_stream_down(table, timeline, options, codes, log))


def _timeline(table: Table, options: RowOptions, log: ReadingLog) -> Timeline | None:
    choices = (False, *table.frame.columns)
    if log.choose("time", options.time, None, choices) is None:
        timeline = find_timeline(table, options.day_first, log)
    else:
        timeline = timeline_of(table.frame, options.time, options.day_first, log) if options.time else None
    log.offer("time", timeline.columns[0] if timeline else False, choices)
    return timeline


def _stream_down(
    table: Table, timeline: Timeline | None, options: RowOptions, codes: MissingCodes, log: ReadingLog
) -> Stream:
    keys, timeline = _series_columns(table, timeline, options, log)
    sort = timeline is not None and log.choose("sort", options.sort, should_sort(timeline), (True, False))
    stream = plain_stream(table, timeline, keys, options, codes, log)
    if stream.table is None:  # counts of events
        return stream
    kept = ~summary_rows(stream.table.set_axis(table.frame.index), stream.values[:, 0], timeline, log)
    if timeline is None:
        return replace(
            _take(stream, kept), ordering="No column gives the time, so the rows are in the file's order."
        )
    untimed = kept & timeline.labels.isna().to_numpy()
    if keys:
        log.left_out("row", table.frame.index[untimed].tolist(), "no readable time", matters=True)
        kept &= ~untimed
        labels = series_labels(table.frame, keys)[kept]
        rises = (
            is_number(timeline.labels) and (timeline.labels[kept].groupby(labels).diff().dropna() > 0).all()
        )
        stream = pivot(
            _take(stream, kept), labels, sort=(sort or rises) and not is_text(timeline.labels), log=log
        )
    else:
        if untimed.any():
            rows = listed(table.frame.index[untimed].tolist())
            log.note(f"Rows without a readable time stay after the row above them: {rows}.", matters=True)
        order = time_order(timeline.labels[kept], log) if sort else slice(None)
        stream = _take(stream, np.flatnonzero(kept)[order])
    return with_ordering(stream, is_certain=timeline.is_certain)


def _series_columns(
    table: Table, timeline: Timeline | None, options: RowOptions, log: ReadingLog
) -> tuple[list[str], Timeline | None]:
    """The columns that tell the series of a long table apart, and the timeline that the series share."""
    if timeline is None:
        if options.series:
            raise InputError("Series can be put side by side only by their times. Choose the column of time.")
        _note_mixture(table.frame, log)
        return [], None
    others = table.frame.drop(columns=list(timeline.columns))
    guess: list[str] = []
    if options.series is None and options.per is None and options.sort is not False:
        taken = [*_names(options.groups), *_names(options.columns)]
        candidates = others.drop(columns=taken, errors="ignore")
        guess, times = find_series(candidates, timeline.labels)
        if amounts_in(others.drop(columns=guess)).empty:  # nothing is measured, so the rows are events
            guess = []
        timeline = replace(timeline, labels=times) if guess else timeline
        if not guess:
            _note_mixture(candidates, log)
    given = None if options.series is None else _names(options.series)
    return log.choose_columns("series", given, guess, others.columns), timeline


def _note_mixture(frame: pd.DataFrame, log: ReadingLog) -> None:
    if mixed := mixed_series(frame):
        log.note(f"Rows that differ in {listed(mixed)} are in one column, not a series each.", matters=True)


def _names(given: str | Sequence[str] | Literal[False] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())


def plain_stream(
    table: Table,
    timeline: Timeline | None,
    keys: list[str],
    options: RowOptions,
    codes: MissingCodes,
    log: ReadingLog,
) -> Stream:
    """A row for each row of the table, in its order; or, if its rows are events, their counts."""
    frame, used = table.frame, timeline.columns if timeline else ()
    if used:
        log.note(f"The rows are labelled by {listed([f'“{name}”' for name in used])}, which is not tested.")
    others = frame.drop(columns=list(used))
    groups = choose_groups(others, options.groups, log)
    amounts = amounts_in(others.drop(columns=[*keys, *(groups if options.groups is not None else ())]))
    unread = unread_columns(others.drop(columns=[*keys, *amounts]))
    log.left_out("column", unread, "text that could not be read as numbers", matters=options.columns is None)
    order = np.arange(len(frame))
    if timeline and timeline.is_certain:
        order = timeline.labels.rank(method="first", na_option="bottom").to_numpy().argsort()
    if keys and options.columns is None:
        amounts = _without_attributes(amounts, series_labels(frame, keys), log)
    chosen = choose_variables(table, amounts, order, options.columns, log)
    if options.per is not None or (not chosen and options.columns is None):
        return _events(timeline, options.per, log)
    if not chosen:
        raise InputError("No column is chosen. Choose at least one to test.")
    blanked = {
        name: codes.blank(amounts[name], name, ask=name in chosen)
        for name in amounts
        if name in chosen or is_number(frame[name])
    }
    numbers = {name: values for name, values in blanked.items() if is_number(frame[name])}
    return Stream(
        np.column_stack([blanked[name] for name in chosen]),
        tuple(chosen),
        _index(timeline.labels) if timeline else pd.RangeIndex(len(frame), name="row"),
        {
            name: as_text(frame[name]).to_numpy(object, na_value=None)
            for name in groups
            if name not in chosen or frame[name].nunique() <= 10
        },
        table=pd.DataFrame({name: numbers.get(name, column.array) for name, column in frame.items()}),
    )


def _without_attributes(amounts: pd.DataFrame, labels: pd.Series, log: ReadingLog) -> pd.DataFrame:
    """A station's height describes its series, and is not one."""
    fixed = amounts.columns[amounts.groupby(labels).nunique().max() <= 1]
    fixed = fixed[: len(fixed) * (len(fixed) < amounts.shape[1])]
    log.left_out("column", fixed, "one value for each series")
    return amounts.drop(columns=fixed)


def _events(timeline: Timeline | None, per: str | None, log: ReadingLog) -> Stream:
    times, causes = timeline.labels.dropna() if timeline else pd.Series(), list(log.caveats)
    if (
        timeline
        and timeline.is_certain
        and is_number(times)
        and is_whole(times)
        and times.between(1000, 9999).all()
    ):
        times = pd.to_datetime(as_text(times), format="%Y")
    counts = count_events(pd.DatetimeIndex(times), per, log) if is_time(times) and len(times) > 1 else None
    if counts is None or (per is None and counts.nunique() < 2):
        remedy = (
            "Check the columns, separator and header row."
            if per is None
            else "Counting needs a column of dates."
        )
        raise InputError(" ".join(["There is no column of numbers to test.", *causes, remedy]))
    return Stream(counts.to_numpy(float)[:, None], ("events",), counts.index)


def _stream_across(
    table: Table, top: pd.Series | None, options: RowOptions, codes: MissingCodes, log: ReadingLog
) -> Stream:
    """A series for each row. `top` has the time of each column, where the header gives times."""
    frame, is_certain = table.frame, top is not None and not is_text(top)
    if top is None:
        numbers = [name for name, column in frame.items() if is_number(column)]
        top = pd.Series(numbers if table.has_header else range(len(numbers)), numbers, name="column")
    if len(top) < 2:
        raise InputError(
            "The table has too few numbers to make a series. Check the separator and header row."
        )
    others = frame.drop(columns=top.index)
    log.note(f"The times run across the top ({listed(top.index, 3)}), so each row is a series.")
    log.left_out(
        "column",
        [n for n in others if is_number(others[n]) and others[n].notna().any()],
        "not one of the times",
        matters=True,
    )
    if is_certain and log.choose("sort", options.sort, True, (True, False)):
        top = top.iloc[time_order(top, log)]
    names = _row_names(others)
    cells = zip(frame[top.index].to_numpy(), names, strict=True)
    values = np.column_stack([codes.blank(row, name) for row, name in cells])
    totals = [names[j] for j in summary_columns(values, names)]
    log.left_out("row", totals, "the sum or mean of the others", matters=True)
    filled = [name for name, known in zip(names, ~np.isnan(values).all(axis=0), strict=True) if known]
    log.left_out("row", [name for name in names if name not in filled], "no values")
    chosen = log.choose_columns("columns", options.columns, [n for n in filled if n not in totals], filled)
    rows = pd.Index(names).get_indexer(chosen)
    stream = Stream(
        values[:, rows], tuple(chosen), _index(top), table=frame.iloc[rows], pivot=Pivot((), None)
    )
    return with_ordering(_trimmed(stream), is_certain=is_certain)


def _row_names(labels: pd.DataFrame) -> list[str]:
    """From the first column that tells all the rows apart, or else from as many as do."""
    varied = [name for name, column in labels.items() if column.nunique() > 1 or len(labels) == 1]
    varied = sorted(varied, key=lambda name: is_number(labels[name]))
    unique = [[name] for name in varied if is_text(labels[name])]
    for names in (*unique, *(varied[:count] for count in range(1, len(varied) + 1))):
        if (found := series_labels(labels, names)).is_unique:
            return found.tolist()
    return [f"row {row}" for row in labels.index]


def _index(labels: pd.Series) -> pd.Index:
    is_count = is_number(labels) and not labels.hasnans and is_whole(labels)
    return pd.Index(labels.astype(np.int64) if is_count else labels)


def _take(stream: Stream, rows: np.ndarray) -> Stream:
    table = None if stream.table is None else stream.table.iloc[rows].reset_index(drop=True)
    groups = {name: labels[rows] for name, labels in stream.groups.items()}
    return replace(stream, values=stream.values[rows], index=stream.index[rows], groups=groups, table=table)


def _trimmed(stream: Stream) -> Stream:
    """Without the times before the first value and after the last, which a wide table has room for."""
    known = np.flatnonzero(~np.isnan(stream.values).all(axis=1))
    if not len(known):
        raise InputError("Every value is missing. Check the columns, and the value that means “missing”.")
    rows = np.arange(known[0], known[-1] + 1)
    if stream.pivot is None:
        return _take(stream, rows)
    if stream.pivot.series is not None:
        return stream
    return replace(stream, values=stream.values[rows], index=stream.index[rows])


def with_ordering(stream: Stream, *, is_certain: bool) -> Stream:
    """With a sentence on which way the rows were read, unless their labels rise."""
    labels = stream.index.dropna()
    if len(labels) < 2 or (
        labels.dtype.kind in "Mif"
        and (labels.is_monotonic_increasing or (is_certain and labels[0] < labels[-1]))
    ):
        return stream
    first, last = as_text(pd.Series(labels[[0, -1]]))
    return replace(stream, ordering=f"The rows were read in order from “{first}” to “{last}”.")
