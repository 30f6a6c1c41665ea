"""A table that is laid out as the lattice itself, with or without labels along its edges."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from gridscan_core.data import Axis, Lattice
from gridscan_core.errors import InputError
from gridscan_core.io import limits
from gridscan_core.io.cells.codes import MissingCodes
from gridscan_core.io.cells.columns import as_text, is_number, merge_spellings
from gridscan_core.io.cells.numbers import number_named
from gridscan_core.io.cells.table import Table
from gridscan_core.io.log import ReadingLog
from gridscan_core.io.names import named
from gridscan_core.io.roles.axes import fit_axis, reverse
from gridscan_core.io.roles.classes import encode
from gridscan_core.io.roles.counters import counts_rows, is_monotonic
from gridscan_core.io.roles.repeats import ask_for_grid
from gridscan_core.io.roles.selection import Where, select_rows
from gridscan_core.io.roles.summaries import is_margin, summary_columns

_CORNER = r"|rows?|y|id|index|rownames?|lat(itude)?|northing|.*[\\/].*"


def read_matrix(
    table: Table, row_labels: bool | None, where: Where, blanks: MissingCodes, log: ReadingLog
) -> Lattice:
    table = _one_matrix(table, where, log)
    frame = table.frame
    log.note("The table was read as a matrix: each of its cells is a cell of the lattice.")
    label = _label_column(table)
    labels = None
    if log.choose("row_labels", row_labels, label is not None, (True, False)):
        labels = frame[label or frame.columns[0]]
        frame = frame.drop(columns=labels.name)
        log.note(f"“{labels.name}” labels the rows.")
    frame = _without_remarks(_without_margins(frame, table, log), log)
    if frame.empty:
        raise InputError("The table has labels but no cells. Check the separator and the row labels.")
    limits.check_lattice(frame.size, 1)

    classes = {}
    if all(map(is_number, (column for _, column in frame.items()))):
        values = blanks.blank(frame.to_numpy(dtype=float), "the matrix")
        values, frame, labels = _without_unnamed_margins(values, frame, labels, log)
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
    if table.has_header:
        x, columns = _edge("column", list(frame.columns), log)
    limits.check_lattice((rows[-1] + 1) * (columns[-1] + 1), 1)
    grid = np.full((rows[-1] + 1, columns[-1] + 1), np.nan)
    grid[np.ix_(rows, columns)] = values
    return Lattice(grid, y=y, x=x, classes=classes)


def _one_matrix(table: Table, where: Where, log: ReadingLog) -> Table:
    """Matrices follow one another under headers of their own, or in equal blocks between empty rows."""
    frame, key = table.frame, table.stacked or "table"
    if table.stacked is None:
        blocks = np.cumsum(np.diff(frame.index, prepend=frame.index[0]) > 1)
        sizes = np.bincount(blocks)
        if len(sizes) == 1 or np.ptp(sizes) or sizes[0] < 4 or key in frame:
            return replace(table, frame=select_rows(frame, where, log))
        frame = frame.assign(**{key: (blocks + 1).astype(str)})
    elif not is_number(first := frame.iloc[:, 0]) and first.is_unique:  # pages of one matrix
        return replace(table, frame=select_rows(frame, where, log).drop(columns=key))
    grids = tuple(((key, title),) for title in frame[key].dropna().unique())
    if not where:
        ask_for_grid(grids, log)
    log.offer("where", where, grids)
    return replace(table, frame=select_rows(frame, where, log).drop(columns=key))


def _without_margins(frame: pd.DataFrame, table: Table, log: ReadingLog) -> pd.DataFrame:
    """Without totals, and without the columns that stand beyond the last of the header's labels."""
    names = [name for name in frame if name not in table.unnamed]
    beyond = frame.columns[frame.columns.get_loc(names[-1]) + 1 :] if 2 * len(names) > frame.shape[1] else []
    log.left_out(
        "column", totals := [name for name in names if is_margin(name)], "totals or means", matters=True
    )
    log.left_out("column", beyond, "beyond the matrix's labels", matters=True)
    frame = frame.drop(columns=[*totals, *beyond])
    # Among numbered columns, one at the edge with a word for a name is something else, such as a wavelength.
    shapes = _shapes(list(frame.columns))
    odd = [name for name, shape in zip(frame, shapes, strict=True) if shape != "0" and is_number(frame[name])]
    if shapes.count("0") >= max(4, 3 * len(odd)):
        log.left_out("column", odd, "not numbered as the matrix's columns are", matters=True)
        return frame.drop(columns=odd)
    return frame


def _without_unnamed_margins(
    values: np.ndarray, frame: pd.DataFrame, labels: pd.Series | None, log: ReadingLog
) -> tuple[np.ndarray, pd.DataFrame, pd.Series | None]:
    """Without a last row or column that is the sum or mean of the others, and does not say so."""
    height, width = values.shape
    if summary_columns(values, [""] * width) == [width - 1]:
        log.left_out("column", frame.columns[-1:], "the sum or mean of the others", matters=True)
        width -= 1
    if summary_columns(values[:, :width].T, [""] * height) == [height - 1]:
        log.left_out("row", frame.index[-1:], "the sum or mean of the others", matters=True)
        height -= 1
    return (
        values[:height, :width],
        frame.iloc[:height, :width],
        None if labels is None else labels.iloc[:height],
    )


def looks_like_records(table: Table) -> bool:
    """Whether a few columns with names of their own stand over many rows, which no matrix does."""
    return has_own_names(table) and len(table.frame) > 5 * table.frame.shape[1]


def has_own_names(table: Table) -> bool:
    """Whether most columns are named each for itself, and not by a numbering."""
    names = [name for name in table.frame if name not in table.unnamed and name != table.stacked]
    shapes = _shapes(names[1:])
    return len(set(shapes)) > 1 and max(map(shapes.count, set(shapes))) < 0.75 * len(shapes)


def _shapes(names: Sequence[str]) -> list[str]:
    """What the names have in common if they are a series, such as V1, V2 or A, B."""
    return [
        "A" if re.fullmatch("[A-Z]{1,2}|[a-z]", name) else re.sub(r"[-\d.,]+([eE][-+]\d+)?", "0", name)
        for name in names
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
    if not table.has_header:
        return None
    if first.notna().any() and first.dropna().is_unique:
        header = ["" if name in table.unnamed else name for name in frame]
        shapes = _shapes(header)
        odd_name = shapes[0] not in shapes[1:] and len(set(shapes[1:])) == 1
        odd_order = len(first) >= 8 and not is_monotonic(second)
        if named(header[0], _CORNER) or (is_monotonic(first) and (odd_name or odd_order)):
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
    numbers = np.array([number_named(label) for label in labels])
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
