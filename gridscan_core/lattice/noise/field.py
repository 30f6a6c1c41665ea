"""A Gaussian random field with a nugget and a powered-exponential correlation, stretched in any direction."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import fft


@dataclass(frozen=True, eq=False)
class Field:
    shape: tuple[int, int] = field(repr=False)
    share: float  # of the variance that neighbours have in common; the rest is the nugget
    range_down: float  # in cells
    range_across: float
    slant: float = 0.0  # from -1 to 1: turns the direction of longest range towards a diagonal
    power: float = 1.0  # 1 is rough, 2 is smooth

    def correlation(self, down: np.ndarray, across: np.ndarray) -> np.ndarray:
        u, v = down / self.range_down, across / self.range_across
        squared = u**2 + v**2 - 2 * self.slant * u * v
        # Correlation across the whole lattice cannot be told from its mean. Fading it out there lets a
        # torus of twice the size hold the field.
        fade = (down / (self.shape[0] + 8)) ** 2 + (across / (self.shape[1] + 8)) ** 2
        return np.where(
            squared > 0, self.share * np.exp(-np.minimum(squared ** (self.power / 2) + fade, 50)), 1.0
        )

    def mean_correlation(self) -> float:
        """Between two cells taken at random. It is one over the number of independent cells in the lattice."""
        (down, down_weights), (across, across_weights) = (_steps(extent) for extent in self.shape)
        return float(down_weights @ self.correlation(down[:, None], across) @ across_weights)

    @cached_property
    def torus(self) -> tuple[int, int]:
        """A size on which the field wraps round without the lattice's opposite edges feeling each other."""
        reach = np.log(max(self.share / 0.01, 1.01)) ** (1 / self.power) / np.sqrt(1 - self.slant**2)
        rows, cols = (
            fft.next_fast_len(extent + int(min(reach * length + 1, extent)), real=True) if extent > 1 else 1
            for extent, length in zip(self.shape, (self.range_down, self.range_across), strict=True)
        )
        return rows, cols

    @cached_property
    def spectrum(self) -> np.ndarray:
        (rows, cols), total = self.torus, np.zeros(self.torus, np.float32)
        for up in {0, rows} if rows > 1 else {0}:
            for back in {0, cols} if cols > 1 else {0}:
                total += self.correlation(
                    np.arange(rows, dtype=np.float32)[:, None] - up, np.arange(cols, dtype=np.float32) - back
                )
        return fft.fft2(total).real.clip(0)

    def variance_of(self, weights: np.ndarray) -> float:
        """The variance of a weighted sum of the cells, in units of the variance within one lattice."""
        power = np.abs(fft.fft2(weights.astype(np.float32), self.torus)) ** 2
        return float(np.mean(power * self.spectrum) / (1 - self.mean_correlation()))

    @cached_property
    def _amplitudes(self) -> np.ndarray:
        return np.sqrt(self.spectrum / self.spectrum.size).astype(np.float32)

    @property
    def yield_per_draw(self) -> int:
        """The lattices that one transform gives: its real and imaginary parts, cut up where there is room."""
        return 2 * (self.torus[0] // self.shape[0]) * (self.torus[1] // self.shape[1])

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """(count, rows, cols) of float32."""
        (rows, cols), draws = self.shape, -(-count // self.yield_per_draw)
        noise = rng.standard_normal((draws, *self.torus, 2), np.float32).view(np.complex64)[..., 0]
        noise *= self._amplitudes
        fields = fft.fft2(noise, overwrite_x=True)
        corners = [
            (top, left)
            for top in range(0, self.torus[0] - rows + 1, rows)
            for left in range(0, self.torus[1] - cols + 1, cols)
        ]
        return np.concatenate(
            [
                part[:, top : top + rows, left : left + cols]
                for top, left in corners
                for part in (fields.real, fields.imag)
            ]
        )[:count]


def _steps(extent: int) -> tuple[np.ndarray, np.ndarray]:
    """A few steps between two random cells of a line, and the chance of all the steps that each stands for."""
    edges = np.unique(np.rint(np.geomspace(1, extent, 14)))
    first, last = edges[:-1], edges[1:] - 1
    middles = (first + last) / 2
    chances = (last - first + 1) * (extent - middles) / extent**2
    return np.r_[-middles, 0, middles], np.r_[chances, 1 / extent, chances]


def fit_field(shape: tuple[int, int], lags: np.ndarray, correlations: np.ndarray, pairs: np.ndarray) -> Field:
    """Weighted least squares on the logarithm of the variogram, which keeps smooth fields smooth."""
    from scipy.optimize import least_squares

    def build(x: np.ndarray) -> Field:
        return Field(shape, float(x[0]), float(np.exp(x[1])), float(np.exp(x[2])), float(x[3]), float(x[4]))

    weights = np.sqrt(pairs / max(pairs.max(initial=0), 1)) / np.sqrt(np.hypot(*lags.T))
    target = np.log(np.maximum(1 - correlations, 1e-5))

    def misfit(x: np.ndarray) -> np.ndarray:
        model = build(x)
        # The data were centred on their own mean, which takes the mean correlation out of every lag.
        variogram = (1 - model.correlation(*lags.T)) / (1 - model.mean_correlation())
        # A faint pull to the plain case settles whatever the data leave open, as on a lattice of one row.
        plain = 0.004 * np.array([x[1] - x[2], x[3], x[4] - 1, 1 - x[0]])
        return np.r_[weights * (np.log(np.maximum(variogram, 1e-5)) - target), plain]

    nearest = np.clip(correlations[:2].mean() if len(correlations) else 0, 0.02, 0.98)
    length, longest = np.log(-1 / np.log(nearest)), np.log(4 * max(*shape, 16))
    bounds = [0, -3, -3, -0.97, 0.4], [1, longest, longest, 0.97, 2]
    return build(least_squares(misfit, [0.95, length, length, 0, 1.1], bounds=bounds, ftol=1e-4, xtol=1e-4).x)
