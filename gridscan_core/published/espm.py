"""The ensemble sum of pair maxima (ESPM) test of Ruth and Koyak, on matchings or any other subgraph."""

from dataclasses import dataclass, field
from typing import Any, Unpack

import numpy as np

from gridscan_core.engine.calibrate import critical_value, pvalue
from gridscan_core.engine.progress import Progress, stage
from gridscan_core.published.paths import path_scale, shortfalls
from gridscan_core.published.prepared import PreparedStream, StreamOptions, prepared
from gridscan_core.published.results import GraphResult, with_published

KEPT_PATHS = 100


@dataclass(frozen=True, eq=False, kw_only=True)
class EspmResult(GraphResult):
    path: np.ndarray = field(repr=False)  # after 1, 2, ... matchings; `statistic` is its highest point
    null_paths: np.ndarray = field(repr=False)  # those of the first hundred resamples

    def critical_value(self, alpha: float = 0.05) -> float:
        """The height that the path must pass for a p-value of `alpha` or less."""
        return critical_value(self.null_distribution, alpha)


def espm_test(
    rows: Any, *, subgraph: str = "matching", progress: Progress = None, **options: Unpack[StreamOptions]
) -> EspmResult:
    """Test for any change over time: are similar rows closer in time than chance would put them?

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
    EspmResult
        The p-value, the path and the subgraph.

    References
    ----------
    Ruth and Koyak, "Nonparametric tests for homogeneity based on non-bipartite matching".

    Examples
    --------
    >>> import gridscan_core as gs
    >>> gs.espm_test(gs.simulate_stream(effect=2.0).values).pvalue
    0.001
    """
    return with_published(
        lambda data, step: run_espm(data, subgraph, step), prepared(rows, **options), progress
    )


def relaxed_espm_test(
    rows: Any, *, progress: Progress = None, **options: Unpack[StreamOptions]
) -> EspmResult:
    """ESPM on relaxed matchings, in which a row may be split between two partners.

    Parameters
    ----------
    rows : array, DataFrame, Series, Stream or PreparedStream
        A row for each time.
    progress : callable, optional
        Told the share of the work that is done. Raising from it stops the work.
    **options
        Those of `prepare_stream`.

    Returns
    -------
    EspmResult
        The p-value, the path and the subgraph.

    References
    ----------
    Ruth and Koyak, "Nonparametric tests for homogeneity based on non-bipartite matching".

    Examples
    --------
    >>> import gridscan_core as gs
    >>> gs.relaxed_espm_test(gs.simulate_stream(40, effect=4.0).values).pvalue
    0.001
    """
    return espm_test(rows, subgraph="relaxed", progress=progress, **options)


def run_espm(data: PreparedStream, family: str, progress: Progress) -> EspmResult:
    graph = data.subgraph(family, progress=stage(progress, 0, 0.9))
    paths = data.resample(
        lambda orders: shortfalls(graph, orders, by_gaps=family != "matching"), stage(progress, 0.9, 1)
    )
    paths /= path_scale(len(data))
    peaks = paths.max(axis=1)
    return EspmResult(
        statistic=float(peaks[0]),
        pvalue=pvalue(peaks[0], peaks[1:]),
        null_distribution=peaks[1:],
        data=data,
        subgraph=graph.renamed(data.rows),
        path=paths[0].copy(),
        null_paths=paths[1 : 1 + KEPT_PATHS].copy(),
    )
