"""Any file of rows and columns -> a frame whose columns are numbers, times or text."""

import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gridscan_core.errors import InputError
from gridscan_core.io import limits
from gridscan_core.io.cells import Cells
from gridscan_core.io.columns import is_number, is_ordered, tidy_frame, type_column
from gridscan_core.io.delimited import SEPARATORS, read_delimited
from gridscan_core.io.excel import read_excel
from gridscan_core.io.header import find_body
from gridscan_core.io.log import ReadingLog, counted, listed
from gridscan_core.io.numbers import choose_decimal, number_named
from gridscan_core.io.source import Source, decoding, load


@dataclass(frozen=True)
class TableOptions:
    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    missing: str | float | None = None


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame  # indexed by the file's row numbers
    header: tuple[str, ...] | None  # as written, so "" above a column without a name


def read_table(source: Source | pd.DataFrame, options: TableOptions, log: ReadingLog) -> Table:
    """The table in a file or a frame, with each column as floats, times or text."""
    if isinstance(source, pd.DataFrame):
        return table_from_frame(source, options.missing, log)
    content, kind = load(source)
    if kind not in ("text", "excel", "parquet"):
        raise InputError("The file is a picture or a grid, and no table. Read it as a lattice.")
    return parse_table(content, kind, options, log)


def parse_table(content: bytes, kind: str, options: TableOptions, log: ReadingLog) -> Table:
    if kind == "parquet":
        return table_from_frame(_read_parquet(content), options.missing, log)
    if kind == "excel":
        cells = read_excel(content, options.sheet, log)
    else:
        cells = read_delimited(content, options.separator, options.encoding, log)
    cells = _without_missing_word(cells, options.missing, log)
    spread = np.linspace(0, len(cells.text) - 1, min(len(cells.text), 20_000)).astype(int)
    decimal = choose_decimal(cells.text.take(spread), cells.separator, options.decimal, log)
    header, rows = find_body(cells, options.header_row, decimal, log)
    names = None if header is None else _header_names(cells, header, rows)
    rows = _without_repeated_headers(cells, header, rows, log)
    _check_lengths(cells, header, rows, log)
    columns = _used_columns(cells, names, rows, log)

    written = None if names is None else tuple(names[j] for j in columns)
    typed = {
        name: type_column(name, cells.text.take(cells.positions[rows, j]), rows + 1, decimal, log)
        for name, j in zip(_unique_names(written or [""] * len(columns)), columns, strict=True)
    }
    frame = _with_gaps(pd.DataFrame(typed, index=rows + 1, copy=False), cells, header is not None, log)
    return Table(tidy_frame(frame, options.missing, log), written)


def table_from_frame(frame: pd.DataFrame, missing: str | float | None, log: ReadingLog) -> Table:
    written = tuple(re.sub(r"^Unnamed: \d+$", "", str(name)) for name in frame.columns)
    frame = frame.set_axis(_unique_names(written), axis=1).set_axis(range(1, len(frame) + 1))
    return Table(tidy_frame(frame, missing, log), written)


def _without_missing_word(cells: Cells, missing: str | float | None, log: ReadingLog) -> Cells:
    """A word for "missing" goes first, or a column with many gaps would be taken for text."""
    if missing is None or not np.isnan(number_named(missing)):
        return cells
    named = pc.equal(cells.text, str(missing))
    log.note(f"Cells that hold {missing} count as missing: {named.true_count:,}.")
    return replace(cells, text=pc.if_else(named, "NA", cells.text))


def _read_parquet(content: bytes) -> pd.DataFrame:
    import pyarrow.parquet as pq

    with decoding("Parquet"):
        meta = pq.read_metadata(io.BytesIO(content))
        limits.check_table(meta.num_rows, meta.num_columns)
        groups = [meta.row_group(i) for i in range(meta.num_row_groups)]
        size = sum(group.total_byte_size for group in groups)
        limits.check(size / 2**20, limits.MAX_UNPACKED_MB, "MB once unpacked")
        # Text stays a dictionary until its full size is known: a long label can come a million times.
        file = pq.ParquetFile(io.BytesIO(content), read_dictionary=meta.schema.names)
        if any(pa.types.is_nested(field.type) for field in file.schema_arrow):
            raise InputError("The file has lists or records in its cells. Save it with one value a cell.")
        frame = file.read(use_threads=False).to_pandas()
        frame = frame if isinstance(frame.index, pd.RangeIndex) else frame.reset_index(allow_duplicates=True)
        for _, column in frame.select_dtypes("category").items():
            size += sum(len(str(label)) * count for label, count in column.value_counts().items())
        limits.check(size / 2**20, limits.MAX_UNPACKED_MB, "MB once unpacked")
    return frame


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


def _header_names(cells: Cells, header: int, rows: np.ndarray) -> list[str]:
    names, length = cells.row(header), cells.lengths[header]
    # R writes no field above its row names.
    if (cells.lengths[rows] == length + 1).all() and 2 * cells.filled[rows, length].sum() > len(rows):
        first = cells.text.take(cells.positions[rows, 0])
        if len(first.unique()) == len(first):
            return ["", *names[:-1]]
    return names


def _without_repeated_headers(
    cells: Cells, header: int | None, rows: np.ndarray, log: ReadingLog
) -> np.ndarray:
    """Files that were joined end to end have the header of each."""
    if header is None:
        return rows
    repeats = rows
    for j, name in enumerate(cells.row(header)[:20]):
        repeats = repeats[np.asarray(pd.array(cells.text.take(cells.positions[repeats, j]), "str") == name)]
    log.left_out("row", (repeats + 1).tolist(), "the header again")
    return np.setdiff1d(rows, repeats, assume_unique=True) if 0 < len(repeats) < len(rows) else rows


def _check_lengths(cells: Cells, header: int | None, rows: np.ndarray, log: ReadingLog) -> None:
    """A separator too many moves every later value into the wrong column."""
    if cells.separator is None:
        return
    lengths = cells.lengths[rows]
    usual = max(np.bincount(lengths).argmax(), 0 if header is None else cells.lengths[header])
    if (
        header is not None
        and usual > cells.lengths[header]
        and not (lengths == cells.lengths[header] + 1).all()
    ):
        usual = cells.lengths[header]
    short = lengths < usual
    wrong = cells.filled[rows, usual:].any(axis=1) | (short & (cells.separator == " "))
    if wrong.any():
        raise InputError(
            f"Row {rows[wrong][0] + 1} has {counted(lengths[wrong][0], 'cell')} where {usual} are expected, "
            f"when split at {SEPARATORS[cells.separator]}. Correct that row, or the separator or header row."
        )
    if short.any():
        log.note(f"Rows that end early have their last cells missing: {listed((rows[short] + 1).tolist())}.")


def _with_gaps(frame: pd.DataFrame, cells: Cells, has_header: bool, log: ReadingLog) -> pd.DataFrame:
    """Put back the empty rows that stand for missing values, where rows are known by place alone."""
    between = np.arange(frame.index[0], frame.index[-1] + 1)
    empty = between[~cells.filled[between - 1].any(axis=1)]
    if not len(empty):
        return frame
    first = frame.iloc[:, 0]
    labelled = has_header and (is_ordered(first) or not is_number(first))
    lone = frame.shape[1] == 1 and len(empty) < len(frame) - 1  # and not merely double-spaced
    bare_separators = (cells.lengths[empty - 1] > 1) & (cells.separator is not None)
    kept = lone | (bare_separators & (not labelled))
    log.left_out("row", empty[~kept].tolist(), "empty")
    return frame.reindex(frame.index.union(empty[kept]))


def _used_columns(cells: Cells, names: list[str] | None, rows: np.ndarray, log: ReadingLog) -> np.ndarray:
    used = cells.filled[rows].any(axis=0)
    if names is None:  # with no header to say otherwise, an empty column inside a grid is part of it
        return np.arange(used.argmax(), len(used) - used[::-1].argmax())
    used |= np.array([name != "" for name in names])
    inside = np.flatnonzero(~used[: len(used) - used[::-1].argmax()])
    log.left_out("column", (inside[inside > used.argmax()] + 1).tolist(), "empty and without a name")
    return np.flatnonzero(used)
