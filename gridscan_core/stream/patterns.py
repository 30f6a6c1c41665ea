"""Taking a trend or a cycle that the user knows of out of a stream."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gridscan_core.checks import number
from gridscan_core.data import Stream
from gridscan_core.errors import InputError
from gridscan_core.inputs.rows import as_stream

MOST_HARMONICS = 30
CHUNK = 20_000  # rows of the basis that are held at once


@dataclass(frozen=True, eq=False)
class Removal:
    stream: Stream  # what is left. Each column keeps its mean and its gaps
    removed: np.ndarray = field(repr=False)  # stream.values + removed gives the rows back


def remove_pattern(rows: Any, *, trend: bool = False, period: float | None = None) -> Removal:
    """Take a straight-line trend, a cycle of `period` rows, or both out of each column, by least squares.

    >>> remove_pattern([1, 4, 3, 6, 5, 8, 7, 10], period=2).stream.values.ravel().round(1).tolist()
    [2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]
    """
    stream = as_stream(rows)
    values = stream.values.astype(float)
    if period is not None and 2 * number("period", period, 2, ends=True) > len(values):
        raise InputError(
            f"A cycle must be seen twice, and {len(values):,} rows are too few for a period of {period:g}. "
            "Give a shorter period."
        )
    removed = np.where(np.isnan(values), np.nan, 0)
    for column, out in zip(values.T, removed.T, strict=True):
        times = np.flatnonzero(np.isfinite(column))
        if (trend or period) and len(times) > 2 and np.ptp(column[times]):
            out[times] = _pattern(column[times], times, trend, period)
    parts = ["a straight-line trend"] * trend + ([f"a cycle of {period:g} rows"] if period else [])
    notes = (*stream.notes, f"Taken out: {' and '.join(parts)}.") if parts else stream.notes
    left = replace(stream, values=values - removed, notes=notes, period=period or stream.period)
    return Removal(left, removed)


def _pattern(column: np.ndarray, times: np.ndarray, trend: bool, period: float | None) -> np.ndarray:
    count = min(int(period / 2), MOST_HARMONICS, len(times) // 4) if period else 0
    harmonics = np.arange(1, count + 1) / (period or 1)
    chunks = [slice(start, start + CHUNK) for start in range(0, len(times), CHUNK)]
    line, scale = (times - times.mean()) / times.std(), np.ptp(column)
    column = (column - column.mean()) / scale

    def basis(chunk: slice) -> np.ndarray:
        waves = np.exp(2j * np.pi * np.outer(times[chunk], harmonics)).view(float)
        return np.column_stack([np.ones(len(waves)), line[chunk], waves, column[chunk]])

    weights = _best_weights(np.sum([part.T @ part for part in map(basis, chunks)], axis=0), len(times))
    # The line is always fitted: left out, it would pass for a saw-tooth cycle.
    weights[1] *= trend
    pattern = np.concatenate([basis(chunk)[:, : len(weights)] @ weights for chunk in chunks])
    return scale * (pattern - pattern.mean())


def _best_weights(gram: np.ndarray, n: int) -> np.ndarray:
    """The fit of the last column with as many harmonics as a stiffened Akaike criterion prefers."""
    total, most = gram[-1, -1], len(gram) - 1

    def cost(weights: np.ndarray) -> float:
        left = total - weights @ gram[: len(weights), -1]
        return float(n * np.log(max(left, 1e-12 * total)) + 3 * len(weights))

    sizes = range(min(4, most), most + 1, 2)
    return min((np.linalg.lstsq(gram[:k, :k], gram[:k, -1], rcond=1e-10)[0] for k in sizes), key=cost)
