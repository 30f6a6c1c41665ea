"""What a monitor would have said, had it been watching a recorded stream."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.special import pdtrc

from gridscan_core.analyses.series import detect_changes
from gridscan_core.checks import whole_number
from gridscan_core.data import Stream
from gridscan_core.engine.progress import Progress, stage
from gridscan_core.engine.seeds import Rng
from gridscan_core.errors import InputError
from gridscan_core.inputs.rows import as_stream
from gridscan_core.monitor.dead import dead_columns
from gridscan_core.monitor.limit import FALSE_ALARMS
from gridscan_core.monitor.online import FEWEST_ROWS, MOST_ROWS, Alarm, StreamMonitor


@dataclass(frozen=True, eq=False, kw_only=True)
class Replay:
    """All rows are counted from the first of the stream, not from the end of the baseline."""

    stream: Stream = field(repr=False)
    baseline: int  # rows
    run_length: int | None  # None if the limit was set for the length of this replay
    alarms: tuple[Alarm, ...]
    level: np.ndarray = field(repr=False)  # the evidence as a share of the limit; NaN in the baseline
    spread: np.ndarray = field(repr=False)
    correlated: bool  # whether each row was judged given those before it
    baseline_changes: tuple[int, ...]  # where the baseline itself changes, which blunts or misleads a monitor
    dead: dict[str, int]  # the variables that give no new value from some row on, and that row
    notes: tuple[str, ...]

    @property
    def watched(self) -> int:
        return len(self.level) - self.baseline

    @property
    def expected_alarms(self) -> float:
        """If nothing changed."""
        if self.run_length:
            return self.watched / self.run_length
        return FALSE_ALARMS * self.watched / (len(self.stream.values) - self.baseline)

    @property
    def chance(self) -> float:
        """Of at least as many alarms if nothing changed, taking false alarms to come independently."""
        return float(pdtrc(len(self.alarms) - 1, self.expected_alarms)) if self.alarms else 1.0

    def first_alarm(self, since: int = 0) -> Alarm | None:
        return next((alarm for alarm in self.alarms if alarm.index >= since), None)

    def delay(self, start: int) -> int | None:
        """How many changed rows it took to raise an alarm, for a change at row `start`."""
        alarm = self.first_alarm(start)
        return None if alarm is None else alarm.index - start + 1

    def until(self, rows: int) -> Replay:
        """How things stood after so many rows."""
        alarms = tuple(alarm for alarm in self.alarms if alarm.index < rows)
        return replace(self, alarms=alarms, level=self.level[:rows], spread=self.spread[:rows])


def replay_stream(
    rows: Any, *, baseline: int, run_length: int | None = None, rng: Rng = 0, progress: Progress = None
) -> Replay:
    """Let a `StreamMonitor` learn from the first `baseline` rows, and watch the rest.

    Parameters
    ----------
    rows
        An array, a DataFrame or a `Stream`.
    baseline
        How many of the first rows show what is normal.
    run_length
        The mean number of rows between false alarms. By default the limit is set for the length of the
        replay instead, so that a series with no change raises an alarm about one time in twenty.
    rng, progress
        A seed, and a function that is given the share done.

    Returns
    -------
    Replay
        The alarms, and the evidence after each row.

    Examples
    --------
    >>> import gridscan_core as gs
    >>> gs.replay_stream(gs.load_example("nile"), baseline=25).first_alarm().rising
    False
    """
    stream = as_stream(rows)
    if (count := len(stream.values)) <= FEWEST_ROWS:
        raise InputError(
            f"A monitor needs {FEWEST_ROWS} rows to learn from and more to watch, and there are "
            f"{count} in all."
        )
    whole_number("baseline", baseline, FEWEST_ROWS, count - 1)
    learnt = Stream(stream.values[:baseline], stream.columns, stream.index[:baseline])
    promise: dict[str, Any] = (
        {"horizon": count - baseline} if run_length is None else {"run_length": run_length}
    )
    monitor = StreamMonitor(learnt, **promise, rng=rng, progress=stage(progress, 0, 0.6))
    trace = monitor.replay(stream.values[baseline:], progress=stage(progress, 0.6, 0.8))
    level, spread = (np.r_[np.full(baseline, np.nan), part] for part in (trace.level, trace.spread))
    return Replay(
        stream=stream,
        baseline=baseline,
        run_length=run_length,
        alarms=tuple(replace(alarm, index=baseline + alarm.index) for alarm in trace.alarms),
        level=level,
        spread=spread,
        correlated=monitor.correlated,
        baseline_changes=_changes(learnt.values, stage(progress, 0.8, 1)),
        dead=dead_columns(stream),
        notes=monitor.notes,
    )


def _changes(baseline: np.ndarray, progress: Progress) -> tuple[int, ...]:
    first = max(len(baseline) - MOST_ROWS, 0)
    try:
        found = detect_changes(baseline[first:], alpha=0.01, n_resamples=399, progress=progress)
    except InputError:  # too few complete rows to tell, though a monitor can do without them
        return ()
    return tuple(first + change.index for change in found.changes)
