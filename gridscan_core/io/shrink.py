"""Pictures, rasters and arrays -> lattices, averaged down where they are too large."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gridscan_core.data import Axis, Lattice
from gridscan_core.errors import InputError
from gridscan_core.io import limits
from gridscan_core.io.log import ReadingLog
from gridscan_core.io.numbers import number_named

_STRIP_VALUES = 2_000_000


@dataclass(frozen=True)
class PixelOptions:
    shrink: int | None
    missing: str | float | None
    classes: bool | None


def choose_factor(shape: tuple[int, int, int], shrink: int | None, log: ReadingLog) -> int:
    """The side of the blocks to average. Call it before decoding, with the shape that the header gives."""
    rows, columns, bands = shape
    limits.check_lattice(0, bands)
    limits.check(rows * columns * bands, limits.MAX_PICTURE_VALUES, "values (pixels times bands)")
    least = max(1, math.isqrt(rows * columns // limits.MAX_LATTICE_CELLS))
    while math.ceil(rows / least) * math.ceil(columns / least) > limits.MAX_LATTICE_CELLS:
        least += 1
    factor = 1 if shrink is None else shrink
    log.offer("shrink", factor if factor >= least else None, [least * times for times in (1, 2, 3, 4, 6, 8)])
    if factor != int(factor) or not 1 <= factor <= max(rows, columns, 8):
        raise InputError("shrink must be a whole number, from 1 to the length of the picture.")
    if factor < least:
        raise InputError(
            f"At {columns:,} × {rows:,}, there are more than the {limits.MAX_LATTICE_CELLS:,} cells that can "
            f"be scanned. Average it down in blocks of {least} × {least} or larger (shrink={least})."
        )
    return int(factor)


def read_blocks(
    strip: Callable[[int, int], np.ma.MaskedArray],
    shape: tuple[int, int, int],
    factor: int,
    options: PixelOptions,
    log: ReadingLog,
) -> np.ndarray:
    """Average blocks of cells. `strip(top, bottom)` gives some rows, so the whole is never held as floats."""
    rows, columns, bands = shape
    log.offer("missing", options.missing)
    height = factor * max(1, _STRIP_VALUES // (factor * columns * bands))
    parts, named = [], 0
    for top in range(0, rows, height):
        cells = strip(top, min(top + height, rows))
        with np.errstate(all="ignore"):
            chosen = cells.data == number_named(options.missing) if options.missing is not None else False
            values = cells.data.astype(float)
        named += int(np.count_nonzero(chosen))
        values[np.ma.getmaskarray(cells) | chosen | np.isinf(values)] = np.nan
        # Codes have no mean, so a block takes the class of its first cell.
        parts.append(
            values[::factor, ::factor].copy() if factor == 1 or options.classes else _means(values, factor)
        )
    if named:
        log.note(f"Cells that hold {options.missing} count as missing: {named:,}.")
    if factor > 1:
        how = "the class of its top left cell" if options.classes else "its mean"
        log.note(
            f"Each block of {factor} × {factor} cells became one, with {how}. Coordinates are the file's."
        )
    return np.concatenate(parts)


def _means(values: np.ndarray, factor: int) -> np.ndarray:
    def block_sums(cells: np.ndarray) -> np.ndarray:
        for axis in (0, 1):
            cells = np.add.reduceat(cells, np.arange(0, cells.shape[axis], factor), axis, dtype=float)
        return cells

    with np.errstate(all="ignore"):
        return block_sums(np.nan_to_num(values)) / block_sums(~np.isnan(values))


def in_blocks(lattice: Lattice, factor: int) -> Lattice:
    """`lattice` with its axes, which were those of single cells, moved to the centres of the blocks."""
    y, x = (Axis(a.name, a.position((factor - 1) / 2), a.step * factor) for a in (lattice.y, lattice.x))
    return replace(lattice, y=y, x=x)


def band_names(count: int) -> tuple[str, ...]:
    return ("value",) if count == 1 else tuple(f"band {band + 1}" for band in range(count))
