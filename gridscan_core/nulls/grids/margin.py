"""A scale on which a band's values are about normal, and the interval that each tied value stands for.

Ranks would cap a speck at the few highest scores, and make a smooth field rough where its values are few.
So the scale is a smooth curve, Johnson's a + b asinh((x − c) / s), which holds the line and the logarithm.
"""

from dataclasses import dataclass
from functools import cached_property
from math import comb

import numpy as np
from scipy.ndimage import maximum_filter, minimum_filter
from scipy.special import erfcx, ndtri

from gridscan_core.scaling import standardized

POINTS = 41  # quantiles that the curve is fitted to
MILD = 0.08  # of the criterion, for each cell. A curve that gains less mends only what ranks can cope with
SPECK = 9  # cells, at most
PILED = 0.01  # a least or greatest value that holds this share of the cells stands for all beyond it too
STRAIGHT = 0.04  # a curve within this of a line, in root mean square, is not worth trying
FURTHEST = 1e3  # in standard deviations; float32 would lose the noise beside anything larger
LONE = 2.0  # how far a lone cell may pass all its neighbours, in standard deviations of such steps
GRAIN = 0.3  # of the steps between neighbours, in standard deviation,
FINEST = 6  # as differences of this order show it
LINES = 256  # on which steps are measured
RING = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], bool)


@dataclass(frozen=True)
class Curve:
    offset: float
    slope: float
    centre: float = 0.0
    width: float = np.inf

    @property
    def is_straight(self) -> bool:
        return bool(np.isinf(self.width))

    def __call__(self, x: np.ndarray) -> np.ndarray:
        bent = x if self.is_straight else np.arcsinh((x - self.centre) / self.width)
        return (self.offset + self.slope * bent).astype(np.float32)

    def price(self, x: np.ndarray) -> float:
        """What makes two curves' criteria comparable: the Jacobian, and a price for bending."""
        if self.is_straight:
            return float(-2 * len(x) * np.log(self.slope))
        slopes = self.slope / np.hypot(x - self.centre, self.width)
        return float(2 * np.log(len(x)) + MILD * len(x) - 2 * np.log(slopes).sum())


@dataclass(frozen=True, eq=False)
class Margin:
    """One band's distinct values, in robust standard deviations."""

    valid: np.ndarray
    levels: np.ndarray
    codes: np.ndarray  # for each valid cell, which level it has
    counts: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, valid: np.ndarray) -> Margin:
        return cls(
            valid, *np.unique(standardized(values[:, None])[:, 0], return_inverse=True, return_counts=True)
        )

    @cached_property
    def intervals(self) -> tuple[np.ndarray, np.ndarray]:
        """The least and greatest that each level may have been before it was recorded."""
        gaps = np.diff(self.levels, prepend=-np.inf, append=np.inf)
        half = np.minimum(gaps[:-1], gaps[1:]).clip(max=FURTHEST) / 2 * (self.counts > 1)
        low, high = self.levels - half, self.levels + half
        piled = (self.counts >= max(PILED * len(self.codes), 3)) | (len(self.levels) == 2)
        if len(self.levels) == 2:
            high[0] = low[1] = self.levels.mean()
        low[0], high[-1] = -np.inf if piled[0] else low[0], np.inf if piled[-1] else high[-1]
        return low, high

    @property
    def tied(self) -> bool:
        """Whether two cells taken at random often have one value."""
        return bool(self.counts @ (self.counts - 1.0) > 0.02 * len(self.codes) ** 2)

    def curves(self, fitted: np.ndarray) -> list[Curve]:
        """The best line through the normal probability plot of the `fitted` cells, and any better curve."""
        counts = np.bincount(self.codes[fitted[self.valid]], minlength=len(self.levels))
        counts = counts if np.count_nonzero(counts) > 1 else self.counts
        present = np.flatnonzero(counts)
        below = counts[present].cumsum()[:-1] / counts.sum()
        if len(below) < 2:
            return [Curve(float(ndtri(below).sum() - self.intervals[1][present[:-1]].sum()), 1.0)]
        tail = tail_share(int(counts.sum()))
        steps = np.searchsorted(below, np.linspace(tail, 1 - tail, POINTS)).clip(max=len(below) - 1)
        steps = np.unique(steps) if np.ptp(steps) else np.arange(len(below))[:POINTS]
        x, z = self.intervals[1][present[steps]], ndtri(below[steps])

        # A sharp bend must lie beyond the values, or it would throw those past it far out.
        reach, ends = np.ptp(x) * np.geomspace(1e-3, 2, 16), self.levels[present[[0, -1]]]
        middles, widths = np.meshgrid(np.quantile(x, [0, 0.15, 0.3, 0.5, 0.7, 0.85, 1]), reach[5:])
        centres = np.r_[ends[0] - reach, ends[1] + reach, middles.ravel()]
        widths = np.r_[reach / 4, reach / 4, widths.ravel()]
        bent = np.vstack([x, np.arcsinh((x - centres[:, None]) / widths[:, None])])
        centred = bent - bent.mean(axis=1, keepdims=True)
        slopes = centred @ z / (centred**2).sum(axis=1)
        offsets = z.mean() - slopes * bent.mean(axis=1)
        fits = offsets[:, None] + slopes[:, None] * bent
        k = int(np.argmin(((fits - z) ** 2).sum(axis=1)))
        line = Curve(offsets[0], slopes[0])
        if np.std(fits[k] - fits[0]) < STRAIGHT:
            return [line]
        return [line, Curve(offsets[k], slopes[k], centres[k - 1], widths[k - 1])]

    def typical(self, curve: Curve) -> np.ndarray:
        """Each cell on the curve's scale. A piled end gets the mean of the normal tail that it stands for."""
        values, (low, high) = curve(self.levels), self.intervals
        for end, edge, far in ((0, high[0], low[0]), (-1, low[-1], high[-1])):
            if np.isinf(far):
                values[end] = (
                    np.sign(far) * np.sqrt(2 / np.pi) / erfcx(np.sign(far) * curve(edge) / np.sqrt(2))
                )
        return self.on_grid(values)

    def on_grid(self, per_level: np.ndarray) -> np.ndarray:
        grid = np.zeros(self.valid.shape, np.float32)
        grid[self.valid] = per_level.clip(-FURTHEST, FURTHEST)[self.codes]
        return grid


def tail_share(cells: int) -> float:
    """The share of cells at each end that have no say in the scale, lest it bend just to tame a speck."""
    return float(np.clip(SPECK / cells, 0.01, 0.05))


def without_lone_spikes(grid: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """Cells far beyond all their neighbours are drawn in: a dead pixel is no region, and upsets a fit."""
    steps = np.concatenate([[0], *(_differences(grid, valid, 1, axis) for axis in (0, 1))])
    room = np.float32(LONE * np.quantile(steps, 0.9) / ndtri(0.95) / np.sqrt(2))
    high = maximum_filter(np.where(valid, grid, -np.inf), footprint=RING, mode="constant", cval=-np.inf)
    low = minimum_filter(np.where(valid, grid, np.inf), footprint=RING, mode="constant", cval=np.inf)
    return np.where(valid & (low <= high), grid.clip(low - room, high + room), grid)


def lacking_grain(grid: np.ndarray, valid: np.ndarray) -> float:
    """The standard deviation of the white noise that would give a blurred grid the least `GRAIN`.

    Without it each cell follows almost exactly from its neighbours, and any flaw of the filter is a finding.
    """

    def white_variance(order: int) -> float:
        sizes = [np.median(each) for axis in (0, 1) if len(each := _differences(grid, valid, order, axis))]
        return float(min(sizes, default=0) / ndtri(0.75)) ** 2 / comb(2 * order, order)

    return max(GRAIN**2 * white_variance(1) - white_variance(FINEST), 0) ** 0.5


def _differences(grid: np.ndarray, valid: np.ndarray, order: int, axis: int) -> np.ndarray:
    """The sizes of the differences along a sample of the rows, or of the columns."""
    lines, present = (
        np.moveaxis(each, axis, 1)[:: each.shape[1 - axis] // LINES + 1] for each in (grid, valid)
    )
    sizes = np.abs(np.diff(np.where(present, lines, np.nan), order))
    return sizes[~np.isnan(sizes)]
