"""Blossoms: making one from an odd cycle of the tree, and opening one again.

An odd ring can be matched through any one of its members, since the others then pair off round the ring.
That is why it can stand in for a single vertex, and why its inner pairs can wait until it opens.
"""

from gridscan_core.compiled import inner
from gridscan_core.subgraphs.blossom.state import INNER, NONE, Solver


@inner
def match(s: Solver, u: int, v: int) -> None:
    """Match the top nodes of u and v through the edge between these two."""
    nodes = s.nodes
    nodes[u].mate, nodes[v].mate = v, u
    nodes[nodes[u].top].base, nodes[nodes[v].top].base = u, v


@inner
def edge_to_parent(s: Solver, top: int) -> tuple[int, int]:
    """The tree edge from a top node towards the root: its own end, then the parent's."""
    node = s.nodes[top]
    if node.label == INNER:
        return node.via_inner, node.via_outer
    return node.base, s.nodes[node.base].mate


@inner
def make_blossom(s: Solver, u: int, v: int) -> int:
    """Wrap the cycle that the edge between OUTER vertices u and v closes. Labels are left to the caller."""
    nodes, run = s.nodes, s.run[0]
    fork = _common_ancestor(s, nodes[u].top, nodes[v].top)
    # The ring runs from the fork down to u, across to v, and up to the fork again.
    top = nodes[u].top
    while top != fork:
        own, above = edge_to_parent(s, top)
        _link(s, above, own)
        top = nodes[above].top
    _link(s, u, v)
    top = nodes[v].top
    while top != fork:
        own, above = edge_to_parent(s, top)
        _link(s, own, above)
        top = nodes[above].top

    run.spare -= 1
    number = s.spare[run.spare]
    blossom = nodes[number]
    blossom.child, blossom.base, blossom.dual = fork, nodes[fork].base, 0
    blossom.first, blossom.last = nodes[fork].first, nodes[fork].last
    member = nodes[fork].sibling
    while member != fork:
        nodes[blossom.last].next = nodes[member].first
        blossom.last = nodes[member].last
        member = nodes[member].sibling
    _make_top(s, number)
    return number


@inner
def open_blossom(s: Solver, number: int) -> None:
    """Make the members of a top blossom top nodes, and pair off all but the one that holds its base."""
    nodes, run = s.nodes, s.run[0]
    blossom = nodes[number]
    _make_top(s, blossom.child)
    member = nodes[blossom.child].sibling
    while member != blossom.child:
        _make_top(s, member)
        member = nodes[member].sibling

    holder = nodes[blossom.base].top
    nodes[holder].base = blossom.base
    member = nodes[holder].sibling
    while member != holder:
        match(s, nodes[member].link_here, nodes[member].link_there)
        member = nodes[nodes[member].sibling].sibling

    blossom.child = NONE
    s.spare[run.spare] = number
    run.spare += 1


@inner
def following(s: Solver, node: int, vertex: int) -> int:
    """The vertex after `vertex` among those of `node`, or NONE after the last."""
    return NONE if vertex == s.nodes[node].last else s.nodes[vertex].next


@inner
def _make_top(s: Solver, node: int) -> None:
    vertex = s.nodes[node].first
    while vertex != NONE:
        s.nodes[vertex].top = node
        vertex = following(s, node, vertex)


@inner
def _link(s: Solver, here: int, there: int) -> None:
    node = s.nodes[s.nodes[here].top]
    node.sibling, node.link_here, node.link_there = s.nodes[there].top, here, there


@inner
def _common_ancestor(s: Solver, a: int, b: int) -> int:
    """Where the paths from two top nodes to the root join. They step in turn, so neither goes far past."""
    nodes, run = s.nodes, s.run[0]
    run.stamp += 1
    root = nodes[nodes[a].root].top
    nodes[a].mark = nodes[b].mark = run.stamp
    while True:
        if a != root:
            a = nodes[edge_to_parent(s, a)[1]].top
            if nodes[a].mark == run.stamp:
                return a
            nodes[a].mark = run.stamp
        a, b = b, a
