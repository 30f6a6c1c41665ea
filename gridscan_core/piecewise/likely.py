"""Keeping a faint change from passing for memory, and so from being filtered away."""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc

from gridscan_core.candidates.breaks import Breaks
from gridscan_core.piecewise.places import lasting_deviation
from gridscan_core.piecewise.regression import Fit, Regression
from gridscan_core.scaling import thinned, unit_variance
from gridscan_core.scores.profiles import least_squares_profile

# A faint change looks like memory. Fitted around it, though, the noise flatters it. So it is set aside at a
# low bar for asking whether there is any memory, and only at a high one for fitting the filter.
LIKELY, PLAIN = 0.01, 1e-4
MARGIN = 16  # the break leaves at least this part of the rows to either side


def with_best_break(fits: Sequence[Fit], regressions: Sequence[Regression]) -> tuple[list[Fit], float]:
    """Each variable's fit with the best step or ramp that all share, and how far memory would do as well.

    That is the p-value of their likelihood ratio, with nothing paid for the search.
    """
    times = regressions[0].family.clock.times
    values = np.array([fit.residuals / lasting_deviation(fit) for fit in fits]).T
    step, ramp = (
        least_squares_profile(values, times, 0, kink=kink, sloping=False).within(len(times) // MARGIN + 2)
        for kink in (False, True)
    )
    offered = Breaks(np.array([step.at])) if step.gain >= ramp.gain else Breaks(kinks=np.array([ramp.at]))
    larger = [
        regression.fit(fit.breaks.joined(offered), fit.noise)
        for fit, regression in zip(fits, regressions, strict=True)
    ]
    gain = sum(fit.noise.deviance for fit in fits) - sum(fit.noise.deviance for fit in larger)
    # Satterthwaite's approximation: correlated variables count for fewer.
    shocks = unit_variance(thinned(np.array([fit.noise.innovations for fit in fits]).T))
    overlap = max(
        np.sum((shocks.T @ shocks / len(shocks)) ** 2) / len(fits) - (len(fits) - 1) / len(shocks), 1
    )
    return larger, float(chdtrc(len(fits) / overlap, max(gain, 0) / overlap))


def without_best_step(values: np.ndarray) -> np.ndarray:
    """`values`, whose noise has variance 1, without the best step of all columns, if it is likely."""
    rows = np.arange(len(values))
    step = least_squares_profile(values, rows, 0, kink=False, sloping=False).within(len(rows) // MARGIN + 2)
    if chdtrc(values.shape[1], step.gain) > LIKELY:
        return values
    return np.concatenate([part - part.mean(axis=0) for part in np.split(values, [step.at])])
