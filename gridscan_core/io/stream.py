"""A file or a frame -> a `Stream`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from gridscan_core.data import Stream
from gridscan_core.errors import AmbiguityError
from gridscan_core.io import limits
from gridscan_core.io.cells.codes import MissingCodes
from gridscan_core.io.cells.table import TableOptions, table_from_frame
from gridscan_core.io.formats.source import Source
from gridscan_core.io.log import ReadingLog, counted, listed
from gridscan_core.io.roles.rows import RowOptions, plain_stream, stream_of, with_ordering
from gridscan_core.io.roles.selection import Where, as_where, select_rows
from gridscan_core.io.roles.series import find_series
from gridscan_core.io.roles.timeline import find_timeline
from gridscan_core.io.table import load_table


def read_stream(
    source: Source | pd.DataFrame,
    *,
    time: str | Literal[False] | None = None,
    columns: Sequence[str] | None = None,
    groups: Sequence[str] | None = None,
    series: str | Sequence[str] | Literal[False] | None = None,
    transposed: bool | None = None,
    where: Where | Mapping[str, str | float] | None = None,
    per: str | None = None,
    sort: bool | None = None,
    day_first: bool | None = None,
    missing: str | float | None = None,
    codes: bool | None = None,
    nondetects: bool | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    log: ReadingLog | None = None,
) -> Stream:
    """Read series from a table, with a column for each and the earliest row first.

    An option left at None is worked out from the file, and the result's `notes` tell how.

    Parameters
    ----------
    source : path, binary file or DataFrame
        Delimited text, a workbook, Parquet, Feather, Stata or .npy, perhaps compressed.
    time : str or False
        The column that orders and labels the rows, or False for none.
    columns, groups : sequence of str
        The columns to test, and those that can split the rows into groups.
    series : str, sequence of str or False
        The columns that tell the series of a long table apart. False keeps a row for each row.
    transposed : bool
        Whether the times run across the top.
    where : mapping
        The rows to read, as in ``{"site": "north"}``.
    per : {"second", "minute", "hour", "day", "week", "month", "quarter", "year"}
        Take the rows for events, and count them in periods of this length.
    sort : bool
        Whether to put the rows in the order of `time`.
    day_first : bool
        Whether 01/02/2024 is in February.
    missing : str or float
        A further value that means "missing".
    codes : bool
        Whether values such as -9999, far from all the others, mean "missing".
    nondetects : bool
        Whether ND means "not detected", and not "no data".
    sheet, header_row, separator, decimal, encoding
        How the table is written. `header_row` counts from 1, and 0 means none.
    log : ReadingLog
        Receives the notes and the value of each option, even if the file is then refused.

    Returns
    -------
    Stream

    Raises
    ------
    AmbiguityError
        If the file can be read in two ways. It names the option that decides.
    InputError
        If the file cannot be read.

    Examples
    --------
    >>> import io, gridscan_core as gs
    >>> text = "year,site,lead\\n2021,a,4\\n2022,a,<1\\n2023,a,2\\n2021,b,7\\n2022,b,-9999\\n2023,b,6\\n"
    >>> stream = gs.read_stream(io.StringIO(text))
    >>> stream.columns, stream.values.tolist()
    (('a', 'b'), [[4.0, 7.0], [0.5, nan], [2.0, 6.0]])
    """
    log = log or ReadingLog()
    written = TableOptions(sheet, separator, encoding, decimal, header_row, missing, codes, nondetects)
    table = load_table(source, replace(written, most_rows=limits.MAX_STREAM_ROWS), log)
    table = replace(table, frame=select_rows(table.frame, as_where(where), log))
    options = RowOptions(time, columns, groups, series, transposed, per, sort, day_first)
    blanks = MissingCodes(missing, codes, log)
    return _finish(stream_of(table, options, blanks, log), blanks, log)


def stream_from_frame(frame: pd.DataFrame) -> Stream:
    """Every row of `frame`, in its order, labelled by its time column or else by its index."""
    log = ReadingLog()
    table = table_from_frame(frame, TableOptions(nondetects=False), log)
    index = (
        frame.index.to_timestamp() if isinstance(frame.index, pd.PeriodIndex) else frame.index.to_flat_index()
    )
    try:
        timeline = find_timeline(table, None, log) if frame.size and index.dtype.kind != "M" else None
    except AmbiguityError:  # the order is the frame's own, so dates in doubt can stay text
        timeline = None
    blanks = MissingCodes(None, None, log, asks=False)
    stream = plain_stream(table, timeline, [], RowOptions(), blanks, log)
    if timeline is None:
        stream = replace(stream, index=index.rename("row" if index.name is None else str(index.name)))
    elif stream.table is not None and (
        keys := find_series(table.frame.drop(columns=list(timeline.columns)), timeline.labels)[0]
    ):
        log.note(
            f"Rows that differ in {listed(keys)} are taken as one series; read_stream parts them.",
            matters=True,
        )
    is_dated = stream.index.dtype.kind == "M" or (timeline is not None and timeline.is_certain)
    return _finish(with_ordering(stream, is_certain=False) if is_dated else stream, blanks, log)


def _finish(stream: Stream, blanks: MissingCodes, log: ReadingLog) -> Stream:
    blanks.report()
    if gaps := int(np.isnan(stream.values).any(axis=1).sum()):
        log.note(f"Values are missing in {counted(gaps, 'row')}. Such rows keep their place.")
    if stream.ordering:
        log.note(stream.ordering)
    values = np.ascontiguousarray(stream.values)
    return replace(stream, values=values, notes=tuple(log.notes), caveats=tuple(log.caveats))
