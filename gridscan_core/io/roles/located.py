"""A table with a row for each cell of a grid, or for each of some scattered points."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from gridscan_core.data import Lattice
from gridscan_core.errors import InputError
from gridscan_core.io import limits
from gridscan_core.io.cells.codes import MissingCodes
from gridscan_core.io.cells.columns import as_text, is_number, is_text, is_whole
from gridscan_core.io.cells.table import Table
from gridscan_core.io.log import ReadingLog, listed, require
from gridscan_core.io.names import COUNT, DATE, LATITUDE, LONGITUDE, POPULATION, named
from gridscan_core.io.roles.axes import Placed, ground_aspect, place, reverse
from gridscan_core.io.roles.classes import encode
from gridscan_core.io.roles.coordinates import ROW, Coordinates, runs_upward
from gridscan_core.io.roles.counters import bookkeeping, is_identifier
from gridscan_core.io.roles.points import bin_points, without_strays
from gridscan_core.io.roles.repeats import DESIGN, refuse_repeats, separate_grids
from gridscan_core.io.roles.selection import Where, select_rows

LAYOUTS = ("matrix", "long", "points")
_KINDS = r"variety|gen(otype)?|cultivar|entry|treatment|trt|group|class|type|batch|operator"
_AREAS = r"(.* )?(district|ward|precinct|beat|tract)"  # whose numbers are names
_SPARSE = 0.5  # the share of the fullest band's cells that another band must fill


@dataclass(frozen=True)
class LocatedOptions:
    layout: str | None
    columns: Sequence[str] | None
    where: Where
    cell_size: float | None
    combine: str | None
    adjust_for: tuple[str, ...]


def read_located(
    table: Table, at: Coordinates, options: LocatedOptions, blanks: MissingCodes, log: ReadingLog
) -> Lattice:
    y, x = at.y.name, at.x.name
    require("adjust_for", options.adjust_for, table.frame.columns.drop([y, x]))
    whole = table.frame.assign(**{y: at.y, x: at.x})
    absent = table.frame[[y, x]].isna().any(axis=1)
    log.left_out("row", whole.index[absent].tolist(), "a coordinate is missing", matters=True)
    whole = whole.dropna(subset=[y, x])
    frame = whole.drop(columns=list(options.adjust_for))
    if frame.empty:
        raise InputError("No row has two coordinates. Choose other columns for x and y.")
    # Coordinates with nothing measured at them, or only kinds that share a spot, are events to count.
    measures = _measures(table, frame, y, x)
    kinds = not named(y, ROW) and not any(is_number(frame[name]) for name in measures)
    events = not measures or (kinds and frame.duplicated([y, x]).any() and not separate_grids(frame, y, x))
    on_grid = not events and fills_a_grid(frame[y], frame[x])
    guess = "long" if (on_grid and options.cell_size is None) or not is_number(frame[y]) else "points"
    layout = log.choose("layout", options.layout, guess, LAYOUTS)
    log.note(f"Each row is a {'cell' if layout == 'long' else 'point'}, placed by “{y}” and “{x}”.")

    repeats = layout == "long" and frame.duplicated([y, x]).any()
    grids = separate_grids(frame, y, x) if repeats else ()
    if grids:
        log.offer("where", options.where or None, grids)
    frame = select_rows(frame, options.where, log)
    log.offer("adjust_for", options.adjust_for, whole.columns.drop([y, x]))
    names = _choose_bands(table, frame, y, x, layout, options, log)
    blanked = [name for name in (*names, *options.adjust_for) if is_number(whole[name])]
    frame = whole.loc[frame.index].assign(
        **{name: blanks.blank(whole[name][frame.index], name) for name in blanked}
    )
    combine = options.combine
    if layout == "points":
        guess = "count" if not names else "sum" if all(named(name, COUNT) for name in names) else "mean"
        combine = log.choose("combine", combine, guess, ("count", "sum", "mean"))
        frame = without_strays(frame, y, x, log)
        rows, columns = bin_points(frame[y], frame[x], options.cell_size, combine, log)
    else:
        if combine or (repeats and frame.duplicated([y, x]).any()):
            log.choose("combine", combine, None, ("count", "sum", "mean"))
        if combine is None:
            refuse_repeats(frame, y, x, grids, log)
        rows, columns = _on_grid(frame[y]), _on_grid(frame[x])
    upward = runs_upward(frame[y])
    lattice = _fill(frame[names], rows, columns, upward, combine, layout == "points", log)
    height, width = lattice.values.shape[:2]
    cells = (height - 1 - rows[1] if upward else rows[1]) * width + columns[1]
    covariates = {name: _covariate(frame[name], cells, (height, width)) for name in options.adjust_for}
    if combine == "mean":
        counts = np.bincount(cells[frame[names].notna().all(axis=1)], minlength=height * width)
        lattice = replace(lattice, counts=counts.reshape(height, width))
    return replace(lattice, covariates=covariates)


def fills_a_grid(y: pd.Series, x: pd.Series) -> bool:
    """Whether the rows are cells of a regular grid, and not scattered points."""
    fits = [place(column) for column in (y, x)]
    if fits[0] is None or fits[1] is None:
        return False
    size = (float(fits[0][1].max()) + 1) * (float(fits[1][1].max()) + 1)
    return named(y.name, ROW) or not is_number(y) or not is_number(x) or size <= 5 * len(y)


def _covariate(column: pd.Series, cells: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Each cell's mean amount, or its first label. Numbers that name a block or a variety are labels."""
    is_label = not is_number(column) or (
        is_whole(column) and (named(column.name, f"{DESIGN}|{_KINDS}") or is_identifier(column))
    )
    by_cell = (as_text(column) if is_label else column).groupby(cells)
    found = (by_cell.first() if is_label else by_cell.mean()).reindex(range(shape[0] * shape[1]))
    return (found.to_numpy(object, na_value=None) if is_label else found.to_numpy(float)).reshape(shape)


def _measures(table: Table, frame: pd.DataFrame, y: str, x: str) -> list[str]:
    """The columns that describe the cells: numbers if there are any, and otherwise classes."""
    others = [name for name in frame if name not in (y, x) and frame[name].notna().any()]
    others = [
        name
        for name in others
        if not named(name, f"{LATITUDE}|{LONGITUDE}|{DATE}|.*(uncertainty|accuracy).*")
    ]
    fractional = [name for name in others if is_number(frame[name]) and not is_whole(frame[name].to_numpy())]
    plain = [name for name in others if not named(name, f"{DESIGN}|{_AREAS}") or name in fractional]
    clerical = bookkeeping(replace(table, frame=frame[plain]))
    numbers = [name for name in plain if is_number(frame[name]) and name not in clerical]
    words = [
        name
        for name in plain
        if is_text(frame[name])
        and 1 < frame[name].nunique() <= min(limits.MAX_CLASSES, max(20, len(frame) / 4))
    ]
    varied = [name for name in numbers if frame[name].nunique() > 1]
    counters = [name for name in others if is_number(frame[name]) and named(y, ROW)]
    return varied or words or numbers or counters[-1:]


def _choose_bands(
    table: Table, frame: pd.DataFrame, y: str, x: str, layout: str, options: LocatedOptions, log: ReadingLog
) -> list[str]:
    others = [name for name in frame if name not in (y, x)]
    usable = [n for n in others if is_number(frame[n]) or (is_text(frame[n]) and layout == "long")]
    guess = [name for name in _measures(table, frame, y, x) if name in usable]
    log.offer("columns", (), usable)
    if (
        options.columns is None
        and any(named(n, POPULATION) for n in guess)
        and any(named(n, COUNT) for n in guess)
    ):
        raise InputError(
            "The table has cases and the population that they came from, so a town would pass for a cluster. "
            "Read it as a map, which compares rates, or choose the columns to test."
        )
    if layout == "points" and (counts := [name for name in guess if named(name, COUNT)]):
        guess = counts
    # A cell needs a value in every band, so a band with few would cost the others their cells.
    filled = frame[guess].count()
    sparse = list(filled.index[filled < _SPARSE * filled.max()]) if options.columns is None else []
    log.left_out("column", sparse, "most cells have no value", matters=True)
    names = log.choose_columns("columns", options.columns, [n for n in guess if n not in sparse], usable)
    names = [] if options.combine == "count" else names
    reason = "not chosen" if options.columns is not None else "not taken for values of the cells"
    rest = [name for name in others if name not in (*names, *sparse)]
    log.left_out(
        "column", rest, reason, matters=options.columns is None and any(is_number(frame[n]) for n in rest)
    )
    if names:
        log.note(f"The values are in: {listed(names)}.")
    return names


def _on_grid(column: pd.Series) -> Placed:
    placed = place(column)
    if placed is None:
        raise InputError(f"The values of “{column.name}” are not evenly spaced. Read the rows as points.")
    return placed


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
        log.note(f"Each cell holds the {combine} of the rows that fall in it.", matters=True)
    grid = np.column_stack(bands).reshape(height, width, -1)
    aspect = ground_aspect(y, x, height) if upward and not x.labels else 1.0
    return Lattice(grid, tuple(frame.columns), y, x, classes, aspect)
