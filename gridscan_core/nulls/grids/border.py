"""A constant frame round a picture, or the blank round a wafer, is no part of the data."""

import numpy as np
from scipy.ndimage import binary_propagation

from gridscan_core.inputs.cells import Cells

LEAST_RIM = 0.4  # of the outermost cells. A bar on each of two sides passes, and one dead row does not
LEAST_FRAMED = 0.2  # of the cells. Anything smaller on a blank ground is a finding
MOST_WITHIN = 0.03  # of the framed cells that may have the frame's value. The zeros of sparse counts are data


def constant_border(cells: Cells) -> np.ndarray:
    """The cells of one value that fill an area along the border, if it hardly occurs among those within."""
    rim, none = np.ones_like(cells.valid), np.zeros_like(cells.valid)
    rim[1:-1, 1:-1] = False
    values, counts = np.unique(cells.values[rim[cells.valid]], axis=0, return_counts=True)
    if min(rim.shape) < 3 or counts.max(initial=0) < LEAST_RIM * rim.sum():
        return none
    blank = cells.on_grid((cells.values == values[counts.argmax()]).all(axis=1), False)
    other = cells.valid & ~blank
    within = _between(other) & _between(other.T).T
    if other.sum() < LEAST_FRAMED * len(cells) or blank[within].mean() > MOST_WITHIN:
        return none
    return binary_propagation(rim & blank, mask=blank) if cells.without(blank).testable else none


def _between(mask: np.ndarray) -> np.ndarray:
    """The cells from the first of each column's to its last."""
    return np.logical_or.accumulate(mask) & np.logical_or.accumulate(mask[::-1])[::-1]
