"""Parts of a stream: two groups of its rows, or every so many of them."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from gridscan_core.checks import choice, whole_number
from gridscan_core.data import Stream
from gridscan_core.errors import InputError
from gridscan_core.inputs.rows import as_stream


def split_groups(rows: Any, start: int) -> np.ndarray:
    """Labels for a two-sample test: "before" up to row `start`, and "after" from it on.

    Parameters
    ----------
    rows : array, DataFrame, Series or Stream
        A row for each time.
    start : int
        The first row of the second group, counted from 0.

    Returns
    -------
    ndarray
        A label for each row.

    Examples
    --------
    >>> import gridscan_core as gs
    >>> gs.split_groups([3.1, 2.7, 5.2, 6.0], 2).tolist()
    ['before', 'before', 'after', 'after']
    """
    count = len(as_stream(rows).values)
    return np.where(np.arange(count) < whole_number("start", start, 1, count - 1), "before", "after")


def column_groups(stream: Any, column: str, first: str, second: str) -> np.ndarray:
    """Labels for a two-sample test, from one of `stream.groups`. Rows of any other group get none.

    Parameters
    ----------
    stream : Stream or DataFrame
        With a column of text.
    column : str
        That column's name.
    first, second : str
        The two groups to compare.

    Returns
    -------
    ndarray
        A label, or None, for each row.

    Examples
    --------
    >>> import gridscan_core as gs
    >>> import pandas as pd
    >>> table = pd.DataFrame({"site": ["a", "b", "c"], "flow": [1.5, 2.5, 0.5]})
    >>> gs.column_groups(table, "site", "a", "b").tolist()
    ['a', 'b', None]
    """
    labels = _labels(stream, column)
    if first == second:
        raise InputError("Choose two different groups to compare.")
    for name in (first, second):
        if not (labels == name).any():
            known = ", ".join(map(repr, group_names(stream, column)[:8]))
            raise InputError(f"No row has {name!r} in “{column}”. Choose one of its labels, such as {known}.")
    return np.where((labels == first) | (labels == second), labels, None)  # type: ignore[call-overload]


def group_names(stream: Any, column: str) -> list[str]:
    """The labels in a column of `stream.groups` that two rows or more have, the commonest first."""
    labels = [label for label in _labels(stream, column) if isinstance(label, str) and label]
    counts = Counter(labels)
    return sorted((name for name in counts if counts[name] > 1), key=lambda name: (-counts[name], name))


def _labels(stream: Any, column: str) -> np.ndarray:
    groups = as_stream(stream).groups
    if not groups:
        raise InputError(
            "These data have no column of labels. Add one, or compare the rows before and after a split."
        )
    return np.asarray(groups[choice("column", column, groups)], object)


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
