"""Distances between rows."""

import numpy as np
from scipy.spatial.distance import pdist, squareform

from gridscan_core.errors import InputError
from gridscan_core.scores import sphered, unit_variance
from gridscan_core.subgraphs.distances import check_size

# These depend only on differences between rows, so the rows may be centred, scaled and filtered.
GEOMETRIC = (
    "euclidean",
    "cityblock",
    "manhattan",
    "mahalanobis",
    "chebyshev",
    "minkowski",
    "seuclidean",
    "sqeuclidean",
)
ANGULAR = ("cosine", "correlation")
# These give zero, or equality, a meaning of its own, which standardising would destroy.
LITERAL = (
    *("braycurtis", "canberra", "jensenshannon", "hamming", "dice", "jaccard"),
    *("rogerstanimoto", "russellrao", "sokalsneath", "yule"),
)
METRICS = (*GEOMETRIC, *ANGULAR, *LITERAL, "precomputed")


def pairwise_distances(values: np.ndarray, metric: str) -> np.ndarray:
    check_size(len(values))
    if metric == "mahalanobis":  # unlike SciPy's, this survives duplicate columns
        values, metric = sphered(values), "euclidean"
    elif metric == "seuclidean":
        values, metric = unit_variance(values), "euclidean"
    with np.errstate(all="ignore"):
        distances = pdist(values, "cityblock" if metric == "manhattan" else metric)
    if not np.isfinite(distances).all():
        raise InputError(
            f"The {metric} distance is not defined between some of these rows (such as rows of zeros, or with "
            "negative or extreme values). Choose another metric."
        )
    return squareform(distances.clip(0))


def embedding(distances: np.ndarray, most: int = 20) -> np.ndarray:
    """Rows whose Euclidean distances are as near to `distances` as `most` columns allow (classical scaling)."""
    from scipy.linalg import eigh

    n = len(distances)
    products = -0.5 * (distances / distances.max()) ** 2
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    variances, axes = eigh(products, subset_by_index=(n - min(most, max(n // 10, 1)), n - 1))
    keep = np.flatnonzero(variances > 1e-9 * variances[-1])[::-1]
    axes = axes[:, keep] * np.where((axes[:, keep] ** 3).sum(axis=0) < 0, -1, 1)
    return axes * np.sqrt(variances[keep]) * distances.max()
