"""A table that is laid out as the lattice itself, with or without labels along its edges."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from gridscan_core.data import Axis, Lattice
from gridscan_core.errors import InputError
from gridscan_core.io import limits
from gridscan_core.io.axes import fit_axis, reverse
from gridscan_core.io.classes import encode
from gridscan_core.io.columns import as_text, counts_rows, is_number, is_ordered, merge_spellings, named
from gridscan_core.io.header import SUMMARY
from gridscan_core.io.log import ReadingLog
from gridscan_core.io.numbers import parse_numbers
from gridscan_core.io.table import Table

_CORNER = r"|rows?|y|id|index|rownames?|lat(itude)?|northing|.*[\\/].*"


def read_matrix(table: Table, row_labels: bool | None, log: ReadingLog) -> Lattice:
    frame = table.frame
    log.note("The table was read as a matrix: each of its cells is a cell of the lattice.")
    label = _label_column(table)
    labels = None
    if log.choose("row_labels", row_labels, label is not None, (True, False)):
        labels = frame[label or frame.columns[0]]
        frame = frame.drop(columns=labels.name)
        log.note(f"“{labels.name}” labels the rows.")
    totals = [name for name in frame if re.fullmatch(SUMMARY, name)]
    log.left_out("column", totals, "totals")
    frame = _without_remarks(frame.drop(columns=totals), log)
    if frame.empty:
        raise InputError("The table has labels but no cells. Check the separator and the row labels.")
    limits.check_lattice(frame.size, 1)

    classes = {}
    if all(map(is_number, (column for _, column in frame.items()))):
        values = frame.to_numpy(dtype=float, copy=True)
    else:
        text = pd.concat([as_text(column) for _, column in frame.items()], ignore_index=True)
        if text.nunique() == 1:
            log.note("The cells hold one mark or nothing, so the empty ones are a class of their own.")
            text = text.fillna("(empty)")
        codes, classes["value"] = encode(merge_spellings(text.rename("value"), log))
        values = codes.reshape(frame.shape, order="F")
    y, rows = Axis("row"), np.arange(len(frame))
    x, columns = Axis("column"), np.arange(frame.shape[1])
    if labels is not None:
        y, rows = _edge("row", as_text(labels).fillna("").tolist(), log)
    if table.header is not None:
        x, columns = _edge("column", list(frame.columns), log)
    limits.check_lattice((rows[-1] + 1) * (columns[-1] + 1), 1)
    grid = np.full((rows[-1] + 1, columns[-1] + 1), np.nan)
    grid[np.ix_(rows, columns)] = values
    return Lattice(grid, y=y, x=x, classes=classes)


def looks_like_records(table: Table) -> bool:
    """Whether a few columns with names of their own stand over many rows, which no matrix does."""
    names = [name for name in table.header or () if name]
    own_names = len(set(_shapes(names[1:]))) > 1
    return own_names and len(table.frame) > 5 * table.frame.shape[1]


def _shapes(names: Sequence[str]) -> list[str]:
    """What the names have in common if they are a series, such as V1, V2 or A, B."""
    return [
        "A" if re.fullmatch("[A-Z]{1,2}|[a-z]", name) else re.sub(r"[-\d.,]+", "0", name) for name in names
    ]


def _label_column(table: Table) -> str | None:
    frame = table.frame
    first = frame.iloc[:, 0]
    if frame.shape[1] < 2:
        return None
    if not is_number(first):
        rest = frame.iloc[:, 1]
        own = first.dropna().is_unique and not first.dropna().isin(rest).any()
        return first.name if own or (is_number(rest) and rest.notna().any()) else None
    second = frame.iloc[:, 1]
    if len(first) >= 5 and counts_rows(first) and not counts_rows(second):
        return first.name
    if table.header is None:
        return None
    if first.notna().any() and first.dropna().is_unique:
        shapes = _shapes(table.header)
        odd_name = shapes[0] not in shapes[1:] and len(set(shapes[1:])) == 1
        odd_order = len(first) >= 8 and not is_ordered(second)
        if named(table.header[0], _CORNER) or (is_ordered(first) and (odd_name or odd_order)):
            return first.name
    return next((name for name in frame if named(name, "rows?") and counts_rows(frame[name])), None)


def _without_remarks(frame: pd.DataFrame, log: ReadingLog) -> pd.DataFrame:
    """Drop columns of text beside a matrix of numbers."""
    words = [name for name, column in frame.items() if not is_number(column)]
    numbers = [name for name, column in frame.items() if is_number(column) and column.notna().any()]
    if not words or (len(words) >= len(numbers) and len(numbers) <= len(words) / 2):
        return frame
    inner = set(frame.columns[frame.columns.get_loc(numbers[0]) : frame.columns.get_loc(numbers[-1])])
    if inner.intersection(words) or len(numbers) < 3:
        raise InputError(
            f"The table mixes numbers with text (“{words[0]}”), so it is no matrix. If it has a row for each "
            "cell or point, choose that layout and the columns that hold x and y."
        )
    log.left_out("column", words, "text beside a matrix of numbers")
    return frame.drop(columns=words)


def _edge(name: str, labels: list[str], log: ReadingLog) -> tuple[Axis, np.ndarray]:
    """The axis along one edge, in the file's order, and the place on it of each row or column."""
    numbers = parse_numbers(pa.array(labels), ".")
    fit = fit_axis(name, numbers) if len(set(numbers)) == len(numbers) else None
    if fit is not None:
        axis, places = fit
        if places[0] > places[-1]:
            axis, places = reverse(axis, int(places.max()) + 1), places.max() - places
        skipped = places[-1] + 1 - len(places)
        if (np.diff(places) > 0).all() and skipped <= len(places) / 4:
            if skipped:
                log.note(f"The {name} labels skip {skipped:,} of their steps, which count as missing cells.")
            return axis, places
    return Axis(name, labels=tuple(labels)), np.arange(len(labels))
