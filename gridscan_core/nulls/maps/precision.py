"""Sparse inverses of covariances between places.

Each place is predicted from its nearest among those before it, after Vecchia, "Estimation and model
identification for continuous spatial processes". The weights whiten a map, for many covariances at once.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from gridscan_core.compiled import vector_kernel
from gridscan_core.ground import Ground

PREDICTORS = 10  # more hardly change the likelihood of an exponential covariance
NOISELESS = 1e4  # a variance so far above the noise that only coincident places still need the noise
# The correlations that are tried: a range, from 0 for the places' usual spacing to 1 for the map's radius;
# the share of the variance that neighbours share; and 1 if it is smooth (Matérn 3/2), 0 if exponential.
CORRELATIONS = (
    (0, 0, 0),
    (0, 1, 0),
    (1 / 3, 1, 0),
    (2 / 3, 1, 0),
    (4 / 3, 1, 1),  # a slope across the whole map, whose upper end is no cluster
    (1 / 2, 1 / 2, 0),
    (5 / 6, 1 / 2, 0),
    (2 / 3, 1, 1),
)


@dataclass(frozen=True, eq=False)
class Predictors:
    """Which places predict which. Coarse comes before fine, so that long ranges are kept too."""

    ground: Ground

    @cached_property
    def order(self) -> np.ndarray:
        return np.argsort(-self.ground.strides, kind="stable")

    @cached_property
    def table(self) -> np.ndarray:
        """(places, PREDICTORS + 1): the predictors, padded with the place itself, which also comes last."""
        points = self.ground.points[self.order]
        table = np.repeat(np.arange(len(points))[:, None], PREDICTORS + 1, axis=1)
        for power in range(len(points).bit_length()):
            own = np.arange(2**power, min(2 ** (power + 1), len(points)))[:, None]
            if len(own):
                pool = points[: own.max() + 1]  # of which at least half come earlier
                near = KDTree(pool).query(points[own[:, 0]], min(3 * PREDICTORS, len(pool)))[1]
                first = np.argsort(near >= own, axis=1, kind="stable")[:, :PREDICTORS]
                table[own[:, 0], : first.shape[1]] = np.minimum(np.take_along_axis(near, first, axis=1), own)
        return self.order[table][np.argsort(self.order)]

    @cached_property
    def users(self) -> tuple[np.ndarray, np.ndarray]:
        """Where each place occurs in the flattened table: the bounds of its entries, and those entries."""
        flat = self.table.ravel()
        return np.r_[0, np.bincount(flat).cumsum()], np.argsort(flat, kind="stable")

    @cached_property
    def correlations(self) -> np.ndarray:
        """CORRELATIONS, with the ranges as distances."""
        points = np.unique(self.ground.points, axis=0)
        spacing = np.median(KDTree(points).query(points, 2)[0][:, 1])
        radius = max(np.sqrt(points.var(axis=0).sum()), spacing)
        table = np.array(CORRELATIONS)
        table[:, 0] = spacing * (radius / spacing) ** table[:, 0]
        return table

    def weights(self, loadings: np.ndarray, correlations: np.ndarray, variances: np.ndarray) -> np.ndarray:
        """(places, PREDICTORS + 1, correlations × variances), for unit noise + `loadings` × a field."""
        return _weights(self.ground.points, self.table, loadings, correlations, variances)

    def precision(self, weights: np.ndarray) -> sparse.csr_array:
        """The inverse of the covariance, from the weights of one."""
        count, width = self.table.shape
        whiten = sparse.csr_array(
            (weights.ravel(), self.table.ravel(), np.arange(count + 1) * width), copy=True
        )
        whiten.eliminate_zeros()
        return (whiten.T @ whiten).tocsr()

    def transposed(self, weights: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Wᵀv for each covariance's whitening W and its column v of `values`."""
        bounds, entries = self.users
        gather = sparse.csr_array((np.ones(len(entries), np.float32), entries, bounds))
        return gather @ (weights * values[:, None]).reshape(len(entries), -1)

    def field_weights(self, correlation: int) -> np.ndarray:
        """The weights that whiten a field of unit variance with no noise on it."""
        ones, chosen = np.ones(len(self.table)), self.correlations[[correlation]]
        return self.weights(ones, chosen, np.array([NOISELESS]))[..., 0] * np.float32(np.sqrt(NOISELESS))

    def field(self, weights: np.ndarray, rng: np.random.Generator, count: int) -> np.ndarray:
        """(places, count): independent fields that `weights` would whiten."""
        noise = rng.standard_normal((len(self.table), count), np.float32)
        _unwhiten(noise, self.order, self.table, weights)
        return noise


@vector_kernel
def _weights(
    points: np.ndarray,
    table: np.ndarray,
    loadings: np.ndarray,
    correlations: np.ndarray,
    variances: np.ndarray,
) -> np.ndarray:
    """For each place, the last row of the inverse Cholesky factor of its and its predictors' covariance."""
    size, levels = table.shape[1], len(variances)
    width = len(correlations) * levels
    out = np.empty((len(table), size, width), np.float32)
    factor, row, loading = np.empty((size, size, width)), np.empty((size, width)), np.empty(size)
    for place in range(len(table)):
        near = table[place]
        for i in range(size):
            loading[i] = loadings[near[i]] if near[i] != place or i == size - 1 else 0.0
            for j in range(i + 1):
                distance = 0.0
                for axis in range(points.shape[1]):
                    distance += (points[near[i], axis] - points[near[j], axis]) ** 2
                entry = factor[i, j]
                for c in range(len(correlations)):
                    lag = np.sqrt(distance) / correlations[c, 0] * (1 + correlations[c, 2])
                    shared = correlations[c, 1] * (1 + correlations[c, 2] * lag) * np.exp(-lag)
                    covariance = loading[i] * loading[j] * (1.0 if i == j else shared)
                    for level in range(levels):
                        entry[c * levels + level] = (i == j) + covariance * variances[level]
                for m in range(j):
                    for k in range(width):
                        entry[k] -= factor[i, m, k] * factor[j, m, k]
                # The diagonal is kept as its reciprocal.
                for k in range(width):
                    entry[k] = 1 / np.sqrt(entry[k]) if i == j else entry[k] * factor[j, j, k]
        for i in range(size - 1, -1, -1):
            row[i] = i == size - 1
            for m in range(i + 1, size):
                for k in range(width):
                    row[i, k] -= row[m, k] * factor[m, i, k]
            for k in range(width):
                row[i, k] *= factor[i, i, k]
                # Weights too small to matter would make float32 products denormal, and those are slow.
                out[place, i, k] = row[i, k] if abs(row[i, k]) > 1e-9 else 0.0
    return out


@vector_kernel
def _unwhiten(values: np.ndarray, order: np.ndarray, table: np.ndarray, weights: np.ndarray) -> None:
    last = table.shape[1] - 1
    for place in order:
        own = values[place]
        for i in range(last):
            other, weight = values[table[place, i]], weights[place, i]
            if weight:
                for k in range(len(own)):
                    own[k] -= weight * other[k]
        for k in range(len(own)):
            own[k] /= weights[place, last]
