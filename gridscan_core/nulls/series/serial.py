"""Do successive rows resemble each other more than chance would have it?"""

import numpy as np
from scipy.special import chdtri, ndtri

from gridscan_core.scaling import normal_scores, sphered, unit_variance

ROWS_PER_VARIABLE = 10  # with fewer, only each variable's own past can be studied


def autocorrelations(values: np.ndarray, lags: int) -> np.ndarray:
    """(lags, columns), for columns of mean 0 and variance 1, corrected for the bias under independence."""
    n = len(values)
    return (
        np.array([np.einsum("tj,tj->j", values[lag:], values[:-lag]) + 1 for lag in range(1, lags + 1)]) / n
    )


def is_tied(column: np.ndarray, within: float = 0) -> bool:
    """Whether rows often repeat the one before, as counts and rounded readings do."""
    return bool(np.mean(np.abs(np.diff(column)) <= within) > 0.15)


def is_serial(values: np.ndarray) -> bool:
    """True for about one independent stream in twelve.

    Missing real correlation costs false alarms, while a needless filter costs little, so the bar is low.
    """
    scores = unit_variance(normal_scores(values))
    n, p = scores.shape
    if not scores.any():
        return False
    z = np.sqrt(n) * autocorrelations(scores, 4)
    gram = scores.T @ scores if p <= n else scores @ scores.T
    shared = z.sum(axis=1) * n / np.linalg.norm(gram)  # correlated variables count for less
    if shared[0] > 1.645 or shared.sum() / 2 > 2.6 or np.abs(z[:2]).max() > -ndtri(0.005 / p):
        return True
    if p == 1 or n < ROWS_PER_VARIABLE * p:
        return False
    white = sphered(scores)
    crossed = white[1:].T @ white[:-1]
    return bool((crossed**2).sum() / n > chdtri(crossed.size, 0.01))
