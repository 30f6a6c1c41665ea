"""Which columns of a table are coordinates, and which rows belong to one map."""

from itertools import combinations

import numpy as np
import pandas as pd

from gridscan_core.errors import InputError
from gridscan_core.readers.axes import LATITUDE, LONGITUDE, place
from gridscan_core.readers.columns import as_text, is_number, is_whole, named
from gridscan_core.readers.log import ReadingLog, counted, listed, require
from gridscan_core.readers.table import Table

Where = tuple[tuple[str, str | float], ...]

ROW = r"(plot |grid )?rows?( (no|number|index|id))?|i|r|zeile|reihe|fila"
_COLUMN = r"(plot |grid )?(cols?|columns?)( (no|number|index|id))?|j|c|range|spalte|columna"
_MAP_AXIS = r"((utm|point|coords?|pos|grid|centroid) ?)?{}( ?(coord|coordinate|pos|position|m|km|cm|mm|utm))?"
_PAIRS = (
    (ROW, _COLUMN),
    (_MAP_AXIS.format("y"), _MAP_AXIS.format("x")),
    ("north(ing)?", "east(ing)?"),
    (LATITUDE, LONGITUDE),
)
DESIGN = r"year|yr|season|field|site|loc(ation)?|trial|env|rep(licate)?|block|date|time|day|month|layer"


def guess_coordinates(table: Table) -> tuple[str, str] | None:
    """The columns of y and of x, by their names or else because the first two run through a grid."""
    frame = table.frame
    names = list(frame.columns) if table.header else []
    if {"a", "b", "c", "d"} <= {name.lower() for name in names}:  # the letters of a matrix, not x and y
        return None
    for patterns in _PAIRS:
        y, x = (next((name for name in names if named(name, pattern)), None) for pattern in patterns)
        if y and x and not ({y.lower(), x.lower()} == {"row", "c"} and "b" in map(str.lower, names)):
            return y, x
    if frame.shape[1] < 2 or frame.iloc[:, :2].isna().any(axis=None):
        return None
    first, second = frame.columns[:2]
    sizes = frame[first].nunique(), frame[second].nunique()
    dense = min(sizes) > 1 and len(frame) >= 9 and sizes[0] * sizes[1] <= 1.5 * len(frame)
    if frame.shape[1] == 2 or not dense or frame.duplicated([first, second]).any():
        return None
    numbered = all(not is_number(frame[name]) or frame[name].min() in (0, 1) for name in (first, second))
    return (first, second) if numbered else (second, first)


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
