"""The sum of pair maxima (SPM) test, on one matching."""

from typing import Any, Unpack

from gridscan_core.engine.calibrate import pvalue
from gridscan_core.engine.progress import Progress
from gridscan_core.published.laws import spm_cdf
from gridscan_core.published.paths import level_sums
from gridscan_core.published.prepared import PreparedStream, StreamOptions, prepared
from gridscan_core.published.results import GraphResult, laws_hold, with_published


def spm_test(
    rows: Any, *, subgraph: str = "matching", progress: Progress = None, **options: Unpack[StreamOptions]
) -> GraphResult:
    """Test for change with one matching. The statistic adds the later time (from 1) of each pair.

    A *small* sum is evidence of change. For "matching" on independent rows the p-value comes from the null
    law, which is exact up to 120 rows; otherwise it comes from resamples. For the other subgraphs of
    `espm_test`, such as "relaxed", the statistic is N(N + 1)/4 plus half the sum of the pairs' gaps in time.

    Parameters
    ----------
    rows : array, DataFrame, Series, Stream or PreparedStream
        A row for each time.
    subgraph : str
        How similar rows are linked: "matching", "relaxed", "greedy", "neighbours" or "trees".
    progress : callable, optional
        Told the share of the work that is done. Raising from it stops the work.
    **options
        Those of `prepare_stream`.

    Returns
    -------
    GraphResult
        The statistic, its p-value and the subgraph.

    References
    ----------
    Ruth and Koyak, "Nonparametric tests for homogeneity based on non-bipartite matching".

    Examples
    --------
    >>> spm_test([0.0, 0.1, 5.0, 5.1, 9.0, 9.1]).statistic  # 2 + 4 + 6
    12.0
    """
    return with_published(lambda data, step: _run(data, subgraph, step), prepared(rows, **options), progress)


def _run(data: PreparedStream, family: str, progress: Progress) -> GraphResult:
    n, graph, by_gaps = len(data), data.subgraph(family, 1), family != "matching"
    sums = data.resample(lambda orders: level_sums(graph, orders, by_gaps=by_gaps)[:, 0], progress)
    sums += by_gaps * n * (n + 1) / 4
    exact = laws_hold(data) and not by_gaps
    return GraphResult(
        statistic=float(sums[0]),
        pvalue=spm_cdf(n, int(sums[0])) if exact else pvalue(-sums[0], -sums[1:]),
        null_distribution=sums[1:],
        data=data,
        subgraph=graph.renamed(data.rows),
    )
