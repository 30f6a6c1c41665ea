"""Pixels -> values, averaged down where there are too many."""

import math
from dataclasses import replace

import numpy as np

from gridscan_core.data import Lattice
from gridscan_core.errors import InputError
from gridscan_core.io import limits
from gridscan_core.io.cells.codes import MissingCodes
from gridscan_core.io.formats.pixels import Pixels
from gridscan_core.io.log import ReadingLog

_STRIP_VALUES = 2_000_000
# For each orientation of TIFF and Exif: whether to swap the axes, then the direction of each.
_TURNS = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}


def choose_factor(shape: tuple[int, int, int], shrink: int | None, log: ReadingLog) -> int:
    """The side of the blocks to average."""
    rows, columns, _ = shape
    least = max(1, math.isqrt(rows * columns // limits.MAX_LATTICE_CELLS))
    while math.ceil(rows / least) * math.ceil(columns / least) > limits.MAX_LATTICE_CELLS:
        least += 1
    factor, choices = 1 if shrink is None else shrink, [least * times for times in (1, 2, 3, 4, 6, 8)]
    log.offer("shrink", factor, choices)
    if factor not in range(1, max(rows, columns, 8) + 1):
        raise InputError("shrink must be a whole number, from 1 to the length of the picture.")
    if factor < least:
        log.ask(
            "shrink",
            choices,
            f"At {columns:,} × {rows:,}, there are more than the {limits.MAX_LATTICE_CELLS:,} cells that can "
            f"be scanned. Average it down in blocks of {least} × {least} or larger (shrink={least}).",
        )
    return int(factor)


def read_pixels(
    pixels: Pixels, factor: int, are_classes: bool, codes: MissingCodes, log: ReadingLog
) -> Lattice:
    """Each block of `factor` by `factor` pixels as one cell."""
    rows, columns, count = pixels.shape
    names = pixels.bands or (("value",) if count == 1 else tuple(f"band {k + 1}" for k in range(count)))
    height, parts = factor * max(1, _STRIP_VALUES // (factor * columns * count)), []
    for top in range(0, rows, height):
        with np.errstate(all="ignore"):
            cells = np.ma.filled(pixels.strip(top, min(top + height, rows)).astype(float), np.nan)
        for k, name in enumerate(names):
            cells[..., k] = codes.blank(cells[..., k], name, guess=not pixels.is_picture)
        # Classes have no mean, so a block takes that of its first cell.
        parts.append(
            cells[::factor, ::factor].copy() if factor == 1 or are_classes else block_means(cells, factor)
        )
    values = np.concatenate(parts)
    if factor > 1:
        how = "the class of its top left cell" if are_classes else "its mean"
        log.note(
            f"Each block of {factor} × {factor} cells became one, with {how}. Coordinates are the file's."
        )
    if np.any(pixels.scales != 1) or np.any(pixels.offsets):
        log.note("The file's scale and offset were applied to its values.")
        values = values * pixels.scales + pixels.offsets
    if (
        pixels.is_picture
        and count == 3
        and not np.nan_to_num(np.ptp(values[::8], axis=2)).any()
        and not np.nan_to_num(np.ptp(values, axis=2)).any()
    ):
        log.note("The three colours are equal throughout, so the picture was read as grey.")
        values, names = values[..., :1], ("brightness",)
    y, x = pixels.y.in_blocks(factor), pixels.x.in_blocks(factor)
    return _upright(Lattice(values, names, y, x, crs=pixels.crs), pixels.orientation, log)


def block_means(values: np.ndarray, factor: int) -> np.ndarray:
    def block_sums(cells: np.ndarray) -> np.ndarray:
        for axis in (0, 1):
            cells = np.add.reduceat(cells, np.arange(0, cells.shape[axis], factor), axis, dtype=float)
        return cells

    with np.errstate(all="ignore"):
        return block_sums(np.nan_to_num(values)) / block_sums(~np.isnan(values))


def _upright(lattice: Lattice, orientation: int, log: ReadingLog) -> Lattice:
    if orientation not in _TURNS:
        return lattice
    log.note("The picture was turned upright, as the file records.")
    swap, down, across = _TURNS[orientation]
    return replace(
        lattice, values=(lattice.values.swapaxes(0, 1) if swap else lattice.values)[::down, ::across]
    )
