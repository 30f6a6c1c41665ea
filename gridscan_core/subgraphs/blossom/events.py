"""The queue of events: a binary heap that holds each node at most once, under its next event."""

from gridscan_core.compiled import inner
from gridscan_core.subgraphs.blossom.state import NEVER, NONE, Solver

# A key is `RANKS * time + rank`. On tied data a great many events fall due at once, so the one that adds
# a pair goes first, and the one that brings in more edges goes last.
AUGMENT, ORDINARY, WIDEN = 0, 1, 2
RANKS = 4


@inner
def schedule(s: Solver, node: int, key: int) -> None:
    """Make `key` the node's next event, in place of any other."""
    run = s.run[0]
    slot = s.nodes[node].slot
    if slot == NONE:
        if key == NEVER:
            return
        slot = run.queued
        run.queued += 1
    s.nodes[node].due = key
    _settle(s, node, slot)


@inner
def pop(s: Solver) -> int:
    """Move the clock to the earliest event, and return its node."""
    run = s.run[0]
    node = s.queue[0]
    run.now = s.nodes[node].due // RANKS
    s.nodes[node].due, s.nodes[node].slot = NEVER, NONE
    run.queued -= 1
    if run.queued > 0:
        _settle(s, s.queue[run.queued], 0)
    return node


@inner
def clear(s: Solver) -> None:
    run = s.run[0]
    for slot in range(run.queued):
        node = s.nodes[s.queue[slot]]
        node.due, node.slot = NEVER, NONE
    run.queued = 0


@inner
def _settle(s: Solver, node: int, slot: int) -> None:
    """Put `node` in the heap, starting from the hole at `slot` and moving it up or down."""
    nodes, queue, size = s.nodes, s.queue, s.run[0].queued
    key = nodes[node].due
    while slot > 0 and nodes[queue[(slot - 1) >> 1]].due > key:
        slot = _fill(s, slot, (slot - 1) >> 1)
    while 2 * slot + 1 < size:
        below = 2 * slot + 1
        if below + 1 < size and nodes[queue[below + 1]].due < nodes[queue[below]].due:
            below += 1
        if nodes[queue[below]].due >= key:
            break
        slot = _fill(s, slot, below)
    queue[slot] = node
    nodes[node].slot = slot


@inner
def _fill(s: Solver, hole: int, slot: int) -> int:
    s.queue[hole] = s.queue[slot]
    s.nodes[s.queue[hole]].slot = hole
    return slot
