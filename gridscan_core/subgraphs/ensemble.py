"""Orthogonal minimum-weight perfect matchings: each the lightest on the edges the earlier ones left."""

from typing import Any

import numpy as np

from gridscan_core.checks import whole_number
from gridscan_core.engine.progress import Progress, report
from gridscan_core.subgraphs.blossom import ABSENT, MAX_WEIGHT, new_solver, next_matchings
from gridscan_core.subgraphs.distances import distance_matrix

HEADROOM = 2.0**12  # how far the ceiling stands above a weight that the matching is known to reach


def matching_ensemble(distances: Any, size: int | None = None, *, progress: Progress = None) -> np.ndarray:
    """Orthogonal minimum-weight matchings: each is the lightest that shares no pair with those before.

    With N odd each matching leaves out one row, never the same one twice. Between equally light matchings the
    choice depends on the order of the rows; the stream tests shuffle them first.

    Parameters
    ----------
    distances : array
        A symmetric N × N matrix.
    size : int, optional
        How many matchings; by default all N // 2 that are sure to exist.
    progress : callable, optional
        Told the share of the work that is done. Raising from it stops the work.

    Returns
    -------
    ndarray
        Row numbers of shape (size, N // 2, 2). Each pair has its smaller row first, and the pairs are sorted.

    References
    ----------
    Edmonds, "Paths, trees, and flowers".
    Ruth and Koyak, "Nonparametric tests for homogeneity based on non-bipartite matching".

    Examples
    --------
    >>> import gridscan_core as gs
    >>> gs.matching_ensemble([[0, 1, 5, 4], [1, 0, 3, 7], [5, 3, 0, 1], [4, 7, 1, 0]]).tolist()
    [[[0, 1], [2, 3]], [[0, 3], [1, 2]]]
    """
    matrix = distance_matrix(distances)
    n = len(matrix)
    size = n // 2 if size is None else whole_number("size", size, 1, n // 2)
    mates = _all_mates(matrix, size, progress)[:, :n]
    first = (np.arange(n) < mates) & (mates < n)
    return np.stack([np.nonzero(first)[1], mates[first]], axis=1).reshape(size, n // 2, 2)


def _all_mates(matrix: np.ndarray, size: int, progress: Progress) -> np.ndarray:
    """Solve on integer weights that are as fine as the matchings need.

    One huge distance would round all the others to nothing, so distances are cut off at a ceiling. A
    matching that stays below the ceiling is the lightest for the true distances too, as cutting only made
    its rivals lighter. When one does not, the ceiling is raised and that matching is solved again.
    """
    n, largest = len(matrix), float(matrix.max())
    mates = np.empty((0, n + n % 2), np.int64)
    ceiling = _least_total(matrix)
    while len(mates) < size:
        ceiling = min(ceiling * HEADROOM, largest) or 1.0
        solver = new_solver(_integer_weights(matrix, ceiling, mates))
        exact = np.array([True])
        while len(mates) < size and exact.all():
            batch = next_matchings(solver, min(size - len(mates), 1 + 4_000_000 // n**2))
            lengths = np.where(batch[:, :n] < n, matrix[np.arange(n), batch[:, :n] % n], 0)
            exact = np.logical_and.accumulate(lengths.max(axis=1) <= ceiling)
            mates = np.concatenate([mates, batch[exact]])
            report(progress, len(mates) / size)
    return mates


def _least_total(matrix: np.ndarray) -> float:
    """A weight that every matching reaches, unless it weighs nothing."""
    nearest = np.partition(matrix, 1, axis=1)[:, 1]
    # The loneliest row may be the one that is left out, so take the second.
    return float(np.sort(nearest)[-2] or matrix.min(where=matrix > 0, initial=matrix.max()))


def _integer_weights(matrix: np.ndarray, ceiling: float, used: np.ndarray) -> np.ndarray:
    n, vertices = len(matrix), used.shape[1]
    # An odd N gets a dummy vertex. Any one distance from it to all rows gives the same matchings.
    weights = np.full((vertices, vertices), MAX_WEIGHT, np.int64)
    # Scaling by a power of two is exact, so ties stay ties.
    shift = MAX_WEIGHT.bit_length() - 2 - np.frexp(ceiling)[1]
    weights[:n, :n] = 2 * np.rint(np.ldexp(np.minimum(matrix, ceiling), shift))
    np.fill_diagonal(weights, ABSENT)
    weights[np.arange(vertices), used] = ABSENT
    return weights
