"""For each row of a table with gaps, numbers whose mean differs between groups when one aspect does.

They come from the ranks of all groups together and take no account of the labels, so dealing the labels
out again is an exact test.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import ndtr

from gridscan_core.scaling import normal_scores
from gridscan_core.scores.ranks import FEWEST_TO_SHARE, MOST_PAIRED

SHAPE_WAVES = (3, 4)  # half-waves over the ranks: skew, and humps. One and two would repeat level and spread


@dataclass(frozen=True)
class Feature:
    aspect: str  # "level", "spread", "shape" or "correlation"
    variables: tuple[int, ...]  # one; two for a correlation


def scores_with_gaps(column: np.ndarray) -> np.ndarray:
    """The normal scores of the values that are there, and NaN for the others."""
    scores, known = np.full(len(column), np.nan), ~np.isnan(column)
    if known.any():
        scores[known] = normal_scores(column[known])
    return scores


def features(values: np.ndarray) -> Iterator[tuple[Feature, np.ndarray]]:
    """One at a time, since together they could fill the memory. The levels come first, in order."""
    scores = [scores_with_gaps(column) for column in values.T]
    for j, score in enumerate(scores):
        yield Feature("level", (j,)), score
    if len(values) < FEWEST_TO_SHARE:
        return
    for j, score in enumerate(scores):
        if ((score > np.nanmin(score)) & (score < np.nanmax(score))).any():  # yes or no has only a level
            yield Feature("spread", (j,)), score**2
            angles = np.pi * ndtr(score)
            for waves in SHAPE_WAVES:
                yield Feature("shape", (j,)), np.cos(waves * angles)
    if len(scores) <= MOST_PAIRED:
        for i, j in combinations(range(len(scores)), 2):
            yield Feature("correlation", (i, j)), scores[i] * scores[j]
