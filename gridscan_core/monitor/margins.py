"""Each variable on a scale that makes its baseline look normal, whatever its units, skew or tails."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from gridscan_core.scaling import centre_and_scale

# Few knots, because the far quantiles of a baseline are too noisy to bend the scale by.
KNOTS = np.linspace(-2, 2, 9)
BENDS = (0.1, 1.5)  # a normal tail has a bend of 0, and the long tail of a lognormal has 1
FURTHEST = 12.0


@dataclass(frozen=True, eq=False)
class Margins:
    """Straight lines between a few quantiles, and beyond them a curve that bends as they do."""

    knots: tuple[np.ndarray, ...]  # for each variable, distinct and rising
    knot_scores: tuple[np.ndarray, ...]
    ends: np.ndarray  # (2, variables): the first and last knots
    units: np.ndarray  # what one score is worth at each end
    bends: np.ndarray

    @classmethod
    def of(cls, baseline: np.ndarray) -> Margins:
        knots, scores, tails = zip(*map(_margin, baseline.T), strict=True)
        units, bends = np.transpose(tails)
        return cls(knots, scores, np.transpose([own[[0, -1]] for own in knots]), units, bends)

    @property
    def tied(self) -> np.ndarray:
        """Which variables take the same value again and again, as counts do."""
        return np.array([len(knots) < len(KNOTS) for knots in self.knots])

    def scores(self, rows: np.ndarray) -> np.ndarray:
        """Missing values stay missing."""
        within = np.column_stack(list(map(np.interp, rows.T, self.knots, self.knot_scores, strict=True)))
        below = rows < self.ends[0]
        bend = np.where(below, *self.bends)
        with np.errstate(over="ignore"):
            excess = np.abs(rows - rows.clip(*self.ends)) / np.where(below, *self.units)
            beyond = np.log1p(bend * excess) / bend
        return (within + np.where(below, -beyond, beyond)).clip(-FURTHEST, FURTHEST)


def _margin(column: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[tuple[float, float]]]:
    """The knots, their scores, and the unit and bend of each tail."""
    seen = np.sort(column[~np.isnan(column)])
    quantiles = seen[(ndtr(KNOTS) * len(seen)).astype(int)]
    knots, which = np.unique(quantiles, return_inverse=True)
    scores = np.bincount(which, KNOTS) / np.bincount(which)
    if len(knots) > 1:
        usual = (knots[-1] - knots[0]) / (scores[-1] - scores[0])
    else:  # rare events; or a constant, from which any other value is as far as can be
        usual = centre_and_scale(seen[:, None])[1][0] if seen[0] < seen[-1] else 1e-300
    spans = np.diff(quantiles[::2])  # each is one score wide
    return knots, scores, [_tail(spans[1], spans[0], usual), _tail(spans[2], spans[3], usual)]


def _tail(inner: float, outer: float, usual: float) -> tuple[float, float]:
    """The slope at the end of an exponential curve through two spans, and its rate of growth."""
    if not inner or not outer:
        return usual, BENDS[0]
    bend = float(np.clip(np.log(outer / inner), *BENDS))
    return outer * bend / -np.expm1(-bend), bend
