"""The search for paths between unmatched vertices, along tight edges that alternate with matched ones.

Every unmatched vertex is the root of a tree. A root is OUTER, a node reached over an unmatched edge is
INNER, and that node's mate is OUTER again. As the clock runs, OUTER duals rise and INNER duals fall at the
same speed. Tree edges stay tight, while edges that leave an OUTER node lose slack. Five things can fall due:

    an edge to an UNSEEN node is tight          grow: that node and its mate join the tree
    an edge between two trees is tight          augment: flip the path between their roots, for one more pair
    an edge within one tree is tight            shrink the odd cycle that it closes to an OUTER blossom
    an INNER blossom's dual is down to 0        expand it, since z may not go negative
    an OUTER vertex's dual is up to its cap     widen its candidates
"""

from gridscan_core.compiled import inner
from gridscan_core.subgraphs.blossom import events
from gridscan_core.subgraphs.blossom.candidates import widen
from gridscan_core.subgraphs.blossom.forest import (
    fell,
    join_as_inner,
    join_as_outer,
    relabel,
    relabel_all,
    scan,
    scan_all,
    scan_forest,
)
from gridscan_core.subgraphs.blossom.nesting import edge_to_parent, make_blossom, match, open_blossom
from gridscan_core.subgraphs.blossom.state import INNER, NEVER, NONE, OUTER, UNLIMITED, UNSEEN, Solver

LARGE = 12  # a tree is large if it holds more than one in so many of the vertices


@inner
def match_all(s: Solver) -> bool:
    """From no pairs and duals that leave no slack negative, to a perfect matching. False if there is none."""
    nodes, n = s.nodes, len(s.weights)
    trees = _plant(s)
    while trees:
        number = events.pop(s)
        node = nodes[number]
        if s.run[0].now > UNLIMITED // 2:
            return False
        if number >= n:
            if node.label == INNER:
                _expand(s, number)
        elif node.label == OUTER and node.source == NONE:
            widen(s, number)
            scan(s, number)
        elif not _is_tight(s, number, node.source):
            scan(s, number)
        elif node.label == UNSEEN:
            _grow(s, node.source, number)
        elif nodes[node.source].root == node.root:
            _shrink(s, number, node.source)
            scan(s, number)
        else:
            _augment(s, number, node.source)
            trees -= 2
    return True


@inner
def _plant(s: Solver) -> int:
    """Pair off the vertices whose lightest edge leads to a free partner, and make roots of the others."""
    nodes, n = s.nodes, len(s.weights)
    s.run[0].now = 0
    for u in range(n):
        if nodes[u].mate == NONE:
            _pair_greedily(s, u)
        # Tied rows leave no room under the caps. Left unmatched, their trees would sprawl over all the ties.
        if nodes[u].mate == NONE and s.caps[u] == nodes[u].dual:
            widen(s, u)
            _pair_greedily(s, u)
    trees = 0
    for u in range(n):
        if nodes[u].mate == NONE:
            nodes[u].dual -= nodes[u].dual & 1
            relabel(s, u, OUTER, u)
            trees += 1
    scan_forest(s)
    return trees


@inner
def _pair_greedily(s: Solver, u: int) -> None:
    nodes, row = s.nodes, s.edges[u]
    best, partner = NEVER, NONE
    for k in range(nodes[u].degree):
        other = nodes[row[k].to]
        key = 2 * (row[k].weight - other.dual) + (other.mate != NONE)  # a free partner wins a tie
        best, partner = min(best, key), row[k].to if key < best else partner
    if best % 2 == 0 and best >> 1 <= s.caps[u] and partner != NONE:
        nodes[u].dual = best >> 1
        match(s, u, partner)


@inner
def _is_tight(s: Solver, vertex: int, source: int) -> bool:
    """Whether a vertex's event still stands. Since it was queued, either end may have changed its label."""
    node, other = s.nodes[vertex], s.nodes[source]
    if node.label == INNER or source == NONE or other.label != OUTER or other.top == node.top:
        return False
    return s.weights[vertex, source] == node.dual + other.dual + (node.label + OUTER) * s.run[0].now


@inner
def _grow(s: Solver, outer: int, vertex: int) -> None:
    nodes, root = s.nodes, s.nodes[outer].root
    join_as_inner(s, outer, vertex, root)
    base = nodes[nodes[vertex].top].base
    join_as_outer(s, nodes[nodes[base].mate].top, root)


@inner
def _augment(s: Solver, u: int, v: int) -> None:
    """Both roots get matched, so both trees go. Their blossoms stay, and the other trees may take them up."""
    _flip_path(s, u, v)
    _flip_path(s, v, u)
    felled, n, outer = fell(s, s.nodes[v].root, fell(s, s.nodes[u].root, 0)), len(s.weights), 0
    if LARGE * felled > n:
        for vertex in range(n):
            outer += s.nodes[vertex].label == OUTER
        if outer < felled:  # all events come from the trees that still stand, and those are quicker to scan
            scan_forest(s)
            return
    for k in range(felled):
        scan(s, s.scratch[2, k])


@inner
def _flip_path(s: Solver, outer: int, partner: int) -> None:
    """Give an OUTER vertex a new partner, and swap matched and unmatched edges from it back to its root."""
    nodes = s.nodes
    root = nodes[nodes[outer].root].top
    while True:
        top = nodes[outer].top
        old_partner = edge_to_parent(s, top)[1]
        nodes[outer].mate, nodes[top].base = partner, outer
        if top == root:
            return
        above = nodes[nodes[old_partner].top]
        outer, partner = above.via_outer, above.via_inner
        nodes[partner].mate, above.base = outer, partner


@inner
def _shrink(s: Solver, u: int, v: int) -> None:
    """Every member of the cycle can be reached in an even number of steps, one way round or the other."""
    nodes, root = s.nodes, s.nodes[u].root
    blossom = make_blossom(s, u, v)
    relabel(s, blossom, OUTER, root)
    member = nodes[blossom].child
    while True:
        if nodes[member].label == INNER:
            join_as_outer(s, member, root)
        if member >= len(s.weights):
            relabel(s, member, UNSEEN, root)
        member = nodes[member].sibling
        if member == nodes[blossom].child:
            return


@inner
def _expand(s: Solver, number: int) -> None:
    """Open an INNER blossom. The even way round its ring stays in the tree, and the odd way leaves it."""
    nodes, blossom, root = s.nodes, s.nodes[number], s.nodes[number].root
    relabel(s, number, UNSEEN, root)
    open_blossom(s, number)
    entry, holder = nodes[blossom.via_inner].top, nodes[blossom.base].top
    join_as_inner(s, blossom.via_outer, blossom.via_inner, root)

    steps, member = 0, holder
    while member != entry:
        steps, member = steps + 1, nodes[member].sibling
    forwards = steps % 2 == 1  # whether the even way from the entry to the base follows `sibling`
    start, end = (entry, holder) if forwards else (holder, entry)
    member = start
    while member != end:
        outer = nodes[member].sibling
        if forwards:
            join_as_inner(s, nodes[outer].link_here, nodes[outer].link_there, root)
        else:
            join_as_inner(s, nodes[member].link_there, nodes[member].link_here, root)
        relabel_all(s, outer, OUTER, root)
        member = nodes[outer].sibling
    _leave(s, start, end)


@inner
def _leave(s: Solver, start: int, end: int) -> None:
    """Of an opened ring, only the members from `start` to `end`, both INNER, stay in the tree."""
    member = s.nodes[end].sibling
    while member != start:
        relabel_all(s, member, UNSEEN, s.nodes[start].root)
        member = s.nodes[member].sibling
    member = s.nodes[start].sibling
    while member != start:
        scan_all(s, member)
        member = s.nodes[member].sibling
