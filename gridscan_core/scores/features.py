"""Kernel features: a few numbers for each cell whose inner products are the kernel.

With them, the MMD of a region needs only the sum of its cells' features, never a cells × cells matrix.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from gridscan_core.scores.kernels import Kernel, evenly_spread

MOST_CANDIDATES = 4_096  # points among which the landmarks are chosen
RIDGE = 0.02  # of the largest variance: features weaker than this are mostly rounding, and stay weak


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """Features of any points, strongest first, from their kernel to a few landmarks."""

    kernel: Kernel
    landmarks: np.ndarray
    projection: np.ndarray
    variances: np.ndarray  # of the features of the points that it was fitted to

    @classmethod
    def fit(
        cls, points: np.ndarray, kernel: Kernel, rank: int, tolerance: float, keep: int | None
    ) -> FeatureMap:
        sample = evenly_spread(points, MOST_CANDIDATES)
        pivots, factor = _pivoted_cholesky(sample, kernel, rank, tolerance)
        centred = factor - factor.mean(axis=0)
        squares, axes = (part[..., ::-1][..., :keep] for part in np.linalg.eigh(centred.T @ centred))
        return cls(kernel, sample[pivots], solve_triangular(factor[pivots].T, axes), squares / len(sample))

    @classmethod
    def equalised(cls, points: np.ndarray, kernel: Kernel) -> FeatureMap:
        """The leading features, with the weaker ones brought up to strength.

        The plain MMD is ruled by its first feature or two, and so is slow to see spread and shape.
        """
        bands = points.shape[1]
        plain = cls.fit(points, kernel, 16 + 16 * min(bands, 6), 1e-4, min(1 + 3 * bands, 18))
        kept = plain.variances >= 1e-6 * plain.variances[0]
        scales = plain.variances[kept] + RIDGE * plain.variances[0] + 1e-12
        projection = plain.projection[:, kept] / np.sqrt(scales)
        return cls(kernel, plain.landmarks, projection, plain.variances[kept] / scales)

    def __call__(self, points: np.ndarray, dtype: type = float) -> np.ndarray:
        features: np.ndarray = np.empty((len(points), self.projection.shape[1]), dtype)
        for start in range(0, len(points), 4096):
            features[start : start + 4096] = (
                self.kernel(points[start : start + 4096], self.landmarks) @ self.projection
            )
        return features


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
    features = FeatureMap.fit(points, kernel, rank, tolerance, keep)(points, dtype)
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


def decorrelation(scores: np.ndarray) -> np.ndarray:
    """The matrix that decorrelates centred scores. It is symmetric, so each column stays near what it was."""
    variances, axes = np.linalg.eigh((scores.T @ scores).astype(float) / len(scores))
    return ((axes / np.sqrt(variances.clip(0) + RIDGE * variances[-1] + 1e-12)) @ axes.T).astype(np.float32)
