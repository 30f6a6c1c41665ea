"""Parts of a stream: two groups of its rows, or every so many of them."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from gridscan_core.checks import choice, whole_number
from gridscan_core.data import Stream
from gridscan_core.errors import InputError
from gridscan_core.inputs.labels import column_labels, column_names
from gridscan_core.inputs.rows import as_stream
from gridscan_core.inputs.table import unpivot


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
