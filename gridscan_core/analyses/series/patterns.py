"""Taking a trend or a cycle that the user knows of out of a stream."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from gridscan_core.checks import choice, number
from gridscan_core.data import Stream
from gridscan_core.errors import InputError
from gridscan_core.inputs.rows import as_stream
from gridscan_core.nulls.series.clock import DAYS, Clock
from gridscan_core.piecewise.variable import known_cycle


@dataclass(frozen=True, eq=False)
class Removal:
    """What `remove_pattern` hands back."""

    stream: Stream  # what is left. Each column keeps its mean and its gaps
    removed: np.ndarray = field(repr=False)  # stream.values + removed gives the rows back


def remove_pattern(rows: Any, *, trend: bool = False, period: float | str | None = None) -> Removal:
    """Take a straight-line trend, a cycle, or both out of each column.

    The cycle is fitted around any steps and bends, so it takes nothing from them.

    Parameters
    ----------
    rows : array, DataFrame, Series or Stream
        A row for each time.
    trend : bool
        Whether to take out the least-squares line in time.
    period : number, "day", "week" or "year", optional
        A number counts rows. A name follows the calendar, however many dates are absent. The cycle must be
        seen twice.

    Returns
    -------
    Removal
        The stream that is left, and what was taken out.

    Examples
    --------
    >>> remove_pattern([1, 4, 3, 6, 5, 8, 7, 10], period=2).stream.values.ravel().round(1).tolist()
    [2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]
    """
    stream = as_stream(rows)
    values = stream.values.astype(float)
    length, phases, name = _phases(stream.index, period) if period is not None else (None, None, "")
    removed = np.where(np.isnan(values), np.nan, 0)
    for column, out in zip(values.T, removed.T, strict=True):
        known = np.flatnonzero(np.isfinite(column))
        if len(known) <= 2 or not (scale := np.ptp(column[known])):
            continue
        clock, unit = Clock.of(stream.index, known), (column[known] - column[known].mean()) / scale
        pattern = np.zeros(len(known))
        if length and phases is not None:
            pattern += known_cycle(unit, clock, length, phases[known])
        if trend:
            line = clock.times - clock.times.mean()
            pattern += line * (line @ (unit - pattern)) / (line @ line)
        out[known] = scale * pattern
    parts = ["a straight-line trend"] * trend + [name] * bool(name)
    notes = (*stream.notes, f"Taken out: {' and '.join(parts)}.") if parts else stream.notes
    return Removal(
        replace(stream, values=values - removed, notes=notes, period=length or stream.period), removed
    )


def _phases(index: pd.Index, period: float | str) -> tuple[float, np.ndarray, str]:
    """The cycle's length in rows, where in it each row falls, and its name."""
    rows = np.arange(len(index))
    if not isinstance(period, str):
        if 2 * number("period", period, 2, ends=True) > len(rows):
            raise InputError(
                f"A cycle must be seen twice, and {len(rows):,} rows are too few for a period of {period:g}. "
                "Give a shorter period."
            )
        return period, rows / period % 1, f"a cycle of {period:g} rows"
    choice("period", period, DAYS)
    clock = Clock.of(index, rows)
    if clock.stamps is None:
        raise InputError(
            f"A cycle of a {period} needs rows that are labelled with dates, in order. Give the period as a "
            "number of rows instead."
        )
    if period not in clock.calendar:
        raise InputError(
            f"These dates cannot show a cycle of a {period}: that takes two {period}s of data, with two rows "
            "or more in each."
        )
    return *clock.calendar[period], f"the cycle of the {period}"
