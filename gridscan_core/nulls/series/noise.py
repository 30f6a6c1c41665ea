"""The noise of one variable, and how well it accounts for a set of residuals.

Innovations are normal up to a knee and have a Pareto tail beyond it. The knee and the tail are fitted.
Their spread may rise for a spell, and is larger after a gap.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.special import erf

from gridscan_core.compiled import vector_kernel
from gridscan_core.nulls.series.clock import Clock
from gridscan_core.nulls.series.memory import Memory, fit_memory
from gridscan_core.nulls.series.spikes import running_median
from gridscan_core.scaling import thinned

KNEE = 2.0  # in standard deviations: where the scale's estimate clips the values
WINSORIZED = 0.9205  # the variance of a standard normal that is clipped there
KNEES = np.array([[2.0], [3.0]])  # where the tail may start
# For each knee, twice the power by which the density may fall beyond it. A normal's is about 13 and 23.
TAILS = np.geomspace(2.5, [16, 28], 24).T
LOG_MASSES = np.log(
    np.sqrt(2 * np.pi) * erf(KNEES / np.sqrt(2)) + 4 * KNEES * np.exp(-(KNEES**2) / 2) / (TAILS - 2)
)
HEAVY = 0.2  # of the greatest power: a tail that falls more slowly is heavy
SPELL = 12  # rows to each side, over which the local spread is taken
SPELL_PRICE = 3.0  # in deviance, for each rise or fall of 1 in the logarithm of the spread
MEDIAN_SIZE = 0.72  # the mean of the median of five sizes of a standard normal
CALM = 1.25  # the local spread of steady noise seldom passes the usual one by more than this factor
RESTING = 0.15  # of the rows at the lowest or highest value, or in one run: from this share on, it is a floor
STILL = 0.02  # of a large move
FEWEST_ROWS = 16  # for memory to be estimated at all


@dataclass(frozen=True, eq=False)
class Noise:
    memory: Memory
    innovations: np.ndarray = field(repr=False)
    spread: np.ndarray = field(repr=False)  # the standard deviation of each innovation
    stale: np.ndarray = field(repr=False)  # the factor in it that is due to gaps
    scale: float  # the spread where the series is calm
    knee: float
    tail: float
    variance: float  # of the residuals
    deviance: float  # minus twice their log-likelihood, with the price of the memory

    def loss(self, z: np.ndarray) -> np.ndarray:
        """What an innovation of `z` standard deviations adds to the deviance."""
        return np.minimum(z**2, self.knee**2) + self.tail * np.log(np.maximum(np.abs(z) / self.knee, 1))

    @cached_property
    def long_run_variance(self) -> float:
        """The variance of the mean of many rows, times their number."""
        limit = 2 * KNEE * self.spread
        variance = max(np.mean(self.innovations.clip(-limit, limit) ** 2), self.scale**2)
        return float(variance / (1 - self.memory.weights.sum()) ** 2)

    @property
    def inflation(self) -> float:
        """How many rows are worth one independent row, when they are averaged."""
        return max(self.long_run_variance / max(self.variance, self.scale**2), 1)


@dataclass(frozen=True, eq=False)
class NoiseFamily:
    """All that is known of a variable's noise before any of it is fitted."""

    clock: Clock
    least: float  # standard deviation: the rounding of the values hides any smaller one
    independent: bool = False
    # The heights of the spikes that were taken out of the values. They still tell of the tail.
    spikes: np.ndarray = field(default_factory=lambda: np.zeros(0), repr=False)

    @classmethod
    def of(cls, values: np.ndarray, clock: Clock, *, independent: bool = False) -> NoiseFamily:
        moves = np.abs(np.diff(values))
        moves = moves[moves > 0]
        # Where values repeat, their smallest move is a unit of rounding, whose error is 0.3 units. Values
        # that hardly ever move are not flickering between two units, and have less.
        rounding = moves.min() * min(0.3, np.sqrt(len(moves) / len(values))) if len(moves) else 1.0
        least = max(rounding * (len(moves) < len(values) - 1), 1e-6 * values.std())
        return cls(clock, least, independent or len(values) < FEWEST_ROWS)

    def with_floor(self, values: np.ndarray) -> NoiseFamily:
        """Rows that rest, as dry days and a stuck sensor do, say nothing of how far the others move."""
        moves = np.abs(np.diff(values))
        # Once a cycle has been taken out, the floor itself moves a little from row to row.
        still = moves <= STILL * np.quantile(thinned(moves), 0.9)
        stuck = np.diff(np.flatnonzero(np.r_[1, moves, 1])).max() / len(values)
        ends = [np.mean(values == end) for end in (values.min(), values.max())]
        resting = max(*ends, stuck, np.mean(still & (moves > 0)))
        moves = moves[~still]
        if resting < RESTING or len(moves) < FEWEST_ROWS:
            return self
        typical = winsorized_scale(moves, 0.0) * np.sqrt(min(0.5, 2 * len(moves) / len(values)))
        return replace(self, least=max(self.least, typical))

    def fit(self, residuals: np.ndarray, fitted: float = 1) -> Noise:
        """The noise of `residuals`, which have mean 0 around `fitted` levels or slopes."""
        if self.independent:
            return self._with(Memory(), residuals)
        trust = 1 / (1 + self.clock.absent)
        noise = self._with(fit_memory(residuals, trust, fitted), residuals)
        if noise.tail > HEAVY * TAILS[int(noise.knee > KNEES[0, 0]), -1]:
            return noise
        # A few wild shocks decide a fit by least squares. So it is repeated, with less weight on the tail.
        squares = np.maximum((noise.innovations / noise.knee / noise.spread) ** 2, 1)
        robust = self._with(fit_memory(residuals, trust / squares, fitted), residuals)
        return min(noise, robust, key=lambda each: each.deviance)

    def _with(self, memory: Memory, residuals: np.ndarray) -> Noise:
        n = len(residuals)
        innovations, variance = memory.whiten(residuals), float(residuals @ residuals / n)
        scale = winsorized_scale(innovations, self.least)
        stale = self._after_gaps(residuals, variance, memory, scale)
        spells = _spells(np.abs(innovations) / stale, scale, self.least)
        relative = stale * spells
        scale = winsorized_scale(even := innovations / relative, self.least)
        inside, beyond = np.array([_deviance_parts(even, knee * scale) for knee in KNEES[:, 0]]).T[..., None]
        beyond += np.log(np.maximum(self.spikes / (KNEES * scale), 1)).sum(axis=1, keepdims=True)
        deviances = inside / scale**2 + TAILS * beyond + 2 * n * LOG_MASSES
        best = np.unravel_index(deviances.argmin(), TAILS.shape)
        deviance = (
            deviances[best] + 2 * (np.log(relative[relative > 1]).sum() + n * np.log(scale)) + memory.price
        )
        deviance += SPELL_PRICE * np.abs(np.diff(np.log(spells[::SPELL]))).sum()
        deviance += _start_correction(innovations / scale, memory.carried, variance / scale**2)
        knee, tail = float(KNEES[int(best[0]), 0]), float(TAILS[best])
        return Noise(
            memory, innovations, scale * relative, stale, scale, knee, tail, variance, float(deviance)
        )

    def _after_gaps(self, residuals: np.ndarray, variance: float, memory: Memory, scale: float) -> np.ndarray:
        """The factor on each row's spread, for the part of its prediction that rests on stale rows."""
        gaps = np.flatnonzero(self.clock.absent)
        persistence = np.clip(residuals[1:] @ residuals[:-1] / (len(residuals) * variance + 1e-300), 0, 1)
        # The variance of what the noise did unseen: it grows with the gap, up to that of the noise itself.
        unseen = 2 * persistence * np.minimum(self.clock.absent[gaps[1:]] * (1 - persistence), 1)
        return _stale(gaps, np.r_[1, unseen] * variance / scale**2, memory.carried, len(residuals))


@vector_kernel
def winsorized_scale(values: np.ndarray, least: float) -> float:
    """Huber's proposal 2: the standard deviation that the values give when they are clipped at the knee."""
    n, variance = len(values), np.inf
    for _ in range(30):
        inside, clipped = 0.0, 0
        for value in values:
            beyond = value * value > KNEE**2 * min(variance, 1e300)
            inside += 0.0 if beyond else value * value
            clipped += beyond
        room = n * WINSORIZED - clipped * KNEE**2
        last, variance = min(variance, 1e300), max(inside / max(room, 0.1 * n), least**2)
        if abs(variance - last) <= 1e-4 * variance:
            break
    return float(np.sqrt(variance))


@vector_kernel
def _stale(gaps: np.ndarray, unseen: np.ndarray, carried: np.ndarray, n: int) -> np.ndarray:
    factors = np.ones(n)
    for k in range(len(gaps)):
        stop = gaps[k + 1] if k + 1 < len(gaps) else n
        for lag in range(min(stop - gaps[k], len(carried))):
            factors[gaps[k] + lag] = np.sqrt(1 + unseen[k] * carried[lag] ** 2)
    return factors


def _start_correction(z: np.ndarray, carried: np.ndarray, unseen: float) -> float:
    """The first rows all owe their larger spread to one unknown level, and should pay for it only once."""
    z, factors = z[: len(carried)], 1 + unseen * carried**2
    together = 1 + unseen * carried @ carried
    exact = np.log(together) + z @ z - unseen * (carried @ z) ** 2 / together
    return min(exact - np.sum(np.log(factors) + z**2 / factors), 0)


def _spells(sizes: np.ndarray, scale: float, least: float) -> np.ndarray:
    """The factor on each row's spread, from the `sizes` of the innovations around it."""
    medians = np.empty(len(sizes))
    for first in 0, 1:  # of every other row, so that a brief incident is no spell
        medians[first::2] = running_median(sizes[first::2].copy())
    local = _moving_mean(medians) / MEDIAN_SIZE
    # Where half the rows are wild, the overall scale is that of no row.
    sample = thinned(local, 512)
    calm = np.clip(CALM * np.partition(sample, len(sample) // 4)[len(sample) // 4], least, max(scale, least))
    ratios = local / (CALM * calm)
    return np.maximum(ratios * np.minimum(ratios, CALM), 1)  # a plain spell counts in full


@vector_kernel
def _moving_mean(values: np.ndarray) -> np.ndarray:
    n, means, total = len(values), np.empty(len(values)), 0.0
    for t in range(-SPELL, n):
        total += (values[t + SPELL] if t + SPELL < n else 0.0) - (values[t - SPELL - 1] if t > SPELL else 0.0)
        if t >= 0:
            means[t] = total / (min(t + SPELL + 1, n) - max(t - SPELL, 0))
    return means


@vector_kernel
def _deviance_parts(values: np.ndarray, knee: float) -> tuple[float, float]:
    """The sum of the squares up to the knee, and that of the logarithms beyond it."""
    inside = beyond = 0.0
    for value in values:
        inside += min(value**2, knee**2)
        if abs(value) > knee:
            beyond += np.log(abs(value) / knee)
    return inside, beyond
