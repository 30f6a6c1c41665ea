"""The null model of one band, and the scores that it leaves: under it they are exchangeable."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from gridscan_core.nulls.grids.bands import JITTER, Band
from gridscan_core.nulls.grids.latent import scattered, swept
from gridscan_core.nulls.grids.margin import Curve
from gridscan_core.nulls.grids.regression import GridRegression
from gridscan_core.nulls.grids.spread import local_spread
from gridscan_core.nulls.grids.whitening import Neighbours, WhiteningFilter
from gridscan_core.scaling import normal_scores

COARSE = 0.3  # a tie matters if its interval is wider than this many standard deviations of an innovation,
FEW = 0.02  # and ties do if they hold more than this share of the cells
ROUNDS, SWEEPS = 6, 4  # of fitting and drawing the latent values in turn, and of the sampler in each
BEYOND = 2.0  # by how much a score may pass the highest of the fitted cells
KNOTS = 201


@dataclass(frozen=True, eq=False)
class BandModel:
    """Fitted to some of the cells, and applied to all."""

    fit: GridRegression
    residuals: np.ndarray  # the values less the background, as recorded
    latent: np.ndarray  # the same with ties broken
    spread: np.ndarray | None
    ranked: np.ndarray | None  # if nothing is allowed for, the values' own normal scores

    @classmethod
    def of(
        cls, band: Band, curve: Curve, fit: GridRegression, everywhere: Neighbours, rng: np.random.Generator
    ) -> BandModel:
        """`fit` is the band's regression on `curve`, and `everywhere` has all the cells that are scored."""
        fitted, residuals = fit.neighbours.valid, fit.residuals
        spread = local_spread(fit.innovations, fitted) if band.auto else None
        plain = not (fit.terms or fit.correlated) and spread is None
        if plain and (band.margin.tied or fit.neighbours.count == everywhere.count):
            ranked = np.zeros(fitted.shape, np.float32)
            ranked[everywhere.valid] = normal_scores(band.margin.codes[everywhere.valid[band.margin.valid]])
            return cls(fit, residuals, residuals, None, ranked)
        low, high = band.intervals(curve)
        coarse = (high - low) * fit.filter.weights[0, 0] > COARSE
        if coarse[fitted].mean() < FEW:
            return cls(fit, residuals, residuals, spread, None)
        low, high = (np.where(coarse, end, fit.values) for end in (low, high))
        fit, latent = _with_latent_values(fit, low, high, everywhere, rng)
        return cls(fit, residuals, latent, local_spread(fit.innovations, fitted) if band.auto else None, None)

    def filter(self, neighbours: Neighbours) -> WhiteningFilter:
        return self.fit.filter if neighbours is self.fit.neighbours else self.fit.noise.on(neighbours)

    def scores(self, filter: WhiteningFilter) -> np.ndarray:
        """A grid of the filter's innovations, as normal scores among those of the fitted cells.

        It is the innovations that are ranked, and not the data, so a speck counts by its steps.
        """
        valid = filter.neighbours.valid
        if self.ranked is not None:
            return self.ranked * valid
        if np.abs(self.residuals[valid]).max() < 10 * JITTER:  # the background explains all
            return np.zeros(valid.shape, np.float32)
        spread = np.float32(1) if self.spread is None else self.spread
        usual = np.sort((self.fit.innovations / spread)[self.fit.neighbours.valid])
        top = -ndtri(0.5 / len(usual))
        ranks = np.unique((ndtr(np.linspace(-top, top, KNOTS)) * len(usual)).astype(int))
        sizes, scores = usual[ranks].astype(float), ndtri((ranks + 0.5) / len(usual))
        # Past its ends the curve goes on as it ran over the outer third of the scores.
        third = max(len(ranks) // 6, 1)
        ends, inner = np.array([0, -1]), np.array([third, -1 - third])
        further = sizes[ends] + BEYOND * (sizes[ends] - sizes[inner]) / np.abs(scores[ends] - scores[inner])
        sizes, scores = np.r_[further[0], sizes, further[1]], np.r_[-top - BEYOND, scores, top + BEYOND]
        innovations = self.fit.innovations if filter is self.fit.filter else filter.whiten(self.latent)
        return np.interp(innovations / spread, sizes, scores).astype(np.float32) * valid


def _with_latent_values(
    fit: GridRegression, low: np.ndarray, high: np.ndarray, everywhere: Neighbours, rng: np.random.Generator
) -> tuple[GridRegression, np.ndarray]:
    """Stochastic EM on the fitted cells. Then the residuals of all the cells, drawn from that model."""

    def drawn(filter: WhiteningFilter, sweeps: int) -> np.ndarray:
        return swept(fit.residuals, low - fit.background, high - fit.background, filter, sweeps, rng)

    fit = fit.refitted(scattered(low, high, rng))
    for _ in range(ROUNDS):
        fit = fit.refitted(fit.background + drawn(fit.filter, SWEEPS))
    return fit, fit.residuals if everywhere is fit.neighbours else drawn(fit.noise.on(everywhere), 3 * SWEEPS)
