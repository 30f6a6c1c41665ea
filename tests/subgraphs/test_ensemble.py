"""Every matching is the lightest on the edges that the earlier ones left."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from gridscan_core import InputError, matching_ensemble
from tests.reference.matching import DISTANCES, generated, lightest_by_enumeration, lightest_by_networkx


def check_ensemble(matrix, lightest, levels=None):
    """Check the form of all the matchings, and the weight of those at `levels`, or of all."""
    n, ensemble = len(matrix), matching_ensemble(matrix)
    assert ensemble.shape == (n // 2, n // 2, 2)
    unused = np.pad(matrix, (0, n % 2))  # an odd N has a dummy vertex, at distance 0 from all
    for level, pairs in enumerate(ensemble.tolist()):
        assert pairs == sorted(map(sorted, pairs))
        singles = set(range(n)).difference(*pairs)
        assert len(singles) == n % 2
        u, v = np.array(pairs + [[single, n] for single in singles]).T
        weight = unused[u, v].sum()
        assert np.isfinite(weight), "an edge was used twice"
        if levels is None or level in levels:
            assert weight == pytest.approx(lightest(unused), rel=1e-10, abs=0)
        unused[u, v] = unused[v, u] = np.inf


@pytest.mark.parametrize("kind", DISTANCES)
def test_small_ensembles_agree_with_enumeration(kind):
    for matrix in generated(kind, [2, 3, 4, 5] * 10 + [6, 7, 8, 9, 10] * 60 + [11, 12] * 10):
        check_ensemble(matrix, lightest_by_enumeration)


@pytest.mark.parametrize("kind", DISTANCES)
def test_larger_ensembles_agree_with_networkx(kind):
    for matrix in generated(kind, [15, 18, 21, 26]):
        check_ensemble(matrix, lightest_by_networkx)


@pytest.mark.parametrize("kind", DISTANCES)
def test_the_last_matching_is_right_after_the_candidate_edges_have_turned_over(kind):
    check_ensemble(generated(kind, [81])[0], lightest_by_networkx, levels=[39])


@pytest.mark.parametrize("kind", DISTANCES)
def test_the_solver_can_always_prove_its_answer(kind):
    # Too large for the oracles; a matching that the certificate rejects would raise an error.
    for matrix in generated(kind, [*range(30, 130, 3), 250]):
        ensemble = matching_ensemble(matrix)
        assert len(np.unique(ensemble @ [len(matrix), 1])) == (len(matrix) // 2) ** 2


def test_on_a_line_the_first_matching_pairs_neighbours():
    points = np.random.default_rng(0).normal(size=(600, 1))
    expected = sorted(map(sorted, points[:, 0].argsort().reshape(-1, 2).tolist()))
    assert matching_ensemble(cdist(points, points), 1)[0].tolist() == expected


@pytest.mark.parametrize("value", [0.0, 1.0])
def test_equal_distances(value):
    check_ensemble(np.full((10, 10), value), lightest_by_enumeration)


@pytest.mark.parametrize("unit", [1e-300, 1e-9, 3.0, 1e300])
def test_units_do_not_matter(unit):
    (matrix,) = generated("plane", [24])
    np.testing.assert_array_equal(matching_ensemble(matrix * unit), matching_ensemble(matrix))


def test_a_huge_distance_that_is_not_needed_costs_no_precision():
    (matrix,) = generated("plane", [12])
    matrix[0, 1] = matrix[1, 0] = 1e300
    check_ensemble(matrix, lightest_by_enumeration)


def test_fewer_matchings_are_the_first_of_all():
    (matrix,) = generated("plane", [30])
    np.testing.assert_array_equal(matching_ensemble(matrix, 4), matching_ensemble(matrix)[:4])


def test_rounding_between_the_halves_of_the_matrix_is_forgiven():
    (matrix,) = generated("plane", [12])
    uneven = matrix + 1e-9 * np.triu(matrix)
    np.testing.assert_array_equal(matching_ensemble(uneven), matching_ensemble(matrix))


@pytest.mark.parametrize(
    ("distances", "size", "message"),
    [
        (np.ones((3, 4)), None, "square"),
        ([[0]], None, "square"),
        (np.array(5.0), None, "square"),
        (None, None, "square"),
        ([[0, np.nan], [np.nan, 0]], None, "missing"),
        ([[0, np.inf], [np.inf, 0]], None, "infinite"),
        ([[0, -1], [-1, 0]], None, "negative"),
        ([[0, 1], [2, 0]], None, "symmetric"),
        (np.broadcast_to(1.0, (100_000, 100_000)), None, "at most 4,000"),
        (np.ones((6, 6)), 4, "from 1 to 3"),
    ],
)
def test_bad_input_is_refused(distances, size, message):
    with pytest.raises(InputError, match=message):
        matching_ensemble(distances, size)
