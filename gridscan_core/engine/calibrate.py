"""Resamples on all cores, and the p-values that they give."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from gridscan_core.checks import number, whole_number
from gridscan_core.engine.progress import Progress, stage
from gridscan_core.engine.seeds import Seed
from gridscan_core.engine.threads import each_of
from gridscan_core.errors import InputError

MAX_RESAMPLES = 100_000
# Statistics this close count as tied: resamples that are equal on paper differ in their last float32 digits.
TIE_TOLERANCE = 1e-5
TAIL_SHARE = 0.1  # of the resamples, to which a tail is fitted
LEAST_TAIL_SCALE = 0.5  # in standard deviations, for resamples that are too tied to show a tail


class NullModel(Protocol):
    """How the observed items would be arranged if nothing were there."""

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """int32 of shape (count, places): which item each resample puts at each place."""


def check_resamples(count: int, alpha: float = 1.0) -> None:
    if alpha * (whole_number("n_resamples", count, 1, MAX_RESAMPLES) + 1) < 1:
        raise InputError(f"{count} resamples can give no p-value as small as {alpha:g}. Raise n_resamples.")


def resample(
    measure: Callable[[np.ndarray], np.ndarray],
    null: NullModel,
    count: int,
    seed: Seed,
    *,
    cost: float,
    progress: Progress = None,
) -> np.ndarray:
    """`measure` applied to `count` arrangements from `null`, one row each, on all cores.

    `cost`, the rough nanoseconds of one resample, sets the batch size. Batches and their seeds do not
    depend on the number of cores, so neither does the answer.
    """
    together = getattr(null, "together", 1)  # some null models make their draws several at a time
    batch = together * int(np.clip(2e7 // (cost * together), 1, 128 // together))
    sizes = [min(batch, count - start) for start in range(0, count, batch)]

    def work(index: int) -> np.ndarray:
        return measure(null.draw(seed.child(index).generator(), sizes[index]))

    return np.concatenate(each_of(work, range(len(sizes)), threaded=cost * count > 1e6, progress=progress))


def pvalue(observed: float, null: np.ndarray) -> float:
    """The share of resamples, counting the data as one, that are at least as large as the data."""
    hits = np.count_nonzero(null >= observed - TIE_TOLERANCE * abs(observed))
    return float(1 + hits) / (1 + len(null))


def tail_pvalue(observed: float, null: np.ndarray) -> float:
    """As `pvalue`, but beyond every resample it goes on falling, along an exponential fitted to the highest.

    The scores are in null standard deviations. Their own tails are lighter, so this errs on the high side.
    """
    counted, highest = pvalue(observed, null), np.sort(null)[-max(int(TAIL_SHARE * len(null)), 2) :]
    if counted > 1 / (len(null) + 1):
        return counted
    scale = max(float(np.mean(highest - highest[0])), LEAST_TAIL_SCALE)
    return max(counted * float(np.exp(-(observed - highest[-1]) / scale)), np.finfo(float).tiny)


def critical_value(null: np.ndarray, alpha: float) -> float:
    """What a statistic must exceed for a p-value of at most `alpha`; infinite if resamples are too few."""
    allowed = int(number("alpha", alpha, 0, 1) * (len(null) + 1) + 1e-9)
    return float(np.sort(null)[-allowed]) if allowed else np.inf


@dataclass(frozen=True, eq=False)
class JointTest:
    """Many statistics under one p-value: each is judged by its own null, and the most surprising counts."""

    scores: np.ndarray  # each observed statistic, in standard deviations above its null mean
    null_distribution: np.ndarray  # the largest score of each resample
    zero: np.ndarray  # the value at which each statistic scores 0
    spread: np.ndarray

    @classmethod
    def of(cls, observed: np.ndarray, resampled: np.ndarray, penalty: np.ndarray | float = 0.0) -> JointTest:
        # The data are one of the rows that set the scale, so that all rows stay exchangeable. Capping the
        # top hundredth keeps a huge anomaly from stretching the very scale that it is measured on.
        rows = np.concatenate([observed[None], resampled]).astype(float)
        capped = np.minimum(rows, np.quantile(rows, 0.99, axis=0, method="lower"))
        mean = capped.mean(axis=0)
        # A statistic that hardly varies, as on sparse counts, must not make every flicker look huge.
        spread = np.maximum(capped.std(axis=0), 0.02 * np.abs(mean) + 1e-12)
        zero = mean + penalty * spread
        scores = (rows - zero) / spread
        return cls(scores[0], scores[1:].reshape(len(resampled), -1).max(axis=1), zero, spread)

    def score_of(self, value: float, statistic: tuple[Any, ...]) -> float:
        return float((value - self.zero[statistic]) / self.spread[statistic])

    @property
    def statistic(self) -> float:
        return float(self.scores.max())

    @property
    def pvalue(self) -> float:
        return pvalue(self.statistic, self.null_distribution)


def joint_test(
    observed: np.ndarray,
    draw: Callable[[int, Seed, Progress], np.ndarray],
    count: int,
    seed: Seed,
    *,
    penalty: np.ndarray | float = 0.0,
    give_up_above: float | None = None,
    progress: Progress = None,
) -> JointTest:
    """Judge `observed` against `count` rows from `draw(count, seed, progress)`.

    With `give_up_above`, stop once the p-value is plainly larger than that, in the manner of Besag and
    Clifford, "Sequential Monte Carlo p-values". Stopping never makes a small p-value.
    """
    looks = [look for look in (49, 199) if give_up_above is not None and 2 * look < count]
    rows = np.empty((0, *observed.shape), observed.dtype)
    for look in [*looks, count]:
        step = stage(progress, len(rows) / count, look / count)
        rows = np.concatenate([rows, draw(look - len(rows), seed.child(look), step)])
        test = JointTest.of(observed, rows, penalty)
        if give_up_above is not None and test.pvalue > give_up_above + 3 * np.sqrt(give_up_above / look):
            break
    return test
