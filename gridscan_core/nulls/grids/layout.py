"""Whole lattices like the data: the observed cells, laid out in the rank order of draws from the model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft

from gridscan_core.nulls.grids.regression import GridRegression
from gridscan_core.nulls.grids.whitening import STEPS
from gridscan_core.scaling import principal_axes

MOST_COMPONENTS = 4  # by which cells of several bands are matched to places
MARGIN = 256  # rows and columns, at most, that keep a drawn field's opposite edges from feeling each other


def gaussian_fields(amplitudes: np.ndarray, shape: tuple[int, ...], noise: np.ndarray) -> np.ndarray:
    """White `noise` on a torus, filtered by the `amplitudes` of its real transform and cut to `shape`."""
    return fft.irfft2(fft.rfft2(noise) * amplitudes, noise.shape[-2:])[..., : shape[0], : shape[1]]


@dataclass(frozen=True, eq=False)
class Layout:
    """A null model whose draws keep each cell's bands together, the background and the correlation."""

    valid: np.ndarray
    points: np.ndarray  # (cells, bands), on the scale of the fits
    backgrounds: np.ndarray  # (cells, bands)
    weights: list[np.ndarray]  # each band's filter, as in `WhiteningFilter.weights[0]`
    radii: np.ndarray
    mixing: np.ndarray  # gives the bands' innovations their correlation

    @classmethod
    def of(cls, fits: list[GridRegression], valid: np.ndarray) -> Layout:
        fitted = fits[0].neighbours
        innovations = np.array([fit.innovations[fitted.valid] for fit in fits], float)
        variances, axes = np.linalg.eigh(innovations @ innovations.T / fitted.count)
        return cls(
            valid,
            np.column_stack([fit.values[valid] for fit in fits]),
            np.column_stack([fit.background[valid] for fit in fits]),
            [fit.filter.weights[0] for fit in fits],
            fitted.radii,
            (axes * np.sqrt(variances.clip(0))).astype(np.float32),
        )

    @cached_property
    def _torus(self) -> tuple[int, int]:
        rows, cols = (
            fft.next_fast_len(side + min(side, MARGIN), True) if side > 1 else 1 for side in self.valid.shape
        )
        return rows, cols

    @cached_property
    def _amplitudes(self) -> np.ndarray:
        """The reciprocal of each filter's gain. Unlike running the filter backwards, this cannot blow up."""
        (rows, cols), kernels = self._torus, np.zeros((len(self.weights), *self._torus), np.float32)
        for kernel, weights in zip(kernels, self.weights, strict=True):
            np.add.at(
                kernel, tuple(np.vstack([(0, 0), STEPS]).T % [[rows], [cols]]), weights[: 1 + len(STEPS)]
            )
            for radius, weight in zip(self.radii, weights[1 + len(STEPS) :], strict=True):
                up, left = np.mgrid[: min(radius + 1, len(self.valid)), -radius : radius + 1]
                earlier = ((up > 0) | (left > 0)) & (abs(left) < self.valid.shape[1])
                np.add.at(kernel, (up[earlier] % rows, left[earlier] % cols), weight / earlier.sum())
        amplitudes = 1 / np.abs(fft.rfft2(kernels)).clip(0.02)
        amplitudes[:, 0, 0] = 0
        return amplitudes

    @cached_property
    def _axes(self) -> np.ndarray:
        return principal_axes(self.points - self.points.mean(axis=0), MOST_COMPONENTS)[1]

    @cached_property
    def _line(self) -> np.ndarray:
        return _lined_up(self.points @ self._axes)

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        orders = np.empty((count, len(self.points)), np.int32)
        for order in orders:
            noise = np.tensordot(
                self.mixing, rng.standard_normal((len(self.mixing), *self._torus), np.float32), 1
            )
            fields = gaussian_fields(self._amplitudes, self.valid.shape, noise)
            order[_lined_up((self.backgrounds + fields[:, self.valid].T) @ self._axes)] = self._line
        return orders


def _lined_up(components: np.ndarray) -> np.ndarray:
    """The points sorted into equal groups by their first component, each group by the second, and so on."""
    count, depth = components.shape
    line = np.argsort(components[:, 0])
    for k in range(1, depth):
        groups = np.arange(count) * int(np.ceil(count ** (1 / depth))) ** k // count
        line = line[np.lexsort((components[line, k], groups))]
    return line
