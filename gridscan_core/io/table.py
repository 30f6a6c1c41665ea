"""A file or a frame -> a typed table, for any reader to give roles to."""

from dataclasses import replace

import pandas as pd

from gridscan_core.io import limits
from gridscan_core.io.cells.codes import MissingCodes
from gridscan_core.io.cells.columns import is_number
from gridscan_core.io.cells.table import Table, TableOptions, parse_table, table_from_frame, with_index
from gridscan_core.io.formats.source import Source, load
from gridscan_core.io.log import ReadingLog


def load_table(source: Source | pd.DataFrame, options: TableOptions, log: ReadingLog) -> Table:
    """The table with each column as floats, times or text. Codes for "missing" are still in it."""
    if isinstance(source, pd.Series | pd.DataFrame):
        frame = pd.DataFrame(source)
        limits.check_table(len(frame), frame.shape[1], options.most_rows)
        return table_from_frame(with_index(frame), options, log)
    return parse_table(*load(source), options, log)


def read_table(source: Source | pd.DataFrame, options: TableOptions, log: ReadingLog) -> Table:
    """The same, with NaN for the codes in each column."""
    table, codes = (
        load_table(source, options, log),
        MissingCodes(options.missing, options.codes, log, asks=False),
    )
    columns = {name: codes.blank(c, name) if is_number(c) else c for name, c in table.frame.items()}
    codes.report()
    return replace(table, frame=pd.DataFrame(columns, table.frame.index))
