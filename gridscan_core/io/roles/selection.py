"""The part of a table that the user chose with `where`."""

from collections.abc import Mapping

import pandas as pd

from gridscan_core.errors import InputError
from gridscan_core.io.cells.columns import as_text, is_number
from gridscan_core.io.log import ReadingLog, counted, require

Where = tuple[tuple[str, str | float], ...]


def as_where(where: Where | Mapping[str, str | float] | None) -> Where:
    try:
        return tuple(dict(where or ()).items())
    except TypeError, ValueError:
        raise InputError(
            f"where must give a value for each column, as in {{'year': 1923}}, not {where!r}."
        ) from None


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
