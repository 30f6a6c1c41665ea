"""The certificate accepts a true proof, and each way of being wrong makes it fail."""

import numpy as np
import pytest
from numba import njit

from gridscan_core.subgraphs.blossom import ABSENT, new_solver, next_matchings
from gridscan_core.subgraphs.blossom.certificate import Duals, is_optimal

# Two triangles with sides of 2, which lie 10 apart. One pair has to cross, so the least weight is 14.
WEIGHTS = np.kron([[2, 10], [10, 2]], np.ones((3, 3), np.int64))
np.fill_diagonal(WEIGHTS, ABSENT)
PROOF = {"mates": [1, 0, 3, 2, 5, 4], "vertex": [5] * 6, "blossoms": [[0, 3, 4], [3, 6, 4]]}


@njit
def _from_python(weights, mates, duals, scratch):
    return is_optimal(weights, mates, duals, scratch)


def accepts(mates, vertex, blossoms, edges=(), place=range(6)):
    weights = WEIGHTS.copy()
    for u, v, weight in edges:
        weights[u, v] = weights[v, u] = weight
    duals = Duals(np.array(vertex), np.array(place), np.array(blossoms, np.int64).reshape(-1, 3))
    return _from_python(weights, np.array(mates), duals, np.empty(7, np.int64))


def test_a_true_proof_is_accepted():
    assert accepts(**PROOF)
    assert accepts(**PROOF, place=[4, 3, 5, 1, 2, 0])


@pytest.mark.parametrize(
    "fault",
    [
        pytest.param({"mates": [3, 4, 5, 0, 1, 2]}, id="a heavier matching"),
        pytest.param({"mates": [1, 0, -1, -1, 5, 4]}, id="unmatched vertices"),
        pytest.param({"mates": [1, 0, 3, 2, 5, 0]}, id="mates that disagree"),
        pytest.param({"edges": [(2, 3, ABSENT)]}, id="an edge that is used up"),
        pytest.param({"edges": [(0, 5, 8)]}, id="a lighter edge between blossoms"),
        pytest.param({"edges": [(3, 5, 0)]}, id="a lighter edge inside a blossom"),
        pytest.param({"vertex": [1] * 6, "blossoms": []}, id="a bound that is too low"),
        pytest.param({"vertex": [6, 4, 5, 5, 5, 5]}, id="the right bound from duals that are not feasible"),
        pytest.param({"place": [0, 1, 3, 2, 4, 5]}, id="blossoms around the wrong vertices"),
        pytest.param({"blossoms": [[0, 3, 5], [0, 3, -1], [3, 6, 4]]}, id="a negative dual"),
        pytest.param(
            {"edges": [(0, 1, 0)], "vertex": [5] * 6, "blossoms": [[0, 3, 4], [3, 6, 4], [0, 2, 2]]},
            id="an even blossom",
        ),
    ],
)
def test_a_false_proof_is_rejected(fault):
    assert not accepts(**(PROOF | fault))


def test_the_solver_raises_when_no_matching_is_left():
    star = np.full((4, 4), ABSENT)
    star[0, 1:] = star[1:, 0] = 2
    with pytest.raises(RuntimeError, match="No perfect matching"):
        next_matchings(new_solver(star), 1)
