"""From whatever the user passed to rows in groups, with what ties the rows to each other."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from gridscan_core.data import Stream
from gridscan_core.errors import InputError
from gridscan_core.inputs.labels import labelled_rows
from gridscan_core.inputs.rows import as_stream, check_values
from gridscan_core.io.log import counted, listed

MAX_GROUPS = 50  # their 1,225 pairs still take only seconds
MAX_CONTRASTS = 20_000  # pairs of groups times variables
FEWEST_IN_A_GROUP = 2
SHARED_TIMES = 0.8  # of the rows: where so many share their time with another group, time pairs them


@dataclass(frozen=True, eq=False)
class Grouped:
    """The rows that are compared. Gaps stay in `values`, so that each variable uses all that it has."""

    stream: Stream = field(repr=False)
    values: np.ndarray = field(repr=False)  # (rows, variables)
    variables: tuple[str, ...]
    names: tuple[str, ...]  # of the groups, in the order in which they first appear
    codes: np.ndarray = field(repr=False)  # each row's group, as a position in `names`
    times: np.ndarray | None = field(repr=False)  # each row's rank in time, if the rows have an order
    has_dates: bool  # whether that order is known to be time, and not merely the file's
    blocks: np.ndarray | None = field(repr=False)  # rows of one number are paired
    paired_by: str
    notes: tuple[str, ...]  # all that was left out or assumed

    @classmethod
    def of(cls, rows: Any, by: Any, paired_by: Any = None) -> Grouped:
        source = as_stream(rows)
        stream, labels = labelled_rows(source, by, "by")
        series = source.pivot.series if source.pivot and not stream.pivot else None
        blocks, pairing = None, ""
        if paired_by is not None:
            stream, units = labelled_rows(stream, paired_by, "paired_by")
            if len(units) != len(labels):
                raise InputError("by and paired_by must label the same rows. Give both as names of columns.")
            blocks, pairing = pd.factorize(units)[0], paired_by if isinstance(paired_by, str) else "label"
        check_values(stream)
        codes, names, notes = _groups(labels)
        kept = (codes >= 0) if blocks is None else (codes >= 0) & (blocks >= 0)
        if lost := int((~kept).sum()):
            notes.append(f"Left out {counted(lost, 'row')} with no group{' or pair' * bool(pairing)}.")
        times, has_dates = _times(stream, kept)
        data = cls(
            stream,
            stream.values[kept].astype(float),
            stream.columns,
            names,
            codes[kept],
            times,
            has_dates,
            None if blocks is None else pd.factorize(blocks[kept])[0],
            pairing,
            tuple(notes),
        )
        if series is not None and blocks is None:
            data = _with_series(data, series[kept])
        return _varying(_unordered_if_sorted(data))

    def sample(self, group: int, variable: int) -> np.ndarray:
        """One group's values of one variable, without the gaps."""
        values = self.values[self.codes == group, variable]
        return values[~np.isnan(values)]

    @property
    def sizes(self) -> np.ndarray:
        """The rows in each group."""
        return np.bincount(self.codes, minlength=len(self.names))


def _groups(labels: np.ndarray) -> tuple[np.ndarray, tuple[str, ...], list[str]]:
    codes, names = pd.factorize(labels)
    enough = np.bincount(codes[codes >= 0], minlength=len(names)) >= FEWEST_IN_A_GROUP
    if not 2 <= enough.sum() <= MAX_GROUPS:
        raise InputError(
            f"by must give 2 to {MAX_GROUPS} groups of at least {FEWEST_IN_A_GROUP} rows each, and it gives "
            f"{enough.sum():,}. Choose a column that holds each row's group."
        )
    notes = [f"Too few rows to be a group: {listed(names[~enough].tolist())}."] * (not enough.all())
    numbers = np.append(np.where(enough, np.cumsum(enough) - 1, -1), -1)
    return numbers[codes], tuple(names[enough]), notes


def _times(stream: Stream, kept: np.ndarray) -> tuple[np.ndarray, bool]:
    index = stream.index[kept]
    has_dates = index.dtype.kind in "Mm" or (index.dtype.kind in "iuf" and index.name not in ("row", None))
    if has_dates and not index.hasnans and index.nunique() > 1:
        return pd.factorize(index, sort=True)[0], True
    return np.arange(len(index)), False


def _with_series(data: Grouped, series: np.ndarray) -> Grouped:
    """The rows of a long table are not so many separate witnesses: its series or its times tie them."""
    series = pd.factorize(series)[0]
    owners = pd.Series(data.codes).groupby(series)
    if owners.nunique().max() > 1:
        return data
    codes = owners.first().to_numpy()
    if np.bincount(codes).min() >= FEWEST_IN_A_GROUP:  # such as patients in the arms of a trial
        note = f"Each of the table's {len(codes):,} series counts once, by its mean."
        means = pd.DataFrame(data.values).groupby(series).mean().to_numpy()
        return replace(data, values=means, codes=codes, times=None, notes=(*data.notes, note))
    times = data.times if data.has_dates else None
    if times is None or np.mean(pd.Series(data.codes).groupby(times).transform("nunique") > 1) < SHARED_TIMES:
        return data
    return replace(data, blocks=times, paired_by=str(data.stream.index.name))


def _unordered_if_sorted(data: Grouped) -> Grouped:
    """A table that is sorted by a measurement has smooth rows, and no memory."""
    if data.has_dates or data.times is None:
        return data
    steps = pd.DataFrame(data.values).groupby(data.codes).diff()
    rises, falls = (steps > 0).groupby(data.codes).any(), (steps < 0).groupby(data.codes).any()
    is_sorted = (~(rises & falls)).all() & (rises | falls).any()
    return replace(data, times=None) if is_sorted.any() else data


def _varying(data: Grouped) -> Grouped:
    """With the variables that vary, and that at least two groups have values of."""
    counts = pd.DataFrame(data.values).groupby(data.codes).count().to_numpy()
    varies = np.fmax.reduce(data.values, initial=-np.inf) > np.fmin.reduce(data.values, initial=np.inf)
    kept = varies & ((counts >= FEWEST_IN_A_GROUP).sum(axis=0) > 1)
    if not kept.any():
        raise InputError("No column varies and has values in two groups, so there is nothing to compare.")
    if kept.sum() * len(data.names) * (len(data.names) - 1) // 2 > MAX_CONTRASTS:
        raise InputError(
            f"Variables times pairs of groups may come to {MAX_CONTRASTS:,}. Choose fewer columns or groups."
        )
    names, notes = np.array(data.variables, object), list(data.notes)
    if not kept.all():
        notes.append(
            f"Left out as constant, or empty in all groups but one: {listed(names[~kept].tolist())}."
        )
    gaps = np.isnan(data.values).sum(axis=0) * kept
    if gaps.any():
        missing = [f"{name} ({count:,})" for name, count in zip(names, gaps, strict=True) if count]
        notes.append(f"Each variable uses the rows that it has. Values missing: {listed(missing)}.")
    return replace(data, values=data.values[:, kept], variables=tuple(names[kept]), notes=tuple(notes))
