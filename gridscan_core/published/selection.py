"""The slides' dimension reduction: the variables whose relaxed matching pairs rows closest in time."""

from dataclasses import dataclass, field
from itertools import combinations
from math import comb
from typing import Any, Unpack

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from gridscan_core.checks import whole_number
from gridscan_core.engine.calibrate import pvalue
from gridscan_core.engine.progress import Progress, report, stage
from gridscan_core.errors import InputError
from gridscan_core.inputs.rows import order_key
from gridscan_core.published.paths import level_sums
from gridscan_core.published.prepared import PreparedStream, StreamOptions, prepared
from gridscan_core.published.results import GraphResult, with_published
from gridscan_core.scaling import centre_and_scale
from gridscan_core.subgraphs.distances import check_size
from gridscan_core.subgraphs.relaxed import MAX_RELAXED_ROWS
from gridscan_core.subgraphs.subgraph import Subgraph

MAX_SUBSETS = 2_000  # tried in full at up to 200 rows; fewer for longer streams, whose matchings are slower
Subset = tuple[int, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class SelectionResult(GraphResult):
    """`statistic` is the least sum of gaps over the subsets searched, with ties broken blind to time."""

    selected: tuple[int, ...]  # the user's column positions
    objective: float = field(repr=False)  # the slides' optimum: the sum of |i - j| x_ij for `selected`
    exhaustive: bool = field(repr=False)  # whether every subset was tried
    evidence: pd.DataFrame = field(repr=False)  # by column position: variable, selected, pvalue


def select_variables(
    rows: Any, *, n_keep: int = 2, progress: Progress = None, **options: Unpack[StreamOptions]
) -> SelectionResult:
    """Choose the `n_keep` variables in which similar rows lie closest in time.

    `pvalue` tests for any change, and every resample makes its own choice. One strongly changed variable can
    settle the choice alone, so `evidence` gives each variable a p-value that allows for all the others.

    Parameters
    ----------
    rows : array, DataFrame, Series, Stream or PreparedStream
        A row for each time.
    n_keep : int
        How many variables to choose.
    progress : callable, optional
        Told the share of the work that is done. Raising from it stops the work.
    **options
        Those of `prepare_stream`.

    Returns
    -------
    SelectionResult
        The p-value, and the `evidence` for each variable.

    Examples
    --------
    >>> import gridscan_core as gs
    >>> rows = gs.simulate_stream(40, 3, effect=0).values
    >>> rows[20:, 1] += 9
    >>> gs.select_variables(rows, n_keep=1).evidence.query("selected").variable.tolist()
    ['variable 1']
    """
    data = prepared(rows, **options)
    if not data.has_variables:
        raise InputError("Choosing variables needs the rows themselves. Leave `metric` at its default.")
    check_size(len(data.published), MAX_RELAXED_ROWS)
    whole_number("n_keep", n_keep, 1, data.values.shape[1])
    return with_published(lambda data, step: _run(data, n_keep, step), data, progress)


def _run(data: PreparedStream, n_keep: int, progress: Progress) -> SelectionResult:
    n, p = data.values.shape
    rng = data.seed.child("selection", order_key(data.values)).generator()
    values = _parted(data.values, rng)
    subsets = _subsets(p, n_keep, int(MAX_SUBSETS * min(1, (200 / n) ** 2)), rng)
    order, blind, objectives = rng.permutation(n), [], {}
    for subset in subsets:
        blind.append(order[_assignment(values[order][:, subset])])
        objectives[subset] = _objective(values, subset)
        report(progress, 0.7 * len(blind) / len(subsets))
    best = min(subsets, key=objectives.__getitem__)
    exhaustive = len(subsets) == comb(p, n_keep)
    if not exhaustive:
        best = _swap(values, best, objectives, stage(progress, 0.7, 0.8))
    matchings = Subgraph.of(n, blind)
    gaps = data.resample(lambda orders: _gaps(matchings, orders).min(axis=1) / 2, stage(progress, 0.8, 0.9))
    pairs = _assignment(values[:, best], favour_time=True)
    return SelectionResult(
        statistic=float(gaps[0]),
        pvalue=pvalue(-gaps[0], -gaps[1:]),
        null_distribution=gaps[1:],
        data=data,
        subgraph=Subgraph.of(n, [pairs], np.ones(n)).renamed(data.rows),
        selected=tuple(sorted(data.sample.columns[list(best)].tolist())),
        objective=objectives[best],
        exhaustive=exhaustive,
        evidence=_evidence(data, values, best, stage(progress, 0.9, 1)),
    )


def _parted(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The values at a typical scale of 1, with a trace of noise in the columns that repeat a value.

    Otherwise a variable with few values could be paired in any way at no cost, and would win by pairing
    neighbours in time.
    """
    centre, scale = centre_and_scale(values)
    repeats = (np.diff(np.sort(values, axis=0), axis=0) == 0).any(axis=0)
    return (values - centre + 1e-5 * scale * repeats * rng.random(values.shape)) / np.median(scale)


def _subsets(p: int, size: int, most: int, rng: np.random.Generator) -> list[Subset]:
    """All subsets, or a draw that covers the variables evenly and, as the p-value needs, ignores time."""
    if comb(p, size) <= most:
        return list(combinations(range(p), size))
    rounds = (
        rng.permutation(p)[: p // size * size].reshape(-1, size) for _ in range(max(most // (p // size), 2))
    )
    return sorted({tuple(sorted(subset)) for dealt in rounds for subset in dealt.tolist()})


def _swap(values: np.ndarray, best: Subset, objectives: dict[Subset, float], progress: Progress) -> Subset:
    """Exchange one variable at a time while that helps."""
    while True:
        others = set(range(values.shape[1])) - set(best)
        near = sorted(tuple(sorted({*best, new} - {old})) for old in best for new in others)
        for done, subset in enumerate(near):
            if subset not in objectives:
                objectives[subset] = _objective(values, subset)
                report(progress, done / len(near) / 2)
        rival = min(near, key=objectives.__getitem__)
        if objectives[rival] >= objectives[best]:
            return best
        best, progress = rival, stage(progress, 0.5, 1)  # how many rounds there will be is not known


def _assignment(values: np.ndarray, *, favour_time: bool = False) -> np.ndarray:
    """One relaxed matching, as N half-edges: an assignment of the rows to one another.

    Manhattan matchings often tie. The slides' programme then takes the one that is closest in time.
    """
    costs, time = cdist(values, values, "cityblock"), np.arange(len(values))
    if favour_time:
        costs += np.abs(time[:, None] - time) * 1e-12
    np.fill_diagonal(costs, np.inf)
    return np.column_stack(linear_sum_assignment(costs))


def _objective(values: np.ndarray, subset: Subset) -> float:
    return float(np.ptp(_assignment(values[:, subset], favour_time=True), axis=1).sum() / 2)


def _gaps(graph: Subgraph, orders: np.ndarray) -> np.ndarray:
    """(orders, levels): each level's sum of gaps in time."""
    return level_sums(graph, orders, by_gaps=True) * 2


def _evidence(data: PreparedStream, values: np.ndarray, best: Subset, progress: Progress) -> pd.DataFrame:
    """Each variable alone, with rows joined when near in rank, against the best variable of each resample."""
    n = len(values)
    steps = range(1, max(n // 8, 1) + 1)
    pairs = [np.column_stack([np.arange(n - k), np.arange(k, n)]) for k in steps]
    near = Subgraph.of(n, [np.concatenate(pairs)])  # on ranks, so that one graph serves every variable
    ranks = values.argsort(axis=0).argsort(axis=0).T
    gaps = data.resample(lambda orders: np.hstack([_gaps(near, rank[orders]) for rank in ranks]), progress)
    least = gaps[1:].min(axis=1)
    table = {
        "variable": data.sample.names,
        "selected": np.isin(np.arange(len(ranks)), best),
        "pvalue": [pvalue(-gap, -least) for gap in gaps[0]],
    }
    return pd.DataFrame(table, index=data.sample.columns).sort_index()
