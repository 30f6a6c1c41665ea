from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

import gridscan_core as gs
from tests.reference.matching import graph_of

BOTH = pytest.mark.parametrize("test", [gs.crossmatch_test, gs.mst_test])


def counts_under_all_labellings(edges, rows, k):
    return np.array([sum((i in g) != (j in g) for i, j in edges) for g in combinations(rows, k)])


@pytest.mark.parametrize(("n", "k"), [(10, 5), (12, 4), (11, 4), (11, 6)])
def test_crossmatch_against_all_labellings(n, k):
    rows = gs.simulate_stream(n, 2, start=k, rng=k).values
    pairs = nx.min_weight_matching(graph_of(cdist(rows, rows)))
    matched = sorted(row for pair in pairs for row in pair)
    null = counts_under_all_labellings(pairs, matched, sum(row < k for row in matched))
    result = gs.crossmatch_test(rows, np.arange(n) < k, standardize=False)
    assert result.statistic == null[0]
    assert (result.pvalue, result.expected) == pytest.approx((np.mean(null <= null[0]), null.mean()))
    np.testing.assert_allclose(result.law, np.bincount(null, minlength=n // 2 + 1) / len(null))


@pytest.mark.parametrize("n_trees", [1, 3])
def test_trees_against_all_labellings(n_trees):
    rows = gs.simulate_stream(12, 2, start=5).values
    unused, edges = graph_of(cdist(rows, rows)), []
    for _ in range(n_trees):
        edges += nx.minimum_spanning_tree(unused).edges
        unused.remove_edges_from(edges)
    null = counts_under_all_labellings(edges, range(12), 5)
    result = gs.mst_test(rows, np.arange(12) < 5, n_trees=n_trees, standardize=False, n_resamples=9999)
    assert (result.statistic, result.expected) == pytest.approx((null[0], null.mean()))
    assert result.pvalue == pytest.approx(np.mean(null <= null[0]), abs=0.015)
    assert result.law @ np.arange(len(result.law)) == pytest.approx(null.mean(), rel=0.01)


def test_on_a_line_the_tree_counts_runs():
    assert gs.mst_test(np.arange(10.0) ** 2, list("aabbbabbaa")).statistic == 5 - 1


def test_it_says_how_many_trees_there_are():
    star = np.vstack([np.zeros(5), np.eye(5)])  # the first tree takes all the edges of the hub
    with pytest.raises(gs.InputError, match="only 1 orthogonal"):
        gs.mst_test(star, list("aaabbb"), n_trees=2, standardize=False)


@BOTH
def test_sorted_groups_of_tied_rows_raise_no_alarm(test):
    rows = np.random.default_rng(0).integers(3, size=200)
    assert test(rows, np.arange(200) < 100).pvalue > 0.01


@BOTH
def test_separate_groups_are_told_apart(test):
    result = test(gs.simulate_stream(40, effect=9.0).values, ["before"] * 20 + ["after"] * 20)
    assert result.pvalue <= 0.001
    assert result.names == ("before", "after")


@BOTH
def test_rows_without_a_label_or_a_value_are_left_out(test):
    rows, groups = gs.simulate_stream(24, 2).values, np.array(list("ab") * 12, object)
    expected = test(np.delete(rows, [3, 8], axis=0), np.delete(groups, [3, 8]))
    rows[3, 0], groups[8] = np.nan, None
    result = test(rows, groups)
    assert (result.statistic, result.pvalue) == (expected.statistic, expected.pvalue)
    assert set(result.graph()) == set(range(24)) - {3, 8}


def test_correlated_rows_are_judged_by_the_resamples_that_are_shown():
    rows = gs.simulate_stream(120, effect=0.0, autocorrelation=0.8).values
    result = gs.crossmatch_test(rows, np.arange(120) < 60, dependence="auto")
    assert result.data.null.block > 1
    assert result.pvalue == (1 + np.sum(result.null_distribution <= result.statistic)) / 1000


def test_distances_within_and_between():
    rows = gs.simulate_stream(9, 2).values
    found = gs.mst_test(rows, list("aaaabbbbb"), standardize=False).distance_samples()
    expected = pdist(rows[:4]), pdist(rows[4:]), cdist(rows[:4], rows[4:]).ravel()
    for distances, truth in zip(found, expected, strict=True):
        np.testing.assert_allclose(distances, truth)


@BOTH
@pytest.mark.parametrize(
    ("groups", "message"),
    [
        (list("aaaaaa"), "two different labels"),
        (list("aabbcc"), "two different labels"),
        (list("aabb"), "6 rows but 4"),
        (list("abbbbb"), "at least 2"),
        ("aaabbb", "one label for each row"),
        ([[0], [0, 1]], "one label for each row"),
    ],
)
def test_bad_groups_are_refused(test, groups, message):
    with pytest.raises(gs.InputError, match=message):
        test(np.arange(6.0), groups)
