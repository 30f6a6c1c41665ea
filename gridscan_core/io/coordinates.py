"""Which columns of a table are coordinates, and which rows belong to one map."""

from dataclasses import dataclass
from itertools import combinations
from string import ascii_lowercase

import numpy as np
import pandas as pd

from gridscan_core.errors import InputError
from gridscan_core.io.axes import LATITUDE, LONGITUDE, place
from gridscan_core.io.columns import as_text, counts_rows, is_number, is_whole, named
from gridscan_core.io.log import ReadingLog, counted, listed, require
from gridscan_core.io.table import Table

Where = tuple[tuple[str, str | float], ...]

_ROW_WORD = r"(plot |grid )?rows?( (no|number|index|id))?|zeile|reihe|fila"
ROW = f"{_ROW_WORD}|i|r"
_COLUMN = r"(plot |grid )?(cols?|columns?)( (no|number|index|id))?|range|spalte|columna"
_MAP_AXIS = r"((utm|point|coords?|pos|grid|centroid) ?)?{}( ?(coord|coordinate|pos|position|m|km|cm|mm|utm))?"
_PAIRS = (
    (_ROW_WORD, _COLUMN),
    ("i", "j"),
    ("r", "c"),
    (_MAP_AXIS.format("y"), _MAP_AXIS.format("x")),
    (_MAP_AXIS.format("north(ing)?"), _MAP_AXIS.format("east(ing)?")),
    (LATITUDE, LONGITUDE),
)
DESIGN = r"year|yr|season|field|site|loc(ation)?|trial|env|rep(licate)?|block|date|time|day|month|layer"


@dataclass(frozen=True, eq=False)
class Coordinates:
    """Where each row of a table lies. Each is named for its column, and NaN where a row has no place."""

    y: pd.Series
    x: pd.Series
    degrees: bool  # latitude and longitude. Across the date line, the longitudes run on past 180


def find_coordinates(table: Table, y: str | None, x: str | None, log: ReadingLog) -> Coordinates:
    """The coordinates in the columns `y` and `x`, which are found by their names if None."""
    frame, guess = table.frame, guess_coordinates(table) or (None, None)
    y, x = log.choose("y", y, guess[0], frame.columns), log.choose("x", x, guess[1], frame.columns)
    if y is None or x is None or y == x:
        raise InputError(
            f"Choose the two columns of coordinates (x and y) from: {listed(frame.columns, 12)}."
        )
    return Coordinates(frame[y], frame[x], named(y, LATITUDE) and named(x, LONGITUDE))


def guess_coordinates(table: Table) -> tuple[str, str] | None:
    """The columns of y and of x, by their names or else because the first two run through a grid."""
    frame = table.frame
    names = list(frame.columns) if table.header else []
    # In a run of the alphabet, C, I and X are the letters of a matrix.
    lettered = {c for a, b, c in zip(names, names[1:], names[2:], strict=False) if _is_run(a + b + c)}
    names = [name for name in names if name not in lettered]
    for patterns in _PAIRS:
        y, x = (next((name for name in names if named(name, pattern)), None) for pattern in patterns)
        if y and x:
            return y, x
    if frame.shape[1] > 3 and counts_rows(frame.iloc[:, 0]):
        frame = frame.iloc[:, 1:]
    if frame.shape[1] < 2 or frame.iloc[:, :2].isna().any(axis=None):
        return None
    first, second = frame.columns[:2]
    sizes = frame[first].nunique(), frame[second].nunique()
    dense = min(sizes) > 1 and len(frame) >= 9 and sizes[0] * sizes[1] <= 1.5 * len(frame)
    if frame.shape[1] == 2 or not dense or frame.duplicated([first, second]).any():
        return None
    return (first, second) if _is_numbered(frame[first]) and _is_numbered(frame[second]) else (second, first)


def _is_run(letters: str) -> bool:
    return len(letters) == 3 and letters.lower() in ascii_lowercase


def _is_numbered(column: pd.Series) -> bool:
    return not is_number(column) or (column.min() in (0, 1) and is_whole(column.to_numpy()))


def runs_upward(y: pd.Series) -> bool:
    """On a map, y runs up the page. Numbered rows run down it, as in the file."""
    named_axis = any(named(y.name, pattern) for pattern, _ in _PAIRS)
    return is_number(y) and not named(y.name, ROW) and (named_axis or not _is_numbered(y))


def split_wells(table: Table, log: ReadingLog) -> Table:
    """A plate's column of wells, such as B7, as a column of rows and one of columns."""
    frame = table.frame
    name = next((name for name in frame if named(name, "wells?( id| position)?")), None)
    if name is None or table.header is None or guess_coordinates(table) or {"row", "column"} & set(frame):
        return table
    parts = as_text(frame[name]).str.extract(r"^([A-Z]{1,2})([0-9]{1,3})$")
    if parts[0].count() < frame[name].count():
        return table
    log.note(f"The wells in “{name}” give the rows and columns.")
    frame = frame.drop(columns=name).assign(row=parts[0], column=parts[1].astype(float))
    return Table(frame, tuple(frame.columns))


def fills_a_grid(y: pd.Series, x: pd.Series) -> bool:
    """Whether the rows are cells of a regular grid, and not scattered points."""
    fits = [place(column) for column in (y, x)]
    if fits[0] is None or fits[1] is None:
        return False
    size = (float(fits[0][1].max()) + 1) * (float(fits[1][1].max()) + 1)
    return named(y.name, ROW) or not is_number(y) or not is_number(x) or size <= 5 * len(y)


def select_rows(frame: pd.DataFrame, where: Where, log: ReadingLog) -> pd.DataFrame:
    """The rows in which each column named in `where` has the value named there."""
    kept = frame
    for name, value in where:
        require("where", [name], list(frame.columns))
        text, wanted = as_text(frame[name]), str(value)
        wanted = wanted.removesuffix(".0") if is_number(frame[name]) else wanted
        require(name, [wanted], text.dropna().unique().tolist())
        kept = kept[text[kept.index] == wanted]
    if kept.empty:
        raise InputError(f"No row has {describe(where)}. Choose another part of the table.")
    if where:
        log.note(f"Read the {counted(len(kept), 'row')} with {describe(where)}, of {len(frame):,} in all.")
    return kept


def describe(where: Where) -> str:
    return " and ".join(f"{name} {value}" for name, value in where)


def separate_maps(frame: pd.DataFrame, y: str, x: str) -> tuple[Where, ...]:
    """Where coordinates repeat: the years, fields or the like within which they do not."""
    others = frame.columns.drop([y, x])
    levels = {name: frame[name].nunique() for name in others[:50]}
    keys = [
        name
        for name, count in levels.items()
        if 2 <= count <= min(500, len(frame) / 4)
        and (not is_number(frame[name]) or is_whole(frame[name].to_numpy()))
    ]
    keys = sorted(keys, key=lambda name: (not named(name, DESIGN), levels[name]))[:6]
    for size in (1, 2, 3):
        for names in combinations(keys, size):
            if not frame.duplicated([y, x, *names]).any():
                parts = frame[list(names)].dropna().drop_duplicates().sort_values(list(names))
                if len(parts) <= len(frame) / 4:
                    rows = np.column_stack([as_text(parts[name]) for name in names]).tolist()
                    return tuple(tuple(zip(names, row, strict=True)) for row in rows)
    return ()


def refuse_repeats(frame: pd.DataFrame, y: str, x: str, maps: tuple[Where, ...]) -> None:
    repeats = frame[frame.duplicated([y, x])]
    if repeats.empty:
        return
    if maps:
        keys = " and ".join(name for name, _ in maps[0])
        raise InputError(
            f"The table holds {len(maps)} grids, one for each {keys}. "
            f"Choose one (where): {listed([describe(where) for where in maps])}."
        )
    cell = f"{y} {as_text(repeats[y]).iloc[0]}, {x} {as_text(repeats[x]).iloc[0]}"
    raise InputError(
        f"Row {repeats.index[0]} repeats the cell at {cell}. Remove the repeats ({len(repeats):,} in all), "
        "or choose to combine them by their mean or sum."
    )
