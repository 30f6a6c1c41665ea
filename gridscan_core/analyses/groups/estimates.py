"""How large a difference between two groups is, in the data's own units, with a 95% interval."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from gridscan_core.differences import is_wild

UPPER = 0.975  # the quantile at which a 95% interval ends
NORMAL_REACH = 1.96  # that quantile of a normal


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float  # its standard error
    freedom: float

    def minus(self, other: Estimate) -> Estimate:
        """For independent samples, with Welch's degrees of freedom."""
        error = float(np.hypot(self.error, other.error))
        shares = [(each.error / error if error else 1) ** 4 / each.freedom for each in (self, other)]
        return Estimate(self.value - other.value, error, 1 / sum(shares))

    def interval(self, factor: float, freedom: float) -> tuple[float, float]:
        """With a design effect of `factor`, which has `freedom` degrees of its own."""
        reach = float(stdtrit(min(self.freedom, freedom), UPPER) * self.error * np.sqrt(factor))
        return self.value - reach, self.value + reach


def mean(values: np.ndarray) -> Estimate:
    return Estimate(float(values.mean()), _deviation(values) / np.sqrt(len(values)), len(values) - 1)


def median(values: np.ndarray) -> Estimate:
    return _quantile(values, 0.5)


def standard_deviation(values: np.ndarray) -> Estimate:
    """Its error follows from the sample's kurtosis, and not from a normal's."""
    deviation = _deviation(values)
    squares = ((values - values.mean()) / (deviation or 1)) ** 2
    return Estimate(deviation, deviation * mean(squares).error / 2, len(values) - 1)


def interquartile_range(values: np.ndarray) -> Estimate:
    """The two quartiles are correlated by 1/3."""
    low, high = _quantile(values, 0.25), _quantile(values, 0.75)
    variance = low.error**2 + high.error**2 - 2 / 3 * low.error * high.error
    return Estimate(high.value - low.value, float(np.sqrt(variance)), len(values) - 1)


def rank_correlation(values: np.ndarray) -> Estimate:
    """Spearman's, of two columns, with Bonett and Wright's standard error."""
    rho = float(np.nan_to_num(pd.DataFrame(values).corr("spearman").iloc[0, 1]))
    rows = max(len(values) - 3, 1)
    return Estimate(rho, (1 - rho**2) * float(np.sqrt((1 + rho**2 / 2) / rows)), rows)


MEASURES = {
    "mean": mean,
    "median": median,
    "standard deviation": standard_deviation,
    "interquartile range": interquartile_range,
    "rank correlation": rank_correlation,
}


def needs_quantiles(samples: list[np.ndarray]) -> bool:
    """Whether a few extreme values would decide the means, and the medians are not stuck on a tie."""
    return any(map(is_wild, samples)) and all(np.ptp(np.quantile(each, [0.4, 0.6])) > 0 for each in samples)


def _deviation(values: np.ndarray) -> float:
    unit = np.abs(values).max() or 1.0  # squares of very large or small units would overflow
    return float(unit * (values / unit).std(ddof=1))


def _quantile(values: np.ndarray, share: float) -> Estimate:
    """The error comes from the order statistics that bound it (McKean and Schrader)."""
    reach = NORMAL_REACH * np.sqrt(share * (1 - share) / len(values))
    low, value, high = np.quantile(values, np.clip([share - reach, share, share + reach], 0, 1))
    return Estimate(float(value), float(high - low) / (2 * NORMAL_REACH), len(values) - 1)
