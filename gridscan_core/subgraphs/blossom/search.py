"""One search: from an unmatched vertex to another, along tight edges that alternate with matched ones.

The search grows a tree. Its root is OUTER, a node reached over an unmatched edge is INNER, and that node's
mate is OUTER again. As the clock runs, OUTER duals rise and INNER duals fall at the same speed. Tree edges
stay tight, while edges that leave an OUTER node lose slack. Five things can fall due:

    an edge to an unmatched vertex is tight     flip the path to the root: one more pair, and done
    an edge to another UNSEEN node is tight     grow: that node and its mate join the tree
    an edge between OUTER nodes is tight        shrink the odd cycle that it closes to an OUTER blossom
    an INNER blossom's dual is down to 0        expand it, since z may not go negative
    an OUTER vertex's dual is up to its cap     widen its candidates
"""

from gridscan_core.compiled import inner
from gridscan_core.subgraphs.blossom import events
from gridscan_core.subgraphs.blossom.candidates import widen
from gridscan_core.subgraphs.blossom.events import FINISH, ORDINARY, RANKS, WIDEN
from gridscan_core.subgraphs.blossom.nesting import (
    edge_to_parent,
    following,
    make_blossom,
    match,
    open_blossom,
)
from gridscan_core.subgraphs.blossom.state import INNER, NEVER, NONE, OUTER, UNLIMITED, UNSEEN, Solver


@inner
def search(s: Solver, root: int) -> bool:
    """Match `root`, keeping every matched vertex matched. False if there is no perfect matching."""
    nodes, run = s.nodes, s.run[0]
    events.clear(s)
    run.root = root
    nodes[root].mate = root  # no longer a place where a search can end
    _join_as_outer(s, root)
    while True:
        number = events.pop(s)
        node = nodes[number]
        if run.now > UNLIMITED // 2:
            return False
        # An event can be overtaken: its node has changed label, or its edge now lies inside a blossom.
        if number >= len(s.weights):
            if node.label == INNER:
                _expand(s, number)
        elif node.label == OUTER:
            if node.source == NONE:
                widen(s, number)
            elif nodes[node.source].top != node.top:
                _shrink(s, number, node.source)
            _scan_outer(s, number)
        elif node.label == UNSEEN:
            if node.mate == NONE:
                break
            _join_as_inner(s, node.source, number)
            _join_as_outer(s, nodes[nodes[nodes[node.top].base].mate].top)
    _flip_path(s, node.source, number)
    _stop_duals(s)
    return True


@inner
def _flip_path(s: Solver, outer: int, other: int) -> None:
    """Swap matched and unmatched edges from the unmatched vertex `other` back to the root."""
    nodes = s.nodes
    while nodes[outer].top != nodes[s.run[0].root].top:
        above = nodes[nodes[edge_to_parent(s, nodes[outer].top)[1]].top]
        match(s, outer, other)
        outer, other = above.via_outer, above.via_inner
    match(s, outer, other)


@inner
def _shrink(s: Solver, u: int, v: int) -> None:
    """Every member of the cycle can be reached in an even number of steps, one way round or the other."""
    nodes = s.nodes
    blossom = make_blossom(s, u, v)
    _relabel(s, blossom, OUTER)
    member = nodes[blossom].child
    while True:
        if nodes[member].label == INNER:
            _join_as_outer(s, member)
        if member >= len(s.weights):
            _relabel(s, member, UNSEEN)
        member = nodes[member].sibling
        if member == nodes[blossom].child:
            return


@inner
def _expand(s: Solver, number: int) -> None:
    """Open an INNER blossom. The even way round its ring stays in the tree, and the odd way leaves it."""
    nodes = s.nodes
    blossom = nodes[number]
    _relabel_all(s, number, UNSEEN)
    open_blossom(s, number)
    entry, holder = nodes[blossom.via_inner].top, nodes[blossom.base].top
    _join_as_inner(s, blossom.via_outer, blossom.via_inner)

    steps, member = 0, holder
    while member != entry:
        steps, member = steps + 1, nodes[member].sibling
    forwards = steps % 2 == 1  # whether the even way from the entry to the base follows `sibling`
    member, end = (entry, holder) if forwards else (holder, entry)
    while member != end:
        outer = nodes[member].sibling
        if forwards:
            _join_as_inner(s, nodes[outer].link_here, nodes[outer].link_there)
        else:
            _join_as_inner(s, nodes[member].link_there, nodes[member].link_here)
        _relabel_all(s, outer, OUTER)
        member = nodes[outer].sibling

    vertex = blossom.first
    while vertex != NONE:
        if nodes[vertex].label == OUTER:
            _scan_outer(s, vertex)
        elif nodes[vertex].label == UNSEEN:
            _scan_unseen(s, vertex)
        vertex = following(s, number, vertex)


@inner
def _join_as_inner(s: Solver, outer: int, vertex: int) -> None:
    top = s.nodes[vertex].top
    s.nodes[top].via_outer, s.nodes[top].via_inner = outer, vertex
    _relabel_all(s, top, INNER)
    if top >= len(s.weights):
        events.schedule(s, top, RANKS * s.nodes[top].dual + ORDINARY)


@inner
def _join_as_outer(s: Solver, node: int) -> None:
    _relabel_all(s, node, OUTER)
    vertex = s.nodes[node].first
    while vertex != NONE:
        _scan_outer(s, vertex)
        vertex = following(s, node, vertex)


@inner
def _scan_outer(s: Solver, u: int) -> None:
    """Work out when each of an OUTER vertex's edges will be tight, and queue what comes first.

    An edge to an UNSEEN vertex is that vertex's event. An edge to another OUTER node is u's own, and loses
    slack at both ends; tight edges keep all the tree's duals at one parity, so the halving is exact.
    """
    nodes, run, row = s.nodes, s.run[0], s.edges[u]
    dual, top = nodes[u].dual, nodes[u].top
    own_key, own_source = RANKS * (s.caps[u] - dual) + WIDEN, NONE
    for k in range(nodes[u].degree):
        v = row[k].to
        other = nodes[v]
        slack = row[k].weight - dual - other.dual  # as it would have been at time 0
        if other.label == UNSEEN:
            key = RANKS * slack + (FINISH if other.mate == NONE else ORDINARY)
            if key < min(other.due, run.deadline):
                other.source = u
                events.schedule(s, v, key)
                if other.mate == NONE:
                    run.deadline = key
        elif other.label == OUTER and other.top != top:
            key = RANKS * (slack >> 1) + ORDINARY
            if key < own_key:
                own_key, own_source = key, v
    nodes[u].source = own_source
    events.schedule(s, u, own_key)


@inner
def _scan_unseen(s: Solver, v: int) -> None:
    """Find the first edge by which the tree will win back a vertex that has just left it."""
    nodes, row = s.nodes, s.edges[v]
    best = NEVER
    for k in range(nodes[v].degree):
        other = nodes[row[k].to]
        key = RANKS * (row[k].weight - nodes[v].dual - other.dual) + ORDINARY
        if other.label == OUTER and key < best:
            best, nodes[v].source = key, row[k].to
    events.schedule(s, v, best)


@inner
def _relabel(s: Solver, number: int, label: int) -> None:
    """Change the speed of a dual without changing its present value."""
    node, run = s.nodes[number], s.run[0]
    node.dual += (node.label - label) * run.now
    node.label = label
    if not node.listed:
        node.listed = 1
        s.labelled[run.labelled] = number
        run.labelled += 1


@inner
def _relabel_all(s: Solver, node: int, label: int) -> None:
    _relabel(s, node, label)
    vertex = s.nodes[node].first
    while vertex != NONE:
        _relabel(s, vertex, label)
        vertex = following(s, node, vertex)


@inner
def _stop_duals(s: Solver) -> None:
    run = s.run[0]
    for k in range(run.labelled):
        _relabel(s, s.labelled[k], UNSEEN)
        s.nodes[s.labelled[k]].listed = 0
    run.labelled = 0
