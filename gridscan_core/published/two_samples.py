"""Do two groups of rows come from one distribution? Too few edges between the groups says no."""

from dataclasses import dataclass, field, replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from gridscan_core.checks import choice, whole_number
from gridscan_core.data import Stream
from gridscan_core.display import Displayed
from gridscan_core.engine.calibrate import pvalue
from gridscan_core.engine.progress import Progress, stage
from gridscan_core.errors import InputError
from gridscan_core.inputs.labels import given_labels, labelled_rows
from gridscan_core.inputs.rows import as_stream
from gridscan_core.published.laws import TINY, crossmatch_law
from gridscan_core.published.prepared import PreparedStream, StreamOptions, filtered_around, prepared
from gridscan_core.published.results import GraphResult, laws_hold, with_published
from gridscan_core.scaling import thinned
from gridscan_core.subgraphs.subgraph import Subgraph

FEWEST_COMPLETE = 1 / 3  # of each group: a variable whose gaps would leave fewer rows than this goes itself


@dataclass(frozen=True, eq=False, kw_only=True)
class TwoSampleResult(GraphResult, Displayed):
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
    rows: Any,
    groups: Any,
    *,
    max_rows: int | None = None,
    progress: Progress = None,
    **options: Unpack[StreamOptions],
) -> TwoSampleResult:
    """Rosenbaum's test: count the pairs of a minimum matching that join the groups. The p-value is exact.

    Parameters
    ----------
    rows : array, DataFrame, Series, Stream or PreparedStream
    groups : str or sequence
        A column's name, or a label for each row: two labels in all. A row with none is left out.
    max_rows : int, optional
        Of more rows than this, link an even selection from each group. At most 4,000 can be linked.
    progress : callable, optional
        Told the share of the work that is done. Raising from it stops the work.
    **options
        Those of `prepare_stream`, but `dependence` is "none" unless you ask: the rows need have no order.

    Returns
    -------
    TwoSampleResult

    References
    ----------
    Rosenbaum, "An exact distribution-free test comparing two multivariate distributions based on adjacency".

    Examples
    --------
    >>> round(crossmatch_test([0.0, 0.1, 1.0, 1.1, 8.0, 8.1, 9.0, 9.1], list("aaaabbbb")).pvalue, 4)
    0.0857
    """
    data, names, second = _grouped(rows, groups, max_rows, options)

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
    rows: Any,
    groups: Any,
    *,
    n_trees: int = 1,
    max_rows: int | None = None,
    progress: Progress = None,
    **options: Unpack[StreamOptions],
) -> TwoSampleResult:
    """Friedman and Rafsky's test: count the edges of `n_trees` orthogonal minimum trees that join the groups.

    Parameters
    ----------
    rows : array, DataFrame, Series, Stream or PreparedStream
    groups : str or sequence
        A column's name, or a label for each row: two labels in all. A row with none is left out.
    n_trees : int
        How many trees, each on the edges that the earlier ones left.
    max_rows : int, optional
        Of more rows than this, link an even selection from each group. At most 4,000 can be linked.
    progress : callable, optional
        Told the share of the work that is done. Raising from it stops the work.
    **options
        Those of `prepare_stream`, but `dependence` is "none" unless you ask: the rows need have no order.

    Returns
    -------
    TwoSampleResult

    References
    ----------
    Friedman and Rafsky, "Multivariate generalizations of the Wald-Wolfowitz and Smirnov two-sample tests".

    Examples
    --------
    >>> mst_test([0.0, 0.1, 1.0, 1.1, 8.0, 8.1, 9.0, 9.1], list("aaaabbbb")).statistic
    1
    """
    whole_number("n_trees", n_trees, 1)
    data, names, second = _grouped(rows, groups, max_rows, options)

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
    rows: Any, groups: Any, max_rows: int | None, options: StreamOptions
) -> tuple[PreparedStream, tuple[str, str], np.ndarray]:
    """The prepared rows, the groups' names, and which of the user's rows are in the second."""
    is_table = not isinstance(rows, PreparedStream) and options.get("metric") != "precomputed"
    if is_table:
        rows, groups = labelled_rows(as_stream(rows), groups, "groups")
    codes, labels = pd.factorize(groups if is_table else given_labels(groups, "groups"))
    if len(labels) != 2:
        raise InputError(f"groups must hold two different labels, not {len(labels)}. Choose two to compare.")
    if isinstance(rows, PreparedStream):
        data = prepared(rows, **options)
    else:
        plain: StreamOptions = {**options, "dependence": "none"}
        data = prepared(_linkable(rows, codes, max_rows) if is_table else rows, **plain)
    if len(codes) != len(data.sample.stream.values):
        raise InputError(
            f"There are {len(data.sample.stream.values):,} rows but {len(codes):,} group labels."
        )
    if (codes[data.sample.rows] < 0).any():
        raise InputError("Some rows have no group label. Label them, or leave them out of the data.")
    if np.bincount(codes[data.rows], minlength=2).min() < 2:
        raise InputError("Each group needs at least 2 complete rows.")
    if choice("dependence", options.get("dependence", "none"), ("auto", "none")) == "auto":
        data = filtered_around(data, codes[data.rows] == 1)
    return data, (str(labels[0]), str(labels[1])), codes == 1


def _linkable(stream: Stream, codes: np.ndarray, max_rows: int | None) -> Stream:
    """The stream with NaN in every row that is not to be linked.

    A distance needs complete rows. Rows go before variables do, since any variable may hold the difference.
    """
    kept, notes = codes >= 0, list(stream.notes)
    notes += [f"Rows in neither group count as missing: {(~kept).sum():,}."] * (not kept.all())
    gaps, sizes = np.isnan(stream.values), np.bincount(codes[kept])
    for j in np.argsort(gaps[kept].sum(axis=0), kind="stable"):
        left = np.bincount(codes[kept & ~gaps[:, j]], minlength=2)
        if (left >= np.maximum(FEWEST_COMPLETE * sizes, 2)).all():
            kept &= ~gaps[:, j]
    if max_rows is not None and kept.sum() > whole_number("max_rows", max_rows, 4):
        members = [np.flatnonzero(kept & (codes == group)) for group in (0, 1)]
        most = max(max_rows // 2, max_rows - min(map(len, members)))  # a small group stays whole
        chosen = np.concatenate([thinned(each, most) for each in members])
        notes.append(f"The links are of {len(chosen):,} of the {kept.sum():,} rows, evenly spread.")
        kept = np.isin(np.arange(len(kept)), chosen)
        stream = replace(stream, caveats=(*stream.caveats, notes[-1]))
    return replace(stream, values=np.where(kept[:, None], stream.values, np.nan), notes=tuple(notes))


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
