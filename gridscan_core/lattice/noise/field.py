"""A Gaussian random field: a nugget, a powered exponential stretched in any direction, and broad swells."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache

import numpy as np
from scipy import fft
from scipy.special import ndtri

from gridscan_core.compiled import kernel


@dataclass(frozen=True, eq=False)
class Field:
    shape: tuple[int, int] = field(repr=False)
    share: float  # of the variance, the swells' aside, that neighbours have in common; the rest is the nugget
    range_down: float  # in cells
    range_across: float
    slant: float = 0.0  # from -1 to 1: turns the direction of longest range towards a diagonal
    power: float = 1.0  # 1 is rough, 2 is smooth
    swell: float = 0.0  # the share of the variance in a second, wider field, such as uneven lighting
    swell_range: float = 1.0

    def correlation(self, down: np.ndarray, across: np.ndarray) -> np.ndarray:
        u, v = down / self.range_down, across / self.range_across
        squared = u**2 + v**2 - 2 * self.slant * u * v
        near = self.share * np.exp(-np.minimum(squared ** (self.power / 2), 50))
        far = np.exp(-np.minimum((down**2 + across**2) / self.swell_range**2, 50)) if self.swell else 0
        # Correlation across the whole lattice cannot be told from its mean. Fading it out there lets a
        # torus of twice the size hold the field.
        fade = np.exp(-((down / (self.shape[0] + 8)) ** 2)) * np.exp(-((across / (self.shape[1] + 8)) ** 2))
        return np.where(squared > 0, (near + self.swell * (far - near)) * fade, 1.0)

    def mean_correlation(self) -> float:
        """Between two cells taken at random."""
        down, across, chances = random_pairs(self.shape)
        return float(chances @ self.correlation(down, across))

    def effective_cells(self) -> float:
        """How many independent cells would show as many patterns: (tr C)² / tr C², for centred cells."""
        down, across, chances = random_pairs(self.shape)
        mean = self.mean_correlation()
        return float((1 - mean) ** 2 / (chances @ (self.correlation(down, across) - mean) ** 2))

    def magnified(self, step: int, shape: tuple[int, int]) -> "Field":
        """The field on the whole lattice, given that on every `step`-th row and column."""
        ranges = {name: step * getattr(self, name) for name in ("range_down", "range_across", "swell_range")}
        return replace(self, shape=shape, **ranges)

    @cached_property
    def torus(self) -> tuple[int, int]:
        """A size on which the field wraps round without the lattice's opposite edges feeling each other."""
        reach = np.log(max(self.share / 0.01, 1.01)) ** (1 / self.power) / np.sqrt(1 - self.slant**2)
        far = self.swell_range * np.sqrt(np.log(max(self.swell / 0.002, 1)))
        rows, cols = (
            fft.next_fast_len(extent + int(min(max(reach * length, far) + 1, extent)), real=True)
            if extent > 1
            else 1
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
        # Looking normal numbers up is several times quicker than drawing them, and they are most of the work.
        bits = rng.bit_generator.random_raw(-(-draws * self._amplitudes.size // 2)).view(np.uint16)
        noise = np.empty((draws, *self.torus), np.complex64)
        _look_up(_normal_quantiles(), bits, noise.view(np.float32).ravel())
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


@cache
def _normal_quantiles() -> np.ndarray:
    return ndtri((np.arange(2**16) + 0.5) / 2**16).astype(np.float32)


@kernel
def _look_up(table: np.ndarray, indices: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(out)):
        out[i] = table[indices[i]]


@lru_cache(maxsize=16)
def random_pairs(shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Steps down and across between two random cells, and the chance of each."""
    (down, down_chances), (across, across_chances) = _steps(shape[0]), _steps(shape[1])
    return (
        np.repeat(down, len(across)),
        np.tile(across, len(down)),
        np.outer(down_chances, across_chances).ravel(),
    )


def _steps(extent: int) -> tuple[np.ndarray, np.ndarray]:
    """A few steps between two random cells of a line, and the chance of those that each stands for."""
    edges = np.unique(np.rint(np.geomspace(1, extent, 14)))
    first, last = edges[:-1], edges[1:] - 1
    middles = (first + last) / 2
    chances = (last - first + 1) * (extent - middles) / extent**2
    return np.r_[-middles, 0, middles], np.r_[chances, 1 / extent, chances]
