"""Orthogonal minimum spanning trees.

SciPy's tree reads a distance of zero as a missing edge, and repeated rows are common, so this is Prim's
algorithm on the full matrix.
"""

import numpy as np

from gridscan_core.compiled import kernel
from gridscan_core.engine.progress import Progress, report
from gridscan_core.subgraphs.subgraph import Subgraph


def orthogonal_trees(matrix: np.ndarray, size: int, progress: Progress = None) -> Subgraph:
    """Up to `size` trees: fewer if the unused edges no longer connect the rows."""
    unused = matrix.copy()
    trees: list[np.ndarray] = []
    while len(trees) < size and len(tree := _prim(unused)) == len(matrix) - 1:
        unused[tree[:, 0], tree[:, 1]] = unused[tree[:, 1], tree[:, 0]] = np.inf
        trees.append(tree)
        report(progress, len(trees) / size)
    return Subgraph.of(len(matrix), trees)


@kernel
def _prim(weights: np.ndarray) -> np.ndarray:
    n = len(weights)
    tree = np.empty((n - 1, 2), np.int64)
    reach, source, outside = np.empty(n), np.empty(n, np.int64), np.empty(n, np.bool_)
    for v in range(n):
        reach[v], outside[v] = np.inf, True
    newest = 0
    for count in range(n - 1):
        outside[newest] = False
        nearest, least = -1, np.inf
        for v in range(n):
            if outside[v]:
                # A tie goes to the newest vertex. Repeated rows then form a path, not a star whose hub
                # would have no edge left for the next tree.
                if weights[newest, v] <= reach[v]:
                    reach[v], source[v] = weights[newest, v], newest
                if reach[v] < least:
                    nearest, least = v, reach[v]
        if nearest < 0:
            return tree[:count]
        tree[count, 0], tree[count, 1] = source[nearest], nearest
        newest = nearest
    return tree
