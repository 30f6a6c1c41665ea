"""Rates that vary with no cluster: a random effect in each cell, with a range in space and a memory in time.

The scores of the cells are taken as normal. Each place's series is rotated into layers: its total, then
cosines of rising frequency. The layers are independent maps. The totals have one covariance, and the other
layers share a second, whose variance falls with the frequency as an autoregression's does. Restricted
likelihood chooses both from a grid, which is cheap enough to do again for every candidate in every resample.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gridscan_core.nulls.maps.likelihood import (
    BETWEEN_LEVELS,
    FINE_LEVELS,
    LEVELS,
    SPLINE,
    maximise,
    set_products,
    whitened_squares,
)
from gridscan_core.nulls.maps.outcomes import Measurements, Outcomes
from gridscan_core.nulls.maps.precision import CORRELATIONS, Predictors

AUTOCORRELATIONS = (0, 0.4, 0.7, 0.9, 0.97)  # of an effect from one period to the next
HEADROOM = 4  # the largest variance that is tried, over all the variance that the data show


@dataclass(frozen=True)
class Sets:
    """Cylinders to put in the model, as arrays of shape (resamples, candidates)."""

    places: np.ndarray  # lists of places, as `Windows` keeps them
    starts: np.ndarray
    sizes: np.ndarray
    runs: np.ndarray  # with a last axis of start and stop

    @classmethod
    def none(cls, resamples: int) -> Sets:
        empty = np.zeros((resamples, 0), np.int64)
        return cls(np.zeros(0, np.int16), empty, empty, np.zeros((resamples, 0, 2), np.int64))


class MixedModel:
    """The covariances that are tried for a map. With `vary=False` there is only chance."""

    def __init__(self, outcomes: Outcomes, predictors: Predictors, *, vary: bool = True) -> None:
        self.outcomes, self.predictors = outcomes, predictors
        # The information is taken to be a place's total times a period's share.
        self.totals = outcomes.information.sum(axis=1)
        self.shares = outcomes.information.sum(axis=0) / self.totals.sum()
        self.product = np.outer(self.totals, self.shares)
        self.cosines = _cosines(len(self.shares))
        self.basis = _rotation(self.shares)
        self.band = np.array([layer.bit_length() for layer in range(self.basis.shape[1])])  # its octave
        self.variances = self._variances()
        loadings = np.sqrt(self.totals)
        self.weights = predictors.weights(
            loadings, predictors.correlations, self.variances[::BETWEEN_LEVELS].copy()
        )
        # The map's mean is left free. This is that level whitened, its square, and the level whitened twice.
        level = np.einsum("pnk,pn->pk", self.weights, loadings[predictors.table].astype(np.float32))
        self._mass = np.einsum("pk,pk->k", level, level, dtype=float)
        self._pulled_level = predictors.transposed(self.weights, level)
        each = np.log(self._mass) - 2 * np.log(self.weights[:, -1]).sum(axis=0, dtype=float)
        self._determinants = np.outer(np.bincount(self.band), each.reshape(-1, LEVELS) @ SPLINE)
        # An option gives each band a correlation and a fine level, as one number. The first is no variation.
        options = np.arange(len(CORRELATIONS) * FINE_LEVELS)[:, None], self._spectra()
        self._options = options if vary else (options[0][:1], options[1][:1])
        self.chosen = self._chosen(Sets.none(1))
        # So many layers settle their correlation that no cluster would change it, so it is kept from now on.
        same = (self._options[1] // FINE_LEVELS == self.chosen[1:] // FINE_LEVELS).all(axis=1)
        self._options = self._options[0], self._options[1][same]

    def layers(self, scores: np.ndarray) -> np.ndarray:
        """(resamples, places, layers), each of variance 1 where there is only chance."""
        standard = scores / np.sqrt(np.where(self.product > 0, self.product, np.inf))
        return (standard @ self.basis if len(self.shares) > 1 else standard).astype(np.float32)

    def gains(self, scores: np.ndarray, sets: Sets) -> tuple[np.ndarray, np.ndarray]:
        """What each of `sets` adds to the log-likelihood as a cluster, and its fitted shift."""
        likelihoods, shifts, _ = self._fit(scores, sets)
        return likelihoods[:, 1:] - likelihoods[:, :1], shifts[:, 1:]

    def _fit(self, scores: np.ndarray, sets: Sets) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        in_layer = self._loadings(sets.runs)
        found = self._moments(scores, sets, in_layer)
        repeats, freedom = np.zeros(len(scores)), 0
        if isinstance(self.outcomes, Measurements):  # which have a scale of their own
            repeats, freedom = self.outcomes.within_cells(scores)
            freedom += (int(np.count_nonzero(self.totals)) - 1) * len(self.band)
        in_band = self._by_band(in_layer**2, axis=-1)
        return maximise(found, in_band, self._determinants, self._options, repeats, float(freedom), SPLINE)

    def _moments(self, scores: np.ndarray, sets: Sets, in_layer: np.ndarray) -> tuple[np.ndarray, ...]:
        """Inner products after whitening, with each layer's own mean taken out, for every covariance.

        They are the layers' squares in each band, each set's products with them, and each set's own square.
        """
        layers, table = np.ascontiguousarray(self.layers(scores).swapaxes(0, 1)), self.predictors.table
        maps = layers.reshape(len(layers), -1)
        squares = whitened_squares(maps, table, self.weights).T.reshape(*layers.shape[1:], -1)
        means = (maps.T @ self._pulled_level).reshape(squares.shape)
        products, norms, overlaps = set_products(
            layers,
            self.band,
            (table, *self.predictors.users),
            self.weights,
            np.sqrt(self.totals).astype(np.float32),
            self._pulled_level,
            (sets.places, sets.starts, sets.sizes),
            in_layer,
        )
        squares = self._by_band(squares - means**2 / self._mass, axis=1)
        products -= (overlaps / self._mass)[:, :, None] * self._by_band(
            in_layer[..., None] * means[:, None], axis=2
        )
        return squares.clip(0), products, (norms - overlaps**2 / self._mass).clip(1e-30)

    def _by_band(self, amounts: np.ndarray, axis: int) -> np.ndarray:
        return np.add.reduceat(amounts, np.unique(self.band, return_index=True)[1], axis=axis)

    def _variances(self) -> np.ndarray:
        """From 0, in even steps of the logarithm of all the variance of a well-informed neighbourhood."""
        most = self.outcomes.most_variance
        if not isinstance(self.outcomes, Measurements):
            shown = (self.layers(self.outcomes.scores(self.outcomes.observed)) ** 2).mean(axis=(0, 1)).max()
            most = min(most, HEADROOM * max(float(shown), 1) / self.totals.mean())
        informed = 4 * np.quantile(self.totals[self.totals > 0], 0.9)
        return np.expm1(np.linspace(0, np.log1p(most * informed), FINE_LEVELS)) / informed

    def _spectra(self) -> np.ndarray:
        """The options for the layers that vary in time."""
        if len(self.band) == 1:
            return np.zeros((1, 0), np.int64)
        memory = np.array(AUTOCORRELATIONS)[:, None]
        spectrum = 1 / (
            1 + memory**2 - 2 * memory * np.cos(np.pi * np.arange(len(self.band)) / len(self.band))
        )
        bands = np.column_stack(
            [spectrum[:, self.band == b].mean(axis=1) for b in range(1, self.band[-1] + 1)]
        )
        wanted = self.variances[:, None, None] * bands / bands[:, :1]
        levels = np.rint(np.interp(wanted, self.variances, np.arange(FINE_LEVELS))).astype(np.int64)
        levels = np.unique(levels.reshape(-1, bands.shape[1]), axis=0)
        return np.vstack([levels + FINE_LEVELS * correlation for correlation in range(len(CORRELATIONS))])

    def _chosen(self, sets: Sets) -> np.ndarray:
        """For each band, its correlation and fine level as one number, for the data with the last set."""
        choices = self._fit(self.outcomes.scores(self.outcomes.observed), sets)[2][0, -1]
        return np.concatenate([options[at] for options, at in zip(self._options, choices, strict=True)])

    def chosen_with(self, members: np.ndarray, run: tuple[int, int]) -> np.ndarray:
        """Like `chosen`, with that cylinder in the model as a cluster."""
        start, size = np.zeros((1, 1), np.int64), np.array([[len(members)]])
        return self._chosen(Sets(members.astype(np.int16), start, size, np.array([[run]])))

    def _loadings(self, runs: np.ndarray) -> np.ndarray:
        """What a shift in each run adds to each layer."""
        running = np.cumsum(np.sqrt(self.shares)[:, None] * self.basis, axis=0)
        running = np.vstack([np.zeros(len(self.band)), running])
        return running[runs[..., 1]] - running[runs[..., 0]]

    def nearest_weights(self, band: int) -> np.ndarray:
        """The whitening weights that come closest to the data's covariance in a band."""
        correlation, level = divmod(int(self.chosen[band]), FINE_LEVELS)
        return self.weights[..., correlation * LEVELS + round(level / BETWEEN_LEVELS)]

    @cached_property
    def variation(self) -> Variation:
        correlations, levels = np.divmod(self.chosen, FINE_LEVELS)
        variances = self.variances[levels]
        ranges = [
            float(reach * (share > 0)) for reach, share, _ in self.predictors.correlations[correlations]
        ]
        lasting = variances[0]
        if not isinstance(self.outcomes, Measurements):
            # A field of long range has more variance than one map shows, and users can check only the latter.
            standard = self.layers(self.outcomes.scores(self.outcomes.observed))[0, :, 0]
            excess = standard @ standard - (np.count_nonzero(self.totals) - 1)
            lasting = np.clip(excess / self.totals.sum(), 0, lasting)
        return Variation(
            lasting=float(np.sqrt(lasting)),
            passing=float(np.sqrt(variances[self.band[1:]].sum())),
            range=float(np.max(ranges * (variances > 0))),
            trend=self.outcomes.has_trend(),
        )

    def sampler(self, fits: Sequence[np.ndarray]) -> Callable[[np.random.Generator, int], np.ndarray]:
        """What draws a batch of data with no cluster, in equal parts with the variation of each of `fits`."""
        fields = [self._fields(chosen) for chosen in fits]

        def draw(rng: np.random.Generator, count: int) -> np.ndarray:
            sizes = np.bincount(np.arange(count) % len(fields)).tolist()
            parts = zip(sizes, fields, strict=False)
            return np.concatenate(
                [self.outcomes.draw(rng, n, self._effects(rng, n, each)) for n, each in parts]
            )

        return draw

    def _fields(self, chosen: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each group with any variance: its field's weights, and what each field adds to each period."""
        correlations, levels = np.divmod(chosen[self.band], FINE_LEVELS)
        pattern = (np.sqrt(self.variances[levels]) * self.cosines[:, : len(levels)]).T.astype(np.float32)
        groups = [(0, pattern[:1, :1]), (1, pattern[1:])]
        return [
            (self.predictors.field_weights(correlations[first]), part) for first, part in groups if part.any()
        ]

    def _effects(
        self, rng: np.random.Generator, count: int, fields: list[tuple[np.ndarray, np.ndarray]]
    ) -> np.ndarray | None:
        """(count, places, periods or 1), or None where there is only chance."""
        total = None
        for weights, pattern in fields:
            layers = self.predictors.field(weights, rng, count * len(pattern)).reshape(-1, len(pattern))
            effects = (layers @ pattern).reshape(len(weights), count, -1).swapaxes(0, 1)
            total = effects if total is None else total + effects
        return total


@dataclass(frozen=True)
class Variation:
    """How much a map varies beyond chance, when it is taken to hold no cluster.

    Attributes
    ----------
    lasting : float
        The standard deviation between places of the log rate or log odds. For measured values, its unit is
        the noise of one measurement.
    passing : float
        The same for the part that comes and goes in time.
    range : float
        The distance over which neighbours resemble each other, or 0 if they do not.
    trend : bool
        Whether the map as a whole rises and falls in time by more than chance. Any trend is allowed for.
    """

    lasting: float
    passing: float
    range: float
    trend: bool


def _cosines(periods: int) -> np.ndarray:
    """(periods, frequencies), each with a mean square of 1."""
    waves = np.cos(np.pi * np.outer(np.arange(periods) + 0.5, np.arange(periods)) / periods)
    return waves / np.sqrt((waves**2).mean(axis=0))


def _rotation(shares: np.ndarray) -> np.ndarray:
    """(periods, layers): orthonormal, with the total first. Periods without information give no layer."""
    used = np.flatnonzero(shares)
    basis = np.zeros((len(shares), len(used)))
    basis[used] = np.linalg.qr(np.sqrt(shares[used, None]) * _cosines(len(used)))[0]
    return basis
