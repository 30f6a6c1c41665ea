"""Which nodes are in which tree, and when each one's next event falls due."""

from gridscan_core.compiled import inner
from gridscan_core.subgraphs.blossom.events import AUGMENT, ORDINARY, RANKS, WIDEN, clear, schedule
from gridscan_core.subgraphs.blossom.nesting import following
from gridscan_core.subgraphs.blossom.state import INNER, NEVER, NONE, OUTER, UNSEEN, Solver


@inner
def relabel(s: Solver, number: int, label: int, root: int) -> None:
    """Put one node in the tree of `root`, or take it out. Its dual changes speed but keeps its value."""
    nodes, node = s.nodes, s.nodes[number]
    if node.label == UNSEEN and label != UNSEEN:
        node.root, node.before, node.after = root, root, number if number == root else nodes[root].after
        nodes[root].after = nodes[node.after].before = number
    elif node.label != UNSEEN and label == UNSEEN:
        nodes[node.before].after, nodes[node.after].before = node.after, node.before
    node.dual += (node.label - label) * s.run[0].now
    node.label = label


@inner
def relabel_all(s: Solver, node: int, label: int, root: int) -> None:
    """The same for a node and all its vertices."""
    if node >= len(s.weights):
        relabel(s, node, label, root)
    vertex = s.nodes[node].first
    while vertex != NONE and s.nodes[vertex].label != label:  # if one has the label already, all have
        relabel(s, vertex, label, root)
        vertex = following(s, node, vertex)


@inner
def join_as_inner(s: Solver, outer: int, vertex: int, root: int) -> None:
    top = s.nodes[vertex].top
    s.nodes[top].via_outer, s.nodes[top].via_inner = outer, vertex
    relabel_all(s, top, INNER, root)
    if top >= len(s.weights):
        schedule(s, top, RANKS * s.nodes[top].dual + ORDINARY)


@inner
def join_as_outer(s: Solver, node: int, root: int) -> None:
    relabel_all(s, node, OUTER, root)
    scan_all(s, node)


@inner
def fell(s: Solver, root: int, out: int) -> int:
    """Take a tree out of the forest. Lists its vertices in `scratch[2]` from `out` on; returns the end."""
    while True:
        number = s.nodes[root].after
        relabel(s, number, UNSEEN, root)
        if number < len(s.weights):
            s.scratch[2, out] = number
            out += 1
        if number == root:
            return out


@inner
def scan_forest(s: Solver) -> None:
    """Forget all events, and work them out afresh."""
    clear(s)
    for number in range(len(s.nodes)):
        if number < len(s.weights) and s.nodes[number].label == OUTER:
            _scan_outer(s, number)
        elif number >= len(s.weights) and s.nodes[number].label == INNER:
            schedule(s, number, RANKS * s.nodes[number].dual + ORDINARY)


@inner
def scan_all(s: Solver, node: int) -> None:
    vertex = s.nodes[node].first
    while vertex != NONE and s.nodes[vertex].label != INNER:
        scan(s, vertex)
        vertex = following(s, node, vertex)


@inner
def scan(s: Solver, vertex: int) -> None:
    """Work out a vertex's next event afresh. An INNER vertex has none: its edges gain slack or keep it."""
    if s.nodes[vertex].label == OUTER:
        _scan_outer(s, vertex)
    elif s.nodes[vertex].label == UNSEEN:
        _scan_unseen(s, vertex)


@inner
def _scan_outer(s: Solver, u: int) -> None:
    """An edge to an UNSEEN vertex is offered to that vertex as its event. The other events are u's own.

    An edge between OUTER nodes loses slack at both ends. All roots start with even duals, and tight edges
    pass the parity on, so halving its slack is exact.
    """
    nodes, row = s.nodes, s.edges[u]
    dual, top, root = nodes[u].dual, nodes[u].top, nodes[u].root
    best, source = RANKS * (s.caps[u] - dual) + WIDEN, NONE
    for k in range(nodes[u].degree):
        v = row[k].to
        other = nodes[v]
        slack = row[k].weight - dual - other.dual  # as it would have been at time 0
        if (other.label == UNSEEN) & (RANKS * slack + ORDINARY < other.due):
            other.source = u
            schedule(s, v, RANKS * slack + ORDINARY)
        key = RANKS * (slack >> 1) + (ORDINARY if other.root == root else AUGMENT)
        key = key if (other.label == OUTER) & (other.top != top) else NEVER
        best, source = min(best, key), v if key < best else source
    nodes[u].source = source
    schedule(s, u, best)


@inner
def _scan_unseen(s: Solver, v: int) -> None:
    nodes, row = s.nodes, s.edges[v]
    best, source = NEVER, NONE
    for k in range(nodes[v].degree):
        other = nodes[row[k].to]
        key = RANKS * (row[k].weight - nodes[v].dual - other.dual) + ORDINARY
        key = key if other.label == OUTER else NEVER
        best, source = min(best, key), row[k].to if key < best else source
    nodes[v].source = source
    schedule(s, v, best)
