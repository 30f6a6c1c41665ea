"""A change that many variables share, and that is plain in none of them alone.

Left in the residuals, it looks like a slow common factor, and the filter for that factor would erase it.
"""

import numpy as np

from gridscan_core.scaling import principal_axes, unit_variance
from gridscan_core.stream.noise.filters import Filter, fit_filter
from gridscan_core.stream.noise.levels import fit_level, wanders
from gridscan_core.stream.noise.ramps import SHORTEST
from gridscan_core.stream.pieces import Pieces

MOST_STEPS = 12
PRICE = 9.0  # for the place of a change; each variable's share in it costs 1.5 more


def without_shared(residuals: np.ndarray, terms: np.ndarray, chosen: Filter) -> tuple[np.ndarray, Filter]:
    """The residuals around shared steps or a shared ramp, and their filter, if these beat `chosen`."""
    n, p = residuals.shape
    if p == 1 or not (chosen.axes or chosen.slow.any()) or not residuals.std(axis=0).all():
        return residuals, chosen
    if sum(map(wanders, residuals.T)) > p / 2:  # any steps would fit, so the stiffer prices apply
        factor = unit_variance(residuals) @ principal_axes(unit_variance(residuals), 1)[1][:, 0]
        if (level := fit_level(factor, 1)).terms == 1:
            return residuals, chosen
        left = _without(residuals, level.fitted)
        return left, fit_filter(left, terms + level.terms - 1)
    count, left = _best_fit(residuals)
    rival = fit_filter(left, terms + count)
    skip = max(len(chosen), len(rival))
    into = principal_axes(unit_variance(residuals))[1] / residuals.std(axis=0)[:, None]
    gain = chosen.cost(residuals, skip, into if n > 2 * p else None)
    gain -= rival.cost(left, skip, into if n > 2 * p else None)
    return (left, rival) if gain > count * (PRICE + 1.5 * p) else (residuals, chosen)


def _best_fit(residuals: np.ndarray) -> tuple[int, np.ndarray]:
    """How many changes stand out, at least one, and the residuals around them."""
    n, p = residuals.shape
    pieces = Pieces(unit_variance(residuals))
    path = pieces.likely_breaks(SHORTEST, sloping=False, least_gain=-1, most=MOST_STEPS)
    breaks = [at for at, gain in path if gain >= min(max(path[0][1] / 3, 4 * (PRICE + p)), path[0][1])]
    onsets = np.arange(0, n - SHORTEST, -(-n // 200))
    ramps = pieces.hinge(onsets, onset=True)
    if ramps.max() < sum(gain for _, gain in path[: len(breaks)]):
        return len(breaks), residuals - Pieces(residuals).fitted(breaks, sloping=False)
    return 1, _without(residuals, np.maximum(np.arange(n) - onsets[ramps.argmax()] + 1, 0))


def _without(residuals: np.ndarray, shape: np.ndarray) -> np.ndarray:
    shape = unit_variance(shape)
    return residuals - np.outer(shape, shape @ residuals / len(shape))
