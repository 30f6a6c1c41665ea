"""Do two groups of rows come from one distribution? Too few edges between the groups says no."""

from dataclasses import dataclass, field, replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from gridscan_core.checks import whole_number
from gridscan_core.engine.calibrate import pvalue
from gridscan_core.engine.progress import Progress, stage
from gridscan_core.errors import InputError
from gridscan_core.inputs.rows import as_stream
from gridscan_core.published.laws import TINY, crossmatch_law
from gridscan_core.published.prepared import PreparedStream, StreamOptions, prepared
from gridscan_core.published.results import GraphResult, laws_hold, with_published
from gridscan_core.subgraphs.subgraph import Subgraph


@dataclass(frozen=True, eq=False, kw_only=True)
class TwoSampleResult(GraphResult):
    """`statistic` is the number of edges that join the two groups."""

    expected: float  # that number's null mean
    names: tuple[str, str]
    second: np.ndarray = field(repr=False)  # whether each of `data.rows` is in the second group
    law: np.ndarray = field(repr=False)  # the null probability of 0, 1, ... such edges

    def distance_samples(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The distances within the first group, within the second, and between the two.

        The groups have one distribution exactly when these three do (Maa, Pearl and Bartoszynski).
        """
        matrix, b = self.data.distances, self.second
        within = [matrix[np.ix_(g, g)][np.triu_indices(g.sum(), 1)] for g in (~b, b)]
        return within[0], within[1], matrix[np.ix_(~b, b)].ravel()


def crossmatch_test(
    rows: Any, groups: Any, *, progress: Progress = None, **options: Unpack[StreamOptions]
) -> TwoSampleResult:
    """Rosenbaum's test: count the pairs of a minimum matching that join the groups. The p-value is exact.

    `groups` gives each row one of two labels; a row whose label is missing is left out. The options are
    those of `prepare_stream`, but `dependence` is "none" unless you ask, since the rows need have no order.

    >>> round(crossmatch_test([0.0, 0.1, 1.0, 1.1, 8.0, 8.1, 9.0, 9.1], list("aaaabbbb")).pvalue, 4)
    0.0857
    """
    data, names, second = _grouped(rows, groups, options)

    def run(data: PreparedStream, step: Progress) -> TwoSampleResult:
        graph = data.subgraph("matching", 1)
        result = _count_crossings(data, graph, names, second, step)
        if not laws_hold(data):
            return result
        # With N odd, the law is that of the rows that were matched.
        n, k = graph.edges.size, int(result.second[graph.edges].sum())
        law = crossmatch_law(n, k)
        tail = float(np.clip(law[: int(result.statistic) + 1].sum(), TINY, 1))
        return replace(result, pvalue=tail, law=law, expected=k * (n - k) / (n - 1))

    return with_published(run, data, progress)


def mst_test(
    rows: Any, groups: Any, *, n_trees: int = 1, progress: Progress = None, **options: Unpack[StreamOptions]
) -> TwoSampleResult:
    """Friedman and Rafsky's test: count the edges of `n_trees` orthogonal minimum trees that join the groups.

    For `groups` and the options, see `crossmatch_test`.
    """
    whole_number("n_trees", n_trees, 1)
    data, names, second = _grouped(rows, groups, options)

    def run(data: PreparedStream, step: Progress) -> TwoSampleResult:
        graph = data.subgraph("trees", n_trees, stage(step, 0, 0.5))
        if len(graph) < n_trees:
            raise InputError(
                f"These rows have only {len(graph)} orthogonal minimum trees: the edges that are left do not "
                f"connect them. Ask for {len(graph)} or fewer."
            )
        return _count_crossings(data, graph, names, second, stage(step, 0.5, 1))

    return with_published(run, data, progress)


def _grouped(
    rows: Any, groups: Any, options: StreamOptions
) -> tuple[PreparedStream, tuple[str, str], np.ndarray]:
    """The prepared rows, the groups' names, and which of the user's rows are in the second."""
    if np.asarray(groups, object).ndim != 1 or not all(map(pd.api.types.is_hashable, groups)):
        raise InputError("groups must be a list with one label for each row.")
    codes, labels = pd.factorize(pd.Series(groups), sort=False)
    if len(labels) != 2:
        raise InputError(f"groups must hold two different labels, not {len(labels)}. Choose two to compare.")
    if not isinstance(rows, PreparedStream):
        options = {"dependence": "none", **options}
        if (codes < 0).any() and options.get("metric") != "precomputed":
            rows = as_stream(rows)
            if len(codes) == len(rows.values):
                notes = (*rows.notes, f"Rows in neither group count as missing: {(codes < 0).sum():,}.")
                rows = replace(rows, values=np.where(codes[:, None] < 0, np.nan, rows.values), notes=notes)
    data = prepared(rows, **options)
    if len(codes) != len(data.sample.stream.values):
        raise InputError(
            f"There are {len(data.sample.stream.values):,} rows but {len(codes):,} group labels."
        )
    if (codes[data.sample.rows] < 0).any():
        raise InputError("Some rows have no group label. Label them, or leave them out of the data.")
    if np.bincount(codes[data.rows], minlength=2).min() < 2:
        raise InputError("Each group needs at least 2 complete rows.")
    return data, (str(labels[0]), str(labels[1])), codes == 1


def _count_crossings(
    data: PreparedStream, graph: Subgraph, names: tuple[str, str], second: np.ndarray, progress: Progress
) -> TwoSampleResult:
    second = second[data.rows]

    def crossings(orders: np.ndarray) -> np.ndarray:
        dealt = np.empty(orders.shape[::-1], bool)
        dealt[orders, np.arange(len(orders))[:, None]] = second
        return (dealt[graph.edges[:, 0]] != dealt[graph.edges[:, 1]]).sum(axis=0)

    counts = data.resample(crossings, progress)
    n, k = len(data), second.sum()
    return TwoSampleResult(
        statistic=int(counts[0]),
        pvalue=pvalue(-counts[0], -counts[1:]),
        null_distribution=counts[1:],
        data=data,
        subgraph=graph.renamed(data.rows),
        expected=float(len(graph.edges) * 2 * k * (n - k) / (n * (n - 1))),
        names=names,
        second=second,
        law=np.bincount(counts[1:]) / (len(counts) - 1),
    )
