"""Rows and columns that are worked out from the others, and so are no data."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gridscan_core.io.cells.columns import is_text
from gridscan_core.io.log import ReadingLog
from gridscan_core.io.names import AVERAGE, SUMMARY, TOTAL, mentions, named
from gridscan_core.io.roles.timeline import Timeline

_SMOOTHED = rf"rolling|moving|smoothed|trendline|\d+ ?(day|d|week|month|year) ({AVERAGE}|ma)|[se]?ma ?\d+"
_ROUNDING = 0.15  # of a column's own spread: how far a rounded sum or mean can be from the exact one
_EXACT = 0.02  # likewise, where no name supports it


def summary_columns(values: np.ndarray, names: Sequence[str]) -> list[int]:
    """The columns that are called a sum or a mean, and are that of the others or of a run of neighbours."""
    called = [j for j, name in enumerate(names) if mentions(name, f"{TOTAL}|{AVERAGE}|all|overall|combined")]
    found = []
    for j in called[:20] if len(called) < len(names) else ():
        rest = [k for k in range(len(names)) if k != j and k not in found]
        runs = ([k for k in reversed(rest) if k < j], [k for k in rest if k > j], rest)
        if any(_sums_up(values[:1000, j], values[:1000, run]) for run in runs):
            found.append(j)
    return found or _uncalled(values[:1000])


def _uncalled(values: np.ndarray) -> list[int]:
    """The column, if any, that is exactly the sum or mean of all the others, whatever its name."""
    if values.shape[1] < 4 or len(values) < 6:
        return []
    with np.errstate(all="ignore"):
        for j in dict.fromkeys([values.shape[1] - 1, 0, int(np.nansum(values, axis=0).argmax())]):
            column, others = values[:, j], np.delete(values, j, axis=1)
            # Series that move together are near each other's mean, but no nearer than to each other.
            scale = min(np.abs(np.diff(column)).mean(), np.abs(others - column[:, None]).mean(axis=0).min())
            if any(np.abs(column - f(others, axis=1)).mean() < _EXACT * scale for f in (np.sum, np.mean)):
                return [j]
    return []


def _sums_up(summary: np.ndarray, others: np.ndarray) -> bool:
    known = ~np.isnan(summary)
    if known.sum() < 3 or others.shape[1] < 2:
        return False
    summary, others = summary[known, None], others[known]
    with np.errstate(all="ignore"):
        sums = np.nancumsum(others, axis=1)[:, 1:]
        means = sums / np.cumsum(~np.isnan(others), axis=1)[:, 1:]
        misses = np.nan_to_num(np.abs(np.hstack([sums, means]) - summary)).mean(axis=0)
        return bool(misses.min() < _ROUNDING * summary.std())


def derived_columns(frame: pd.DataFrame) -> list[str]:
    """Sums and means of other columns, and moving averages."""
    names = list(frame.columns)
    found = {names[j] for j in summary_columns(frame.to_numpy(float), names)}
    found |= {name for name in names if mentions(name, _SMOOTHED)}
    few = frame.iloc[:1000, :12]
    found |= {name for name in few if any(_smooths(few[name], few[other]) for other in few if other != name)}
    return [name for name in names if name in found] if len(found) < len(names) else []


def _smooths(column: pd.Series, source: pd.Series) -> bool:
    """Whether the column is the mean of `source` so far, or over a window, which its empty ends give away."""
    known = np.flatnonzero(column.notna())
    if len(known) < 10:
        return False
    after = len(column) - 1 - known[-1]
    window = known[0] + after + 1
    means = source.rolling(window).mean().shift(-after) if window > 1 else source.expanding().mean()
    with np.errstate(all="ignore"):
        scale = min(column.std(), (column - source).abs().mean())
        return bool((column - means).abs().mean() < _EXACT * scale)


def summary_rows(
    frame: pd.DataFrame, values: np.ndarray, timeline: Timeline | None, log: ReadingLog
) -> np.ndarray:
    """Rows without a time that add up the rows above them, and those with other text below the last time."""
    untimed = timeline.labels.isna().to_numpy() if timeline else np.arange(len(frame)) == len(frame) - 1
    found, start = np.zeros(len(frame), bool), 0
    for i in np.flatnonzero(untimed)[:2000]:
        for above in (values[start:i], values[:i][~found[:i]]):
            above = above[np.isfinite(above)]
            with np.errstate(all="ignore"):
                results = (
                    [above.sum(), above.mean()][: 1 + bool(timeline)] if np.count_nonzero(above) >= 3 else []
                )
                is_extreme = timeline or (len(above) >= 8 and abs(values[i]) > 4 * np.abs(above).mean())
            found[i] |= bool(is_extreme) and np.isclose(values[i], results, rtol=1e-3, atol=0).any()
        start = i + 1 if found[i] else start
    if timeline and timeline.is_certain and is_text(written := frame[timeline.columns[0]]):
        below = np.logical_and.accumulate(untimed[::-1])[::-1] & ~written.str.contains(r"^\d").to_numpy()
        found |= untimed & written.notna().to_numpy() & (below | written.str.fullmatch(r"\d{4}").to_numpy())
    log.left_out("row", frame.index[found].tolist(), "totals, means or remarks", matters=True)
    return found


def is_margin(name: str) -> bool:
    """Whether a row or column of a matrix is called a summary of the others."""
    return named(name, f"((row|column|col) )?({SUMMARY})")
