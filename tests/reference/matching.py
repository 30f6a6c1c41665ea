"""Slow, obvious twins of the subgraphs, and awkward distances to try them on."""

from functools import cache
from itertools import combinations

import networkx as nx
import numpy as np
from scipy.optimize import linprog
from scipy.spatial.distance import cdist, squareform


def _between(points, metric="euclidean"):
    return cdist(points, points, metric)


def _outliers(rng, n):
    points = rng.normal(size=(n, 2))
    points[rng.choice(n, min(n, rng.integers(1, 4)), replace=False)] *= 10.0 ** rng.integers(3, 10)
    return _between(points)


def _clusters(rng, n):
    """Tight groups, many of odd size, inside looser ones: these make nested blossoms."""
    scales = [rng.normal(size=(count, 2))[rng.integers(count, size=n)] / count**3 for count in (3, 7, 25)]
    return _between(sum(scales) + 1e-6 * rng.normal(size=(n, 2)))


DISTANCES = {
    "plane": lambda rng, n: _between(rng.normal(size=(n, 2))),
    "line": lambda rng, n: _between(rng.normal(size=(n, 1))),
    "twenty dimensions": lambda rng, n: _between(rng.normal(size=(n, 20))),
    "clusters": _clusters,
    "repeated rows": lambda rng, n: _between(rng.integers(3, size=(n, 2)), "cityblock"),
    "tied weights": lambda rng, n: squareform(rng.integers(4, size=n * (n - 1) // 2).astype(float)),
    "non-metric": lambda rng, n: squareform(rng.random(n * (n - 1) // 2)),
    "many magnitudes": lambda rng, n: squareform(rng.lognormal(0, 6, n * (n - 1) // 2)),
    "outliers": _outliers,
}


def generated(kind, sizes):
    """A matrix of each size, the same on every run."""
    rng = np.random.default_rng(list(kind.encode()))
    return [DISTANCES[kind](rng, n) for n in sizes]


@cache
def perfect_matchings(n):
    """All of them, for an even n: (count, n / 2, 2)."""

    def pairings(rest):
        if not rest:
            yield []
        for k in range(1, len(rest)):
            yield from ([(rest[0], rest[k]), *more] for more in pairings(rest[1:k] + rest[k + 1 :]))

    return np.array(list(pairings(list(range(n)))))


def all_matchings(n):
    """With n odd, each leaves out one row."""
    pairs = perfect_matchings(n + n % 2)
    return pairs[pairs[:, :, 1] < n].reshape(len(pairs), n // 2, 2)


def lightest_by_enumeration(weights):
    """The least weight of a perfect matching. An infinite weight is no edge."""
    pairs = perfect_matchings(len(weights))
    return weights[pairs[:, :, 0], pairs[:, :, 1]].sum(axis=1).min()


def graph_of(weights):
    graph = nx.empty_graph(len(weights))
    pairs = combinations(range(len(weights)), 2)
    graph.add_weighted_edges_from((i, j, weights[i, j]) for i, j in pairs if np.isfinite(weights[i, j]))
    return graph


def lightest_by_networkx(weights):
    return sum(weights[pair] for pair in nx.min_weight_matching(graph_of(weights)))


def incidence(n):
    """The edges i < j, and the matrix that adds up their weights at each vertex."""
    edges = np.triu_indices(n, 1)
    return edges, (np.eye(n)[edges[0]] + np.eye(n)[edges[1]]).T


def lightest_relaxed(matrix, degree):
    edges, sums = incidence(len(matrix))
    degrees, fine = np.full(len(matrix), degree), {"dual_feasibility_tolerance": 1e-10}
    return linprog(matrix[edges], A_eq=sums, b_eq=degrees, bounds=(0, 1), options=fine).fun


def greedy(matrix, size):
    """One level after another, each a set of pairs."""
    unused, levels = sorted(combinations(range(len(matrix)), 2), key=matrix.__getitem__), []
    for _ in range(size):
        free, level = set(range(len(matrix))), set()
        for pair in unused:
            if free.issuperset(pair):
                free.difference_update(pair)
                level.add(pair)
        levels.append(level)
        unused = [pair for pair in unused if pair not in level]
    return levels
