"""Wild values that last a row or two, and must not pass for a change or spoil the fit of the noise."""

import numpy as np

from gridscan_core.compiled import vector_inner, vector_kernel
from gridscan_core.scaling import thinned

WILD = 3.0  # times the upper quartile of the distances from the running median: 4 sigma of normal noise
AROUND = 12  # rows to each side, whose median is the usual level


def despiked(values: np.ndarray) -> np.ndarray:
    """`values`, with each wild one replaced by the median of the five rows around it."""
    smooth = running_median(values)
    away = np.abs(values - smooth)
    moved = thinned(away[away > 0])
    if not len(moved):
        return values
    quartile = (len(moved) - 1) * 3 // 4
    wild, out = np.flatnonzero(away > WILD * np.partition(moved, quartile)[quartile]), values.copy()
    # An ordinary row between two spikes is far from its median too. Raising it would make a plateau of them.
    usual = np.median(values.take(wild[:, None] + np.arange(-AROUND, AROUND + 1), mode="clip"), axis=1)
    wild = wild[np.abs(values[wild] - usual) > np.abs(smooth[wild] - usual)]
    out[wild] = smooth[wild]
    return out


@vector_inner
def _middle(a: float, b: float, c: float) -> float:
    return max(min(a, b), min(max(a, b), c))


@vector_kernel
def running_median(values: np.ndarray) -> np.ndarray:
    """Of five rows. The ends follow Tukey's rule, which leaves a slope as it is."""
    n, out = len(values), values.copy()
    for t in range(n - 4):
        a, b, c, d = values[t], values[t + 1], values[t + 3], values[t + 4]
        out[t + 2] = _middle(values[t + 2], max(min(a, b), min(c, d)), min(max(a, b), max(c, d)))
    for t in range(1 if n > 5 else -1, -1, -1):
        out[t] = _middle(values[t], out[t + 1], 2 * out[t + 1] - out[t + 2])
        out[n - 1 - t] = _middle(values[n - 1 - t], out[n - 2 - t], 2 * out[n - 2 - t] - out[n - 3 - t])
    return out
