"""Rates that vary with no cluster: a random effect in each cell, with a range in space and a memory in time.

The scores of the cells are taken as normal. Each place's series is rotated into layers: its total, then
cosines of rising frequency. The layers are independent maps. The totals have one covariance, and the other
layers share a second, whose variance falls with the frequency as an autoregression's does. Restricted
likelihood chooses both from a grid, which is cheap enough to do again for every candidate in every resample.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import CubicSpline

from gridscan_core.compiled import vector_kernel
from gridscan_core.nulls.maps.outcomes import Measurements, Outcomes
from gridscan_core.nulls.maps.precision import CORRELATIONS, PREDICTORS, Predictors

# The likelihood is worked out at a few variances, and interpolated to so many more between each two.
LEVELS, BETWEEN_LEVELS = 8, 6
FINE_LEVELS = (LEVELS - 1) * BETWEEN_LEVELS + 1
AUTOCORRELATIONS = (0, 0.4, 0.7, 0.9, 0.97)  # of an effect from one period to the next
HEADROOM = 4  # the largest variance that is tried, over all the variance that the data show
SWEEPS = 3  # over the two covariances, each chosen in turn with the other held
_SPLINE = CubicSpline(np.arange(LEVELS), np.eye(LEVELS))(np.arange(FINE_LEVELS) / BETWEEN_LEVELS)


@dataclass(frozen=True)
class Sets:
    """Cylinders to put in the model, as arrays of shape (resamples, candidates)."""

    places: np.ndarray  # lists of places, as `Windows` keeps them
    starts: np.ndarray
    sizes: np.ndarray
    runs: np.ndarray  # with a last axis of start and stop

    @classmethod
    def none(cls, resamples: int) -> "Sets":
        empty = np.zeros((resamples, 0), np.int64)
        return cls(np.zeros(0, np.int16), empty, empty, np.zeros((resamples, 0, 2), np.int64))


@dataclass(frozen=True, eq=False)
class Fit:
    """The most likely covariances. Arrays have a row for each resample, and a column for each candidate."""

    likelihood: np.ndarray  # its logarithm
    shift: np.ndarray  # the candidate's own effect
    choices: list[np.ndarray]  # for each group of layers, a row of its table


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
        self.weights = predictors.weights(loadings, predictors.correlations, self.variances[::BETWEEN_LEVELS].copy())
        self._level = np.einsum("pnk,pn->pk", self.weights, loadings[predictors.table].astype(np.float32))
        # Each group is some bands and a table, whose rows give each of them a correlation and a fine level.
        self._groups = [(np.array([0]), np.arange(len(CORRELATIONS) * FINE_LEVELS)[:, None])]
        if len(self.band) > 1:
            self._groups.append((np.arange(1, self.band[-1] + 1), self._spectra()))
        if not vary:
            self._groups = [(bands, table[:1]) for bands, table in self._groups]
        self.chosen = self._fit_data()

    def layers(self, scores: np.ndarray) -> np.ndarray:
        """(resamples, places, layers), each of variance 1 where there is only chance."""
        standard = scores / np.sqrt(np.where(self.product > 0, self.product, np.inf))
        return (standard @ self.basis if len(self.shares) > 1 else standard).astype(np.float32)

    def fit(self, scores: np.ndarray, sets: Sets) -> tuple[Fit, Fit]:
        """The fit with no cluster, and with each of `sets` in turn as one."""
        squares, products, norms = self._moments(scores, sets)
        repeats = self.outcomes.within_cells(scores) if isinstance(self.outcomes, Measurements) else None
        squares = np.exp(_refined(np.log(squares + 1e-30)))[:, None]
        without = self._ascend([(s, 0.0, 0.0) for s in self._by_group(squares)], repeats, None)
        shifts, norms = _refined(products / norms[:, :, None]), np.exp(_refined(np.log(norms)))[:, :, None]
        in_band = np.add.reduceat(self._loadings(sets.runs) ** 2, np.unique(self.band, return_index=True)[1], axis=-1)
        tables = squares, shifts * norms, in_band[..., None] * norms
        return without, self._ascend(list(zip(*map(self._by_group, tables), strict=True)), repeats, without)

    def _variances(self) -> np.ndarray:
        """From 0, in even steps of the logarithm of all the variance of a well-informed neighbourhood."""
        most = self.outcomes.most_variance
        if not isinstance(self.outcomes, Measurements):
            shown = (self.layers(self.outcomes.scores(self.outcomes.observed)) ** 2).mean(axis=(0, 1)).max()
            most = min(most, HEADROOM * max(float(shown), 1) / self.totals.mean())
        informed = 4 * np.quantile(self.totals[self.totals > 0], 0.9)
        return np.expm1(np.linspace(0, np.log1p(most * informed), FINE_LEVELS)) / informed

    def _spectra(self) -> np.ndarray:
        """The table for the layers that vary in time."""
        memory = np.array(AUTOCORRELATIONS)[:, None]
        spectrum = 1 / (1 + memory**2 - 2 * memory * np.cos(np.pi * np.arange(len(self.band)) / len(self.band)))
        bands = np.column_stack([spectrum[:, self.band == b].mean(axis=1) for b in range(1, self.band[-1] + 1)])
        wanted = self.variances[:, None, None] * bands / bands[:, :1]
        levels = np.rint(np.interp(wanted, self.variances, np.arange(FINE_LEVELS))).astype(np.int64)
        levels = np.unique(levels.reshape(-1, bands.shape[1]), axis=0)
        return np.vstack([levels + FINE_LEVELS * correlation for correlation in range(len(CORRELATIONS))])

    def _fit_data(self) -> np.ndarray:
        """For each band, its correlation and fine level as one number, in the data with no cluster."""
        fit = self.fit(self.outcomes.scores(self.outcomes.observed), Sets.none(1))[0]
        rows = [table[choice[0, 0]] for (_, table), choice in zip(self._groups, fit.choices, strict=True)]
        if len(rows) > 1:  # so many layers settle their correlation, and one cluster would not change it
            bands, table = self._groups[1]
            self._groups[1] = bands, table[table[:, 0] // FINE_LEVELS == rows[1][0] // FINE_LEVELS]
        return np.concatenate(rows)

    def _loadings(self, runs: np.ndarray) -> np.ndarray:
        """What a shift in each run adds to each layer."""
        running = np.cumsum(np.sqrt(self.shares)[:, None] * self.basis, axis=0)
        running = np.vstack([np.zeros(len(self.band)), running])
        return running[runs[..., 1]] - running[runs[..., 0]]

    def _moments(self, scores: np.ndarray, sets: Sets) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return _moments(
            np.ascontiguousarray(self.layers(scores).transpose(0, 2, 1)),
            self.band,
            (self.predictors.table, *self.predictors.users),
            self.weights,
            self._level,
            np.sqrt(self.totals).astype(np.float32),
            (sets.places, sets.starts, sets.sizes),
            self._loadings(sets.runs),
        )

    def _by_group(self, table: np.ndarray) -> list[np.ndarray]:
        """From (..., bands, covariances), the sum over each group's bands for each row of its table."""
        return [sum(table[..., b, :].take(row, axis=-1) for b, row in zip(bands, rows.T, strict=True)) for bands, rows in self._groups]

    @cached_property
    def _determinant(self) -> np.ndarray:
        """(bands, covariances): the logarithm of the determinant, with restricted likelihood's term for the mean."""
        level = np.einsum("pk,pk->k", self._level, self._level, dtype=float)
        each = _refined(np.log(level) - 2 * np.log(self.weights[:, -1]).sum(axis=0, dtype=float))
        return np.bincount(self.band)[:, None] * each

    def _ascend(self, groups: list[tuple], repeats: tuple[np.ndarray, int] | None, start: Fit | None) -> Fit:
        """Each group has, for each row of its table, the squares, the candidate's product and its norm."""
        terms = [np.broadcast_arrays(*group, d) for group, d in zip(groups, self._by_group(self._determinant), strict=True)]
        shape = (*terms[0][0].shape[:-1], 1)
        choices = [np.zeros(shape, np.int64) + (start.choices[g][..., None] if start else 0) for g in range(len(terms))]

        def held(group: int) -> np.ndarray:
            return np.array([np.take_along_axis(term, choices[group], -1) for term in terms[group]])

        for group in [0] if len(terms) == 1 else [0, 1] * SWEEPS:
            others = held(1 - group) if len(terms) > 1 else np.zeros(4)
            squares, product, norm, determinant = (own + other for own, other in zip(terms[group], others, strict=True))
            shift = product / np.maximum(norm, 1e-30)
            left = np.maximum(squares - shift * product, 1e-9 * squares)
            if repeats:  # measurements have a scale of their own, which is fitted too
                freedom = (np.count_nonzero(self.totals) - 1) * len(self.band) + repeats[1]
                left = freedom * np.log(left + repeats[0][:, None, None] + 1e-30)
            likelihood = -(left + determinant) / 2
            choices[group] = likelihood.argmax(axis=-1)[..., None]
        best, shift = (np.take_along_axis(each, choices[group], -1)[..., 0] for each in (likelihood, shift))
        return Fit(best, shift, [choice[..., 0] for choice in choices])

    def nearest_weights(self, band: int) -> np.ndarray:
        """The whitening weights that come closest to the data's covariance in a band."""
        correlation, level = divmod(int(self.chosen[band]), FINE_LEVELS)
        return self.weights[..., correlation * LEVELS + round(level / BETWEEN_LEVELS)]

    @cached_property
    def variation(self) -> "Variation":
        correlations, levels = np.divmod(self.chosen, FINE_LEVELS)
        variances = self.variances[levels]
        ranges = [float(reach * (share > 0)) for reach, share, _ in self.predictors.correlations[correlations]]
        return Variation(
            lasting=float(np.sqrt(variances[0])),
            passing=float(np.sqrt(variances[self.band[1:]].sum())),
            range=max(reach * (variance > 0) for reach, variance in zip(ranges, variances, strict=True)) + 0.0,
        )

    @cached_property
    def _fields(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each group with any variance: its field's weights, and what each field adds to each period."""
        correlations, levels = np.divmod(self.chosen[self.band], FINE_LEVELS)
        pattern = (np.sqrt(self.variances[levels]) * self.cosines[:, : len(levels)]).T.astype(np.float32)
        groups = [(0, pattern[:1, :1]), (1, pattern[1:])]
        return [(self.predictors.field_weights(correlations[first]), part) for first, part in groups if part.any()]

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """A batch of data with the variation that the real data show, and no cluster."""
        effects = [
            (self.predictors.field(weights, rng, count * len(pattern)).reshape(-1, len(pattern)) @ pattern).reshape(len(weights), count, -1).swapaxes(0, 1)
            for weights, pattern in self._fields
        ]
        return self.outcomes.draw(rng, count, sum(effects[1:], effects[0]) if effects else None)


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
    """

    lasting: float
    passing: float
    range: float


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


def _refined(table: np.ndarray) -> np.ndarray:
    """From correlations × levels on the last axis to correlations × fine levels."""
    return (table.reshape(-1, LEVELS) @ _SPLINE.T).reshape(*table.shape[:-1], len(CORRELATIONS) * FINE_LEVELS)


@vector_kernel
def _moments(
    layers: np.ndarray,
    band: np.ndarray,
    graph: tuple[np.ndarray, np.ndarray, np.ndarray],
    weights: np.ndarray,
    level: np.ndarray,
    loadings: np.ndarray,
    sets: tuple[np.ndarray, np.ndarray, np.ndarray],
    in_layer: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Inner products of whitened layers and sets, with each layer's own mean taken out, for every covariance.

    They are the layers' squares in each band, each set's products with them, and each set's own square.
    """
    (table, bounds, users), (places, starts, sizes) = graph, sets
    (count, _, width), depth = weights.shape, len(band)
    squares = np.zeros((len(layers), band[-1] + 1, width))
    products = np.zeros((len(layers), sizes.shape[1], band[-1] + 1, width))
    norms = np.zeros((len(layers), sizes.shape[1], width))
    white, mean = np.empty((count, depth, width), np.float32), np.empty((depth, width))
    shape, touched = np.zeros((count, width), np.float32), np.empty(count, np.int64)
    seen, overlap = np.zeros(count, np.bool_), np.empty(width)
    product, mass = np.empty((depth, width), np.float32), np.zeros(width)
    for place in range(count):
        for k in range(width):
            mass[k] += level[place, k] ** 2
    for lane in range(len(layers)):
        mean[:] = 0
        for place in range(count):
            for layer in range(depth):
                out, values, square = white[place, layer], layers[lane, layer], squares[lane, band[layer]]
                for k in range(width):
                    total = np.float32(0)
                    for i in range(PREDICTORS + 1):
                        total += weights[place, i, k] * values[np.uint64(table[place, i])]
                    out[k] = total
                for k in range(width):
                    square[k] += out[k] * out[k]
                    mean[layer, k] += out[k] * level[place, k]
        for layer in range(depth):
            for k in range(width):
                squares[lane, band[layer], k] -= mean[layer, k] ** 2 / mass[k]
        for candidate in range(sizes.shape[1]):
            reached, start = 0, starts[lane, candidate]
            for at in range(start, start + sizes[lane, candidate]):
                member = max(places[at], ~places[at])
                for entry in range(bounds[member], bounds[member + 1]):
                    place, i = divmod(np.uint64(users[entry]), np.uint64(PREDICTORS + 1))
                    if not seen[place]:
                        seen[place], touched[reached], reached = True, place, reached + 1
                    loading = loadings[member]
                    for k in range(width):
                        shape[place, k] += weights[place, i, k] * loading
            norm = norms[lane, candidate]
            overlap[:], product[:] = 0, 0
            for place in touched[:reached]:
                for layer in range(depth):
                    for k in range(width):
                        product[layer, k] += shape[place, k] * white[place, layer, k]
                for k in range(width):
                    norm[k] += shape[place, k] ** 2
                    overlap[k] += shape[place, k] * level[place, k]
                shape[place], seen[place] = 0, False
            for k in range(width):
                norm[k] = max(norm[k] - overlap[k] ** 2 / mass[k], 1e-30)
            for layer in range(depth):
                for k in range(width):
                    net = product[layer, k] - overlap[k] * mean[layer, k] / mass[k]
                    products[lane, candidate, band[layer], k] += in_layer[lane, candidate, layer] * net
    return np.maximum(squares, 0), products, norms
