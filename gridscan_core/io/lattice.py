"""A file -> a `Lattice`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from gridscan_core.data import Lattice
from gridscan_core.errors import InputError
from gridscan_core.io.cells.codes import MissingCodes
from gridscan_core.io.cells.pixels import choose_factor, read_pixels
from gridscan_core.io.cells.table import Table, TableOptions, parse_table
from gridscan_core.io.formats.pixels import Pixels
from gridscan_core.io.formats.raster import open_pixels
from gridscan_core.io.formats.source import PIXEL_FORMATS, Source, load
from gridscan_core.io.log import ReadingLog, listed
from gridscan_core.io.roles.axes import ground_aspect, reverse
from gridscan_core.io.roles.classes import looks_like_classes, with_classes
from gridscan_core.io.roles.coordinates import find_coordinates, guess_coordinates, unpack_coordinates
from gridscan_core.io.roles.located import LAYOUTS, LocatedOptions, read_located
from gridscan_core.io.roles.matrix import looks_like_records, read_matrix
from gridscan_core.io.roles.selection import Where, as_where

_LEGEND = 64  # classes: a palette with more in use shades amounts


def read_lattice(
    source: Source,
    *,
    layout: str | None = None,
    x: str | None = None,
    y: str | None = None,
    columns: Sequence[str] | None = None,
    adjust_for: str | Sequence[str] | None = None,
    where: Where | Mapping[str, str | float] | None = None,
    cell_size: float | None = None,
    combine: str | None = None,
    row_labels: bool | None = None,
    classes: bool | None = None,
    missing: str | float | None = None,
    codes: bool | None = None,
    nondetects: bool | None = None,
    shrink: int | None = None,
    aspect: float | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    log: ReadingLog | None = None,
) -> Lattice:
    """Read a grid from a table, a picture, a raster or an array.

    An option left at None is worked out from the file, and the result's `notes` tell how.

    Parameters
    ----------
    source : path or binary file
        Any table that `read_stream` takes, a picture, a GeoTIFF, an ESRI ASCII grid or .npy.
    layout : {"matrix", "long", "points"}
        Whether the table is the grid itself, has a row for each cell, or lists scattered points.
    x, y : str
        The columns of the coordinates.
    columns : sequence of str
        The columns of the values.
    adjust_for : str or sequence of str
        Columns of known causes, such as the variety sown. They are allowed for, and not tested.
    where : mapping
        The rows to read, as in ``{"year": 1923}``.
    cell_size : float
        The side of the cells that gather points.
    combine : {"count", "sum", "mean"}
        What a cell makes of the rows that fall in it.
    row_labels : bool
        Whether the first column of a matrix labels its rows.
    classes : bool
        Whether numbers are codes for classes. Text always is.
    missing, codes, nondetects
        What means "missing", as for `read_stream`.
    shrink : int
        The side of the blocks in which to average a picture, raster or array down.
    aspect : float
        A cell's height over its width, on the ground.
    sheet, header_row, separator, decimal, encoding
        How the table is written. `header_row` counts from 1, and 0 means none.
    log : ReadingLog
        Receives the notes and the value of each option, even if the file is then refused.

    Returns
    -------
    Lattice

    Raises
    ------
    AmbiguityError
        If the file can be read in two ways. It names the option that decides.
    InputError
        If the file cannot be read.

    Examples
    --------
    >>> import io, gridscan_core as gs
    >>> gs.read_lattice(io.StringIO("well,od\\nA1,0.5\\nA2,0.7\\nB1,0.4\\nB2,0.9\\n")).values.tolist()
    [[0.5, 0.7], [0.4, 0.9]]
    """
    log = log or ReadingLog()
    content, kind = load(source)
    blanks = MissingCodes(missing, codes, log)
    known = tuple(dict.fromkeys([adjust_for] if isinstance(adjust_for, str) else adjust_for or ()))
    if kind in (*PIXEL_FORMATS, "npy"):
        with open_pixels(content, kind, log) as pixels:
            factor = choose_factor(pixels.shape, shrink, log)
            classes = _holds_classes(pixels, factor) if classes is None else classes
            lattice = _north_up(read_pixels(pixels, factor, bool(classes), blanks, log), pixels)
    else:
        written = TableOptions(sheet, separator, encoding, decimal, header_row, missing, codes, nondetects)
        located = LocatedOptions(layout, columns, as_where(where), cell_size, combine, known)
        lattice = _from_table(
            parse_table(content, kind, written, log), y, x, located, row_labels, blanks, log
        )
    if known and not lattice.covariates:
        raise InputError("adjust_for names columns, so it needs a table with a row for each cell or point.")
    blanks.report()
    is_combined = "combine" in log.settings and log.settings["combine"].value is not None
    return _finish(with_classes(lattice, classes, not is_combined, log), aspect, log)


def _holds_classes(pixels: Pixels, factor: int) -> bool | None:
    """Decided on a strip where it cannot wait for the whole, since averaging would blur the codes."""
    if pixels.is_picture:
        return False
    if factor == 1 and not pixels.has_palette:
        return None
    rows, columns, _ = pixels.shape
    height = min(rows, 1 + 10**6 // columns)
    middle = pixels.strip((rows - height) // 2, (rows + height) // 2).compressed().astype(float)
    return len(np.unique(middle)) <= _LEGEND if pixels.has_palette else looks_like_classes(middle)


def _north_up(lattice: Lattice, pixels: Pixels) -> Lattice:
    if lattice.y.name == "row":
        return replace(lattice, aspect=pixels.aspect or 1.0)
    rows, columns = lattice.values.shape[:2]
    if lattice.y.step > 0:
        lattice = replace(lattice, values=lattice.values[::-1], y=reverse(lattice.y, rows))
    if lattice.x.step < 0:
        lattice = replace(lattice, values=lattice.values[:, ::-1], x=reverse(lattice.x, columns))
    return replace(lattice, aspect=ground_aspect(lattice.y, lattice.x, rows))


def _from_table(
    table: Table,
    y: str | None,
    x: str | None,
    options: LocatedOptions,
    row_labels: bool | None,
    blanks: MissingCodes,
    log: ReadingLog,
) -> Lattice:
    table = table if options.layout == "matrix" else unpack_coordinates(table, log)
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
        return read_matrix(table, row_labels, options.where, blanks, log)
    if len(names) < 2:
        raise InputError("The table has one column, and coordinates need two. Check the separator.")
    guess = guess or (names[1], names[0])
    at = find_coordinates(table, y or guess[0], x or guess[1], log)
    return read_located(table, at, options, blanks, log)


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
    return replace(
        lattice, values=values, aspect=float(aspect), notes=tuple(log.notes), caveats=tuple(log.caveats)
    )
