"""Long tables, which hold several series one under another -> a column for each series."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from gridscan_core.data import Pivot, Stream
from gridscan_core.errors import InputError
from gridscan_core.io import limits
from gridscan_core.io.cells.columns import as_text, is_number, is_text, is_time, is_whole
from gridscan_core.io.log import ReadingLog, listed
from gridscan_core.io.names import CALENDAR, mentions, named, natural_order
from gridscan_core.io.roles.summaries import summary_columns

_SERIES = (
    r"id|series|variable|metric|parameter|indicator|measure|tag|sensor|station|stn|site|store|device|machine|host"
    r"|channel|ticker|symbol|country|region|city|location|name|server|node|meter|probe|analyte|subject"
)
_MOST_CANDIDATES = 6  # columns, whose pairs and triples are tried too
_MOST_DEPTHS = 30  # or doses or heights: fractions that name series are few


def find_series(frame: pd.DataFrame, times: pd.Series) -> tuple[list[str], pd.Series]:
    """The fewest columns within which no time repeats, if any; and the times, aligned between the series."""
    levels = {
        name: frame[name].nunique()
        for name in frame.columns[:60]
        if not is_time(frame[name]) and not named(name, CALENDAR)  # Q1 is a time, and no series
    }
    keys = [
        name
        for name, count in levels.items()
        if 2 <= count <= len(frame) / 3
        and (is_text(frame[name]) or count <= _MOST_DEPTHS or is_whole(frame[name]))
    ]
    keys = sorted(keys, key=lambda name: (is_number(frame[name]), not mentions(name, _SERIES), levels[name]))
    clock = pd.factorize(times)[0]
    repeats = len(clock) - len(np.unique(clock))
    sizes = (1, 2, 3) if repeats >= max(3, 0.05 * len(frame)) else ()
    for names in (list(names) for size in sizes for names in combinations(keys[:_MOST_CANDIDATES], size)):
        labels = series_labels(frame, names)
        rows, fill = _rows_needed(clock, labels)
        # Any column with many values tells a few rows apart. One that names series has them at most times.
        is_named = all(is_text(frame[name]) or mentions(name, _SERIES) for name in names)
        if rows - (len(clock) - repeats) <= 0.05 * repeats and fill >= (0.15 if is_named else 0.6):
            return names, times
    for name in [name for name in keys if mentions(name, _SERIES)][:_MOST_CANDIDATES]:
        labels = series_labels(frame, [name])
        for aligned in (times, _aligned(times, labels)):
            codes = pd.factorize(aligned)[0]
            if len(np.unique(codes)) <= 0.75 * len(frame) and _rows_needed(codes, labels)[1] >= 0.8:
                return [name], aligned
    return [], times


def mixed_series(frame: pd.DataFrame) -> list[str]:
    """The columns that are named as if they told series apart, and have several labels."""
    return [
        name for name in frame if mentions(name, _SERIES) and 2 <= frame[name].nunique() <= len(frame) / 5
    ]


def series_labels(frame: pd.DataFrame, names: Sequence[str]) -> pd.Series:
    parts = []
    for name in names:
        text = as_text(frame[name])
        # A name is often written only on the first of its rows.
        text = text.ffill() if text.isna().mean() > 0.5 and pd.notna(text.iloc[0]) else text
        parts.append((f"{name} " + text if is_number(frame[name]) else text).fillna(f"no {name}"))
    return parts[0].str.cat(parts[1:], ", ") if len(parts) > 1 else parts[0]


def _occurrence(clock: np.ndarray, series: np.ndarray) -> np.ndarray:
    """How many earlier rows have the same time and series."""
    return pd.Series(clock).groupby([clock, series]).cumcount().to_numpy()


def _rows_needed(clock: np.ndarray, labels: pd.Series) -> tuple[int, float]:
    """The rows that the series would take side by side, and the share of their cells that would be filled."""
    series, names = pd.factorize(labels)
    rows = len(np.unique(clock * len(clock) + _occurrence(clock, series)))
    return rows, len(clock) / (rows * len(names))


def _aligned(times: pd.Series, labels: pd.Series) -> pd.Series:
    """Sensors that are polled in turn differ by moments, so a round takes the time of its first reading."""
    if not is_time(times):
        return times
    ordered = times.sort_values(kind="stable")
    step = ordered.groupby(labels).diff().median()
    if not step > pd.Timedelta(0):
        return times
    # A round ends at a pause, or where one of its series comes again.
    rounds, number, seen = [], 0, set[str]()
    for label, pause in zip(labels[ordered.index].tolist(), ordered.diff() > 0.75 * step, strict=True):
        if pause or label in seen:
            number, seen = number + 1, set()
        seen.add(label)
        rounds.append(number)
    aligned = ordered.groupby(np.array(rounds)).transform("first")
    return aligned[times.index] if (ordered - aligned).max() < 1.5 * step else times


def pivot(stream: Stream, labels: pd.Series, *, sort: bool, log: ReadingLog) -> Stream:
    """`stream` with a row for each time, and a column for each variable of each series in `labels`."""
    assert stream.table is not None
    names = sorted(labels.unique(), key=natural_order)
    series = pd.Index(names).get_indexer(labels)
    # Times that cannot be sorted come in the order of the longest series.
    longest_first = np.argsort(-np.bincount(series)[series], kind="stable")
    times = stream.index.sort_values().unique() if sort else stream.index[longest_first].unique()
    clock = times.get_indexer(stream.index)
    slots, rows = np.unique(clock * len(clock) + _occurrence(clock, series), return_inverse=True)
    width = len(stream.columns) * len(names)
    if width > limits.MAX_TABLE_COLUMNS or width * len(slots) > limits.MAX_TABLE_CELLS:
        raise InputError(
            f"The table holds {len(names):,} series, which is over the limit side by side. Choose some rows "
            "(where), or keep them as one series (series=False)."
        )
    values = np.full((len(slots), len(stream.columns), len(names)), np.nan)
    values[rows, :, series] = stream.values
    totals = summary_columns(values[:, 0], names)
    log.left_out("series", [names[j] for j in totals], "the sum or mean of the others", matters=True)
    stays = ~np.isin(series, totals)
    names = [name for j, name in enumerate(names) if j not in totals]
    series = series[stays] - np.searchsorted(totals, series[stays])
    log.note(f"Each of these series has its own column: {listed(names)}.")
    columns = [
        name if len(stream.columns) == 1 else f"{v} ({name})" for v in stream.columns for name in names
    ]
    return replace(
        stream,
        values=np.delete(values, totals, axis=2).reshape(len(slots), -1),
        columns=tuple(columns),
        index=times[slots // len(clock)],
        groups={},
        table=stream.table.set_axis(rows)[stays],
        pivot=Pivot(stream.columns, series),
    )
