"""Any file of rows and columns -> a frame whose columns are numbers, times or text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gridscan_core.checks import whole_number
from gridscan_core.errors import InputError
from gridscan_core.io import limits
from gridscan_core.io.cells.amounts import AmountReader
from gridscan_core.io.cells.angles import read_angles
from gridscan_core.io.cells.body import find_body
from gridscan_core.io.cells.columns import is_number, is_text, plain_type, tidy_text
from gridscan_core.io.cells.numbers import choose_decimal, number_named
from gridscan_core.io.formats.delimited import SEPARATORS, read_delimited
from gridscan_core.io.formats.frames import READERS, read_frame
from gridscan_core.io.formats.sheet import Sheet
from gridscan_core.io.formats.source import PIXEL_FORMATS
from gridscan_core.io.formats.workbook import read_workbook
from gridscan_core.io.log import ReadingLog, counted, listed

MOST_LABELS = 24  # of a column of classes, such as ages in steps of five years
_DECIMAL_SAMPLE = 20_000  # cells


@dataclass(frozen=True)
class TableOptions:
    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    missing: str | float | None = None
    codes: bool | None = None
    nondetects: bool | None = None
    most_rows: int = limits.MAX_TABLE_ROWS
    labels: tuple[str, ...] = ()  # columns of classes, in which "under 65" and "65+" must not both become 65


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame  # indexed by the file's row numbers
    unnamed: frozenset[str] = frozenset()  # the columns that have no name in the file
    has_header: bool = True
    stacked: str | None = None  # where the file holds several like tables, the column that tells them apart


def parse_table(content: bytes, kind: str, options: TableOptions, log: ReadingLog) -> Table:
    if kind in PIXEL_FORMATS:
        raise InputError("The file is a picture or a grid. Read it as a lattice, or choose a table of rows.")
    if kind in READERS:
        table = table_from_frame(with_index(read_frame(content, kind, options.most_rows)), options, log)
        return replace(table, has_header=kind != "npy")
    if options.header_row is not None:
        whole_number("header_row", options.header_row, 0)
    if kind == "workbook":
        sheet = read_workbook(content, options.sheet, options.most_rows, log)
    else:
        sheet = read_delimited(content, options.separator, options.encoding, options.most_rows, log)
    table = _from_sheet(replace(sheet, text=_without_missing_word(sheet.text, options, log)), options, log)
    limits.check(len(table.frame), options.most_rows, "rows")
    return table


def _from_sheet(sheet: Sheet, options: TableOptions, log: ReadingLog) -> Table:
    decimal = choose_decimal(_spread(sheet.text), sheet.separator, options.decimal, log)
    body = find_body(sheet, options.header_row, decimal, log)
    _check_lengths(sheet, body.header, body.rows, log)
    used = _used_columns(sheet, body.names, body.rows, log)
    written = ["" if body.names is None else body.names[j] for j in used]
    *names, stacked = _unique_names([*written, "table"])
    texts = (
        (name, sheet.text.take(sheet.positions[body.rows, j])) for name, j in zip(names, used, strict=True)
    )
    columns = _typed(
        texts, body.rows + 1, AmountReader(decimal, options.nondetects, log), options.labels, log
    )
    if body.tables is not None:
        columns[stacked] = pd.array(body.tables, "str")
    frame = _with_gaps(pd.DataFrame(columns, body.rows + 1, copy=False), sheet, body.header is not None, log)
    return Table(
        frame, _unnamed(names, written), body.header is not None, stacked if stacked in frame else None
    )


def with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """With its index as columns, unless that only numbers the rows from 0."""
    is_default = frame.index.names == [None] and frame.index.equals(pd.RangeIndex(len(frame)))
    if is_default:
        return frame
    names = ["" if name is None else name for name in frame.index.names]
    index = frame.index.to_frame(index=False, name=range(len(names))).set_axis(names, axis=1)
    return pd.concat(
        [index, frame.reset_index(drop=True).set_axis(frame.columns.to_flat_index(), axis=1)], axis=1
    )


def table_from_frame(frame: pd.DataFrame, options: TableOptions, log: ReadingLog) -> Table:
    """Text that spells numbers becomes numbers, as in a file. Categories stay labels."""
    written = [re.sub(r"^Unnamed: \d+$", "", str(name)) for name in frame.columns]
    names, rows = _unique_names(written), np.arange(1, len(frame) + 1)
    frame = frame.set_axis(names, axis=1).set_axis(rows)
    columns = {name: plain_type(column) for name, column in frame.items()}
    texts = {
        name: _without_missing_word(_as_array(column), options, log)
        for name, column in columns.items()
        if is_text(column)
    }
    if texts:
        sample = pa.concat_arrays([_spread(text) for text in texts.values()])
        amounts = AmountReader(choose_decimal(sample, ",", options.decimal, log), options.nondetects, log)
        labels = [name for name in texts if frame[name].dtype == "category" and frame[name].nunique() <= 50]
        columns |= _typed(
            ((n, text) for n, text in texts.items() if n not in labels), rows, amounts, options.labels, log
        )
    return Table(pd.DataFrame(columns, index=rows), _unnamed(names, written))


def _as_array(column: pd.Series) -> pa.Array:
    """In one piece, though a frame that was joined from several keeps its text in as many."""
    return pa.table({"text": column.fillna("").str.strip()})["text"].cast(pa.large_string()).combine_chunks()


def _typed(
    texts: Iterable[tuple[str, pa.Array]],
    rows: np.ndarray,
    amounts: AmountReader,
    labels: tuple[str, ...],
    log: ReadingLog,
) -> dict[str, Any]:
    columns = {}
    for name, text in texts:
        values = read_angles(name, text)
        if values is None and not (name in labels and len(text.unique()) <= MOST_LABELS):
            values = amounts.read(name, text, rows)
        columns[name] = (
            tidy_text(pd.Series(text, dtype="str", name=name), log).array if values is None else values
        )
    amounts.report()
    return columns


def _spread(text: pa.Array) -> pa.Array:
    return text.take(np.linspace(0, len(text) - 1, min(len(text), _DECIMAL_SAMPLE), dtype=int))


def _unnamed(names: list[str], written: list[str]) -> frozenset[str]:
    return frozenset(name for name, text in zip(names, written, strict=True) if not text)


def _without_missing_word(text: pa.Array, options: TableOptions, log: ReadingLog) -> pa.Array:
    """A word for "missing" goes first, or a column with many gaps would be taken for text."""
    if options.missing is None or not np.isnan(number_named(options.missing)):
        return text
    named = pc.equal(text, str(options.missing))
    if named.true_count:
        log.note(f"Read {options.missing} as missing, in {counted(named.true_count, 'cell')}.")
    return pc.if_else(named, "NA", text)


def _unique_names(names: Iterable[str]) -> list[str]:
    seen: Counter[str] = Counter()
    unique = []
    for position, written in enumerate(names, 1):
        name = stem = " ".join(unicodedata.normalize("NFC", written).split()) or f"column {position}"
        while seen[name]:
            seen[stem] += 1
            name = f"{stem} ({seen[stem]})"
        seen[name] += 1
        unique.append(name)
    return unique


def _check_lengths(sheet: Sheet, header: int | None, rows: np.ndarray, log: ReadingLog) -> None:
    """A separator too many moves every later value into the wrong column."""
    if sheet.separator is None:
        return
    lengths = sheet.lengths[rows]
    usual = max(np.bincount(lengths).argmax(), 0 if header is None else sheet.lengths[header])
    if (
        header is not None
        and usual > sheet.lengths[header]
        and not (lengths == sheet.lengths[header] + 1).all()
    ):
        usual = sheet.lengths[header]
    short = lengths < usual
    wrong = sheet.filled[rows, usual:].any(axis=1) | (short & (sheet.separator == " "))
    if wrong.any():
        raise InputError(
            f"Row {rows[wrong][0] + 1} has {counted(lengths[wrong][0], 'cell')} where {usual} are expected, "
            f"when split at {SEPARATORS[sheet.separator]}. Correct that row, or the separator or header row."
        )
    if short.any():
        log.note(f"Rows that end early have their last cells missing: {listed((rows[short] + 1).tolist())}.")


def _with_gaps(frame: pd.DataFrame, sheet: Sheet, has_header: bool, log: ReadingLog) -> pd.DataFrame:
    """Put back the empty rows that stand for missing values, where rows are known by place alone."""
    between = np.arange(frame.index[0], frame.index[-1] + 1)
    empty = between[~sheet.filled[between - 1].any(axis=1)]
    if not len(empty):
        return frame
    first = frame.iloc[:, 0]
    labelled = has_header and (
        first.is_monotonic_increasing or first.is_monotonic_decreasing or not is_number(first)
    )
    lone = frame.shape[1] == 1 and len(empty) < len(frame) - 1  # and not merely double-spaced
    bare_separators = (sheet.lengths[empty - 1] > 1) & (sheet.separator is not None)
    kept = lone | (bare_separators & (not labelled))
    log.left_out("row", empty[~kept].tolist(), "empty")
    return frame.reindex(frame.index.union(empty[kept]))


def _used_columns(sheet: Sheet, names: list[str] | None, rows: np.ndarray, log: ReadingLog) -> np.ndarray:
    used = sheet.filled[rows].any(axis=0)
    if names is None:  # with no header to say otherwise, an empty column inside a grid is part of it
        return np.arange(used.argmax(), len(used) - used[::-1].argmax())
    used |= np.array([name != "" for name in names])
    inside = np.flatnonzero(~used[: len(used) - used[::-1].argmax()])
    log.left_out("column", (inside[inside > used.argmax()] + 1).tolist(), "empty and without a name")
    return np.flatnonzero(used)
