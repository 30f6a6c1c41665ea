"""The outline: match every vertex, prove it, take the edges out, and start again from the same duals."""

import numpy as np

from gridscan_core.compiled import inner, kernel
from gridscan_core.subgraphs.blossom.candidates import narrow, use_up
from gridscan_core.subgraphs.blossom.certificate import Duals, is_optimal, sum_blossoms
from gridscan_core.subgraphs.blossom.nesting import following, open_blossom
from gridscan_core.subgraphs.blossom.search import match_all
from gridscan_core.subgraphs.blossom.state import NONE, Solver


def next_matchings(solver: Solver, count: int) -> np.ndarray:
    """The next `count` lightest perfect matchings on unused edges, as each vertex's mate: (count, n)."""
    n = len(solver.weights)
    mates = np.empty((count, n), np.int64)
    room = Duals(np.empty(n, np.int64), np.empty(n, np.int64), np.empty((n // 2, 3), np.int64))
    if not _solve(solver, mates, room):
        raise RuntimeError("No perfect matching could be found and proved. This is a fault in gridscan.")
    return mates


@kernel
def _solve(s: Solver, matchings: np.ndarray, room: Duals) -> bool:
    for k in range(len(matchings)):
        mates = matchings[k]
        if not match_all(s):
            return False
        duals = Duals(room.vertex, room.place, room.blossoms[: _read_duals(s, room)])
        _read_mates(s, mates)
        if not is_optimal(s.weights, mates, duals, s.scratch[0]):
            return False
        _start_again(s, mates, duals)
    return True


@inner
def _read_duals(s: Solver, room: Duals) -> int:
    """Write the duals into `room` as the certificate wants them. Returns the number of blossoms."""
    nodes, n = s.nodes, len(s.weights)
    placed = 0
    for u in range(n):
        room.vertex[u] = nodes[u].dual
        top = nodes[u].top
        vertex = u if nodes[top].first == u else NONE
        while vertex != NONE:
            room.place[vertex] = placed
            placed += 1
            vertex = following(s, top, vertex)
    count = 0
    for number in range(n, len(nodes)):
        blossom = nodes[number]
        if blossom.child != NONE and blossom.dual != 0:
            room.blossoms[count, 0] = room.place[blossom.first]
            room.blossoms[count, 1] = room.place[blossom.last] + 1
            room.blossoms[count, 2] = blossom.dual
            count += 1
    return count


@inner
def _read_mates(s: Solver, mates: np.ndarray) -> None:
    for vertex in range(len(mates)):
        while s.nodes[vertex].top != vertex:
            open_blossom(s, s.nodes[vertex].top)
        mates[vertex] = s.nodes[vertex].mate


@inner
def _start_again(s: Solver, mates: np.ndarray, duals: Duals) -> None:
    """Unmatch everything. Taking each blossom's z off its vertices leaves no slack smaller than it was."""
    held = s.scratch[0]
    sum_blossoms(duals, NONE, held)
    for vertex in range(len(mates)):
        use_up(s, vertex, mates[vertex])
        s.nodes[vertex].mate = NONE
        s.nodes[vertex].dual -= held[duals.place[vertex]]
    narrow(s)
