"""The cells as grids of one number each, with their known causes, ready to be fitted one at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter

from gridscan_core.inputs.cells import Cells, class_columns
from gridscan_core.nulls.grids.margin import Curve, Margin, lacking_grain, tail_share, without_lone_spikes
from gridscan_core.nulls.grids.regression import GridRegression
from gridscan_core.nulls.grids.structure import Amounts, Factor, Term
from gridscan_core.nulls.grids.whitening import Neighbours
from gridscan_core.scaling import centre_and_scale, standardized

MOST_COLUMNS = 12  # for the classes of one band. With more classes than this, each gets a code of that length
JITTER = 1e-4  # in standard deviations. It keeps data without noise, such as a drawing, from a singular fit
BLURS = (
    5,
    21,
)  # the sides of the boxes over which a baseline is also averaged, since its fine grain may not recur
POWERS = np.array([0, 0.125, 0.25, 0.375, 0.5])


@dataclass(frozen=True, eq=False)
class Band:
    """A band of amounts, or one yes/no column of a band of classes."""

    margin: Margin
    causes: tuple[Term, ...]
    before: np.ndarray | None  # the baseline at the valid cells, in the margin's units
    auto: bool  # whether patterns and correlation may be allowed for

    def known(self, curve: Curve) -> tuple[Term, ...]:
        if self.before is None:
            return self.causes
        grid = np.zeros(self.margin.valid.shape, np.float32)
        grid[self.margin.valid] = curve(self.before)
        return (*self.causes, baseline_term(grid, self.margin.valid))

    def regression(self, neighbours: Neighbours) -> tuple[Curve, GridRegression]:
        """The fit to the cells of `neighbours`, on whichever scale the criterion prefers."""
        margin, curves = self.margin, self.margin.curves(neighbours.valid)
        # A pile has no likelihood on a line. There the curve is taken, which puts each tie where it belongs.
        if margin.tied or len(curves) == 1:
            curve = curves[-1]
            return curve, GridRegression.of(
                self.values(curve), neighbours, self.known(curve), choose=self.auto
            )
        levels = margin.levels[margin.codes[neighbours.valid[margin.valid]]]
        ends = np.quantile(levels, [tail := tail_share(len(levels)), 1 - tail])

        def tried(curve: Curve) -> tuple[float, Curve, GridRegression]:
            values = self.values(curve).clip(*curve(ends))
            fit = GridRegression.of(values, neighbours, self.known(curve), choose=self.auto)
            return fit.criterion(robust=False) + curve.price(levels.clip(*ends)), curve, fit

        _, curve, fit = min(map(tried, curves), key=lambda each: each[0])
        return curve, fit.refitted(self.values(curve), choose=self.auto)

    def values(self, curve: Curve) -> np.ndarray:
        grid = self.margin.typical(curve)
        if self.auto and self.before is None and not self.causes and not self.margin.tied:
            grid = without_lone_spikes(grid, self.margin.valid)
        jitter = max(JITTER, lacking_grain(grid, self.margin.valid) if self.auto else 0)
        return grid + jitter * np.random.default_rng(0).standard_normal(grid.shape, np.float32)

    def intervals(self, curve: Curve) -> tuple[np.ndarray, np.ndarray]:
        low, high = (self.margin.on_grid(curve(end)) for end in self.margin.intervals)
        return low, high


def bands_of(cells: Cells, before: np.ndarray | None, auto: bool) -> list[Band]:
    causes, bands = covariate_terms(cells), []
    for values, baseline in _columns(cells, before):
        if np.ptp(values) > 0:
            centre, scale = centre_and_scale(values[:, None])
            baseline = None if baseline is None else (baseline - centre) / scale
            bands.append(Band(Margin.of(values, cells.valid), causes, baseline, auto))
    return bands


def _columns(cells: Cells, before: np.ndarray | None) -> Iterator[tuple[np.ndarray, np.ndarray | None]]:
    counts = cells.lattice.counts
    for j, (values, is_class) in enumerate(zip(cells.values.T, cells.is_class, strict=True)):
        baseline = None if before is None else before[:, j]
        if not is_class:
            yield (
                values if counts is None or before is not None else _weighed(values, counts[cells.valid]),
                baseline,
            )
            continue
        codes, table = class_columns(values, MOST_COLUMNS)
        for column in table.T[len(codes) == 2 :].astype(float):  # of two classes, one says all
            held = codes[column > 0]
            yield np.isin(values, held) * 1.0, None if baseline is None else np.isin(baseline, held) * 1.0


def _weighed(means: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Means of several points, stretched by the power of their count that best evens out their spread."""
    gaps, logs = standardized(means[:, None])[:, 0], np.log(np.maximum(counts, 1))
    sizes = np.abs(gaps) * np.exp(POWERS[:, None] * logs)
    power = POWERS[np.argmin(np.log(sizes.mean(axis=1)) - POWERS * logs.mean())]
    return gaps * np.exp(power * logs)


def covariate_terms(cells: Cells) -> tuple[Term, ...]:
    terms: list[Term] = []
    for name, grid in cells.lattice.covariates.items():
        if grid.dtype.kind in "biuf":
            terms.append(
                Amounts(name, cells.on_grid(standardized(grid[cells.valid, None] * 1.0)[:, 0], 0)[None])
            )
        else:
            terms.append(Factor(name, cells.on_grid(pd.factorize(grid[cells.valid])[0], 0)))
    return tuple(terms)


def baseline_term(grid: np.ndarray, valid: np.ndarray) -> Term:
    """`grid` is 0 where it is not valid."""
    present = valid.astype(grid.dtype)
    means = [uniform_filter(grid, side) / np.maximum(uniform_filter(present, side), 0.01) for side in BLURS]
    return Amounts("baseline", np.array([grid, *np.diff([grid, *means], axis=0)]))
