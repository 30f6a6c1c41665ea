"""Distances between rows."""

import numpy as np
from scipy.spatial.distance import pdist, squareform
lazy from scipy.linalg import eigh

from gridscan_core.errors import InputError
from gridscan_core.scaling import sphered, unit_variance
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
YES_NO = ("dice", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule")
LITERAL = ("braycurtis", "canberra", "jensenshannon", "hamming", *YES_NO)
METRICS = (*GEOMETRIC, *ANGULAR, *LITERAL, "precomputed")


def pairwise_distances(values: np.ndarray, metric: str) -> np.ndarray:
    check_size(len(values))
    with np.errstate(all="ignore"):
        distances = _condensed(values, metric)
    if not np.isfinite(distances).all():
        raise InputError(
            f"The {metric} distance is not defined between some of these rows (such as rows of zeros, or "
            "with negative or extreme values). Choose another metric."
        )
    if not (distances > 0).any():
        raise InputError(f"The {metric} distance tells none of these rows apart. Choose another metric.")
    return squareform(distances.clip(0))


def _condensed(values: np.ndarray, metric: str) -> np.ndarray:
    if metric == "mahalanobis":  # unlike SciPy's, this survives duplicate columns
        return pdist(sphered(unit_range(values)))
    if metric == "seuclidean":
        return pdist(unit_variance(unit_range(values)))
    if metric in YES_NO:  # SciPy reads "not zero" as yes for most of these, but does sums on dice's numbers
        return pdist(values != 0, metric)
    if metric == "jensenshannon" and (values >= 0).all() and values.any(axis=1).all():
        return np.nan_to_num(pdist(values, metric))  # for equal shares, the root of a rounding error below 0
    return pdist(values, "cityblock" if metric == "manhattan" else metric)


def unit_range(values: np.ndarray) -> np.ndarray:
    """Columns from 0 to 1, whose squares neither overflow nor vanish, whatever their units were."""
    span = np.ptp(values, axis=0)
    return (values - values.min(axis=0)) / np.where(span > 0, span, 1)


def embedding(distances: np.ndarray, most: int = 20) -> np.ndarray:
    """Classical scaling: rows of `most` columns or fewer, whose Euclidean distances are near `distances`."""

    n = len(distances)
    products = -0.5 * (distances / distances.max()) ** 2
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    variances, axes = eigh(products, subset_by_index=(n - min(most, max(n // 10, 1)), n - 1))
    keep = np.flatnonzero(variances > 1e-9 * variances[-1])[::-1]
    axes = axes[:, keep] * np.where((axes[:, keep] ** 3).sum(axis=0) < 0, -1, 1)
    return axes * np.sqrt(variances[keep]) * distances.max()
