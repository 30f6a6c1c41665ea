"""The columns of the table that a stream was read from, as covariates and as groups."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from gridscan_core.data import Stream
from gridscan_core.errors import InputError
from gridscan_core.io.log import listed


def split_columns(stream: Stream, names: str | Sequence[str], option: str) -> tuple[Stream, pd.DataFrame]:
    """The stream without the named columns, and those columns with a row for each row of the stream.

    They hold floats, times or text, with NaN for gaps. Where the stream pivots a long table, a column that
    differs between its series comes as one column for each. `option` names the argument in errors.
    """
    names = [str(name) for name in (names if isinstance(names, list | tuple) else [names])]
    parts = [_aligned(stream, name, option) for name in dict.fromkeys(names)]
    columns = pd.concat([pd.DataFrame(index=range(len(stream.values))), *parts], axis=1)
    return _without(stream, names), columns


def unpivot(stream: Stream) -> Stream:
    """A row for each row of the table, where a long table was given a column for each series."""
    table, pivot = stream.table, stream.pivot
    if table is None or pivot is None:
        return stream
    if pivot.series is None:
        values = stream.values.T
        columns, index = tuple(stream.index.astype("str")), pd.Index(stream.columns, name="row")
    else:
        rows = table.index.to_numpy()
        values = stream.values.reshape(len(stream.values), len(pivot.variables), -1)[rows, :, pivot.series]
        columns, index = pivot.variables, stream.index[rows]
    groups = {
        name: column.to_numpy(object, na_value=None) for name, column in table.select_dtypes("str").items()
    }
    return replace(
        stream,
        values=values,
        columns=columns,
        index=index,
        groups=groups,
        period=None,
        table=table.reset_index(drop=True),
        pivot=None,
    )


def _aligned(stream: Stream, name: str, option: str) -> pd.DataFrame:
    table = pd.DataFrame(stream.groups) if stream.table is None else stream.table
    if stream.pivot is not None and stream.pivot.series is None:  # its rows are the stream's columns
        table = pd.DataFrame()
    if name in stream.columns:
        return pd.DataFrame({name: stream.values[:, stream.columns.index(name)]})
    if name not in table:
        known = list(dict.fromkeys([*table.columns, *stream.columns]))
        raise InputError(
            f"{option} names “{name}”, which is no column here. Choose from: {listed(known, 12)}."
        )
    column, rows = table[name], range(len(stream.values))
    by_row = column.groupby(level=0)
    if stream.pivot is None or by_row.nunique().max() <= 1:
        return by_row.first().reindex(rows).to_frame()
    wide = column.set_axis(pd.MultiIndex.from_arrays([table.index, stream.pivot.series])).unstack()
    return wide.reindex(rows).rename(columns=lambda series: f"{name} ({series + 1})")


def _without(stream: Stream, names: list[str]) -> Stream:
    kept, pivot = ~np.isin(stream.columns, names), stream.pivot
    if pivot is not None and pivot.series is None:
        stream = replace(stream, table=None if stream.table is None else stream.table[kept])
    elif pivot is not None:
        stays = ~np.isin(pivot.variables, names)
        whole = np.repeat(stays, len(kept) // len(stays))
        if (kept < whole).any():  # one series is named, so the others no longer make up the table
            stream, pivot = replace(stream, table=None), None
        else:
            pivot = replace(pivot, variables=tuple(np.compress(stays, pivot.variables).tolist()))
        kept &= whole
    if not kept.any():
        raise InputError(f"Without {listed(names)}, no column is left to test. Name fewer columns.")
    columns = tuple(name for name, keep in zip(stream.columns, kept, strict=True) if keep)
    return replace(stream, values=stream.values[:, kept], columns=columns, pivot=pivot)
