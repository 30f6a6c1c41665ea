"""The group of each row: from a column of the table that was read, or from the user's own labels."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gridscan_core.data import Stream
from gridscan_core.errors import InputError
from gridscan_core.inputs.table import split_columns, unpivot
from gridscan_core.io import as_text
from gridscan_core.io.log import listed

MOST_CODES = 12  # different numbers in a column that is offered as groups; more are a measurement


def column_labels(stream: Stream, name: str, option: str) -> np.ndarray:
    """A column as text, None where it is empty, for each row of an unpivoted stream."""
    if name in stream.groups:
        return np.asarray(stream.groups[name], object)
    if stream.table is not None and name in stream.table and len(stream.table) == len(stream.values):
        return _as_labels(stream.table[name])
    if name in stream.columns:
        return _as_labels(pd.Series(stream.values[:, stream.columns.index(name)]))
    raise InputError(
        f"{option} names “{name}”, which is no column here. Give one label for each row, or choose from: "
        f"{listed(column_names(stream), 12)}."
    )


def column_names(stream: Stream) -> list[str]:
    """Every column that the stream knows of, tested or not."""
    return list(
        dict.fromkeys([*stream.groups, *([] if stream.table is None else stream.table), *stream.columns])
    )


def _as_labels(column: pd.Series) -> np.ndarray:
    codes, values = pd.factorize(column)
    distinct = pd.Series(values)
    text = as_text(distinct) if distinct.dtype.kind == "f" else distinct.map(str)
    return np.append(text.to_numpy(object), np.array([None]))[codes]  # the code of a gap is -1


def labelled_rows(stream: Stream, by: Any, option: str) -> tuple[Stream, np.ndarray]:
    """The rows that `by` labels, without the column that holds the labels, and those labels as text.

    `by` is a column's name, or a label for each row of the stream or of the long table that it pivots.
    """
    if isinstance(by, str):
        stream = unpivot(stream)
        return _without(stream, [by]), column_labels(stream, by, option)
    labels = given_labels(by, option)
    stream = stream if len(labels) == len(stream.values) else unpivot(stream)
    if len(labels) != len(stream.values):
        raise InputError(f"There are {len(stream.values):,} rows but {len(labels):,} labels in {option}.")
    return _without(stream, [name for name in stream.columns if _holds(stream, name, labels)]), labels


def given_labels(labels: Any, option: str) -> np.ndarray:
    """The user's own labels as text, None where one is missing."""
    if np.asarray(labels, object).ndim != 1 or not all(map(pd.api.types.is_hashable, labels)):
        raise InputError(f"{option} must be a column's name, or a list with one label for each row.")
    return _as_labels(pd.Series(labels))


def _holds(stream: Stream, name: str, labels: np.ndarray) -> bool:
    """Whether a tested column is the labels themselves, which would always tell the groups apart."""
    known = pd.notna(labels)
    if pd.Series(stream.values[known, stream.columns.index(name)][:1000]).nunique() > len(set(labels[known])):
        return False
    return bool(known.any() and (column_labels(stream, name, "by")[known] == labels[known]).all())


def _without(stream: Stream, names: list[str]) -> Stream:
    tested = [name for name in names if name in stream.columns]
    return replace(split_columns(stream, tested, "by")[0], groups=stream.groups) if tested else stream


def grouping_columns(stream: Stream, most: int) -> list[str]:
    """The columns that split the rows into 2 to `most` groups: text first, then codes such as 0 and 1."""
    stream, sizes_of = unpivot(stream), {}
    for name in column_names(stream):
        is_text = name in stream.groups
        if name in stream.columns and not is_text:
            values = stream.values[:, stream.columns.index(name)]
            if len(stream.columns) == 1 or pd.Series(values[:1000]).nunique() > MOST_CODES:
                continue
        sizes = pd.Series(column_labels(stream, name, "by")).value_counts()
        is_grouping = (sizes > 1).sum() > 1 and sizes.median() > 1 and name != stream.index.name
        if is_grouping and len(sizes) <= (most if is_text else MOST_CODES):
            sizes_of[name] = 0 if is_text else len(sizes)
    return sorted(sizes_of, key=sizes_of.__getitem__)


def pairing_columns(stream: Stream, by: str) -> list[str]:
    """The columns that could pair the rows: most of their labels come once in each of several groups."""
    stream = unpivot(stream)
    groups, found = pd.factorize(column_labels(stream, by, "by"))[0], []
    for name in column_names(stream):
        if name == by or (
            name in stream.columns and (stream.values[:, stream.columns.index(name)] % 1 > 0).any()
        ):
            continue
        rows = pd.DataFrame({"unit": column_labels(stream, name, "paired_by"), "group": groups}).dropna()
        if len(rows) and rows.duplicated().mean() < 0.1 and rows.duplicated("unit", keep=False).mean() > 0.7:
            found.append(name)
    return found
