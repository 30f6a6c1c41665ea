"""Parts of a stream: two groups of its rows, every so many of them, or one of its columns."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from gridscan_core.checks import choice, whole_number
from gridscan_core.data import Stream
from gridscan_core.errors import InputError
from gridscan_core.inputs.grouped import MAX_GROUPS
from gridscan_core.inputs.labels import column_labels, column_names, grouping_columns
from gridscan_core.inputs.rows import as_stream
from gridscan_core.inputs.table import unpivot
from gridscan_core.io.log import require


def split_groups(rows: Any, start: int) -> np.ndarray:
    """Labels that split a series in two, for `compare_groups` or a two-sample test.

    Parameters
    ----------
    rows : array, DataFrame, Series or Stream
        A row for each time.
    start : int
        The first row of the second group.

    Returns
    -------
    numpy.ndarray
        "before" up to row `start`, and "after" from it on.

    Examples
    --------
    >>> import gridscan_core as gs
    >>> gs.split_groups([3.0, 1.0, 4.0], 2).tolist()
    ['before', 'before', 'after']
    """
    count = len(as_stream(rows).values)
    return np.where(np.arange(count) < whole_number("start", start, 1, count - 1), "before", "after")


def column_groups(stream: Any, column: str, first: str, second: str) -> np.ndarray:
    """Labels for two of the groups in a column, for `compare_groups` or a two-sample test.

    Parameters
    ----------
    stream : Stream or DataFrame
        The table.
    column : str
        A column of the table that was read: text, or codes such as 0 and 1.
    first, second : str
        Two of its labels.

    Returns
    -------
    numpy.ndarray
        A label for each row of that table. Rows of any other group get None.

    Examples
    --------
    >>> import gridscan_core as gs
    >>> import pandas as pd
    >>> rows = pd.DataFrame({"dose": [0, 1, 2, 0], "pulse": [61.5, 70.2, 66.0, 58.1]})
    >>> gs.column_groups(rows, "dose", "0", "2").tolist()
    ['0', None, '2', '0']
    """
    first, second = str(first), str(second)
    labels = _labels(stream, column)
    if first == second:
        raise InputError("Choose two different groups to compare.")
    for name in (first, second):
        if not (labels == name).any():
            known = ", ".join(map(repr, group_names(stream, column)[:8]))
            if not known:  # a measurement, in which no value repeats
                choice("column", column, grouping_columns(as_stream(stream), MAX_GROUPS))
            raise InputError(f"No row has {name!r} in “{column}”. Choose one of its labels, such as {known}.")
    return np.where((labels == first) | (labels == second), labels, None)  # type: ignore[call-overload]


def group_names(stream: Any, column: str) -> list[str]:
    """The labels in a column that two rows or more have, the commonest first."""
    labels = [label for label in _labels(stream, column) if isinstance(label, str) and label]
    counts = Counter(labels)
    return sorted((name for name in counts if counts[name] > 1), key=lambda name: (-counts[name], name))


def _labels(stream: Any, column: str) -> np.ndarray:
    rows = unpivot(as_stream(stream))
    if not rows.groups and column not in column_names(rows):
        raise InputError(
            "These data have no column of labels. Add one, or compare the rows before and after a split."
        )
    return column_labels(rows, choice("column", column, column_names(rows)), "column")


def select_series(rows: Any, name: str) -> Stream:
    """One column of many, such as a series that `screen_series` has found.

    Parameters
    ----------
    rows : array, DataFrame or Stream
    name : str
        The column's name.

    Returns
    -------
    Stream
        That column alone, with the times of all.

    Examples
    --------
    >>> import gridscan_core as gs
    >>> gs.select_series(gs.load_example("seattle"), "wind").values.shape
    (1461, 1)
    """
    stream = as_stream(rows)
    require("name", [name], stream.columns)
    return one_column(stream, stream.columns.index(name))


def one_column(stream: Stream, position: int) -> Stream:
    values, columns = stream.values[:, [position]], (stream.columns[position],)
    return replace(stream, values=values, columns=columns, groups={}, table=None, pivot=None)


def every_nth(rows: Any, step: int) -> Stream:
    """Rows 0, `step`, 2 × `step` and so on, with their labels and groups.

    Parameters
    ----------
    rows : array, DataFrame, Series or Stream
        A row for each time.
    step : int
        One row in so many is kept.

    Returns
    -------
    Stream
        The shorter stream.

    Examples
    --------
    >>> import gridscan_core as gs
    >>> gs.every_nth(gs.load_example("nile"), 40).index.tolist()
    [1871, 1911, 1951]
    """
    stream, kept = as_stream(rows), slice(None, None, whole_number("step", step, 1))
    groups = {name: labels[kept] for name, labels in stream.groups.items()}
    period = stream.period / step if stream.period and stream.period >= 2 * step else None
    table, pivot = stream.table, stream.pivot
    if table is not None and (pivot is None or pivot.series is not None):
        stays = table.index % step == 0
        table = table[stays].set_axis(table.index[stays] // step)
        pivot = pivot and replace(pivot, series=np.compress(stays, np.asarray(pivot.series)))
    values, index = stream.values[kept], stream.index[kept]
    return replace(stream, values=values, index=index, groups=groups, period=period, table=table, pivot=pivot)
