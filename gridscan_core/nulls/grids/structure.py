"""Terms of a background: patterns that ordinary grids have, and causes that the user knows of."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Protocol

import numpy as np
from scipy.ndimage import median_filter, uniform_filter

Projection = Callable[[np.ndarray], np.ndarray]
LONGEST_WEAVE = 16  # cells in one repeat
FEWEST_REPEATS = 3  # of a weave along each side, and of the cells in a row or column that has its own level
SWATCH = 192  # rows and columns on which a weave's repeat is sought


class Term(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def size(self) -> int:
        """How many coefficients it has."""

    @property
    def rivals(self) -> int:
        """How many terms it was picked from."""

    def projection(self, valid: np.ndarray) -> Projection:
        """Least squares on the valid cells: from a grid that is 0 elsewhere to the fit at every cell."""


@dataclass(frozen=True, eq=False)
class Factor:
    """A level for each label."""

    name: str
    labels: np.ndarray  # whole numbers from 0, which broadcast to the lattice
    rivals: int = 1

    @property
    def size(self) -> int:
        return int(self.labels.max())

    def projection(self, valid: np.ndarray) -> Projection:
        same = tuple(axis for axis in (0, 1) if self.labels.shape[axis] == 1)

        def totals(grid: np.ndarray) -> np.ndarray:
            return np.bincount(self.labels.ravel(), grid.sum(axis=same, dtype=float).ravel())

        counts = np.maximum(totals(valid), 1)
        return lambda grid: np.broadcast_to(
            (totals(grid) / counts).astype(np.float32)[self.labels], grid.shape
        )


@dataclass(frozen=True, eq=False)
class Amounts:
    """A slope for each of some grids."""

    name: str
    grids: np.ndarray  # (size, rows, cols)
    rivals: int = 1

    @property
    def size(self) -> int:
        return len(self.grids)

    def projection(self, valid: np.ndarray) -> Projection:
        columns = self.grids.reshape(self.size, -1).astype(np.float32)
        columns -= (columns @ valid.ravel() / np.float32(valid.sum()))[:, None]
        inverse = np.linalg.pinv((columns * valid.ravel()) @ columns.T, 1e-6, hermitian=True)
        return lambda grid: (inverse @ (columns @ grid.ravel()) @ columns).reshape(grid.shape)


@dataclass(frozen=True, eq=False)
class Surface:
    """A polynomial in row and column, without its constant."""

    name: str
    degree: int
    rivals = 1

    @property
    def size(self) -> int:
        return self.degree * (self.degree + 3) // 2

    def projection(self, valid: np.ndarray) -> Projection:
        powers = np.arange(2 * self.degree + 1)
        y, x = (np.linspace(-1, 1, extent, dtype=np.float32)[:, None] ** powers for extent in valid.shape)
        i, j = np.nonzero(np.add.outer(powers, powers) <= self.degree)
        inverse = np.linalg.pinv((y.T @ valid @ x)[i + i[:, None], j + j[:, None]], 1e-9, hermitian=True)
        y, x = y[:, i].astype(np.float32), x[:, j].astype(np.float32)
        return lambda grid: (y * (inverse @ ((y.T @ grid) * x.T).sum(axis=1)).astype(np.float32)) @ x.T


CONSTANT = Surface("constant", 0)
GRADIENT, VIGNETTE = Surface("gradient", 1), Surface("vignette", 2)


def patterns(residuals: np.ndarray, valid: np.ndarray) -> list[Term]:
    """The patterns that a lattice of this size can show. Of all weaves, the one that suits `residuals`."""
    rows, cols = np.ogrid[: len(valid), : valid.shape[1]]
    terms: list[Term] = [GRADIENT, VIGNETTE]
    if min(valid.shape) >= FEWEST_REPEATS:
        terms += [Factor("rows", rows), Factor("columns", cols)]
        terms += [_odd_line("rows", rows, residuals, valid), _odd_line("columns", cols, residuals, valid)]
    high, wide = _repeat(residuals, valid)
    if high * wide > 1:
        terms.append(Factor("weave", (rows % high * wide + cols % wide).astype(np.uint8), LONGEST_WEAVE**2))
    return terms


def _odd_line(name: str, labels: np.ndarray, residuals: np.ndarray, valid: np.ndarray) -> Term:
    """A level for just the row or column that is least like those beside it. It costs far less than all."""
    along = labels.shape.index(1)
    counts = valid.sum(axis=along)
    means = (residuals * valid).sum(axis=along) / np.maximum(counts, 1)
    odd = np.argmax((means - median_filter(means, 5, mode="mirror")) ** 2 * counts)
    return Amounts(name, np.broadcast_to(labels == odd, (1, *valid.shape)), len(means))


@cache
def _phases(extent: int) -> tuple[np.ndarray, np.ndarray]:
    """A yes/no row for each phase of each period, and the row at which each period starts."""
    periods = np.arange(1, np.clip(extent // FEWEST_REPEATS, 1, LONGEST_WEAVE) + 1)
    phases = np.vstack([np.arange(extent) % period == np.arange(period)[:, None] for period in periods])
    return phases.astype(np.float32), periods.cumsum() - periods


def _repeat(residuals: np.ndarray, valid: np.ndarray) -> tuple[int, int]:
    """The rows and columns of the tile that best explains the fine detail in the middle of the lattice."""
    middle = tuple(slice(start := max(extent - SWATCH, 0) // 2, start + SWATCH) for extent in valid.shape)
    present = valid[middle].astype(np.float32)
    grid = residuals[middle] * present
    detail = (grid - uniform_filter(grid, 5) / np.maximum(uniform_filter(present, 5), 0.01)) * present
    (down, tops), (across, lefts) = _phases(len(grid)), _phases(grid.shape[1])
    squares = (down @ detail @ across.T) ** 2 / np.maximum(down @ present @ across.T, 1)
    explained = np.add.reduceat(np.add.reduceat(squares, tops), lefts, axis=1)
    sizes = np.outer(np.arange(len(tops)) + 1, np.arange(len(lefts)) + 1)
    ratios = np.maximum(explained / sizes * present.sum() / max((detail**2).sum(), 1e-30), 1)
    high, wide = np.unravel_index(np.argmax(sizes * (ratios - 1 - np.log(ratios))), sizes.shape)
    return int(high) + 1, int(wide) + 1
