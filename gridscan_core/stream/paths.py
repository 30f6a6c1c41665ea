"""The running sum of pair maxima, for any subgraph and any order of the rows.

A subgraph depends on the set of rows and not on their order. A resample therefore only gives the vertices
new times, and needs no new matching.
"""

import numpy as np

from gridscan_core.compiled import kernel
from gridscan_core.subgraphs.subgraph import Subgraph


def shortfalls(subgraph: Subgraph, orders: np.ndarray, *, by_gaps: bool) -> np.ndarray:
    """(orders, levels): how far the pair maxima of levels 1..k add up to less than their null mean.

    On a graph that gives every row the same degree, the sum of pair maxima is a constant plus half the
    sum of the gaps |i - j|. Other graphs are scored `by_gaps`, or it would matter whether hubs come early.
    """
    n = orders.shape[1]
    times = np.empty((n, len(orders)), np.int32)
    times[orders, np.arange(len(orders))[:, None]] = np.arange(1, n + 1)
    sums = np.zeros((len(subgraph), len(orders)), np.int64)
    _add_levels(subgraph.edges, subgraph.halves, subgraph.starts, times, np.int32(by_gaps), sums)
    weight = np.cumsum(subgraph.halves)[subgraph.starts[1:] - 1] / 2
    mean = (n + 1) / 6 if by_gaps else 2 * (n + 1) / 3
    return weight * mean - np.cumsum(sums, axis=0).T / 4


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
