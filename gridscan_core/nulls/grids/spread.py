"""Spread that comes in patches: each innovation's usual size, judged by those round it."""

import numpy as np
from scipy.ndimage import uniform_filter

from gridscan_core.nulls.grids.margin import tail_share

SIDES = 3, 5, 9, 17  # of the box that is run twice over the sizes, which gives a tent of weights
TRUSTS = 0.25, 0.5, 0.7, 0.85, 0.97  # the weight of the local mean, against that of the whole lattice
MOST_SAMPLED = 40_000


def local_spread(innovations: np.ndarray, fitted: np.ndarray) -> np.ndarray | None:
    """The spread at every cell, from the `fitted` ones; None if the criterion prefers one spread for all."""
    sizes, present = np.abs(innovations) * fitted, fitted.astype(np.float32)
    places = np.flatnonzero(fitted)
    places = places[:: len(places) // MOST_SAMPLED + 1]
    # Or the steps round a speck would pass for a patch of wide spread, and so hide it.
    sizes = sizes.clip(max=np.quantile(sizes.ravel()[places], 1 - tail_share(len(places))))
    sizes /= sizes.ravel()[places].mean() + np.float32(1e-30)
    squares = sizes.ravel()[places] ** 2 + np.float32(1e-12)

    def misfit(spread: np.ndarray) -> float:
        # Halved, since each pair of neighbours is counted from both sides.
        return len(squares) / 2 * np.log(np.mean(squares / spread**2, dtype=float)) + np.log(spread).sum(
            dtype=float
        )

    best, least = None, misfit(np.ones(1)) - np.log(len(places))
    for side in SIDES:
        own = np.float32(side**-2.0)  # a cell's weight in its own tent, which is left out
        total, weight = (
            uniform_filter(uniform_filter(grid, side, mode="constant"), side, mode="constant") - own * grid
            for grid in (sizes, present)
        )
        local = (total.clip(0) + own) / (weight.clip(0) + own)
        sample = local.ravel()[places]
        for trust in TRUSTS:
            if (value := misfit(1 + trust * (sample - 1))) < least:
                best, least = (trust, local), value
    return None if best is None else 1 + best[0] * (best[1] - 1)
