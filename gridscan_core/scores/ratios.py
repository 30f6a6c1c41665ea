"""Log-likelihood ratios of a set of cells from its sums, and cheap bounds on them.

The `excess` is the set's sum of observed minus expected, times the score's sign. `first` and `second` are its
sums of the two margins that `Cylinders.best` describes.
"""

from typing import NamedTuple

import numpy as np

from gridscan_core.compiled import kernel, vector_inner

KULLDORFF, NORMAL, MMD = range(3)
FEWEST_CASES = 2  # in a cluster of high rates, as in SaTScan


class Score(NamedTuple):
    """Which ratio is wanted, and what it needs to know of the whole map."""

    kind: int
    first: float  # all the cases, or all the information
    second: float  # for Kulldorff's ratio all the controls, or 0 in a population; otherwise the skewness
    sign: float = 1.0  # −1 to look for low rates
    most_cases: float = 0.0  # that any set expects
    most_controls: float = 0.0


@vector_inner
def ratio(score: Score, excess: float, first: float, second: float, unit: float) -> float:
    """Kulldorff's Poisson or binomial ratio, or else (excess / `unit`)², lessened for a long upper tail."""
    if score.kind != KULLDORFF:
        normal = (excess / unit) ** 2
        skew = score.sign * score.second * np.sqrt(2 * normal / first) if score.kind == NORMAL else 0.0
        return normal * skew_factor(skew) if skew > 0 else normal
    cases = np.rint(first + score.sign * excess)  # which undoes the rounding of float32 sums
    if score.sign * (cases - first) < 1e-9 or (score.sign > 0 and cases < FEWEST_CASES):
        return 0.0
    return kulldorff_ratio(
        cases, first, score.first, first + second, (score.first + score.second) * (score.second > 0)
    )


@kernel
def kulldorff_ratio(
    cases: float, expected: float, all_cases: float, trials: float, all_trials: float
) -> float:
    """The binomial log-likelihood ratio of a set, or the Poisson one if `all_trials` is 0."""
    controls = _split(trials - cases, trials - expected, all_trials - all_cases) if all_trials else 0.0
    return _split(cases, expected, all_cases) + controls


@vector_inner
def skew_factor(relative: float) -> float:
    """A Poisson log-likelihood ratio over its normal approximation, at this `relative` excess of cases."""
    return 2 * (_divergence(1 + relative, 1.0) - relative) / relative**2 if abs(relative) > 1e-4 else 1.0


@vector_inner
def skew_allowance(score: Score, least: float, first: float) -> float:
    """The least factor by which a long tail raises the excess that a ratio of `least` or more needs."""
    skew = score.sign * score.second * np.sqrt(2 * least / first) if score.kind == NORMAL else 0.0
    return np.sqrt(np.sqrt(1 + 2 * max(skew, 0.0) / 3))  # its square is a lower bound on 1 / skew_factor


@vector_inner
def harmless_unit(score: Score, bar: float, first: float, second: float) -> float:
    """A unit such that Kulldorff's ratio is at most (excess / unit)², wherever that is at most `bar`.

    This holds in the set, and in any that contains it.
    """
    shift = score.sign * np.sqrt(2 * bar * first)  # no excess that is in question is larger
    bend = _curvature(first + min(shift, 0.0), score.most_cases + max(shift, 0.0), score.first)
    if score.second:
        fewest, most = second - max(shift, 0.0), score.most_controls - min(shift, 0.0)
        bend += _curvature(fewest, most, score.second)
    return 1 / np.sqrt(bend)


@vector_inner
def _curvature(low: float, high: float, total: float) -> float:
    """Half the largest second derivative of `_split`, for counts from `low` to `high`."""
    return 0.5 * total / max(min(low * (total - low), high * (total - high)), 1e-100)


@vector_inner
def _split(inside: float, expected: float, total: float) -> float:
    return _divergence(inside, expected) + _divergence(total - inside, total - expected)


@vector_inner
def _divergence(observed: float, expected: float) -> float:
    return observed * np.log(observed / max(expected, 1e-300)) if observed > 1e-9 else 0.0
