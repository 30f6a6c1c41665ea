"""Which reader a file is meant for."""

from dataclasses import replace
from typing import Literal

import pandas as pd

from gridscan_core.errors import AmbiguityError, InputError
from gridscan_core.io.cells.columns import is_number, is_text
from gridscan_core.io.cells.table import Table, TableOptions, parse_table
from gridscan_core.io.formats.arrays import read_npy
from gridscan_core.io.formats.source import PIXEL_FORMATS, Source, load
from gridscan_core.io.limits import MAX_PLACES
from gridscan_core.io.log import ReadingLog
from gridscan_core.io.places import is_map
from gridscan_core.io.roles.across import parts_across, times_across
from gridscan_core.io.roles.coordinates import guess_coordinates, named_coordinates, unpack_coordinates
from gridscan_core.io.roles.located import fills_a_grid
from gridscan_core.io.roles.maps.outcomes import has_measurements
from gridscan_core.io.roles.matrix import has_own_names
from gridscan_core.io.roles.timeline import find_timeline

Kind = Literal["lattice", "stream", "map"]

_GLANCE = 2**21  # bytes of a text, which are enough to tell
_NARROWEST = 6  # columns of a matrix. Fewer are more often the variables of a series
_LONGEST = 5  # times its width, likewise


def kinds_of(source: Source, options: TableOptions | None = None) -> tuple[Kind, ...]:
    """What a file can sensibly be read as, the likeliest first.

    Parameters
    ----------
    source : path or binary file
    options : TableOptions
        How the table is written, where that is known.

    Returns
    -------
    tuple of {"lattice", "stream", "map"}
        Empty if the file cannot be read at all.

    Examples
    --------
    >>> import io
    >>> kinds_of(io.StringIO("date,flow\\n2024-01-13,2.5\\n2024-01-14,1.5\\n"))
    ('stream',)
    """
    try:
        content, form = load(source)
        if form in PIXEL_FORMATS:
            return ("lattice",)
        if form == "npy":
            shape = (*read_npy(content).shape, 1, 1)
            return ("lattice",) if len(shape) > 4 else _by_shape(*shape[:2])
        if form == "text" and len(content) > _GLANCE and b"\0" not in content[:100]:
            content = content[: content.rfind(b"\n", 0, _GLANCE) + 1] or content
        return _of_table(_any_reading(content, form, options or TableOptions()))
    except InputError:
        return ()


def _any_reading(content: bytes, form: str, options: TableOptions) -> Table:
    """A question about a decimal mark or a spelling can wait until the file has found its reader."""
    while True:
        try:
            return parse_table(content, form, options, ReadingLog())
        except AmbiguityError as question:
            answer: dict = {question.option: question.choices[0]}
            options = replace(options, **answer)


def _of_table(table: Table) -> tuple[Kind, ...]:
    table = unpack_coordinates(table, ReadingLog())
    if is_map(table):
        return ("map",)
    times = _times(table)
    if place := named_coordinates(table):
        return _of_places(table, *place, times)
    if (times is not None and not is_number(times)) or _is_wide(table):
        return ("stream",)
    if times is None and guess_coordinates(table):
        return ("lattice", "stream")
    if times is not None or has_own_names(table):
        return ("stream",) if len(table.frame) > table.frame.shape[1] else ("stream", "lattice")
    kinds = _by_shape(*table.frame.shape)
    is_labelled = table.has_header and all(name.isdigit() for name in table.frame.columns[1:])
    return (
        ("lattice",) if kinds[0] == "lattice" and is_labelled and is_text(table.frame.iloc[:, 0]) else kinds
    )


def _times(table: Table) -> pd.Series | None:
    """The dates, years or clock of the rows. Row numbers say nothing: a matrix has them too."""
    try:
        timeline = find_timeline(table, True, ReadingLog())
    except AmbiguityError as question:
        return table.frame[question.choices[0]]
    if timeline is None or (is_number(timeline.labels) and not timeline.is_certain and not timeline.is_named):
        return None
    return timeline.labels


def _is_wide(table: Table) -> bool:
    top = parts_across(table)
    has_months = top is not None and not all(name.isdigit() for name in top.index)
    return has_months or times_across(table, True, ReadingLog()) is not None


def _of_places(table: Table, y: str, x: str, times: pd.Series | None) -> tuple[Kind, ...]:
    frame = table.frame.dropna(subset=[y, x])
    places = len(frame[[y, x]].drop_duplicates())
    if min(frame[y].nunique(), frame[x].nunique()) < 2:
        return ("stream",)
    if fills_a_grid(frame[y], frame[x]) and places > 8:
        return ("lattice",) if times is None else ("lattice", "stream")
    # Stations are read again and again, a sensor's x and y have a row for each tick, and a curve's x rises.
    is_track = times is not None and times.is_unique and (y.casefold(), x.casefold()) == ("y", "x")
    if is_track or frame[x].is_monotonic_increasing or (times is not None and 3 * places < len(frame)):
        return ("stream", "lattice", "map")
    # Values at scattered points are compared where they lie. Bare points are events, which a grid counts.
    if places <= MAX_PLACES and has_measurements(replace(table, frame=frame.drop(columns=[y, x]))):
        return ("map", "lattice", "stream")
    return ("lattice", "map", "stream")


def _by_shape(rows: int, columns: int) -> tuple[Kind, ...]:
    if min(rows, columns) <= 2:
        return ("stream",)
    is_matrix = columns >= min(_NARROWEST, rows) and rows <= _LONGEST * columns
    return ("lattice", "stream") if is_matrix else ("stream", "lattice")
