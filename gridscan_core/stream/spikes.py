"""Taming lone spikes without blurring steps."""

import numpy as np
from scipy.ndimage import median_filter


def despiked(values: np.ndarray) -> np.ndarray:
    """Each value moved to within 4 standard deviations of the median of the five around it."""
    out = np.empty(values.shape[::-1]).T
    for j in range(values.shape[1]):
        column = np.ascontiguousarray(values[:, j])
        local = median_filter(column, 5, mode="mirror")
        # Successive differences measure the noise whatever the level does. Rare events leave most of
        # them at zero, and are then the noise itself.
        moves = np.abs(np.diff(column))
        typical = np.quantile(moves, 0.9) or (np.median(moves[moves > 0]) if moves.any() else 0)
        limit = 4 * typical / 2.33
        out[:, j] = np.clip(column, local - limit, local + limit)
    return out
