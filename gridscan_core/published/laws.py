"""Null laws of statistics of one random perfect matching.

Walk through the rows in time. A pair is *open* once its first row has passed and its second has not. With
o pairs open and r rows to come, the next row closes one with probability o / r. The open pairs after k
rows are the cross-matches of a split at k, and the times of closing are the pair maxima.
"""

from functools import lru_cache

import numpy as np
from scipy.special import betainc, gammaln

MAX_EXACT_SPM = 120  # the recursion takes time in N⁴; from here the approximation is within 0.0001
TINY = float(np.finfo(float).tiny)


def crossmatch_law(n: int, k: int) -> np.ndarray:
    """P(c cross-matches) for c = 0..n/2, with n rows (even) of which k are in the first group."""
    cross = np.arange(k % 2, min(k, n - k) + 1, 2)
    ways = (
        gammaln(n // 2 + 1)
        - gammaln(cross + 1)
        - gammaln((k - cross) // 2 + 1)
        - gammaln((n - k - cross) // 2 + 1)
    )
    groups = gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
    law = np.zeros(n // 2 + 1)
    law[cross] = np.exp(cross * np.log(2) + ways - groups)
    return law


def crossing_chance(floor: np.ndarray) -> float:
    """The chance that for some k, at most `floor[k]` pairs are open after k of len(floor) - 1 rows."""
    n = len(floor) - 1
    opened = np.arange(n // 2 + 2)
    alive = (opened == 0).astype(float)
    crossed = 0.0
    for k in range(1, n + 1):
        # Exactly all, where every row to come must close a pair: a remainder from rounding would grow.
        closing = alive * np.minimum(opened / (n - k + 1), 1)
        alive = np.r_[0, (alive - closing)[:-1]] + np.r_[closing[1:], 0]
        crossed += alive[: floor[k] + 1].sum()
        alive[: floor[k] + 1] = 0
    return float(np.clip(crossed, TINY, 1))


def spm_cdf(n: int, total: int) -> float:
    """P(sum of pair maxima <= total) for n rows, counted from 1."""
    if n % 2:  # the row left out is as if paired with one more row that comes last
        return spm_cdf(n + 1, total + n + 1)
    if n <= MAX_EXACT_SPM:
        return float(min(_spm_law(n)[: total + 1].sum(), 1))
    one_matching = np.exp(-np.log(np.arange(1, n, 2)).sum())  # no outcome is less likely than this
    return float(max(_pearson_cdf(n, total + 0.5), one_matching, TINY))


def _pearson_cdf(n: int, x: float) -> float:
    """The beta law with the first four cumulants of SPM. Unlike an Edgeworth series, it stays positive."""
    mean, variance = n * (n + 1) / 3, n * (n - 2) * (n + 1) / 180
    skewness = -(n + 3) / 21 / np.sqrt(variance)
    kurtosis = -(7 * n**2 - 6 * n - 18) / 210 / variance  # the excess over the normal law's
    shapes = 3 * (kurtosis - skewness**2 + 2) / (1.5 * skewness**2 - kurtosis)  # the sum of the two
    width = np.sqrt(((shapes + 2) * skewness) ** 2 + 16 * (shapes + 1)) / 2  # in standard deviations
    centre = 0.5 - (shapes + 2) * skewness / (4 * width)  # where the mean lies, from 0 to 1
    place = centre + (x - mean) / (width * np.sqrt(variance))
    return float(betainc(shapes * centre, shapes * (1 - centre), np.clip(place, 0, 1)))


@lru_cache(maxsize=32)
def _spm_law(n: int) -> np.ndarray:
    law = np.zeros((n // 2 + 2, n * (3 * n + 2) // 8 + 1))  # by open pairs and sum so far
    law[0, 0] = 1
    for time in range(1, n + 1):
        now = law[: min(time, n - time + 2)].copy()
        closing = now * (np.arange(len(now)) / (n - time + 1))[:, None]
        law[: len(now)] = 0
        law[1 : len(now) + 1] = now - closing
        law[: len(now) - 1, time:] += closing[1:, :-time]
    return law[0].copy()
