"""The monitor as users meet it: their rows in, alarms in their terms out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from gridscan_core.checks import float_array, whole_number
from gridscan_core.data import Stream
from gridscan_core.engine.progress import Progress, report
from gridscan_core.engine.seeds import Rng, Seed
from gridscan_core.errors import InputError
from gridscan_core.inputs.rows import as_stream
from gridscan_core.monitor.chart import ASPECTS, Chart, Normality, Readings
from gridscan_core.monitor.limit import Promise, alarm_limit
from gridscan_core.scaling import varies

FEWEST_ROWS = 20
MOST_ROWS = 5_000  # of a longer baseline, the last are used
MOST_VARIABLES = 100
RUN_LENGTHS = (20, 1_000_000)
ROWS_AT_A_TIME = 10_000


@dataclass(frozen=True)
class Alarm:
    index: int  # the row that raised it, counted from 0 at the first row after the baseline
    aspect: str  # "level" or "spread"
    variable: str  # the one that stood out most; others may have changed too
    rising: bool


@dataclass(frozen=True, eq=False)
class MonitorTrace:
    """The evidence of a change after each row, as a share of the limit: above 1 is an alarm."""

    level: np.ndarray = field(repr=False)
    spread: np.ndarray = field(repr=False)
    alarms: tuple[Alarm, ...]


class StreamMonitor:
    """Learn from `baseline_rows` what is normal, then raise an alarm at a lasting change in level or spread.

    baseline_rows  an array, a DataFrame or a `Stream`, from a time when nothing changed; NaN is missing
    run_length     the mean number of rows between false alarms. A longer one makes true alarms later.
    horizon        in place of a run length: so many rows are to raise a false alarm one time in twenty

    No distribution is assumed, and correlation between successive rows is allowed for. Time and memory for a
    row do not grow. After an alarm the evidence starts afresh, so a change that stays raises further alarms.

    >>> import gridscan_core as gs
    >>> rows = gs.simulate_stream(400, effect=3.0, start=320).values
    >>> monitor = gs.StreamMonitor(rows[:300])
    >>> 320 <= next(t for t in range(300, 400) if monitor.update(rows[t])) < 330
    True
    >>> monitor.alarm.aspect, monitor.alarm.rising
    ('level', True)
    """

    def __init__(
        self,
        baseline_rows: Any,
        run_length: int = 1000,
        *,
        horizon: int | None = None,
        rng: Rng = 0,
        progress: Progress = None,
    ) -> None:
        if horizon is None:
            promise = Promise.of_run_length(whole_number("run_length", run_length, *RUN_LENGTHS))
        else:
            promise = Promise.of_horizon(whole_number("horizon", horizon, 1))
        self.run_length, self.horizon = run_length if horizon is None else None, horizon
        stream = as_stream(baseline_rows)
        baseline = float_array("baseline_rows", stream.values[-MOST_ROWS:])
        self.columns = stream.columns
        self._named = isinstance(baseline_rows, Stream | pd.DataFrame)
        self._watched = _watched(baseline)
        self.notes = _notes(stream, self._watched)
        baseline = baseline[:, self._watched]
        normality = Normality.of(baseline)
        self.correlated = bool(normality.level.predictor.lags)  # whether rows are judged given those before
        self._limit = alarm_limit(normality, baseline, promise, Seed.of(rng).child("monitor"), progress)
        self._chart = Chart(normality)
        self.rows_seen = 0
        self.alarm: Alarm | None = None  # the latest

    def update(self, row: Any) -> bool:
        """Take the next row, as numbers in the baseline's order or by name. True is an alarm."""
        if self._named and isinstance(row, pd.Series) and not isinstance(row.index, pd.RangeIndex):
            row = row.to_dict()
        if isinstance(row, Mapping):
            row = self._by_name({str(name): value for name, value in row.items()})
        values = np.atleast_1d(float_array("row", row))
        if values.size != values.shape[-1]:
            raise InputError(f"update takes one row, not a table of shape {values.shape}. Use replay.")
        return bool(self._take(values.reshape(1, values.size)).alarms)

    def replay(self, rows: Any, *, progress: Progress = None) -> MonitorTrace:
        """Take many rows at once, with the same outcome as `update` on each, and keep the evidence."""
        if self._named and isinstance(rows, Stream):
            rows = pd.DataFrame(rows.values, columns=rows.columns)
        if self._named and isinstance(rows, pd.DataFrame):
            rows = pd.concat(self._by_name({str(name): column for name, column in rows.items()}), axis=1)
        values, parts = float_array("rows", as_stream(rows).values), []
        for start in range(0, max(len(values), 1), ROWS_AT_A_TIME):
            parts.append(self._take(values[start : start + ROWS_AT_A_TIME]))
            report(progress, (start + ROWS_AT_A_TIME) / max(len(values), 1))
        return MonitorTrace(
            np.concatenate([part.level for part in parts]),
            np.concatenate([part.spread for part in parts]),
            tuple(alarm for part in parts for alarm in part.alarms),
        )

    def _by_name(self, given: Mapping[str, Any]) -> list[Any]:
        if absent := [name for name in self.columns if name not in given]:
            raise InputError(f"The baseline's {absent[0]!r} is absent. If its value is missing, give NaN.")
        return [given[name] for name in self.columns]

    def _take(self, rows: np.ndarray) -> MonitorTrace:
        if rows.shape[1] != len(self.columns):
            raise InputError(
                f"A row must have {len(self.columns)} values, as in the baseline, not {rows.shape[1]}. "
                "Give NaN for a missing one."
            )
        readings = self._chart.read(rows[:, self._watched], self._limit)
        raised = np.flatnonzero((readings.heights > self._limit).any(axis=1))
        alarms = tuple(self._alarm(readings, int(t)) for t in raised)
        self.rows_seen += len(rows)
        self.alarm = alarms[-1] if alarms else self.alarm
        shares = readings.heights.clip(0) / self._limit
        return MonitorTrace(shares[:, :2].max(axis=1), shares[:, 2:].max(axis=1), alarms)

    def _alarm(self, readings: Readings, t: int) -> Alarm:
        channel = int(readings.heights[t].argmax())
        leader = int(readings.leaders[t, channel])
        variable = self.columns[self._watched[abs(leader) - 1]]
        return Alarm(self.rows_seen + t, ASPECTS[channel], variable, leader > 0)


def _watched(baseline: np.ndarray) -> np.ndarray:
    """The variables of which enough is known."""
    if baseline.shape[1] > MOST_VARIABLES:
        raise InputError(
            f"A monitor can watch {MOST_VARIABLES} variables, not {baseline.shape[1]:,}. Choose fewer."
        )
    counts = (~np.isnan(baseline)).sum(axis=0)
    watched = np.flatnonzero(counts >= FEWEST_ROWS)
    if not watched.size:
        raise InputError(
            f"A baseline needs at least {FEWEST_ROWS} rows with values, and this one has "
            f"{counts.max(initial=0)}. Use a longer one: a few hundred rows are good."
        )
    if not any(varies(column[~np.isnan(column)]) for column in baseline.T[watched]):
        raise InputError("Nothing varies in the baseline, so its noise cannot be learnt. Use a longer one.")
    return watched


def _notes(stream: Stream, watched: np.ndarray) -> tuple[str, ...]:
    notes = []
    if len(stream.values) > MOST_ROWS:
        notes.append(f"Learnt from the last {MOST_ROWS:,} of the baseline's {len(stream.values):,} rows.")
    if thin := [name for j, name in enumerate(stream.columns) if j not in watched]:
        notes.append(f"Not watched, with fewer than {FEWEST_ROWS} values in the baseline: {', '.join(thin)}.")
    return tuple(notes)
