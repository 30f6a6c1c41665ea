"""Ramps that join without a jump: a slump and its recovery, or a rise that levels off."""

from bisect import insort
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from gridscan_core.stream.pieces import Pieces

MOST_KNOTS = 4
MOST_POINTS = 2_000  # a longer series is averaged down to about this many
SHORTEST = 5


def joined_ramps(column: np.ndarray) -> Iterator[tuple[np.ndarray, list[int]]]:
    """Fitted values and knots, for one knot, two, and so on."""
    pooled = -(-len(column) // MOST_POINTS)
    short = column[: len(column) // pooled * pooled].reshape(-1, pooled).mean(axis=1)
    edges = [0, len(short)]
    for _ in range(min(MOST_KNOTS, len(short) // 20)):
        insort(edges, max(_best_knot(short, a, b) for a, b in pairwise(edges))[1])
        for k in [*range(1, len(edges) - 1)] * 2:
            edges[k] = _best_knot(short, edges[k - 1], edges[k + 1])[1]
        hats = np.column_stack([np.interp(np.arange(len(short)), edges, one) for one in np.eye(len(edges))])
        heights = np.linalg.lstsq(hats.T @ hats, hats.T @ short)[0]
        knots = [at * pooled for at in edges]
        yield np.interp(np.arange(len(column)) - (pooled - 1) / 2, knots, heights), knots[1:-1]


def _best_knot(column: np.ndarray, start: int, stop: int) -> tuple[float, int]:
    """What the best bend between two rows adds to a line, and where it is."""
    splits = np.arange(SHORTEST, stop - start - SHORTEST + 1)
    if not len(splits):
        return -np.inf, start
    pieces = Pieces(column[start:stop])
    gains = pieces.bend(splits) - pieces.explained(0, stop - start)[1]
    return float(gains.max()), start + int(splits[gains.argmax()])
