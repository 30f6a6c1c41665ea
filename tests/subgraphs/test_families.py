"""Trees, greedy matchings and nearest neighbours, and what all subgraphs share."""

import networkx as nx
import numpy as np
import pytest

from gridscan_core import InputError
from gridscan_core.subgraphs.families import FAMILIES
from gridscan_core.subgraphs.shortcuts import greedy_matchings, nearest_neighbours
from gridscan_core.subgraphs.subgraph import Subgraph
from gridscan_core.subgraphs.trees import orthogonal_trees
from tests.reference.matching import DISTANCES, generated, graph_of, greedy


def levels_of(graph):
    return np.split(graph.edges, graph.starts[1:-1])


@pytest.mark.parametrize("kind", DISTANCES)
def test_each_tree_is_the_lightest_left_and_they_end_when_none_is(kind):
    for matrix in generated(kind, [2, 3, 7, 12, 25]):
        n, unused = len(matrix), graph_of(matrix)
        for edges in levels_of(orthogonal_trees(matrix, n)):
            tree = unused.edge_subgraph(map(tuple, edges.tolist()))
            assert len(tree) == n
            assert nx.is_tree(tree)
            least = nx.minimum_spanning_tree(unused).size("weight")
            assert tree.size("weight") == pytest.approx(least, rel=1e-12, abs=0)
            unused.remove_edges_from(edges.tolist())
        assert not nx.is_connected(unused)


def test_repeated_rows_have_more_than_one_tree():
    assert len(orthogonal_trees(np.zeros((20, 20)), 3)) == 3


@pytest.mark.parametrize("kind", DISTANCES)
def test_greedy_matchings_are_those_made_one_after_another(kind):
    for matrix in generated(kind, [4, 7, 12, 31]):
        for size in (1, len(matrix) // 2):
            found = [set(map(tuple, edges.tolist())) for edges in levels_of(greedy_matchings(matrix, size))]
            assert found == greedy(matrix, size)


@pytest.mark.parametrize("kind", DISTANCES)
def test_level_k_joins_each_row_to_its_kth_nearest(kind):
    (matrix,) = generated(kind, [21])
    graph = nearest_neighbours(matrix, 5)
    assert len({tuple(edge) for edge in graph.edges.tolist() if edge[0] != edge[1]}) == 5 * 21
    for k, edges in enumerate(levels_of(graph), 1):
        assert edges[:, 0].tolist() == list(range(21))
        np.testing.assert_array_equal(matrix[tuple(edges.T)], np.sort(matrix)[:, k])


def test_tied_neighbours_make_no_hubs():
    assert set(np.bincount(nearest_neighbours(np.zeros((20, 20)), 3).edges[:, 1])) == {3}


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
def test_a_full_ensemble_has_about_half_of_all_edges_and_leaves_the_distances_alone(family):
    (matrix,) = generated("plane", [40])
    matrix.flags.writeable = False
    graph = family.build(matrix, family.levels(40), None)
    assert graph.halves.sum() / 2 == pytest.approx(40 * 39 / 4, rel=0.05)


def test_levels_add_up_and_keep_the_users_row_numbers():
    levels = [np.array([[0, 1], [1, 0], [2, 1]]), np.array([[2, 1], [0, 2]])]
    graph = Subgraph.of(4, levels, np.array([1, 1, 1, -1, 1])).renamed(np.array([7, 3, 5, 9]))
    assert sorted(graph.to_networkx(1).edges(data="weight")) == [(3, 5, 0.5), (3, 7, 1)]
    assert sorted(graph.to_networkx().edges(data="weight")) == [(3, 7, 1), (5, 7, 0.5)]
    assert list(graph.to_networkx()) == [3, 5, 7, 9]
    with pytest.raises(InputError, match="levels"):
        graph.to_networkx(-1)
