"""The few edges that the search looks at.

Each vertex has a *cap*, and an edge that is not a candidate weighs at least the sum of its ends' caps. So
while every dual stays under its cap, no such edge can have negative slack, and the search may ignore it.
When a dual reaches its cap, `widen` admits that vertex's next few edges and lifts the cap.

The search therefore never runs out of edges and never has to start again. Candidates and caps carry over
from one matching to the next, so a vertex reads its whole row of weights only once in several matchings.
"""

import numpy as np

from gridscan_core.compiled import inner
from gridscan_core.subgraphs.blossom.state import ABSENT, NONE, UNLIMITED, Solver

FEWEST, MOST = 6, 24  # about how many edges are admitted at once; more for a vertex that has needed many
GROUPS = 32  # at least MOST
CROWDED = 32  # candidates, beyond which a vertex starts the next matching without them
INDEX_BITS = 12  # enough to number the vertices


@inner
def widen(s: Solver, u: int) -> None:
    """Admit the edges that hold down u's cap, and lift it as far as the remaining ones allow."""
    row, caps, keys = s.weights[u], s.caps, s.scratch[0]
    _rank(s, u, keys)
    last = _about_kth(keys[: len(row)], min(max(FEWEST, s.nodes[u].degree // 3), MOST), s.scratch[1])
    for v in range(len(row)):
        if keys[v] <= last:
            _append(s, u, v)
            _append(s, v, u)
    cap = UNLIMITED
    for v in range(len(row)):
        cap = min(cap, row[v] - caps[v] if (last < keys[v]) & (keys[v] < ABSENT) else UNLIMITED)
    caps[u] = cap


@inner
def _rank(s: Solver, u: int, keys: np.ndarray) -> None:
    """Give each edge of u that is no candidate a key: the less room it leaves for u's cap, the lower.

    Between near ties an unmatched partner wins, and then the next vertex after u. Counting from 0 instead,
    all tied vertices would court the same few partners.
    """
    row, caps = s.weights[u], s.caps
    for v in range(len(row)):
        room, taken = (row[v] - caps[v]) >> (INDEX_BITS + 1), s.nodes[v].mate != NONE
        keys[v] = ((2 * room + taken) << INDEX_BITS) + ((v - u) & (2**INDEX_BITS - 1))
    for k in range(s.nodes[u].degree):
        keys[s.edges[u, k].to] = ABSENT


@inner
def _about_kth(keys: np.ndarray, k: int, least: np.ndarray) -> int:
    """The k-th least key or one a little after it: the k-th of the least keys of a few groups.

    Unlike an exact selection, this takes no branches, and so a fraction of the time.
    """
    groups = min(GROUPS, len(keys))
    for g in range(groups):
        least[g] = keys[g]
    for start in range(groups, len(keys), groups):
        part = keys[start:]
        for g in range(min(groups, len(part))):
            least[g] = min(least[g], part[g])
    kth = ABSENT // 2
    for g in range(groups):
        below = 0
        for other in range(groups):
            below += least[other] < least[g]
        kth = min(kth, least[g] if below >= k - 1 else kth)
    return kth


@inner
def _append(s: Solver, u: int, v: int) -> None:
    edge = s.edges[u, s.nodes[u].degree]
    edge.to, edge.weight = v, s.weights[u, v]
    s.nodes[u].degree += 1


@inner
def use_up(s: Solver, u: int, v: int) -> None:
    """Take the edge to v away from u for good."""
    s.weights[u, v] = ABSENT
    s.nodes[u].degree -= 1
    last = s.edges[u, s.nodes[u].degree]
    for k in range(s.nodes[u].degree):
        if s.edges[u, k].to == v:
            s.edges[u, k].to, s.edges[u, k].weight = last.to, last.weight
            return


@inner
def narrow(s: Solver) -> None:
    """Between matchings, lower the caps of crowded vertices, and drop the edges that need no watching."""
    for u in range(len(s.weights)):
        if s.nodes[u].degree > CROWDED:
            s.caps[u] = s.nodes[u].dual
    for u in range(len(s.weights)):
        row, kept = s.edges[u], 0
        for k in range(s.nodes[u].degree):
            to, weight = row[k].to, row[k].weight
            row[kept].to, row[kept].weight = to, weight
            kept += weight < s.caps[u] + s.caps[to]
        s.nodes[u].degree = kept
