"""A file or a frame -> a `Stream`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from gridscan_core.data import Stream
from gridscan_core.errors import InputError
from gridscan_core.io import limits
from gridscan_core.io.arrays import read_npy
from gridscan_core.io.columns import as_text, is_number, is_text, is_whole
from gridscan_core.io.events import count_events
from gridscan_core.io.log import ReadingLog, counted, listed
from gridscan_core.io.source import Source, load
from gridscan_core.io.table import Table, TableOptions, parse_table, table_from_frame
from gridscan_core.io.timeline import Timeline, bookkeeping, find_timeline, timeline_of


def read_stream(
    source: Source,
    *,
    time: str | Literal[False] | None = None,
    columns: Sequence[str] | None = None,
    groups: Sequence[str] | None = None,
    sort: bool | None = None,
    day_first: bool | None = None,
    missing: str | float | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    log: ReadingLog | None = None,
) -> Stream:
    """Read observations, one a row, from a path or a binary file: CSV, text, Excel, Parquet or .npy.

    An option left at None is guessed, and the result's `notes` tell how.

    time: the column that orders and labels the rows, or False for none.
    columns: the variables. groups: the columns that can split the rows; by default those of text.
    sort: whether to put the rows in the order of `time`.
    day_first: whether 01/02/2024 is in February.
    missing: a value that means "missing", such as -999.
    sheet, header_row (from 1; 0 for none), separator, decimal, encoding: how the table is written.
    log: receives the notes and the value of each option, even if the file is then refused.
    """
    log = log or ReadingLog()
    content, kind = load(source)
    if kind in ("image", "tiff", "esri"):
        raise InputError("The file is a picture or a grid. Read it as a lattice, or choose a table of rows.")
    if kind == "npy":
        table = _table_from_array(read_npy(content), missing, log)
    else:
        options = TableOptions(sheet, separator, encoding, decimal, header_row, missing)
        table = parse_table(content, kind, options, log)
    limits.check(len(table.frame), limits.MAX_STREAM_ROWS, "rows in a stream")

    times = (False, *table.frame.columns)
    log.choose("time", time, None, times)
    if time is None:
        timeline = find_timeline(table, day_first, log)
    else:
        timeline = timeline_of(table.frame, time, day_first, log) if time else None
    log.offer("time", timeline.columns[0] if timeline else False, times)
    stream = _assemble(table, timeline, columns, groups, log)
    if timeline is None:
        log.note("No column gives the time, so the rows keep their order and are numbered from 0.")
    elif log.choose("sort", sort, timeline.orders, (True, False)):
        stream = _in_time_order(stream, log)
    return replace(stream, notes=tuple(log.notes))


def stream_from_frame(frame: pd.DataFrame) -> Stream:
    """Every row of `frame`, in its order, labelled by its time column or else by its index."""
    log = ReadingLog()
    table = table_from_frame(frame, None, log)
    try:
        timeline = find_timeline(table, None, log) if frame.size else None
    except InputError:  # dates that can be read two ways are not needed for the order, so they stay text
        timeline = None
    stream = _assemble(table, timeline, None, None, log)
    if timeline is None:
        index = frame.index.to_flat_index()
        stream = replace(stream, index=index.rename("row" if index.name is None else str(index.name)))
    return replace(stream, notes=tuple(log.notes))


def _table_from_array(array: np.ndarray, missing: str | float | None, log: ReadingLog) -> Table:
    if array.ndim not in (1, 2):
        raise InputError(f"The array has {array.ndim} dimensions. Save it as rows by variables.")
    array = array.reshape(len(array), -1)
    limits.check_table(*array.shape)
    frame = pd.DataFrame(array.astype(array.dtype.newbyteorder("=") if array.dtype.kind == "f" else float))
    return replace(table_from_frame(frame.set_axis([""] * array.shape[1], axis=1), missing, log), header=None)


def _assemble(
    table: Table,
    timeline: Timeline | None,
    columns: Sequence[str] | None,
    groups: Sequence[str] | None,
    log: ReadingLog,
) -> Stream:
    frame = table.frame
    used = timeline.columns if timeline else ()
    if used:
        log.note(f"The rows are labelled by {listed([f'“{name}”' for name in used])}, which is not tested.")
    others = [name for name in frame if name not in used]
    filled = frame.notna().any()
    log.left_out("column", [name for name in others if not filled[name]], "no values")
    others = [name for name in others if filled[name]]
    groups = log.choose_columns("groups", groups, [name for name in others if is_text(frame[name])], others)
    if groups:
        log.note(f"Not tested, but usable as groups: {listed(groups)}.")

    grouping = set(groups)
    numeric = [name for name in others if is_number(frame[name]) and name not in grouping]
    counters = set(bookkeeping(table))
    guess = [name for name in numeric if name not in counters] or numeric
    chosen = log.choose_columns("columns", columns, guess, numeric)
    kept = grouping.union(chosen)
    reason = "they count time or rows" if columns is None else "not chosen"
    log.left_out("column", [name for name in numeric if name not in kept], reason)
    log.left_out("column", [n for n in others if n not in kept and not is_number(frame[n])], "not numbers")
    if not chosen and not numeric and timeline and timeline.labels.dtype.kind == "M":
        counts = count_events(pd.DatetimeIndex(timeline.labels.dropna()), None, log)
        return Stream(counts.to_numpy(float)[:, None], ("events",), counts.index)
    if not chosen:
        raise InputError(
            "There is no column of numbers to test. Check the columns, separator and header row."
        )

    values = np.ascontiguousarray(frame[chosen].to_numpy(dtype=float, copy=True))
    gaps = np.isnan(values).any(axis=1)
    if gaps.any():
        rows = listed(frame.index[gaps].tolist())
        log.note(f"Values are missing in {counted(gaps.sum(), 'row')} ({rows}). Such rows keep their place.")
    labels = {name: as_text(frame[name]).to_numpy(dtype=object, na_value=None) for name in groups}
    return Stream(
        values, tuple(chosen), _index(timeline, len(frame), log), labels, table=frame.reset_index(drop=True)
    )


def _index(timeline: Timeline | None, length: int, log: ReadingLog) -> pd.Index:
    if timeline is None:
        return pd.RangeIndex(length, name="row")
    labels = timeline.labels
    if labels.hasnans:
        rows = listed(labels.index[labels.isna()].tolist())
        log.note(f"Rows without a readable time stay after the row above them: {rows}.")
    elif is_number(labels) and is_whole(labels.to_numpy()):
        labels = labels.astype(np.int64)
    return pd.Index(labels)


def _in_time_order(stream: Stream, log: ReadingLog) -> Stream:
    times = pd.Series(stream.index).ffill().bfill()
    repeats = stream.index.dropna().duplicated().sum()
    if repeats:
        log.note(f"The time of {counted(repeats, 'row')} is also that of another row. All of them are kept.")
    if times.is_monotonic_increasing or times.hasnans:
        return stream
    if times.is_monotonic_decreasing:
        log.note("The file has the newest row first, so the rows were reversed.")
        order = np.arange(len(times))[::-1]
    else:
        log.note(f"The rows were sorted by “{stream.index.name}”.")
        order = times.argsort(kind="stable").to_numpy()
    groups = {name: labels[order] for name, labels in stream.groups.items()}
    table = None if stream.table is None else stream.table.iloc[order].reset_index(drop=True)
    return replace(stream, values=stream.values[order], index=stream.index[order], groups=groups, table=table)
