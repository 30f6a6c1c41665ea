"""A table with a row for each cell of a grid, or for each of some scattered points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gridscan_core.data import Axis, Lattice
from gridscan_core.errors import InputError
from gridscan_core.io import limits
from gridscan_core.io.axes import ground_aspect, place, reverse
from gridscan_core.io.classes import COUNT, MAX_CLASSES, encode
from gridscan_core.io.columns import is_identifier, is_number, is_text, is_whole, named
from gridscan_core.io.coordinates import (
    DESIGN,
    ROW,
    Where,
    fills_a_grid,
    refuse_repeats,
    runs_upward,
    select_rows,
    separate_maps,
)
from gridscan_core.io.log import ReadingLog, listed
from gridscan_core.io.table import Table

LAYOUTS = ("matrix", "long", "points")
Placed = tuple[Axis, np.ndarray]


@dataclass(frozen=True)
class LocatedOptions:
    layout: str | None
    columns: Sequence[str] | None
    where: Where
    cell_size: float | None
    combine: str | None


def read_located(table: Table, y: str, x: str, options: LocatedOptions, log: ReadingLog) -> Lattice:
    frame = table.frame
    unplaced = frame[[y, x]].isna().any(axis=1)
    log.left_out("row", frame.index[unplaced].tolist(), "a coordinate is missing")
    frame = frame[~unplaced]
    if frame.empty or y == x:
        raise InputError("No row has two coordinates. Choose two different columns for x and y.")
    # Coordinates with nothing measured at them, or only kinds that share a spot, are events to count.
    measures = _measures(table, frame, y, x)
    kinds = not named(y, ROW) and not any(is_number(frame[name]) for name in measures)
    events = not measures or (kinds and frame.duplicated([y, x]).any() and not separate_maps(frame, y, x))
    on_grid = not events and fills_a_grid(frame[y], frame[x])
    guess = "long" if (on_grid and options.cell_size is None) or not is_number(frame[y]) else "points"
    layout = log.choose("layout", options.layout, guess, LAYOUTS)
    log.note(f"Each row is a {'cell' if layout == 'long' else 'point'}, placed by “{y}” and “{x}”.")

    repeats = layout == "long" and frame.duplicated([y, x]).any()
    maps = separate_maps(frame, y, x) if repeats else ()
    if maps:
        log.offer("where", options.where or None, maps)
    frame = select_rows(frame, options.where, log)
    names = _choose_bands(table, frame, y, x, layout, options, log)
    combine = options.combine
    if layout == "points":
        guess = "count" if not names else "sum" if all(named(name, COUNT) for name in names) else "mean"
        combine = log.choose("combine", combine, guess, ("count", "sum", "mean"))
        rows, columns = _bin(frame[y], frame[x], options.cell_size, combine, log)
    else:
        if combine or (repeats and frame.duplicated([y, x]).any()):
            log.choose("combine", combine, None, ("count", "sum", "mean"))
        if combine is None:
            refuse_repeats(frame, y, x, maps)
        rows, columns = _on_grid(frame[y]), _on_grid(frame[x])
    upward = runs_upward(frame[y])
    return _fill(frame[names], rows, columns, upward, combine, layout == "points", log)


def _measures(table: Table, frame: pd.DataFrame, y: str, x: str) -> list[str]:
    """The columns that describe the cells: numbers if there are any, and otherwise classes."""
    written = dict(zip(frame.columns, table.header or [None] * frame.shape[1], strict=True))
    others = [name for name in frame if name not in (y, x) and frame[name].notna().any()]
    fractional = [name for name in others if is_number(frame[name]) and not is_whole(frame[name].to_numpy())]
    plain = [name for name in others if not named(name, DESIGN) or name in fractional]
    numbers = [n for n in plain if is_number(frame[n]) and not is_identifier(frame[n], written[n])]
    words = [name for name in plain if is_text(frame[name]) and 1 < frame[name].nunique() <= MAX_CLASSES]
    varied = [name for name in numbers if frame[name].nunique() > 1]
    counters = [name for name in others if is_number(frame[name]) and named(y, ROW)]
    return varied or words or numbers or counters[-1:]


def _choose_bands(
    table: Table, frame: pd.DataFrame, y: str, x: str, layout: str, options: LocatedOptions, log: ReadingLog
) -> list[str]:
    others = [name for name in frame if name not in (y, x)]
    usable = [n for n in others if is_number(frame[n]) or (is_text(frame[n]) and layout == "long")]
    guess = [name for name in _measures(table, frame, y, x) if name in usable]
    if layout == "points" and (counts := [name for name in guess if named(name, COUNT)]):
        guess = counts
    names = log.choose_columns("columns", options.columns, guess, usable)
    names = [] if options.combine == "count" else names
    reason = "not chosen" if options.columns is not None else "not taken for values of the cells"
    log.left_out("column", [name for name in others if name not in names], reason)
    if names:
        log.note(f"The values are in: {listed(names)}.")
    return names


def _on_grid(column: pd.Series) -> Placed:
    placed = place(column)
    if placed is None:
        raise InputError(f"The values of “{column.name}” are not evenly spaced. Read the rows as points.")
    return placed


def _bin(y: pd.Series, x: pd.Series, size: float | None, combine: str, log: ReadingLog) -> list[Placed]:
    if not all(is_number(column) and column.abs().max() < 1e15 for column in (y, x)):
        raise InputError("The coordinates of points must be numbers of ordinary size. Check x and y.")
    if size is None:
        size = 1.0 if named(y.name, ROW) else _cell_size(y, x, 2 if combine == "mean" else 1)
    log.offer("cell_size", size)
    if not 1e-12 <= size < 1e15:
        raise InputError("The cell size must be a positive number, in the units of x and y.")
    log.note(f"The points were gathered into cells of side {size:g}, over the rectangle that holds them all.")
    placed = []
    for column in (y, x):
        # Points on a cell's edge must not fall on either side of it by a rounding error.
        cells = np.floor(np.round(column.to_numpy() / size, 8))
        limits.check_lattice(np.ptp(cells), 1, "Choose a larger cell size.")
        centre = cells.min() + (0 if named(y.name, ROW) and size == 1 else 0.5)
        placed.append((Axis(column.name, float(centre * size), size), (cells - cells.min()).astype(np.int64)))
    return placed


def _cell_size(y: pd.Series, x: pd.Series, points_per_cell: int) -> float:
    """A round size that gives about so many points a cell, and at most a few hundred cells a side."""
    height, width = np.ptp(y.to_numpy()), np.ptp(x.to_numpy())
    size = max(np.sqrt(height * width * points_per_cell / len(y)), max(height, width) / 200, 1e-9)
    power = int(np.floor(np.log10(size)))
    sizes = [float(f"{digits}e{power}") for digits in (1, 2, 5, 10)]
    # Coordinates rounded to a grid would make stripes in cells that are no multiple of its step.
    fit = place(x)
    step = fit[0].step if fit is not None and fit[1].any() else 0
    if step > size / 20:
        return float(f"{step * max(1, round(size / step)):.10g}")
    return min(sizes, key=lambda round_size: abs(np.log(round_size / size)))


def _fill(
    frame: pd.DataFrame,
    rows: Placed,
    columns: Placed,
    upward: bool,
    combine: str | None,
    points: bool,
    log: ReadingLog,
) -> Lattice:
    (y, i), (x, j) = rows, columns
    height, width = int(i.max()) + 1, int(j.max()) + 1
    remedy = "Choose a larger cell size." if points else "Check x and y, or read the rows as points."
    limits.check_lattice(height * width, frame.shape[1], remedy)
    if upward:
        y, i = reverse(y, height), height - 1 - i
    if combine == "count":
        frame = pd.DataFrame({"count": np.ones(len(i))})
    if frame.empty:
        raise InputError("No column holds the values of the cells. Choose one, or count the rows.")
    classes, bands = {}, []
    for name, column in frame.items():
        if is_number(column):
            values = column.to_numpy()
        elif combine is None:
            values, classes[name] = encode(column)
        else:
            raise InputError(f"The classes in “{name}” have no {combine}. Choose columns of numbers.")
        known = ~np.isnan(values)
        cells = (i * width + j)[known]
        totals = np.bincount(cells, values[known], height * width).astype(float)
        counts = np.bincount(cells, minlength=height * width)
        if not (points and combine in ("count", "sum")):  # where no event fell, the count is a true zero
            totals[counts == 0] = np.nan
        bands.append(totals / np.maximum(counts, 1) if combine == "mean" else totals)
        if points:
            log.left_out("row", frame.index[~known].tolist(), f"“{name}” is missing")
    if combine:
        log.note(f"Each cell holds the {combine} of the rows that fall in it.")
    grid = np.column_stack(bands).reshape(height, width, -1)
    aspect = ground_aspect(y, x, height) if upward and not x.labels else 1.0
    return Lattice(grid, tuple(frame.columns), y, x, classes, aspect)
