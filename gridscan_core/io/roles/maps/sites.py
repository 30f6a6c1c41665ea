"""Which rows of a map are of one place, and what the places are called."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from gridscan_core.errors import InputError
from gridscan_core.io.cells.columns import as_text, is_text
from gridscan_core.io.cells.table import Table
from gridscan_core.io.log import ReadingLog
from gridscan_core.io.names import CALENDAR, DATE, mentions, named
from gridscan_core.io.roles.coordinates import Coordinates
from gridscan_core.io.roles.counters import is_identifier

_PLACE = (
    r"names?|place|location|site|station|county|district|town|city|village|municipality|tract|ward|area"
    r"|region|province"
)
# A column of names has about one label for each position. Fewer will do where it is called a place, because
# towns share names; many more would number the rows.
_FEWEST_LABELS, _FEWEST_IF_CALLED, _MOST_LABELS = 0.75, 0.5, 1.25


@dataclass(frozen=True, eq=False)
class Sites:
    place: np.ndarray  # of each row, numbered in order of appearance
    x: np.ndarray
    y: np.ndarray
    names: tuple[str, ...] | None
    columns: tuple[str, ...]  # those that the names come from


def find_sites(
    table: Table,
    at: Coordinates,
    given: str | Literal[False] | None,
    spoken_for: Sequence[str],
    log: ReadingLog,
) -> Sites:
    frame = table.frame
    spots = (at.x + 1j * at.y)[frame.index]
    position = pd.Series(pd.factorize(spots)[0], frame.index)
    free = frame.drop(columns=[name for name in spoken_for if name in frame])
    found = [name for name in free if _could_name(table, name, position)]
    found.sort(key=lambda name: not is_text(frame[name]))
    name = log.choose("names", given, next(iter(found), False), (*frame.columns, False))
    labels = _labels(frame[name], free, position, spots, log) if name else None
    place = position.to_numpy() if labels is None else pd.factorize(labels)[0]
    first = np.unique(place, return_index=True)[1]
    names = None if labels is None else tuple(labels.iloc[first])
    where = spots.to_numpy()[first]
    return Sites(place, where.real.copy(), where.imag.copy(), names, (name,) if name else ())


def _could_name(table: Table, name: str, position: pd.Series) -> bool:
    column = table.frame[name]
    if (name in table.unnamed and not is_text(column)) or named(name, f"{DATE}|{CALENDAR}"):
        return False
    is_called = mentions(name, _PLACE)
    if not is_text(column) and not is_identifier(column):
        return False
    positions = position.max() + 1
    pairs = len(pd.DataFrame({"label": column, "position": position}).dropna().drop_duplicates())
    fewest = _FEWEST_IF_CALLED if is_called else _FEWEST_LABELS
    return bool(fewest * positions <= column.nunique() and pairs <= _MOST_LABELS * positions)


def _labels(
    column: pd.Series, others: pd.DataFrame, position: pd.Series, spots: pd.Series, log: ReadingLog
) -> pd.Series:
    """A label for each row. Places that share a name are told apart by another column, such as the state."""
    labels = as_text(column)
    labels = labels.fillna(labels.groupby(position).transform("first"))
    if labels.hasnans:
        labels = labels.fillna(spots[labels.isna()].map(lambda spot: f"({spot.real:.10g}, {spot.imag:.10g})"))
    log.note(f"“{column.name}” names the places.")
    shared = position.groupby(labels).transform("nunique") > 1
    if not shared.any():
        return labels
    for name, other in others.items():
        if (is_text(other) or named(name, ".*(id|code|fips)")) and other.groupby(position).nunique().eq(
            1
        ).all():
            longer = labels.mask(shared, labels + " (" + as_text(other) + ")")
            if not longer.hasnans and position.groupby(longer).nunique().max() == 1:
                log.note(f"Places that share a name are told apart by “{name}”.")
                return longer
    row = (position != position.groupby(labels).transform("first")).idxmax()
    first = (labels == labels[row]).idxmax()
    raise InputError(
        f"Row {row} puts “{labels[row]}” at another position than row {first} does. "
        "Correct one of them, or read the table without names (names=False)."
    )
