"""Parts of a stream: two groups of its rows, or every so many of them."""

from dataclasses import replace
from typing import Any

import numpy as np

from gridscan_core.checks import choice, whole_number
from gridscan_core.data import Stream
from gridscan_core.errors import InputError
from gridscan_core.stream.sample import as_stream


def split_groups(rows: Any, start: int) -> np.ndarray:
    """Labels for a two-sample test: "before" up to row `start`, and "after" from it on."""
    count = len(as_stream(rows).values)
    return np.where(np.arange(count) < whole_number("start", start, 1, count - 1), "before", "after")


def column_groups(stream: Stream, column: str, first: str, second: str) -> np.ndarray:
    """Labels for a two-sample test, from one of `stream.groups`. Rows of any other group get none."""
    labels = np.asarray(stream.groups[choice("column", column, stream.groups)], object)
    if first == second:
        raise InputError("Choose two different groups to compare.")
    return np.where((labels == first) | (labels == second), labels, None)  # type: ignore[call-overload]


def group_names(stream: Stream, column: str) -> list[str]:
    """The labels in a column of `stream.groups` that two rows or more have, the commonest first."""
    labels = [label for label in stream.groups[column] if isinstance(label, str) and label]
    names, counts = np.unique(labels, return_counts=True)
    return [str(names[k]) for k in np.argsort(-counts, kind="stable") if counts[k] > 1]


def every_nth(rows: Any, step: int) -> Stream:
    stream, kept = as_stream(rows), slice(None, None, whole_number("step", step, 1))
    groups = {name: labels[kept] for name, labels in stream.groups.items()}
    return replace(stream, values=stream.values[kept], index=stream.index[kept], groups=groups)
