"""The simultaneous cross-match (SCM) test of Ruth and Koyak: the cross-match test at every split at once."""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Unpack

import numpy as np

from gridscan_core.checks import number, whole_number
from gridscan_core.engine.calibrate import TIE_TOLERANCE, critical_value, pvalue
from gridscan_core.engine.progress import Progress
from gridscan_core.published.laws import TINY, crossing_chance, crossmatch_law
from gridscan_core.published.prepared import PreparedStream, StreamOptions, prepared
from gridscan_core.published.results import GraphResult, laws_hold, with_published


@dataclass(frozen=True, eq=False, kw_only=True)
class ScmResult(GraphResult):
    """`statistic` is the smallest p-value of a single split; `pvalue` allows for having tried them all."""

    splits: np.ndarray = field(repr=False)  # the user's number of the first row after each split
    counts: np.ndarray = field(repr=False)  # the pairs that cross each split
    expected: np.ndarray = field(repr=False)
    span: tuple[int, int, int] = field(repr=False)  # the matched rows; the fewest and most before a split

    def boundary(self, alpha: float = 0.05) -> np.ndarray:
        """The test rejects at level `alpha` if any count is at or below this."""
        n, first, last = self.span
        tails = _tails(n, first, last)
        if not laws_hold(self.data):
            return _floor(tails, -critical_value(-self.null_distribution, alpha) / (1 + TIE_TOLERANCE))
        levels = np.unique(tails)
        allowed = bisect_right(levels, number("alpha", alpha, 0, 1), key=lambda a: _level(n, first, last, a))
        return _floor(tails, levels[allowed - 1] if allowed else 0)


def scm_test(
    rows: Any,
    *,
    first: int = 2,
    last: int | None = None,
    progress: Progress = None,
    **options: Unpack[StreamOptions],
) -> ScmResult:
    """Test for change with one matching: do too few pairs cross some split?

    With N odd, the row that the matching leaves out is not counted. The p-value is exact for independent
    rows, and otherwise comes from resamples.

    Parameters
    ----------
    rows : array, DataFrame, Series, Stream or PreparedStream
        A row for each time.
    first, last : int
        The fewest and the most rows before a split; by default 2 and N - 1.
    progress : callable, optional
        Told the share of the work that is done. Raising from it stops the work.
    **options
        Those of `prepare_stream`.

    Returns
    -------
    ScmResult
        The p-value, and the pairs that cross each split.

    References
    ----------
    Ruth and Koyak, "Nonparametric tests for homogeneity based on non-bipartite matching".

    Examples
    --------
    >>> import gridscan_core as gs
    >>> gs.scm_test(gs.simulate_stream(40, effect=8.0).values).pvalue < 0.01
    True
    """
    data = prepared(rows, **options)
    n = len(data.published)
    whole_number("first", first, 1, len(data) // 2 * 2 - 1)
    last = n - 1 if last is None else whole_number("last", last, first, n - 1)
    return with_published(lambda data, step: _run(data, first, last, step), data, progress)


def _run(data: PreparedStream, first: int, last: int, progress: Progress) -> ScmResult:
    graph = data.subgraph("matching", 1)
    matched = np.unique(graph.edges)
    n = len(matched)
    last = min(last, n - 1)
    sizes, tails = np.arange(first, last + 1), _tails(n, first, last)
    mate = np.arange(len(data))
    mate[graph.edges] = graph.edges[:, ::-1]

    def counts(orders: np.ndarray) -> np.ndarray:
        # A row opens a pair if its mate comes later, and closes one if its mate came earlier.
        steps = np.sign(np.take_along_axis(np.argsort(orders), mate[orders], 1) - np.arange(len(data)))
        return steps[steps != 0].reshape(len(orders), n).cumsum(axis=1)[:, sizes - 1]

    least = data.resample(lambda orders: tails[sizes - first, counts(orders)].min(axis=1), progress)
    return ScmResult(
        statistic=float(least[0]),
        pvalue=_level(n, first, last, least[0]) if laws_hold(data) else pvalue(-least[0], -least[1:]),
        null_distribution=least[1:],
        data=data,
        subgraph=graph.renamed(data.rows),
        splits=data.rows[matched[sizes]],
        counts=counts(np.arange(len(data))[None])[0],
        expected=sizes * (n - sizes) / (n - 1),
        span=(n, first, last),
    )


@lru_cache(maxsize=2)
def _tails(n: int, first: int, last: int) -> np.ndarray:
    """P(count <= c) by split and c."""
    return np.array([crossmatch_law(n, k).cumsum() for k in range(first, last + 1)]).clip(TINY, 1)


def _floor(tails: np.ndarray, pointwise: float) -> np.ndarray:
    """The largest count at each split whose own p-value is at most `pointwise`, or -1."""
    return (tails <= pointwise * (1 + 1e-9)).sum(axis=1) - 1


def _level(n: int, first: int, last: int, pointwise: float) -> float:
    floor = np.full(n + 1, -1)
    floor[first : last + 1] = _floor(_tails(n, first, last), pointwise)
    return crossing_chance(floor)
