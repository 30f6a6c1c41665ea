from itertools import permutations

import numpy as np
import pytest

from gridscan_core.published.paths import level_sums, path_scale, shortfalls
from gridscan_core.subgraphs.families import FAMILIES
from tests.reference.matching import generated


def ensemble(family, n):
    return FAMILIES[family].build(generated("plane", [n])[0], FAMILIES[family].levels(n), None)


@pytest.mark.parametrize("family", FAMILIES)
def test_sums_are_those_of_the_relabelled_edges(family):
    graph, rng = ensemble(family, 15), np.random.default_rng(0)
    orders = np.array([rng.permutation(15) for _ in range(5)])
    maxima, gaps = (level_sums(graph, orders, by_gaps=by).cumsum(axis=1) for by in (False, True))
    for r, k in np.ndindex(maxima.shape):
        edges, x = graph.between(0, k + 1)
        times = np.argsort(orders[r])[edges] + 1
        assert maxima[r, k] == times.max(axis=1) @ x
        assert gaps[r, k] == np.ptp(times, axis=1) @ x / 2


@pytest.mark.parametrize("by_gaps", [False, True])
@pytest.mark.parametrize("n", [6, 7])
@pytest.mark.parametrize("family", FAMILIES)
def test_paths_have_mean_zero_over_all_orders(family, n, by_gaps):
    paths = shortfalls(ensemble(family, n), np.array(list(permutations(range(n)))), by_gaps=by_gaps)
    np.testing.assert_allclose(paths.mean(axis=0), 0, atol=1e-9)


def test_paths_have_the_covariance_of_a_brownian_bridge():
    orders = np.array(list(permutations(range(8))))
    paths = shortfalls(ensemble("matching", 8), orders, by_gaps=False) / path_scale(8)
    t = np.arange(1, 5) / 7
    np.testing.assert_allclose(np.cov(paths.T, bias=True), np.minimum.outer(t, t) - np.outer(t, t))
