"""Which columns of a table are coordinates, and where they put its rows."""

from dataclasses import dataclass, replace
from string import ascii_lowercase

import numpy as np
import pandas as pd

from gridscan_core.errors import InputError
from gridscan_core.io.cells.columns import as_text, is_number, is_text, is_whole
from gridscan_core.io.cells.table import Table
from gridscan_core.io.log import ReadingLog, listed
from gridscan_core.io.names import LATITUDE, LONGITUDE, named
from gridscan_core.io.roles.counters import counts_rows

_ROW_WORD = r"(plot |grid )?rows?( (no|number|index|id))?|zeile|reihe|fila"
ROW = f"{_ROW_WORD}|i|r"
_COLUMN = r"(plot |grid )?(cols?|columns?)( (no|number|index|id))?|range|spalte|columna"
_MAP_AXIS = (
    r"((utm|point|die|coords?|pos|grid|centroid) ?)?{}( ?(coord|coordinate|pos|position|m|km|cm|mm|utm))?"
)
_PAIRS = (
    (_ROW_WORD, _COLUMN),
    ("i", "j"),
    ("r", "c"),
    (_MAP_AXIS.format("y"), _MAP_AXIS.format("x")),
    (_MAP_AXIS.format("north(ing)?"), _MAP_AXIS.format("east(ing)?")),
    (LATITUDE, LONGITUDE),
)
_DECIMAL = r"([-+]?\d+(?:\.\d+)?)"
# One column that gives both coordinates: its name, its cells, and the columns that these give.
_PACKED = (
    (r"wells?( id| position)?", r"^([A-Za-z]{1,2})([0-9]{1,3})$", ("row", "column")),
    (r".*", rf"(?i)^POINT ?\({_DECIMAL} {_DECIMAL}\)$", ("x", "y")),
    (
        r"(geo ?)?location|coord\w*|position|gps|lat ?(lon|lng|long)",
        rf"^\(?{_DECIMAL}, ?{_DECIMAL}\)?$",
        ("lat", "lon"),
    ),
)


@dataclass(frozen=True, eq=False)
class Coordinates:
    """Where each row of a table lies. Each is named for its column, and NaN where a row has no place."""

    y: pd.Series
    x: pd.Series
    degrees: bool  # latitude and longitude. Across the date line, the longitudes run on past 180


def find_coordinates(table: Table, y: str | None, x: str | None, log: ReadingLog) -> Coordinates:
    """The coordinates in the columns `y` and `x`, which are found by their names if None."""
    table = unpack_coordinates(table, log) if y is None and x is None else table
    frame, guess = table.frame, guess_coordinates(table) or (None, None)
    y, x = log.choose("y", y, guess[0], frame.columns), log.choose("x", x, guess[1], frame.columns)
    if y is None or x is None or y == x:
        raise InputError(
            f"Choose two different columns for the coordinates (x and y), from: {listed(frame.columns, 12)}."
        )
    north, east = frame[y], frame[x]
    if not (is_number(north) and is_number(east)):
        return Coordinates(north, east, degrees=False)
    degrees = named(y, LATITUDE) and named(x, LONGITUDE)
    unplaced = ~(np.isfinite(north) & np.isfinite(east))
    if degrees:
        impossible = (north.abs() > 90) | (east.abs() > 360)
        if impossible.mean() > 0.5:
            raise InputError(
                f"“{y}” and “{x}” are no latitudes and longitudes in degrees. "
                "Are they swapped, or in other units?"
            )
        log.left_out("row", frame.index[impossible].tolist(), "no place on the Earth", matters=True)
        unplaced |= impossible
    at_zero = (north == 0) & (east == 0)
    if at_zero.any() and far_from(north, east, ~at_zero & ~unplaced, 1)[at_zero].all():
        log.left_out(
            "row",
            frame.index[at_zero].tolist(),
            "(0, 0) is far from the rest, and stands for no place",
            matters=True,
        )
        unplaced |= at_zero
    north, east = north.mask(unplaced), east.mask(unplaced)
    return Coordinates(north, _unwrapped(east, log) if degrees else east, degrees)


def far_from(y: pd.Series, x: pd.Series, others: pd.Series, times: float) -> pd.Series:
    """Which points are further from the box around the `others` than so many times its longer side."""
    if others.sum() < 10:
        return others & False
    side = max(c[others].max() - c[others].min() for c in (y, x))
    gaps = [np.maximum(c[others].min() - c, c - c[others].max()) for c in (y, x)]
    return np.maximum(*gaps) > times * side


def _unwrapped(longitudes: pd.Series, log: ReadingLog) -> pd.Series:
    """Without the jump at the date line, or at Greenwich in longitudes from 0 to 360."""
    distinct = np.unique(longitudes.dropna())
    gaps = np.diff(distinct)
    if not len(gaps) or gaps.max() <= 180:
        return longitudes
    low = longitudes <= distinct[gaps.argmax()]
    if distinct[-1] > 180:
        return longitudes.where(low, longitudes - 360)
    log.note("The places lie across the date line, so their longitudes run on past 180.")
    return longitudes.mask(low, longitudes + 360)


def named_coordinates(table: Table) -> tuple[str, str] | None:
    """The columns whose names make them y and x."""
    names = [name for name in table.frame if name not in table.unnamed]
    # In a run of the alphabet, C, I and X are the letters of a matrix.
    lettered = {c for a, b, c in zip(names, names[1:], names[2:], strict=False) if _is_run(a + b + c)}
    names = [name for name in names if name not in lettered]
    for patterns in _PAIRS:
        y, x = (next((name for name in names if named(name, pattern)), None) for pattern in patterns)
        if y and x:
            return y, x
    return None


def guess_coordinates(table: Table) -> tuple[str, str] | None:
    """The columns of y and of x, by their names or else because the first two run through a grid."""
    frame = table.frame
    if found := named_coordinates(table):
        return found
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


def _joined_angles(table: Table, log: ReadingLog) -> Table:
    """With one column for an angle whose minutes, seconds or hemisphere follow in columns of their own."""
    frame = table.frame
    for name in [
        n for n in frame.columns[:60] if named(n, f"{LATITUDE}|{LONGITUDE}") and is_number(frame[n])
    ]:
        angles, used = frame[name], list[str]()
        for other in frame.columns[frame.columns.get_loc(name) + 1 :][:3]:
            column, part = frame[other], ("min(utes)?", "sec(onds)?", "$^")[len(used)]
            if is_number(column) and is_whole(frame[name]) and named(other, f"(lat|lon)\\w* {part}"):
                angles = angles + np.copysign(column / 60 ** (len(used) + 1), frame[name])
            elif is_text(column) and {*column.dropna()} <= {*("NS" if named(name, LATITUDE) else "EW")}:
                angles = angles.mask(column.isin(["S", "W"]), -angles.abs())
            else:
                break
            used.append(other)
        if used:
            log.note(f"“{name}” was joined with {listed(used)}.")
            frame = frame.drop(columns=used).assign(**{name: angles})
    return replace(table, frame=frame)


def unpack_coordinates(table: Table, log: ReadingLog) -> Table:
    """With two columns in place of one that holds wells such as B7, or pairs of coordinates."""
    table = _joined_angles(table, log)
    frame = table.frame
    for name in [name for name in frame.columns[:60] if is_text(frame[name])]:
        for names, cells, columns in _PACKED:
            if named(name, names) and frame[name].dropna().iloc[:20].str.match(cells).all():
                parts = as_text(frame[name]).str.extract(cells)
                if (
                    parts[0].count() == frame[name].count()
                    and not named_coordinates(table)
                    and not {*columns} & {*frame}
                ):
                    log.note(f"“{name}” gives the coordinates, as {columns[0]} and {columns[1]}.")
                    first = parts[0].str.upper() if columns[0] == "row" else parts[0].astype(float)
                    unpacked = dict(zip(columns, (first, parts[1].astype(float)), strict=True))
                    return replace(table, frame=frame.drop(columns=name).assign(**unpacked))
    return table
