"""A logarithm for a variable whose spread grows with its level, as that of counts, prices and sales does."""

from dataclasses import dataclass

import numpy as np

from gridscan_core.scaling import thinned

RATIOS = 2.0 ** np.array([1, 2, 3, 4.5, 6, 8, 11])  # tried for the spread at the top over that at the bottom
PRICE = 12.0  # of taking a logarithm, in deviance
CLOSE = 2.0  # in deviance: a milder logarithm that does this nearly as well is preferred
MOST_ROWS = 4096


@dataclass(frozen=True)
class ShiftedLog:
    """log(1 + (x - floor) / shift), going on as a line below the floor. A negative shift turns it round."""

    floor: float
    shift: float
    unit: float  # keeps distances near the median as they were

    def __call__(self, values: np.ndarray) -> np.ndarray:
        above = (values - self.floor) / self.shift
        return self.unit * (np.log1p(np.maximum(above, 0)) + np.minimum(above, 0))

    def log_slopes(self, values: np.ndarray) -> np.ndarray:
        return np.log(self.unit / self.shift) - np.log1p(np.maximum((values - self.floor) / self.shift, 0))

    def undo(self, values: np.ndarray) -> np.ndarray:
        above = values / self.unit
        return self.floor + self.shift * (np.expm1(above.clip(0, 500)) + np.minimum(above, 0))


def mild_logarithms(values: np.ndarray) -> list[ShiftedLog]:
    """The mildest first."""
    low, middle, high = np.quantile(thinned(values), [0.005, 0.5, 0.995])
    shifts = (high - low) / (RATIOS[:3] - 1)
    return [ShiftedLog(low, shift, shift + middle - low) for shift in shifts if shift > 0]


def fit_transform(values: np.ndarray, cycle: np.ndarray, zero: float) -> ShiftedLog | None:
    """The logarithm that best evens out the spread, or None if none is worth its price.

    The spread at a row is measured between its two neighbours, so it owes nothing to the row's own noise.
    """
    rest = values - cycle
    moving = thinned(np.flatnonzero(values[2:] != values[:-2]), MOST_ROWS)  # a tie tells of rounding only
    if len(moving) < PRICE:
        return None
    sizes, levels = np.abs(rest[moving + 2] - rest[moving]), values[moving + 1]
    low, middle, high = np.quantile(levels, [0.005, 0.5, 0.995])
    if not (high > low and sizes.any()):
        return None
    logs = np.log(sizes + 0.01 * np.median(sizes[sizes > 0]))
    floors = np.repeat([low, high], len(RATIOS))
    shifts = np.outer([1, -1], (high - low) / (RATIOS - 1)).ravel()
    if is_positive := values.min() > zero:
        floors, shifts = np.append(floors, values.min()), np.append(shifts, values.min() - zero)
    left = logs - np.log1p(np.maximum((levels - floors[:, None]) / shifts[:, None], 0))
    gains = len(logs) * np.log((logs.var() + 1e-9) / (left.var(axis=1) + 1e-9))
    if gains.max() < PRICE:
        return None
    good = np.flatnonzero(gains >= gains.max() - CLOSE)
    # The plain logarithm turns growth by percentages into a straight line, and its neighbours do not quite.
    best = -1 if is_positive and gains[-1] > gains.max() - PRICE / 2 else good[np.abs(shifts[good]).argmax()]
    return ShiftedLog(floors[best], shifts[best], shifts[best] + middle - floors[best])
