"""Putting variables on one scale, in ways that do not depend on their units or their order."""

import numpy as np
from scipy.special import ndtri

from gridscan_core.engine.threads import each_of

THREADED_SORT = 50_000  # rows; fewer are sorted before a thread has started
FAR = 1e6  # in standard deviations; a value further out, such as a fill value of 1e37, is moved in to here


def normal_scores(values: np.ndarray) -> np.ndarray:
    """Each column's ranks as standard normal quantiles. Tied values share the mean of theirs."""
    n = len(values)
    columns = np.ascontiguousarray(values.reshape(n, -1).T)
    quantiles = ndtri((np.arange(n) + 0.5) / n)
    scores = np.empty(columns.shape)

    def fill(j: int) -> None:
        order, out = np.argsort(columns[j]), scores[j]
        ranked = columns[j][order]
        starts = np.flatnonzero(np.r_[True, ranked[1:] != ranked[:-1]])
        counts = np.diff(starts, append=n)
        out[order] = (
            quantiles if len(starts) == n else np.repeat(np.add.reduceat(quantiles, starts) / counts, counts)
        )

    each_of(fill, range(len(columns)), threaded=n > THREADED_SORT)
    return scores.T.reshape(values.shape)


def varies(values: np.ndarray) -> np.ndarray:
    """Which columns hold more than one value."""
    return values.max(axis=0) > values.min(axis=0)


def centre_and_scale(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's median, and a standard deviation that a few wild values cannot inflate."""
    ordered = np.array(values.T, order="C")
    ordered.sort()  # which is faster than selecting three places
    low, centre, high = ordered.T[np.rint(np.array([0.03, 0.5, 0.97]) * (len(values) - 1)).astype(int)]
    rare = low == high  # nearly all one value: the few others are all there is to go by
    low, high = np.where(rare, ordered.T[0], low), np.where(rare, ordered.T[-1], high)
    span = np.where(high > low, high - low, 1.0)  # squares of very large or small units would overflow
    clipped = ordered.T.clip(low, high).astype(float, copy=False)
    clipped -= centre
    clipped /= span
    spread = span * clipped.std(axis=0)
    return centre, np.where(spread > 0, spread, 1.0)


def standardized(values: np.ndarray, units: tuple[np.ndarray, np.ndarray] | None = None) -> np.ndarray:
    """Centred and scaled columns, on a fine grid. `units` is their `centre_and_scale`, if that is at hand.

    The grid wipes out the rounding that a change of units leaves, which would otherwise decide ties.
    """
    centre, scale = units or centre_and_scale(values)
    with np.errstate(over="ignore"):
        return np.rint(np.clip((values - centre) / scale, -FAR, FAR) * 2.0**20) / 2.0**20


def unit_variance(values: np.ndarray) -> np.ndarray:
    spread = values.std(axis=0)
    return (values - values.mean(axis=0)) / np.where(spread > 1e-12, spread, np.inf)


def canonical_order(values: np.ndarray) -> np.ndarray:
    """An order for the columns that depends on their ranks alone, not on where the user put them."""
    sample = values[:: max(len(values) // 256, 1)]
    return np.lexsort(np.argsort(sample, axis=0, kind="stable"))


def principal_axes(values: np.ndarray, most: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The variances, largest first, and the axes of centred `values`, without those of no variance."""
    variances, axes = np.linalg.eigh(values.T @ values / len(values))
    keep = np.flatnonzero(variances > 1e-9 * variances[-1])[::-1][:most]
    axes = axes[:, keep]
    # An axis has no sign of its own. Fix one, by weights that rounding cannot tip.
    return variances[keep], axes * np.where(np.sqrt(np.arange(2, len(axes) + 2)) @ axes < 0, -1, 1)


def sphered(values: np.ndarray, most: int | None = None) -> np.ndarray:
    """Uncorrelated columns of variance 1, between whose rows Euclidean distance is Mahalanobis distance."""
    values = unit_variance(values)
    variances, axes = principal_axes(values, most)
    return values @ (axes / np.sqrt(variances))


def thinned(values: np.ndarray, most: int = 2048) -> np.ndarray:
    """At most `most` of the values, evenly spread: enough for a quantile, however many there are."""
    return values if len(values) <= most else values[np.arange(most) * len(values) // most]
