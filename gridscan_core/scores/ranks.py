"""Numbers for each row whose average moves when one aspect of the distribution changes.

They depend on the set of rows and not on their order, so reordering them is an exact test. They are made
from ranks, so no single row can outweigh the rest.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from gridscan_core.scaling import normal_scores, principal_axes, unit_variance

MOST_PAIRED = 10  # variables whose every pair is watched; beyond that, the leading principal components
MOST_SHAPED = 5
FEWEST_TO_SHARE = 12  # rows; the ranks of fewer hold just enough evidence for a level, and none to spare


class Ranks:
    def __init__(self, rows: np.ndarray) -> None:
        self.normal = unit_variance(normal_scores(rows))
        n, p = rows.shape
        variances, axes = principal_axes(self.normal)
        # Without the ridge, directions that the rows hardly span would be blown up into noise.
        self.sphered = self.normal @ (axes / np.sqrt(variances + 0.25 + 4 * p / n))
        self.radii = np.einsum("tj,tj->t", self.sphered, self.sphered)[:, None]  # squared
        self.usual_radius = self.radii.mean() + 1e-300


def _level(scores: Ranks, rows: slice) -> np.ndarray:
    if scores.sphered.shape[1] < 3:
        return scores.sphered[rows]
    # Rows that are far out in many variables at once come from a heavy tail, and say less about the level.
    return scores.sphered[rows] / np.sqrt(np.maximum(scores.radii[rows], scores.usual_radius))


def _overall_spread(scores: Ranks, rows: slice) -> np.ndarray:
    return scores.radii[rows]


def _each_spread(scores: Ranks, rows: slice) -> np.ndarray:
    return scores.normal[rows] ** 2


def _correlation(scores: Ranks, rows: slice) -> np.ndarray:
    many = scores.normal.shape[1] > MOST_PAIRED
    values = scores.sphered[rows, :6] if many else scores.normal[rows]
    first, second = np.triu_indices(values.shape[1], 0 if many else 1)
    return values[:, first] * values[:, second]


def _shape(scores: Ranks, rows: slice) -> np.ndarray:
    angles = np.pi * ndtr(scores.normal[rows])
    return np.hstack([np.cos(k * angles) for k in (2, 3, 4)])


@dataclass(frozen=True)
class Channel:
    aspect: str
    features: Callable[[Ranks, slice], np.ndarray]
    penalty: float  # in null standard deviations: a rarer kind of change gets less of the false-alarm rate


LEVEL = Channel("level", _level, 0.0)


def channels(rows: int, variables: int) -> list[Channel]:
    """Plainest first."""
    found = [LEVEL]
    if rows < FEWEST_TO_SHARE:
        return found
    found.append(Channel("spread", _overall_spread, 0.5))
    if variables > 1:
        found += [Channel("spread", _each_spread, 1.8), Channel("correlation", _correlation, 1.8)]
    if variables <= MOST_SHAPED:
        found.append(Channel("shape", _shape, 1.8))
    return found


def block_sums(channel: Channel, scores: Ranks, edges: np.ndarray) -> np.ndarray:
    """The channel's features, centred and summed between `edges`, a few thousand rows at a time."""
    step = max(8192 * (len(edges) - 1) // edges[-1], 1)
    chunks = (edges[k : k + step + 1] for k in range(0, len(edges) - 1, step))
    sums = np.concatenate(
        [np.add.reduceat(channel.features(scores, slice(c[0], c[-1])), c[:-1] - c[0]) for c in chunks]
    )
    sizes = np.diff(edges)[:, None]
    return (sums - sizes * (sums.sum(axis=0) / edges[-1])) / np.sqrt(sizes)
