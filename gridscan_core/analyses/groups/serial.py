"""How much less rows say when they resemble their neighbours in time: the design effect.

The memory is measured around each group's own mean, so a difference between the groups never passes for it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtr

from gridscan_core.nulls.series.memory import fit_memory
from gridscan_core.nulls.series.noise import FEWEST_ROWS
from gridscan_core.nulls.series.serial import autocorrelations

# In standard errors of the first autocorrelation. Rows with dates are expected to have memory, and get the
# benefit of the doubt. The order of a file with no dates usually means nothing.
DATED_BAR, UNDATED_BAR = 1.0, 2.6
CLUSTER_BAR = 2.0  # in standard errors, for rows of one period that err together
FEWEST_FREEDOM = 2.0


@dataclass(frozen=True, eq=False)
class DesignEffect:
    """For each feature, the factor on the variance of a difference, and that factor's degrees of freedom."""

    factor: np.ndarray
    freedom: np.ndarray

    @classmethod
    def none(cls, count: int) -> DesignEffect:
        return cls(np.ones(count), np.full(count, np.inf))

    @classmethod
    def of(cls, errors: np.ndarray, independent: np.ndarray, *, has_dates: bool) -> DesignEffect:
        """From `errors` (periods, features), which add up to 0, and their variance for independent rows."""
        effect = cls.none(len(independent))
        for k in np.flatnonzero(independent > 0):
            series = errors[errors[:, k] != 0, k] / np.sqrt(independent[k])
            if len(series) > 2:
                variance, freedom = _long_run_variance(series, DATED_BAR if has_dates else UNDATED_BAR)
                if variance > 1:
                    effect.factor[k], effect.freedom[k] = variance, freedom
        return effect

    def deflated(self, z: np.ndarray) -> np.ndarray:
        """The normal deviates that are as surprising as `z` is, once the design effect is allowed for."""
        tail = stdtr(np.minimum(self.freedom, 1e9), -np.abs(z) / np.sqrt(self.factor))
        return np.where(self.factor > 1, -np.sign(z) * ndtri(np.maximum(tail, 1e-300)), z)


def _long_run_variance(series: np.ndarray, bar: float) -> tuple[float, float]:
    """The variance of the sum of `series`, which is 1 for independent rows, and its degrees of freedom."""
    n, total = len(series), float(series @ series)
    lagged = autocorrelations(series[:, None] * np.sqrt(n / total), 1)[0, 0]
    if n < FEWEST_ROWS or lagged * np.sqrt(n) < bar:
        is_clustered = total > 1 + max(bar, CLUSTER_BAR) * np.sqrt(2 / n)
        return (total * n / (n - 2), max(n - 2, FEWEST_FREEDOM)) if is_clustered else (1.0, np.inf)
    memory = fit_memory(series, np.ones(n), 2)
    innovations, carried = memory.whiten(series), float(np.clip(memory.weights.sum(), 0, 1))
    # The sum's own variance, which stays finite as the rows come near to a random walk.
    variance = np.mean(innovations**2) * np.sum(memory.colour(np.ones(n)) ** 2)
    # As many degrees of freedom as the rows are worth independent ones.
    return float(variance), max(n * (1 - carried) / (1 + carried), FEWEST_FREEDOM)
