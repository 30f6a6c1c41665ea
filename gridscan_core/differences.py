"""How one set of observations differs from another, in the data's own units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import ndtri

from gridscan_core.scaling import normal_scores, unit_variance

MOST_ROWS = 50_000  # of each side; more would not alter the description
MOST_CORRELATED = 30
FEWEST_FOR_SPREAD = 5


@dataclass(frozen=True)
class Difference:
    """One way in which a region differs from the rest, or a stretch of rows from the one before."""

    aspect: str  # "level", "spread", "correlation", "slope", or "share" for a class
    variables: tuple[str, ...]  # one name; two for a correlation; the band and the class for a share
    measure: str  # what the two numbers are, such as "mean"
    reference: float  # outside, or before
    value: float  # inside, or after
    z: float  # in standard errors. The place was chosen for being different, so this is no test


def differences(
    reference: np.ndarray,
    other: np.ndarray,
    names: Sequence[str],
    *,
    inflation: np.ndarray | float = 1.0,
    classes: Mapping[str, Mapping[int, str]] | None = None,
) -> tuple[Difference, ...]:
    """The differences that stand out one by one, largest first.

    `inflation` is how many observations of each variable are worth one independent one.
    """
    classes = classes or {}
    worth = np.sqrt(np.broadcast_to(np.maximum(inflation, 1), len(names))).tolist()
    a, b = (side[:: -(-len(side) // MOST_ROWS)] for side in (reference, other))
    amounts = [j for j, name in enumerate(names) if name not in classes]
    found = [
        _level(reference[:, j], other[:, j], names[j], _rank_z(a[:, j], b[:, j]) / worth[j]) for j in amounts
    ]
    found += [_spread(a[:, j], b[:, j], names[j], worth[j]) for j in amounts if _has_spread(a[:, j], b[:, j])]
    for j, name in enumerate(names):
        for code, label in classes.get(name, {}).items():
            shares = float(np.mean(reference[:, j] == code)), float(np.mean(other[:, j] == code))
            found.append(
                Difference(
                    "share", (name, label), "share", *shares, _z(a[:, j] == code, b[:, j] == code) / worth[j]
                )
            )
    if 1 < len(amounts) <= MOST_CORRELATED and min(len(a), len(b)) > 10:
        found += _correlations(
            a[:, amounts], b[:, amounts], [names[j] for j in amounts], max(worth[j] for j in amounts)
        )
    bar = max(-ndtri(0.01 / max(len(found), 1)), 3)
    return tuple(sorted((d for d in found if abs(d.z) > bar), key=lambda d: -abs(d.z)))


def _z(a: np.ndarray, b: np.ndarray) -> float:
    """Welch's statistic, with a floor under each variance: a small, even side is not taken as certain."""
    floor = np.concatenate([a, b]).var() / 4
    error = np.sqrt(max(a.var(), floor) / len(a) + max(b.var(), floor) / len(b))
    return float((b.mean() - a.mean()) / error) if error else 0.0


def _rank_z(a: np.ndarray, b: np.ndarray) -> float:
    return _z(*np.split(normal_scores(np.concatenate([a, b])), [len(a)]))


def is_wild(values: np.ndarray) -> bool:
    """Whether a few extreme values would decide the mean and the standard deviation."""
    ordered = np.sort(values)  # which is faster than selecting three places
    low, middle, high = np.interp([0.1, 0.5, 0.9], np.linspace(0, 1, len(ordered)), ordered)
    return bool(0 < high - low < max(middle - ordered[0], ordered[-1] - middle) / np.sqrt(len(values)))


def _level(a: np.ndarray, b: np.ndarray, name: str, z: float) -> Difference:
    if is_wild(a) or is_wild(b) or (b.mean() - a.mean()) * z < 0:
        before, after = float(np.median(a)), float(np.median(b))
        return Difference("level", (name,), "median", before, after, z * ((after - before) * z > 0))
    return Difference("level", (name,), "mean", float(a.mean()), float(b.mean()), z)


def _has_spread(a: np.ndarray, b: np.ndarray) -> bool:
    """A few values can agree by chance, and the spread of a yes/no variable only restates its level."""
    return min(len(a), len(b)) >= FEWEST_FOR_SPREAD and len(np.union1d(a, b)) > 2


def _spread(a: np.ndarray, b: np.ndarray, name: str, worth: float) -> Difference:
    away = [np.abs(side - np.median(side)) for side in (a, b)]
    if is_wild(a) or is_wild(b):
        measure, z = "interquartile range", _rank_z(*away)
        before, after = (float(np.ptp(np.quantile(side, [0.25, 0.75]))) for side in (a, b))
    else:
        measure, z = "standard deviation", _z(*away)
        before, after = (float(side.std(ddof=1)) for side in (a, b))
    # Two humps in place of one move the distances from the median, and may leave the quoted measure alone.
    error = np.sqrt(0.5 / len(a) + 0.5 / len(b))  # of the logarithm of a ratio of normal spreads
    shown = (after - before) * z > 0 and abs(after - before) > 2 * error * min(before, after)
    return Difference("spread", (name,), measure, before, after, z / worth if shown else 0.0)


def _correlations(a: np.ndarray, b: np.ndarray, names: Sequence[str], worth: float) -> list[Difference]:
    scores = [unit_variance(normal_scores(side)) for side in (a, b)]
    before, after = (side.T @ side / len(side) for side in scores)
    error = worth * np.sqrt(1 / (len(a) - 3) + 1 / (len(b) - 3))
    z = (np.arctanh(after.clip(-0.99, 0.99)) - np.arctanh(before.clip(-0.99, 0.99))) / error
    return [
        Difference(
            "correlation",
            (names[i], names[j]),
            "rank correlation",
            float(before[i, j]),
            float(after[i, j]),
            float(z[i, j]),
        )
        for i, j in combinations(range(len(names)), 2)
    ]
