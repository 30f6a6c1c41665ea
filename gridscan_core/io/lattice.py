"""A file -> a `Lattice`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from gridscan_core.data import Lattice
from gridscan_core.errors import InputError
from gridscan_core.io.arrays import read_npy
from gridscan_core.io.classes import with_classes
from gridscan_core.io.coordinates import Where, guess_coordinates, split_wells
from gridscan_core.io.image import read_image
from gridscan_core.io.limits import MAX_BANDS
from gridscan_core.io.located import LAYOUTS, LocatedOptions, read_located
from gridscan_core.io.log import ReadingLog, listed
from gridscan_core.io.matrix import looks_like_records, read_matrix
from gridscan_core.io.raster import read_raster
from gridscan_core.io.shrink import PixelOptions, band_names, choose_factor, in_blocks, read_blocks
from gridscan_core.io.source import Source, load
from gridscan_core.io.table import Table, TableOptions, parse_table


def read_lattice(
    source: Source,
    *,
    layout: str | None = None,
    x: str | None = None,
    y: str | None = None,
    columns: Sequence[str] | None = None,
    where: Where | Mapping[str, str | float] | None = None,
    cell_size: float | None = None,
    combine: str | None = None,
    row_labels: bool | None = None,
    classes: bool | None = None,
    missing: str | float | None = None,
    shrink: int | None = None,
    aspect: float | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    log: ReadingLog | None = None,
) -> Lattice:
    """Read a grid from a path or a binary file: a table, .npy, a picture, a GeoTIFF or an ESRI ASCII grid.

    An option left at None is guessed, and the result's `notes` tell how.

    layout: "matrix", "long" (a row for each cell) or "points".
    x, y, columns: the columns of the coordinates and of the values, in a long table or one of points.
    where: the rows to read, as in {"year": 1923} or (("year", 1923),).
    cell_size, combine: the side of the cells that gather points, and their "count", "sum" or "mean".
    row_labels: whether the first column of a matrix labels its rows.
    classes: whether numbers are codes for classes. Text always is.
    missing: a value that means "missing", such as -999.
    shrink: the side of the blocks in which to average a picture, raster or array down.
    aspect: a cell's height over its width, on the ground.
    sheet, header_row (from 1; 0 for none), separator, decimal, encoding: how the table is written.
    log: receives the notes and the value of each option, even if the file is then refused.
    """
    log = log or ReadingLog()
    content, kind = load(source)
    pixels = PixelOptions(shrink, missing, classes)
    lattice = read_raster(content, kind, pixels, log) if kind in ("tiff", "esri") else None
    may_be_codes = True
    if kind == "npy":
        lattice = _from_array(read_npy(content), pixels, log)
    elif kind in ("text", "excel", "parquet"):
        options = TableOptions(sheet, separator, encoding, decimal, header_row, missing)
        located = LocatedOptions(layout, columns, tuple(dict(where or ()).items()), cell_size, combine)
        lattice = _from_table(parse_table(content, kind, options, log), y, x, located, row_labels, log)
        may_be_codes = "combine" not in log.settings or log.settings["combine"].value is None
    elif lattice is None:
        lattice, may_be_codes = read_image(content, pixels, log), False
    return _finish(with_classes(lattice, classes, may_be_codes, log), aspect, log)


def _from_array(array: np.ndarray, options: PixelOptions, log: ReadingLog) -> Lattice:
    if array.ndim not in (2, 3):
        raise InputError(f"The array has the shape {array.shape}. Save it as rows by columns (by bands).")
    if array.ndim == 3 and array.shape[0] <= MAX_BANDS < array.shape[2]:
        log.note("The first dimension of the array was read as its bands.")
        array = np.moveaxis(array, 0, 2)
    cells = np.atleast_3d(array)
    factor = choose_factor(cells.shape, options.shrink, log)
    values = read_blocks(
        lambda top, bottom: np.ma.array(cells[top:bottom]), cells.shape, factor, options, log
    )
    return in_blocks(Lattice(values, band_names(cells.shape[2])), factor)


def _from_table(
    table: Table,
    y: str | None,
    x: str | None,
    options: LocatedOptions,
    row_labels: bool | None,
    log: ReadingLog,
) -> Lattice:
    table = table if options.layout == "matrix" else split_wells(table, log)
    names = list(table.frame.columns)
    guess = guess_coordinates(table)
    located = guess is not None or len(names) == 2 or x is not None or y is not None
    if not located and options.layout is None and looks_like_records(table):
        log.offer("layout", None, LAYOUTS)
        raise InputError(
            f"The table does not look like a matrix, and none of its columns ({listed(names)}) is named as a "
            "coordinate. Choose its layout, then x and y. If its rows are in time order, read it as a stream."
        )
    if log.choose("layout", options.layout, "long" if located else "matrix", LAYOUTS) == "matrix":
        return read_matrix(table, row_labels, log)
    if len(names) < 2:
        raise InputError("The table has one column, and coordinates need two. Check the separator.")
    guess = guess or (names[1], names[0])
    x, y = log.choose("x", x, guess[1], names), log.choose("y", y, guess[0], names)
    return read_located(table, str(y), str(x), options, log)


def _finish(lattice: Lattice, aspect: float | None, log: ReadingLog) -> Lattice:
    values = np.atleast_3d(lattice.values)
    aspect = lattice.aspect if aspect is None else aspect
    log.offer("aspect", aspect)
    if not 0 < aspect < np.inf:
        raise InputError("The aspect must be a positive number: a cell's height over its width.")
    if abs(aspect - 1) > 0.005:
        log.note(f"On the ground, a cell is {aspect:.3g} times as high as it is wide.")
    gaps = np.isnan(values).any(axis=2)
    if np.isnan(values).all():
        raise InputError("Every cell is missing. Check the columns, and the value that means “missing”.")
    if min(gaps.shape) < 2:
        raise InputError(
            f"The data make a grid of {gaps.shape[0]:,} × {gaps.shape[1]:,} cells, which is no lattice. "
            "Check the separator and the layout, or read them as a stream."
        )
    if gaps.any():
        log.note(f"Values are missing in {gaps.sum():,} of the {gaps.size:,} cells.")
    values = np.ascontiguousarray(values[..., 0] if values.shape[2] == 1 else values)
    return replace(lattice, values=values, aspect=float(aspect), notes=tuple(log.notes))
