"""The few edges that the search looks at.

Each vertex has a *cap*, and an edge that is not a candidate weighs at least the sum of its ends' caps. So
while every dual stays under its cap, no such edge can have negative slack, and the search may ignore it.
When a dual reaches its cap, `widen` admits that vertex's next few edges and lifts the cap.

The search therefore never runs out of edges and never has to start again. Candidates and caps carry over
from one matching to the next, so a vertex reads its whole row of weights only once in several matchings.
"""

from gridscan_core.compiled import inner
from gridscan_core.subgraphs.blossom.state import ABSENT, UNLIMITED, Solver

FEWEST, MOST = 6, 32  # edges admitted at once; more for a vertex that has needed many already
CROWDED = 64


@inner
def widen(s: Solver, u: int) -> None:
    """Admit the edges that hold down u's cap, and lift it as far as the remaining ones allow."""
    n = len(s.weights)
    room, row, caps = s.scratch[0], s.weights[u], s.caps
    for v in range(n):
        room[v] = row[v] - caps[v]  # the highest cap for u that this edge allows
    degree = s.nodes[u].degree
    for k in range(degree):
        room[s.edges[u, k].to] = ABSENT
    wanted = min(max(FEWEST, degree // 4), MOST)
    found = _least(s, u, wanted + 1)
    for k in range(min(found, wanted)):
        v = s.scratch[1, k]
        _append(s, u, v)
        _append(s, v, u)
    caps[u] = room[s.scratch[1, wanted]] if found > wanted else UNLIMITED


@inner
def _least(s: Solver, u: int, wanted: int) -> int:
    """List in `scratch[1]`, in order, the vertices with the least room. Returns how many there are."""
    n = len(s.weights)
    room, best = s.scratch[0], s.scratch[1]
    found, worst = 0, ABSENT // 2
    # Starting after u spreads ties evenly. From 0, all tied vertices would court the same few partners.
    for step in range(u + 1, u + n):
        v = step if step < n else step - n
        if room[v] < worst:
            found = min(found + 1, wanted)
            k = found - 1
            while k > 0 and room[best[k - 1]] > room[v]:
                best[k] = best[k - 1]
                k -= 1
            best[k] = v
            if found == wanted:
                worst = room[best[found - 1]]
    return found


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
    """Between matchings, bring down the caps of crowded vertices, and drop the edges that then need no watching."""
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
