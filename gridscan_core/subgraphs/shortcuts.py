"""Subgraphs that need no optimisation: greedy matchings and nearest neighbours."""

import numpy as np

from gridscan_core.compiled import kernel
from gridscan_core.engine.progress import Progress
from gridscan_core.subgraphs.subgraph import Subgraph


def greedy_matchings(matrix: np.ndarray, size: int, progress: Progress = None) -> Subgraph:
    """Each level takes the shortest unused edge between two free rows until there is none.

    A level may leave a few rows single, when all the edges among them are used.
    """
    edges = np.column_stack(np.triu_indices(len(matrix), 1))
    edges = edges[np.argsort(matrix[edges[:, 0], edges[:, 1]], kind="stable")]
    level = _first_free_levels(
        edges, np.zeros((len(matrix), size + 1), bool), np.zeros(len(matrix), np.int64)
    )
    cuts = np.cumsum(np.bincount(level, minlength=size))[:size]
    return Subgraph.of(len(matrix), np.split(edges[np.argsort(level, kind="stable")], cuts)[:size])


@kernel
def _first_free_levels(edges: np.ndarray, taken: np.ndarray, lowest: np.ndarray) -> np.ndarray:
    """Give each edge, shortest first, the first level where both ends are free: all levels at once."""
    last = taken.shape[1] - 1  # never taken: the level of the edges that fit nowhere
    levels = np.empty(len(edges), np.int64)
    for e in range(len(edges)):
        u, v = edges[e, 0], edges[e, 1]
        level = max(lowest[u], lowest[v])
        while taken[u, level] or taken[v, level]:
            level += 1
        levels[e] = level
        for end in (u, v):
            taken[end, level] = level < last
            while taken[end, lowest[end]]:
                lowest[end] += 1
    return levels


def nearest_neighbours(matrix: np.ndarray, size: int, progress: Progress = None) -> Subgraph:
    """Level k joins every row to its k-th nearest. Two rows that choose each other are joined twice."""
    rows = np.arange(len(matrix))
    # Each row lists the others from itself onwards, so that ties do not all go to the same few.
    others = (rows[:, None] + rows[1:]) % len(matrix)
    order = np.argsort(matrix[rows[:, None], others], axis=1, kind="stable")
    return Subgraph.of(len(matrix), [np.column_stack([rows, others[rows, order[:, k]]]) for k in range(size)])
