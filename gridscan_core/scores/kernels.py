"""Kernels, their bandwidth, and MMD² straight from its definition."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist, pdist

from gridscan_core.checks import choice, number
from gridscan_core.inputs.cells import Cells
from gridscan_core.scaling import standardized

KERNELS = ("gaussian", "laplacian")
MOST_EXACT = 6_000  # distinct values on either side of a region; more are thinned evenly


@dataclass(frozen=True)
class Kernel:
    """exp(-d² / (2 bandwidth²)) or exp(-d / bandwidth), of the Euclidean distance d. Both lie in [0, 1]."""

    name: str
    bandwidth: float

    @classmethod
    def fit(cls, points: np.ndarray, name: str, bandwidth: float | None = None) -> Kernel:
        choice("kernel", name, KERNELS)
        return cls(name, median_distance(points) if bandwidth is None else number("bandwidth", bandwidth, 0))

    def __call__(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        gaussian = self.name == "gaussian"
        exponent = cdist(a / self.bandwidth, b / self.bandwidth, "sqeuclidean" if gaussian else "euclidean")
        exponent *= -0.5 if gaussian else -1
        return np.exp(exponent.clip(-100, out=exponent), out=exponent)  # smaller results are slow, and nil


def kernel_points(cells: Cells, bandwidth: float | None) -> np.ndarray:
    """What the paper's kernel compares: the values, put on one scale if there are several bands to weigh."""
    amounts = cells.values[:, ~cells.is_class]
    if bandwidth is None and cells.values.shape[1] > 1:
        amounts = standardized(amounts)
    return np.hstack([amounts, cells.indicators()])


def evenly_spread(points: np.ndarray, count: int) -> np.ndarray:
    """At most `count` of the points, from the least to the greatest, whatever order they came in."""
    order = np.argsort(points @ np.sqrt(np.arange(2, points.shape[1] + 2)))
    return points[order[np.linspace(0, len(points) - 1, min(count, len(points))).round().astype(int)]]


def median_distance(points: np.ndarray) -> float:
    """The median of the distances that are not zero. The plain median is zero on sparse or binary data."""
    sample = evenly_spread(points, 300)
    unit = np.abs(sample - sample[0]).max() or 1.0  # squares of very large or small units would overflow
    distances = pdist(sample / unit)
    return float(unit * np.median(distances[distances > 0])) if distances.any() else 1.0


def mmd2(inside: np.ndarray, outside: np.ndarray, kernel: Kernel) -> float:
    """Equation (4) of Zou, Liang and Poor. It can be negative, as no point is compared with itself."""
    (x, m), (y, n) = weighted(inside), weighted(outside)
    a, b = m.sum(), n.sum()
    within_inside = (kernel_sum(x, m, x, m, kernel) - a) / (a * (a - 1))
    within_outside = (kernel_sum(y, n, y, n, kernel) - b) / (b * (b - 1))
    return float(within_inside + within_outside - 2 * kernel_sum(x, m, y, n, kernel) / (a * b))


def kernel_sum(x: np.ndarray, m: np.ndarray, y: np.ndarray, n: np.ndarray, kernel: Kernel) -> float:
    """The kernel summed over all pairs, with weights m and n, a strip at a time."""
    return float(sum(m[k : k + 32] @ kernel(x[k : k + 32], y) @ n for k in range(0, len(x), 32)))


def weighted(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct points and their counts, or an even sample where they are too many."""
    rows = (
        np.ascontiguousarray(points).view(f"V{points.itemsize * points.shape[1]}")
        if points.shape[1] > 1
        else points
    )
    _, first, counts = np.unique(rows, return_index=True, return_counts=True)
    if len(first) > MOST_EXACT:
        middles = evenly_spread(points, 2 * MOST_EXACT + 1)[1::2]  # each stands for an equal slice
        return middles, np.full(len(middles), len(points) / len(middles))
    return points[first], counts.astype(float)
