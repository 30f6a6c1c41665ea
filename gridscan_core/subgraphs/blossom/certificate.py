"""The proof that a matching is a lightest one.

It reads only the weights, the matching and the duals, and looks at every unused edge, candidate or not.
A mistake anywhere else in the solver can therefore cause an error, but never a wrong matching.
"""

from typing import NamedTuple

import numpy as np

from gridscan_core.compiled import inner
from gridscan_core.subgraphs.blossom.state import ABSENT


class Duals(NamedTuple):
    vertex: np.ndarray  # Y(v)
    place: np.ndarray  # where each vertex stands in a line-up in which every blossom is one stretch
    blossoms: np.ndarray  # a row each: the stretch's start, its stop (exclusive), and z


@inner
def is_optimal(weights: np.ndarray, mates: np.ndarray, duals: Duals, scratch: np.ndarray) -> bool:
    """Whether the duals are a lower bound on all perfect matchings, and this one weighs just that."""
    gap = 0
    for u in range(len(mates)):
        v = mates[u]
        if v < 0 or mates[v] != u or weights[u, v] == ABSENT:
            return False
        if u < v:
            gap += weights[u, v] - duals.vertex[u] - duals.vertex[v]
    for b in range(len(duals.blossoms)):
        size, z = duals.blossoms[b, 1] - duals.blossoms[b, 0], duals.blossoms[b, 2]
        if z < 0 or size % 2 == 0:
            return False
        gap += (size - 1) * z
    for u in range(len(mates)):
        if not _row_has_slack(weights, u, duals, scratch):
            return False
    return gap == 0


@inner
def _row_has_slack(weights: np.ndarray, u: int, duals: Duals, shared: np.ndarray) -> bool:
    """Whether no edge from u to a later vertex has negative slack."""
    row, others, places = weights[u, u + 1 :], duals.vertex[u + 1 :], duals.place[u + 1 :]
    # Blossoms only add to the slack, so most rows pass without them, in one vectorised sweep.
    least = ABSENT
    for k in range(len(row)):
        least = min(least, row[k] - others[k])
    if least >= duals.vertex[u]:
        return True
    sum_blossoms(duals, duals.place[u], shared)
    least = ABSENT
    for k in range(len(row)):
        least = min(least, row[k] - others[k] + 2 * shared[np.uint64(places[k])])
    return least >= duals.vertex[u]


@inner
def sum_blossoms(duals: Duals, holding: int, out: np.ndarray) -> None:
    """For each place, the sum of z over its blossoms that also cover the place `holding`.

    If `holding` is negative, all its blossoms count.
    """
    for place in range(len(out)):
        out[place] = 0
    for b in range(len(duals.blossoms)):
        start, stop, z = duals.blossoms[b, 0], duals.blossoms[b, 1], duals.blossoms[b, 2]
        if holding < 0 or start <= holding < stop:
            out[start] += z
            out[stop] -= z
    total = 0
    for place in range(len(out)):
        total += out[place]
        out[place] = total
