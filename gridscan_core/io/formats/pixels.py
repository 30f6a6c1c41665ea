"""What the readers of pictures, rasters and arrays hand on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridscan_core.data import Axis, Lattice
from gridscan_core.io import limits


@dataclass(frozen=True, eq=False)
class Pixels:
    """Cells that are decoded a strip of rows at a time, so that a large file is never held as floats."""

    shape: tuple[int, int, int]  # rows, columns, bands
    strip: Callable[[int, int], np.ma.MaskedArray]  # from one row to before another, with the file's own mask
    bands: tuple[str, ...] = ()
    is_picture: bool = False  # holds brightness, which is no code for a class or for a missing value
    has_palette: bool = False  # holds codes that each have a colour
    scales: Any = 1.0  # with `offsets`, from the stored numbers to values, for each band
    offsets: Any = 0.0
    orientation: int = 1  # how to turn it upright, in the numbering of TIFF and Exif
    y: Axis = Lattice.y
    x: Axis = Lattice.x
    aspect: float | None = None  # where the axes do not give it
    crs: str | None = None

    def __post_init__(self) -> None:
        check_shape(*self.shape)


def check_shape(rows: float, columns: float, bands: int) -> None:
    limits.check_lattice(0, bands)
    limits.check(rows * columns * bands, limits.MAX_PICTURE_VALUES, "values (pixels times bands)")


def in_memory(cells: np.ndarray, hidden: np.ndarray | None = None, **details: Any) -> Pixels:
    """`hidden` marks the missing pixels, in rows and columns."""
    cells = np.atleast_3d(cells)
    mask = np.broadcast_to(False if hidden is None else hidden[..., None], cells.shape)
    shape = (cells.shape[0], cells.shape[1], cells.shape[2])
    return Pixels(shape, lambda top, bottom: np.ma.array(cells[top:bottom], mask=mask[top:bottom]), **details)
