"""Stretches over which a wandering variable rises or falls more steadily than any random walk would.

The filter for a random walk takes differences, and turns such a climb into a constant, which is no change.
So climbs, like jumps, go past the filter.
"""

from itertools import pairwise

import numpy as np

from gridscan_core.stream.noise.filters import fit_filter
from gridscan_core.stream.noise.levels import fit_level

STEADY = 4.0  # standard errors by which the mean move of a stretch must differ from 0


def find_climbs(column: np.ndarray, variables: int) -> np.ndarray:
    """For each row, the sum of the steady rises and falls so far."""
    moves = np.diff(column)
    level = fit_level(moves, variables, slopes=False)
    residuals = (moves - level.fitted)[:, None]
    inflation = fit_filter(residuals, np.array([level.terms])).inflation(residuals)[0]
    slopes = np.zeros(len(column))
    for start, stop in pairwise([0, *level.breaks, len(moves)]):
        variance = max(residuals.var(), residuals[start:stop].var()) * max(inflation, 0.2) / (stop - start)
        if level.fitted[start] ** 2 > (STEADY**2 + 2 * np.log(variables)) * variance:
            slopes[start + 1 : stop + 1] = level.fitted[start]
    return np.cumsum(slopes)
