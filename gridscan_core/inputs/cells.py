"""From whatever the user passed to the cells that can be tested."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gridscan_core.checks import float_array
from gridscan_core.data import Lattice
from gridscan_core.errors import InputError
from gridscan_core.scaling import canonical_order, varies

MIN_CELLS = 10
MAX_CELLS = 2_100**2
MAX_BANDS = 16
MOST_CLASSES = 62  # of one band that get a column each. More share that many columns


def as_lattice(values: Any) -> Lattice:
    if isinstance(values, Lattice):
        return values
    if np.prod(getattr(values, "shape", ())[:2]) > MAX_CELLS:  # before a copy is made
        raise _too_large(values.shape)
    array = float_array("values", values)
    array = array[None] if array.ndim == 1 else array
    if array.ndim not in (2, 3):
        raise InputError(
            f"values must have shape (rows, columns) or (rows, columns, bands), not {array.shape}."
        )
    return Lattice(
        array, tuple(f"band {b}" for b in range(array.shape[2])) if array.ndim == 3 else ("value",)
    )


def _too_large(shape: tuple[int, ...]) -> InputError:
    return InputError(
        f"A lattice can have {MAX_CELLS:,} cells of {MAX_BANDS} bands, and this one has shape {shape}. "
        "Average it down or crop it, and put the bands last."
    )


@dataclass(frozen=True, eq=False)
class Cells:
    """The cells that have a value in every band, in reading order."""

    lattice: Lattice
    valid: np.ndarray  # (rows, cols)
    values: np.ndarray  # (cells, bands), of the bands that vary, in an order of our own
    bands: np.ndarray  # the user's position of each of those

    @classmethod
    def of(cls, source: Any) -> Cells:
        lattice = as_lattice(source)
        grid = np.atleast_3d(lattice.values)
        if grid.shape[0] * grid.shape[1] > MAX_CELLS or grid.shape[2] > MAX_BANDS:
            raise _too_large(lattice.values.shape)
        if np.isinf(grid).any():
            raise InputError("The lattice holds an infinite value. Correct it, or mark it as missing (NaN).")
        valid = ~np.isnan(grid).any(axis=2)
        if valid.sum() < MIN_CELLS or not grid.size:
            raise InputError(
                f"At least {MIN_CELLS} cells with a value in every band are needed, "
                f"and there are {valid.sum() if grid.size else 0}."
            )
        values = grid[valid].astype(float, copy=False)
        bands = canonical_order(values)
        bands = bands[varies(values)[bands]]
        if not bands.size:
            raise InputError("Every cell holds the same value, so there is nothing to test.")
        return cls(lattice, valid, values[:, bands], bands)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def names(self) -> list[str]:
        return [self.lattice.bands[b] for b in self.bands]

    @property
    def is_class(self) -> np.ndarray:
        return np.array([name in self.lattice.classes for name in self.names])

    @property
    def testable(self) -> bool:
        return len(self) >= MIN_CELLS and bool(varies(self.values).any())

    def without(self, mask: np.ndarray) -> Cells:
        if not mask.any():
            return self
        return replace(self, valid=self.valid & ~mask, values=self.values[~mask[self.valid]])

    def indicators(self) -> np.ndarray:
        """A yes/no column for each class, the commonest first, so that the classes' codes play no part."""
        columns = [np.empty((len(self), 0), np.float32)]
        for band in self.values.T[self.is_class]:
            codes, table = class_columns(band, MOST_CLASSES)
            columns.append(table[np.searchsorted(codes, band)])
        return np.hstack(columns)

    def on_grid(self, values: np.ndarray, fill: float = np.nan) -> np.ndarray:
        grid = np.full(self.valid.shape + values.shape[1:], fill, values.dtype)
        grid[self.valid] = values
        return grid


def class_columns(band: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The codes that occur, and a yes/no row for each. Past `most` classes, each has its own random row."""
    codes, first, counts = np.unique(band, return_index=True, return_counts=True)
    ranks = np.lexsort((first, -counts)).argsort()
    if len(codes) <= most:
        return codes, ranks[:, None] == np.arange(len(codes))
    numbers = np.random.default_rng(0).choice(2**most, len(codes), replace=len(codes) > 2**most)
    return codes, (numbers[ranks, None] >> np.arange(most)) % 2 == 1
