"""Exponentially weighted moving averages of level and spread, on one scale."""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from gridscan_core.compiled import kernel
from gridscan_core.monitor.margins import Margins
from gridscan_core.monitor.predictor import Past
from gridscan_core.monitor.surprises import Surprises

# Two averages of the level, for faint and for sudden changes; each variable's spread; their common spread.
ASPECTS = ("level", "level", "spread", "spread")
RATES = np.array([0.05, 0.25, 0.06, 0.08])  # the weight of the newest row in each


@dataclass(frozen=True, eq=False)
class Normality:
    """All that is learnt from a baseline."""

    margins: Margins
    level: Surprises
    spread: Surprises
    pasts: tuple[Past, Past]  # of the two, at the end of the baseline

    @classmethod
    def of(cls, baseline: np.ndarray) -> Normality:
        margins = Margins.of(baseline)
        level = Surprises.of(scores := margins.scores(baseline))
        spread = Surprises.of(sizes := _sizes(level.each(scores, level_past := level.predictor.no_past())))
        spread.each(sizes, spread_past := spread.predictor.no_past())
        return cls(margins, level, spread, (level_past, spread_past))


def _sizes(surprises: np.ndarray) -> np.ndarray:
    """The root makes sizes nearly normal, so that a fall in spread shows about as well as a rise."""
    return np.sqrt(np.abs(surprises))


@dataclass(frozen=True, eq=False)
class Readings:
    heights: np.ndarray  # (rows, ASPECTS); about standard normal while nothing changes
    leaders: (
        np.ndarray
    )  # the variable that stands out most in each, counted from 1; negative if it has fallen


class Chart:
    """The moving averages and the filters' last few rows: all that is remembered of the stream."""

    def __init__(self, normality: Normality) -> None:
        self.normality = normality
        self.pasts = deepcopy(normality.pasts)
        self.averages = np.zeros((2, len(RATES), len(normality.level.scale)))

    def read(self, rows: np.ndarray, limit: float = np.inf, period: int = 0) -> Readings:
        """Take in `rows`. The averages start afresh after a height above `limit`, and each `period` rows."""
        margins, level, spread = self.normality.margins, self.normality.level, self.normality.spread
        levels = level.each(margins.scores(rows), self.pasts[0])
        spreads = spread.each(_sizes(levels), self.pasts[1])
        levels, spreads = level.completed(levels), spread.completed(spreads)
        joint = np.stack([levels @ level.whitening, spreads @ spread.whitening])
        empty = np.isnan(rows).all(axis=1)
        heights, leaders = _read(
            np.stack([levels, spreads]),
            joint,
            spreads @ spread.common,
            empty,
            RATES,
            self.averages,
            limit,
            period,
        )
        return Readings(heights, leaders)


@kernel
def _read(
    own: np.ndarray,
    joint: np.ndarray,
    common: np.ndarray,
    empty: np.ndarray,
    rates: np.ndarray,
    averages: np.ndarray,
    limit: float,
    period: int,
) -> tuple[np.ndarray, np.ndarray]:
    """`averages[0]`, of the decorrelated surprises, says whether; `averages[1]`, of the plain ones, which."""
    heights, leaders = np.empty((len(empty), len(rates))), np.empty((len(empty), len(rates)), np.int64)
    p = own.shape[2]
    for t in range(len(empty)):
        restart = period > 0 and (t + 1) % period == 0
        for k in range(len(rates)):
            rate, part, pooled = 0.0 if empty[t] else rates[k], k // 2, k == len(rates) - 1
            width, squares, leader = 1 if pooled else p, 0.0, 0
            for j in range(width):
                averages[0, k, j] += rate * ((common[t] if pooled else joint[part, t, j]) - averages[0, k, j])
                squares += averages[0, k, j] ** 2
            for j in range(p):
                averages[1, k, j] += rate * (own[part, t, j] - averages[1, k, j])
                if abs(averages[1, k, j]) > abs(averages[1, k, leader]):
                    leader = j
            # The root of a chi-square has about the same spread whatever its degrees of freedom.
            heights[t, k] = np.sqrt(2 * squares * (2 - rates[k]) / rates[k]) - np.sqrt(2 * width - 1)
            leaders[t, k] = leader + 1 if averages[1, k, leader] > 0 else -leader - 1
            restart |= heights[t, k] > limit
        if restart:
            averages.fill(0)
    return heights, leaders
