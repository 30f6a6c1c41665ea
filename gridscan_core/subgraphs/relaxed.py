"""Relaxed matchings: the lightest weights 0 <= x <= 1 on the edges that give every row degree k.

Split each row into a sender and a receiver. The problem is then a minimum-cost flow, whose solution f is
whole-numbered, and x = (f + f transposed) / 2. Level k + 1 sends one more unit from each sender, along
shortest paths that may take back earlier units, so the levels need not be nested.
"""

import numpy as np

from gridscan_core.compiled import inner, kernel
from gridscan_core.engine.progress import Progress, report
from gridscan_core.subgraphs.distances import check_size
from gridscan_core.subgraphs.subgraph import Subgraph

MAX_RELAXED_ROWS = 1_000
SENDERS, RECEIVERS = 0, 1
CLOSED = 2**60  # the cost of an arc that cannot be used, and the key of a node that is not waiting
INDEX_BITS = 10  # a key packs distance, then "has no room", then index, so that one minimum finds all three


def relaxed_ensemble(matrix: np.ndarray, size: int, progress: Progress = None) -> Subgraph:
    n = len(matrix)
    check_size(n, MAX_RELAXED_ROWS)
    arcs = np.full((2, n, n), CLOSED)  # arcs[side, a, b] leads from a on that side to b on the other
    arcs[SENDERS] = np.rint(np.ldexp(matrix, 46 - np.frexp(matrix.max())[1]))
    np.fill_diagonal(arcs[SENDERS], CLOSED)
    prices = np.zeros((2, n), np.int64)
    prices[RECEIVERS] = arcs[SENDERS].min(axis=0)
    levels, halves, flow = [], [], np.zeros((n, n), bool)
    for level in range(size):
        _send_one_each(arcs, prices)
        before, flow = flow, arcs[RECEIVERS] != CLOSED
        changed = np.divmod(np.flatnonzero(flow != before), n)
        levels.append(np.column_stack(changed))
        halves.append(np.where(flow[changed], 1, -1))
        report(progress, (level + 1) / size)
    return Subgraph.of(n, levels, np.concatenate(halves))


@kernel
def _send_one_each(arcs: np.ndarray, prices: np.ndarray) -> None:
    n = arcs.shape[1]
    work = np.empty((4, 2, n), np.int64)
    distance, previous, waiting, tags = work[0], work[1], work[2], work[3]
    for b in range(n):
        tags[SENDERS, b], tags[RECEIVERS, b] = b + (1 << INDEX_BITS), b
    for sender in range(n):
        end = _shortest_path(arcs, prices, sender, distance, previous, waiting, tags)
        tags[RECEIVERS, end] += 1 << INDEX_BITS
        reach = distance[RECEIVERS, end]
        for side in range(2):
            for b in range(n):  # new prices keep every open arc's reduced cost at 0 or more
                prices[side, b] += min(distance[side, b] - reach, 0)
        side, b = RECEIVERS, end
        while side == RECEIVERS or b != sender:
            a = previous[side, b]
            arcs[side, b, a], arcs[1 - side, a, b] = -arcs[1 - side, a, b], CLOSED
            side, b = 1 - side, a


@inner
def _shortest_path(
    arcs: np.ndarray,
    prices: np.ndarray,
    sender: int,
    distance: np.ndarray,
    previous: np.ndarray,
    waiting: np.ndarray,
    tags: np.ndarray,
) -> int:
    """Dijkstra's algorithm on reduced costs, as far as the nearest receiver with room."""
    n = arcs.shape[1]
    for side in range(2):
        for b in range(n):
            distance[side, b], waiting[side, b] = CLOSED // 2, CLOSED
    side, a = SENDERS, sender
    distance[side, a] = 0
    while True:
        other, base = 1 - side, distance[side, a] + prices[side, a]
        waiting[side, a] = CLOSED
        for b in range(n):
            through = base + arcs[side, a, b] - prices[other, b]
            if through < distance[other, b]:
                distance[other, b], previous[other, b] = through, a
                waiting[other, b] = (through << (INDEX_BITS + 1)) + tags[other, b]
        first_sender = first_receiver = CLOSED
        for b in range(n):
            first_sender = min(first_sender, waiting[SENDERS, b])
            first_receiver = min(first_receiver, waiting[RECEIVERS, b])
        side = RECEIVERS if first_receiver <= first_sender else SENDERS
        key = min(first_sender, first_receiver)
        a = key & ((1 << INDEX_BITS) - 1)
        if not key & (1 << INDEX_BITS):
            return a
