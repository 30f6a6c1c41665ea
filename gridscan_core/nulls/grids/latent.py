"""Values that counts, floors, coarse rounding and classes may have had before they were recorded.

Rounding turns a smooth hill into terraces, whose cliffs no autoregression expects. Drawing each cell from
the model, within the interval that its record allows, takes the cliffs out and leaves any real ones in.
"""

import numpy as np
from scipy.special import ndtr, ndtri

from gridscan_core.compiled import kernel
from gridscan_core.nulls.grids.whitening import STEPS, WhiteningFilter

EXTREME = 5.0  # beyond this many standard deviations the normal law is too thin to draw from


def scattered(low: np.ndarray, high: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Independent standard normal numbers, each within its interval."""
    bottom, top = ndtr(low.clip(-EXTREME, EXTREME)), ndtr(high.clip(-EXTREME, EXTREME))
    return ndtri(bottom + rng.random(low.shape, np.float32) * (top - bottom)).clip(low, high)


def swept(
    residuals: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    filter: WhiteningFilter,
    sweeps: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """`residuals` after some sweeps of a Gibbs sampler that keeps each between `low` and `high`."""
    residuals, free = residuals.copy(), np.flatnonzero(filter.neighbours.valid & (low < high))
    for _ in range(sweeps):
        innovations = filter.whiten(residuals)
        # A box's pull on any one of its cells is slight, and is held as it was at the start of the sweep.
        pull = filter.transposed(innovations)
        luck = rng.standard_exponential(len(free), np.float32), rng.random(len(free), np.float32)
        _sweep(
            residuals.ravel(),
            low.ravel(),
            high.ravel(),
            free,
            pull,
            filter.weights,
            filter.kinds,
            filter.order,
            *luck,
        )
    return residuals


@kernel
def _sweep(
    cells: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    free: np.ndarray,
    pull: np.ndarray,
    weights: np.ndarray,
    kinds: np.ndarray,
    order: int,
    depths: np.ndarray,
    uniforms: np.ndarray,
) -> None:
    """One step of Neal's slice sampler for each free cell, whose law given the others is a cut normal."""
    cols, kind, slopes = kinds.shape[1], kinds.ravel(), pull.ravel()
    moved, reach = np.zeros(len(cells), np.float32), np.zeros(order + 1, np.int64)  # of the innovations
    for k in range(order):
        reach[k + 1] = STEPS[k, 0] * cols + STEPS[k, 1]
    for i, place in enumerate(free):
        slope, precision = slopes[place], 0.0
        for k in range(order + 1):
            other = place + reach[k]
            if 0 <= other < len(cells):
                slope += weights[kind[other], k] * moved[other]
                precision += weights[kind[other], k] ** 2
        mean = cells[place] - slope / precision
        half = np.sqrt((slope**2 / precision + 2 * depths[i]) / precision)
        bottom, top = max(low[place], mean - half), min(high[place], mean + half)
        change = bottom + uniforms[i] * (top - bottom) - cells[place]
        cells[place] += change
        for k in range(order + 1):
            other = place + reach[k]
            if 0 <= other < len(cells):
                moved[other] += weights[kind[other], k] * change
