"""The running sum of pair maxima, for any subgraph and any order of the rows.

A subgraph depends on the set of rows and not on their order. A resample therefore only gives the vertices
new times, and needs no new matching.
"""

import numpy as np

from gridscan_core.compiled import kernel
from gridscan_core.subgraphs.subgraph import Subgraph


def level_sums(subgraph: Subgraph, orders: np.ndarray, *, by_gaps: bool) -> np.ndarray:
    """(orders, levels): each level's sum of pair maxima, or `by_gaps` of half the gaps |i - j|.

    On a graph that gives every row the same degree, the two differ by a constant. Other graphs are scored
    by gaps, or it would matter whether hubs come early.
    """
    n = orders.shape[1]
    times = np.empty((n, len(orders)), np.int32)
    times[orders, np.arange(len(orders))[:, None]] = np.arange(1, n + 1)
    sums = np.zeros((len(subgraph), len(orders)), np.int64)
    _add_levels(subgraph.edges, subgraph.halves, subgraph.starts, times, np.int32(by_gaps), sums)
    return sums.T / 4


def shortfalls(subgraph: Subgraph, orders: np.ndarray, *, by_gaps: bool) -> np.ndarray:
    """(orders, levels): how far the `level_sums` of levels 1..k add up to less than their null mean."""
    weight = np.cumsum(subgraph.halves)[subgraph.starts[1:] - 1] / 2
    # Dividing last keeps a whole-numbered mean exact, so that a path that peaks at zero ties with its like.
    means = weight * (orders.shape[1] + 1) * (1 if by_gaps else 4) / 6
    return means - level_sums(subgraph, orders, by_gaps=by_gaps).cumsum(axis=1)


def path_scale(n: int) -> float:
    """c_N of the slides, which gives the path the variance of a Brownian bridge."""
    return float(np.sqrt(n * (n + 1) * (n - 1) ** 2 / 180))


@kernel
def _add_levels(
    edges: np.ndarray,
    halves: np.ndarray,
    starts: np.ndarray,
    times: np.ndarray,
    by_gaps: int,
    sums: np.ndarray,
) -> None:
    total = np.empty(times.shape[1], np.int32)  # the resamples lie innermost, so the loop vectorises
    for level in range(len(sums)):
        for r in range(len(total)):
            total[r] = 0
        for e in range(starts[level], starts[level + 1]):
            u, v, weight = edges[e, 0], edges[e, 1], halves[e]
            for r in range(len(total)):
                a, b = times[u, r], times[v, r]
                total[r] += weight * (2 * max(a, b) - by_gaps * (a + b))
        for r in range(len(total)):
            sums[level, r] = total[r]
