"""Kernel features: a few numbers for each cell whose inner products are the kernel.

With them, the MMD of a region needs only the sum of its cells' features, never a cells × cells matrix.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from gridscan_core.inputs.cells import Cells
from gridscan_core.lattice.kernels import Kernel, evenly_spread, kernel_points
from gridscan_core.scaling import principal_axes

MOST_CANDIDATES = 4_096  # points among which the landmarks are chosen
# The channels, each a statistic of a window: its level, its distribution, its level against a belt round it.
LEVEL, KERNEL, LOCAL = range(3)
RIDGE = 0.02  # of the largest variance: features weaker than this are mostly rounding, and stay weak


def kernel_features(
    points: np.ndarray,
    kernel: Kernel,
    *,
    rank: int,
    tolerance: float,
    keep: int | None = None,
    dtype: type = float,
) -> np.ndarray:
    """Centred (cells, features), strongest first: all that `rank` landmarks give, or `keep` of them."""
    sample = evenly_spread(points, MOST_CANDIDATES)
    pivots, factor = _pivoted_cholesky(sample, kernel, rank, tolerance)
    centred = factor - factor.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :keep]
    projection = solve_triangular(factor[pivots].T, axes)
    features: np.ndarray = np.empty((len(points), axes.shape[1]), dtype)
    for start in range(0, len(points), 4096):
        features[start : start + 4096] = kernel(points[start : start + 4096], sample[pivots]) @ projection
    features -= features.mean(axis=0, dtype=float).astype(dtype)
    return features


def _pivoted_cholesky(
    points: np.ndarray, kernel: Kernel, rank: int, tolerance: float
) -> tuple[list[int], np.ndarray]:
    """Add as a landmark the point that the others explain worst, until all are within `tolerance`."""
    factor, unexplained = np.empty((min(rank, len(points)), len(points))), np.ones(len(points))
    pivots = [len(points) // 2]
    while True:
        k, pivot = len(pivots) - 1, pivots[-1]
        factor[k] = (kernel(points[[pivot]], points)[0] - factor[:k, pivot] @ factor[:k]) / np.sqrt(
            unexplained[pivot]
        )
        unexplained -= factor[k] ** 2
        if k + 1 == len(factor) or unexplained.max() < tolerance:
            return pivots, factor[: k + 1].T
        # Rounded, so that the last digits do not choose between points that mirror each other.
        pivots.append(int(np.argmax(np.round(unexplained / unexplained.max(), 4))))


@dataclass(frozen=True, eq=False)
class ScanFeatures:
    """What the scan sums over a window. A channel's statistic is the squared length of its features' sum."""

    values: np.ndarray  # float32, (cells, features), with a cell's features side by side in memory
    levels: int  # how many of the features are the level's. They come first, and the kernel's follow

    def of(self, channel: int) -> np.ndarray:
        return self.values[:, self.levels :] if channel == KERNEL else self.values[:, : self.levels]


def level_features(cells: Cells) -> ScanFeatures:
    """The scores themselves, decorrelated: the linear kernel, which is best at a shift in level."""
    variances, axes = principal_axes(cells.scores, 16)
    values = cells.scores @ (axes / np.sqrt(variances + RIDGE * variances[0]))
    return ScanFeatures(values.astype(np.float32), values.shape[1])


def scan_features(cells: Cells, kernel: str, bandwidth: float | None) -> ScanFeatures:
    """The level's features, and the kernel's with the weaker ones brought up to strength.

    The plain MMD is ruled by its first feature or two, and so is slow to see spread and shape. Unless the
    user names a bandwidth in the data's units, the kernel compares ranks, which no outlier can stretch.
    """
    level = level_features(cells).values
    bands = level.shape[1]
    points = level.astype(float) if bandwidth is None else kernel_points(cells, bandwidth)
    rank, keep = 16 + 16 * min(bands, 6), min(2 + 3 * bands, 18)
    fitted = Kernel.fit(points, kernel, bandwidth)
    features = kernel_features(points, fitted, rank=rank, tolerance=1e-4, keep=keep, dtype=np.float32)
    variances = np.einsum("cf,cf->f", features, features, dtype=float) / len(features)
    variances = variances[np.minimum.accumulate(variances) > 1e-6 * variances.max()]
    features = features[:, : len(variances)]
    features /= np.sqrt(variances + RIDGE * variances.max(initial=0)).astype(np.float32)
    return ScanFeatures(np.ascontiguousarray(np.hstack([level, features])), bands)
