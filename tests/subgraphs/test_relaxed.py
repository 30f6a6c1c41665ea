import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from gridscan_core import InputError
from gridscan_core.subgraphs.relaxed import MAX_RELAXED_ROWS, relaxed_ensemble
from tests.reference.matching import DISTANCES, generated, lightest_relaxed


@pytest.mark.parametrize("kind", DISTANCES)
def test_every_level_solves_the_linear_programme(kind):
    for matrix in generated(kind, [4, 5, 8, 11, 14, 25]):
        n = len(matrix)
        graph = relaxed_ensemble(matrix, n // 2)
        for degree in range(1, n // 2 + 1):
            edges, x = graph.between(0, degree)
            assert set(x) <= {0.5, 1}
            assert (edges[:, 0] < edges[:, 1]).all()
            assert np.bincount(edges.ravel(), x.repeat(2)).tolist() == [degree] * n
            weight = matrix[tuple(edges.T)] @ x
            assert weight == pytest.approx(
                lightest_relaxed(matrix, degree), rel=1e-7, abs=1e-12 * matrix.max()
            )


@pytest.mark.parametrize("kind", ["line", "non-metric", "repeated rows"])
def test_the_first_level_is_an_assignment_at_the_largest_size(kind):
    (matrix,) = generated(kind, [MAX_RELAXED_ROWS])
    edges, x = relaxed_ensemble(matrix, 1).between(0, 1)
    np.fill_diagonal(matrix, np.inf)
    assert matrix[tuple(edges.T)] @ x == pytest.approx(matrix[linear_sum_assignment(matrix)].sum() / 2)


def test_two_far_triangles_are_made_of_half_edges():
    matrix = np.kron([[1.0, 9.0], [9.0, 1.0]], np.ones((3, 3)))
    graph = relaxed_ensemble(matrix, 1).to_networkx()
    sides = [(0, 1), (0, 2), (1, 2), (3, 4), (3, 5), (4, 5)]
    assert sorted(graph.edges(data="weight")) == [(*side, 0.5) for side in sides]


def test_too_many_rows_are_refused():
    with pytest.raises(InputError, match="at most 1,000"):
        relaxed_ensemble(np.ones((1001, 1001)), 1)
