import numpy as np
import pytest

import gridscan_core as gs


def ensemble(n, p, subgraph="matching"):
    rows = np.random.default_rng(n).normal(size=(n, p))
    return gs.espm_test(rows, subgraph=subgraph, dependence="none", n_resamples=1).subgraph


def adjacency(graph, levels):
    matrix = np.zeros((len(graph.rows),) * 2, int)
    matrix[tuple(graph.edges[: graph.starts[levels]].T)] = 1
    return matrix + matrix.T


@pytest.mark.parametrize("n", [6, 40, 41])
def test_cycles_and_triangles(n):
    graph = ensemble(n, 2)
    found = gs.ensemble_structure(graph)
    for cycle in found.cycles:
        assert len(cycle) % 2 == 0
        assert adjacency(graph, 2)[cycle, np.roll(cycle, 1)].all()
    assert list(found.cycles) == sorted(found.cycles, key=len, reverse=True)
    if n % 2 == 0:
        assert sorted(row for cycle in found.cycles for row in cycle) == list(range(n))
    assert found.triangles == np.trace(np.linalg.matrix_power(adjacency(graph, 3), 3)) / 6


def test_fewer_dimensions_give_more_triangles():
    line, plane, space = (gs.ensemble_structure(ensemble(120, p)).triangles for p in (1, 3, 50))
    assert line > plane > space


@pytest.mark.parametrize(("n", "subgraph"), [(4, "matching"), (20, "trees"), (20, "relaxed")])
def test_anything_but_three_matchings_is_refused(n, subgraph):
    with pytest.raises(gs.InputError, match="three matchings"):
        gs.ensemble_structure(ensemble(n, 2, subgraph))
