"""The sum of pair maxima (SPM) test, on one matching."""

from typing import Any, Unpack

from gridscan_core.resampling import Progress, pvalue
from gridscan_core.stream.laws import spm_cdf
from gridscan_core.stream.paths import shortfalls
from gridscan_core.stream.prepared import PreparedStream, StreamOptions, prepared
from gridscan_core.stream.results import GraphResult, with_published


def spm_test(
    rows: Any, *, subgraph: str = "matching", progress: Progress = None, **options: Unpack[StreamOptions]
) -> GraphResult:
    """Test for change with one matching. The statistic adds the later time (from 1) of each pair.

    A *small* sum is evidence of change. For "matching" the p-value comes from the null law, which is exact
    up to 120 rows. For the other subgraphs of `espm_test`, such as "relaxed", it comes from resamples, and
    the statistic is N(N + 1)/4 plus half the sum of the pairs' gaps in time.
    """
    return with_published(lambda data, step: _run(data, subgraph, step), prepared(rows, **options), progress)


def _run(data: PreparedStream, family: str, progress: Progress) -> GraphResult:
    n, graph, exact = len(data), data.subgraph(family, 1), family == "matching"
    short = data.resample(lambda orders: shortfalls(graph, orders, by_gaps=not exact)[:, 0], progress)
    if exact:
        sums = (2 * (n // 2) * (n + 1) / 3 - short).round()
    else:
        sums = n * (n + 1) / 4 + graph.halves.sum() * (n + 1) / 12 - short
    return GraphResult(
        statistic=float(sums[0]),
        pvalue=spm_cdf(n, int(sums[0])) if exact else pvalue(short[0], short[1:]),
        null_distribution=sums[1:],
        data=data,
        subgraph=graph.renamed(data.rows),
    )
