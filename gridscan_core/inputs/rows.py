"""From whatever the user passed to the rows that can be tested."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from gridscan_core.checks import float_array
from gridscan_core.data import Stream
from gridscan_core.errors import InputError
from gridscan_core.scaling import canonical_order, centre_and_scale, varies

MIN_ROWS = 4
MAX_COLUMNS = 2_000
MAX_VALUES = 25_000_000
BEARABLE_LOSS = 0.2  # the share of the rows that may go for their gaps before any column does


def as_stream(rows: Any) -> Stream:
    if isinstance(rows, Stream):
        return rows
    if isinstance(rows, pd.Series | pd.DataFrame):
        from gridscan_core.io import stream_from_frame

        return stream_from_frame(pd.DataFrame(rows))
    values = float_array("rows", rows)
    if values.ndim not in (1, 2):
        raise InputError(
            f"rows must be a series or a table with a row per time, not of shape {values.shape}."
        )
    values = values[:, None] if values.ndim == 1 else values
    return Stream(
        values, tuple(f"variable {j}" for j in range(values.shape[1])), pd.RangeIndex(len(values), name="row")
    )


def check_values(stream: Stream, most_columns: int = MAX_COLUMNS) -> None:
    """Refuse a stream that is too large or too small to test, or that holds an infinite value."""
    values = stream.values
    if values.shape[1] > most_columns or values.size > MAX_VALUES:
        raise InputError(
            f"A stream can have {most_columns:,} variables and {MAX_VALUES:,} values in all, and this "
            f"one has {values.shape[1]:,} and {values.size:,}. Choose fewer columns or rows."
        )
    if len(values) < MIN_ROWS or not values.shape[1]:
        raise InputError(
            f"At least {MIN_ROWS} rows of numbers are needed; these data have shape {values.shape}."
        )
    if np.isinf(values).any():
        raise InputError("The stream holds an infinite value. Correct it, or mark it as missing (NaN).")


def order_key(values: np.ndarray) -> int:
    """A number to seed the breaking of ties with. It depends on the order of `values`, not on their units.

    With the user's seed alone, all heavily tied streams of one length would have their ties broken alike,
    and at an unlucky length most of them would raise a false alarm.
    """
    return zlib.crc32(np.argsort(values, axis=0, kind="stable").astype("<i8").tobytes())


@dataclass(frozen=True, eq=False)
class Sample:
    """The complete rows of a stream, in the variables that vary."""

    stream: Stream
    rows: np.ndarray  # the user's number of each row that is kept
    columns: np.ndarray  # the user's position of each column that is kept, in an order of our own
    sparse: tuple[str, ...]  # the columns that were left out for their gaps
    notes: tuple[str, ...]  # all that was left out

    @classmethod
    def of(cls, stream: Stream) -> Sample:
        values = stream.values
        check_values(stream)
        columns = np.flatnonzero(np.fmax.reduce(values) > np.fmin.reduce(values))
        gaps = np.isnan(values)[:, columns]
        dense = _dense(gaps)
        sparse, columns, gaps = columns[~dense], columns[dense], gaps[:, dense]
        complete = ~gaps.any(axis=1)
        rows = np.flatnonzero(complete)
        if len(rows) < MIN_ROWS:
            worst = stream.columns[columns[gaps.sum(axis=0).argmax()]]
            remedy = (
                f"Fill the gaps, or leave out '{worst}', which has the most." if gaps.any() else "Add more."
            )
            raise InputError(f"Only {len(rows)} rows can be used, and {MIN_ROWS} are needed. {remedy}")
        kept = values[np.ix_(rows, columns)]
        order = canonical_order(kept) if columns.size else columns
        columns = columns[order[varies(kept)[order]]]
        if not columns.size:
            raise InputError("Every column is empty or holds one value, so there is nothing to test.")
        names = tuple(stream.columns[j] for j in sparse)
        return cls(stream, rows, columns, names, _notes(stream, int((~complete).sum()), columns, sparse))

    @property
    def values(self) -> np.ndarray:
        return self.stream.values[np.ix_(self.rows, self.columns)].astype(float, copy=False)

    @cached_property
    def units(self) -> tuple[np.ndarray, np.ndarray]:
        return centre_and_scale(self.values)

    @property
    def names(self) -> list[str]:
        return [self.stream.columns[j] for j in self.columns]


def _dense(gaps: np.ndarray) -> np.ndarray:
    """The columns to keep. A row with a gap is lost to all, so one sparse column could hide their changes.

    Where the loss is not bearable, those with the most gaps go, as many as leaves the most values to test.
    """
    counts = gaps.sum(axis=0)
    if gaps.any(axis=1).mean() <= BEARABLE_LOSS:
        return np.ones(len(counts), bool)
    order = np.argsort(counts)
    complete = len(gaps) - np.logical_or.accumulate(gaps[:, order], axis=1).sum(axis=0)
    # Columns with equally many gaps stay or go together, so that their order plays no part.
    values = complete * np.arange(1, len(order) + 1) * (np.diff(counts[order], append=-1) != 0)
    bearable = np.flatnonzero(complete >= (1 - BEARABLE_LOSS) * len(gaps)).max(initial=0)
    return counts <= counts[order[bearable + values[bearable:].argmax()]]


def _notes(stream: Stream, incomplete: int, columns: np.ndarray, sparse: np.ndarray) -> tuple[str, ...]:
    notes = []
    if sparse.size:
        notes.append(f"Left out for too many gaps: {', '.join(stream.columns[j] for j in sparse)}.")
    if incomplete:
        notes.append(f"Left out for a missing value: {incomplete:,} of {len(stream.values):,} rows.")
    if flat := [stream.columns[j] for j in np.setdiff1d(np.arange(len(stream.columns)), [*columns, *sparse])]:
        notes.append(f"Left out as empty or constant: {', '.join(flat)}.")
    return tuple(notes)
