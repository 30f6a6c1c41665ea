"""The correlation between cells that lie a given step apart."""

import numpy as np
from scipy.special import ndtri

from gridscan_core.compiled import vector_kernel

DIRECTIONS = np.array([(0, 1), (1, 0), (1, 1), (1, -1), (1, 2), (2, 1), (1, -2), (2, -1)])
NEAR = np.array([*DIRECTIONS, (0, 2), (2, 0), (2, 2), (2, -2)])
FAINT, SURE = 0.025, 4.0  # a mean correlation, and a number of its standard errors
MOST_PAIRS = 250_000  # for one step; a larger lattice uses every few rows


def fitting_lags(rows: int, cols: int) -> np.ndarray:
    """Steps in eight directions, dense nearby and sparse out to a sixth of the lattice."""
    reach = max(8, max(rows, cols) / 6)
    multiples = np.unique(np.rint(1.4 ** np.arange(30)).astype(np.int64))
    lags = (multiples[:, None, None] * DIRECTIONS).reshape(-1, 2)
    return lags[(np.hypot(*lags.T) <= reach) & (np.abs(lags) <= np.array([rows, cols]) // 2).all(axis=1)]


def correlogram(valid: np.ndarray, scores: np.ndarray, lags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The correlation of centred `scores` at each lag, and the number of pairs behind it."""
    grid, sums = np.zeros(valid.shape), np.zeros((len(lags), 3))
    grid[valid] = scores
    _products(
        grid,
        valid.astype(float),
        np.ascontiguousarray(lags),
        -(-valid.size // MOST_PAIRS) if len(valid) > 100 else 1,
        sums,
    )
    products, squares, pairs = sums.T
    # Dividing by the pairs' own squares keeps a smooth field's correlation just short of 1, where it belongs.
    return 2 * products / np.maximum(squares, 1e-300), pairs


def is_correlated(valid: np.ndarray, components: np.ndarray) -> bool:
    """True for about one independent lattice in twenty. Negative correlation does no harm."""
    weights = np.array([[1, 1, *[0] * 10], [1, *[0] * 11], [0, 1, *[0] * 10], [1] * 12])
    bars = np.array([1.9, 2.6, 2.6, 2.6])
    z = []
    for scores in components.T:
        correlations, pairs = correlogram(valid, scores, NEAR)
        z.append(
            weights @ (pairs * (correlations + 1 / len(scores))) / np.sqrt(np.maximum(weights @ pairs, 1))
        )
    together = np.sum(z, axis=0) / np.sqrt(len(z))
    return bool((together > bars).any() or np.max(z) > -ndtri(0.003 / len(z)))


def is_faint(valid: np.ndarray, scores: np.ndarray) -> bool:
    """Whether the correlation within two cells is, on the whole, both tiny and in doubt."""
    correlations, pairs = correlogram(valid, scores, NEAR)
    return bool(correlations @ pairs < min(FAINT * pairs.sum(), SURE * np.sqrt(pairs.sum())))


@vector_kernel
def _products(grid: np.ndarray, valid: np.ndarray, lags: np.ndarray, every: int, sums: np.ndarray) -> None:
    rows, cols = grid.shape
    for k in range(len(lags)):
        down, left, right = lags[k, 0], max(-lags[k, 1], 0), max(lags[k, 1], 0)
        products = squares = pairs = 0.0
        for row in range(0, rows - down, every):
            a, b = grid[row, left:], grid[row + down, right:]
            has_a, has_b = valid[row, left:], valid[row + down, right:]
            for col in range(cols - left - right):
                products += a[col] * b[col]
                squares += a[col] ** 2 * has_b[col] + b[col] ** 2 * has_a[col]
                pairs += has_a[col] * has_b[col]
        sums[k, 0], sums[k, 1], sums[k, 2] = products, squares, pairs
