"""The runs of rows that a scan tries: all before a split, or all between two rows."""

from functools import lru_cache

import numpy as np

SPLITS = 100  # spread evenly, and as many again that crowd towards the two ends


@lru_cache(maxsize=64)
def stretches(n: int, shortest: int) -> np.ndarray:
    """Rows of (start, stop, group). Group 0 holds the splits; the rest go by length, a factor 4 each."""
    near = np.geomspace(shortest, max(n // 2, shortest), SPLITS * 2 // 5)
    splits = np.unique(
        np.r_[near, n - near, np.linspace(shortest, n - shortest, SPLITS)].round().astype(np.int64)
    )
    found = [np.column_stack([0 * splits, splits, 0 * splits])]
    length = shortest
    while length <= n // 2:
        starts = np.arange(0, n - length + 1, -(-length // 4))
        group = 1 + int(np.log2(length / shortest) / 2)
        found.append(np.column_stack([starts, starts + length, np.full(len(starts), group)]))
        length = -(-3 * length // 2)
    return np.concatenate(found)
