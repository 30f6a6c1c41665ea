"""The field whose correlation is nearest to a correlogram."""

from dataclasses import replace
from math import exp, log

import numpy as np

from gridscan_core.lattice.noise.field import Field, random_pairs

SWELL_DOUBT = 4  # the fewer the cells, the more misfit it takes to believe in swells
SWELL_GAIN = 2.5  # the factor by which they must cut the misfit


def fit_field(shape: tuple[int, int], lags: np.ndarray, correlations: np.ndarray, pairs: np.ndarray) -> Field:
    """Weighted least squares on the logarithm of the variogram, which keeps smooth fields smooth."""
    from scipy.optimize import least_squares

    def build(x: np.ndarray) -> Field:
        share, down, across, slant, power, swell, wide = x.tolist()
        return Field(shape, share, exp(down), exp(across), slant, power, swell, exp(wide))

    weights = np.sqrt(pairs / max(pairs.max(initial=0), 1)) / np.sqrt(np.hypot(*lags.T))
    target = np.log(np.maximum(1 - correlations, 1e-5))
    *steps, chances = random_pairs(shape)
    down, across = np.concatenate([lags.T, steps], axis=1)
    extent, doubt = max(*shape, 16), SWELL_DOUBT / np.sqrt(max(pairs.max(initial=0), 1))

    def misfit(x: np.ndarray) -> np.ndarray:
        model = build(x).correlation(down, across)
        # The data were centred on their own mean, which takes the mean correlation out of every lag.
        variogram = (1 - model[: len(lags)]) / (1 - chances @ model[len(lags) :])
        # A faint pull to the plain case settles whatever the data leave open, as on a lattice of one row.
        plain = [x[1] - x[2], x[3], x[4] - 1, 1 - x[0], x[6] - log(extent / 4)]
        errors = weights * (np.log(np.maximum(variogram, 1e-5)) - target)
        return np.concatenate([errors, 0.004 * np.array(plain), [doubt * x[5]]])

    nearest = np.clip(correlations[:2].mean() if len(correlations) else 0, 0.02, 0.98)
    length, longest = log(-1 / log(nearest)), log(4 * extent)
    low, high = np.array(
        [[0, -3, -3, -0.97, 0.4, 0, log(3)], [1, longest, longest, 0.97, 2, 0.999, log(extent)]]
    )

    def bounded(angles: np.ndarray) -> np.ndarray:  # MINPACK is several times quicker, but knows no bounds
        return low + (high - low) * np.sin(angles) ** 2

    def descend(swell: float) -> tuple[float, Field]:
        start = np.array([0.95, length, length, 0, 1.1, swell, log(extent / 4)])
        angles = np.arcsin(np.sqrt((start - low) / (high - low)))
        found = least_squares(
            lambda t: misfit(bounded(t)), angles, method="lm", x_scale=1.0, ftol=1e-3, max_nfev=400
        )
        return found.cost, build(bounded(found.x))

    # One long range and a short one with swells are separate valleys of the misfit.
    fits = [descend(swell) for swell in (0.05, 0.6)[: 1 + int(nearest > 0.5)]]
    cost, fitted = min(fits, key=lambda fit: fit[0])
    # A swell that only follows the correlogram's own noise would widen the null of every large window.
    if fitted.swell > 0.002 and (flat := descend(0))[0] < SWELL_GAIN * cost:
        fitted = flat[1]
    return fitted if fitted.swell > 0.002 else replace(fitted, swell=0.0, swell_range=1.0)
