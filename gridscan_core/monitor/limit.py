"""The height at which to raise an alarm, from rehearsals on surrogates of the baseline.

Each rehearsal learns afresh from a baseline of its own, so the limit pays for the error in what was learnt.
It is the height that a share 1/e of quiet stretches of `run_length` rows stay under. A baseline whose mean
run length is m passes such a stretch with chance exp(-run_length / m), which is at most m / (e run_length).
So over baselines m averages `run_length` or more, and it is not a few lucky ones that make up the average.
All this is done for a run length that is longer by MARGIN.

Where the number of rows to come is known, the limit is instead the height that 19 in 20 such stretches stay
under. A run length of 20 stretches would not do: most false alarms come from a few unlucky baselines.
"""

from dataclasses import dataclass

import numpy as np

from gridscan_core.engine.progress import Progress, report
from gridscan_core.engine.seeds import Seed
from gridscan_core.monitor.chart import Chart, Normality

LONGEST = 2_048  # rows in a stretch; the limit for a longer run length is extrapolated
SHORTER = 8  # the extrapolation goes by stretches that are this many times shorter
WARM_UP = 100
FALSE_ALARMS = 0.05  # the chance of any within a horizon
MARGIN = 1.25  # on the run length: a surrogate holds nothing wilder than the baseline does, and a stream will


@dataclass(frozen=True)
class Promise:
    """That a share `quiet` of stretches of so many `rows` raise no alarm, and the rehearsals this takes."""

    rows: int
    quiet: float
    rehearsals: int
    stretches: int  # in each rehearsal

    @classmethod
    def of_run_length(cls, rows: int) -> Promise:
        return cls(rows, float(np.exp(-1 / MARGIN)), rehearsals=24, stretches=10)

    @classmethod
    def of_horizon(cls, rows: int) -> Promise:
        """A far quantile is set by the unlucky baselines, so it needs more of them."""
        return cls(rows, 1 - FALSE_ALARMS / MARGIN, rehearsals=100, stretches=2)


def alarm_limit(
    normality: Normality, baseline: np.ndarray, promise: Promise, seed: Seed, progress: Progress
) -> float:
    surrogates, stretch, highest = Surrogates(normality, baseline), min(promise.rows, LONGEST), []
    for rehearsal in range(promise.rehearsals):
        rows = surrogates.draw(seed.child(rehearsal).generator(), len(baseline) + promise.stretches * stretch)
        chart = Chart(Normality.of(np.where(np.isnan(baseline), np.nan, rows[: len(baseline)])))
        highest.append(chart.read(rows[len(baseline) :], period=stretch).heights.max(axis=1))
        report(progress, (rehearsal + 1) / promise.rehearsals)
    heights = np.concatenate(highest)
    limit = _height_for(heights, stretch, promise.quiet)
    if promise.rows == stretch:
        return limit
    # In a normal tail, the squared length of an average rises in step with the log of the run length.
    zero = np.sqrt(2 * baseline.shape[1] - 1)
    near, far = (zero + _height_for(heights, stretch // SHORTER, promise.quiet)) ** 2, (zero + limit) ** 2
    return float(np.sqrt(far + (far - near) * np.log(promise.rows / stretch) / np.log(SHORTER)) - zero)


def _height_for(heights: np.ndarray, stretch: int, quiet: float) -> float:
    highest = heights.reshape(-1, stretch).max(axis=1)
    return max(float(np.quantile(highest, quiet, method="higher")), 1.0)


class Surrogates:
    """Streams of scores like the baseline's: its errors of prediction, redrawn, and built up again."""

    def __init__(self, normality: Normality, baseline: np.ndarray) -> None:
        self.level, scores = normality.level, normality.margins.scores(baseline)
        errors = self.level.predictor.errors(scores, self.level.predictor.no_past())
        self.errors = errors - np.nanmean(errors, axis=0)
        self.steps = {
            j: np.unique(scores[~np.isnan(scores[:, j]), j]) for j in np.flatnonzero(normality.margins.tied)
        }
        # Where rows are related at all, runs of them stay together, for whatever a predictor has missed.
        # Calm and wild spells last longer, and are predicted worse, than swings of the level.
        related = 5 if normality.spread.predictor.lags else 2 if self.level.predictor.lags else 0
        self.block = int(np.clip(related * len(baseline) ** (1 / 3), 1, len(baseline) // 8))

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        starts = rng.integers(len(self.errors), size=(-(-(WARM_UP + count) // self.block), 1))
        errors = self.errors[(starts + np.arange(self.block)).ravel() % len(self.errors)]
        scores = self.level.predictor.series(self._filled(errors, rng))[WARM_UP : WARM_UP + count]
        for j, steps in self.steps.items():  # counts stay counts
            scores[:, j] = steps[np.searchsorted((steps[1:] + steps[:-1]) / 2, scores[:, j])]
        return scores

    def _filled(self, errors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Gaps drawn given the rest of their row. The limit must hold without gaps, which calm a chart."""
        if not np.isnan(self.errors).any():
            return errors
        donors = rng.standard_normal(errors.shape) @ np.linalg.inv(self.level.whitening)
        return (self.level.completed(errors / self.level.scale - donors) + donors) * self.level.scale
