"""Moving each break of a fit to where it fits best between its neighbours."""

from collections.abc import Iterator

import numpy as np

from gridscan_core.candidates.breaks import SHORTEST, Breaks
from gridscan_core.piecewise.regression import Fit
from gridscan_core.scores.profiles import Profile, least_squares_profile

WORTH_OF_A_WALK = 12  # independent rows; around lines that were fitted to it, no noise is worth fewer


def step_profiles(fit: Fit) -> Iterator[Profile]:
    """For each step in turn, at its fitted height. Through the filter, a sharp edge counts as one."""
    noise, n = fit.noise, len(fit.residuals)
    pull = np.r_[0, np.cumsum(noise.memory.transposed(noise.innovations / noise.spread**2))]
    weights, energy = np.r_[0, np.cumsum(noise.spread**-2.0)], _box_energy(noise.memory.carried, n)
    previous, steps = 0, fit.breaks.steps
    for at, following, size in zip(steps, [*steps[1:], n], fit.sizes, strict=False):
        rows = np.arange(min(previous + SHORTEST, at), max(following - SHORTEST, at) + 1)
        # Moving the step adds a box of its height to the residuals, between the old place and the new.
        weight = (weights[rows] - weights[at]) / np.where(rows == at, 1, rows - at)
        gains = -2 * size * (pull[rows] - pull[at]) - size**2 * weight * energy[np.abs(rows - at)]
        yield (profile := Profile(int(rows[0]), gains))
        previous = max(profile.at, at)


def _box_energy(carried: np.ndarray, n: int) -> np.ndarray:
    """The sum of squares of a whitened run of 0, 1, ..., n ones."""
    lasting = 1 - carried[0]  # a whitened step is this, and `carried` on top
    overlaps = np.fft.irfft(np.abs(np.fft.rfft(carried, 2 * len(carried))) ** 2)[: len(carried)]
    edges = 2 * (overlaps[0] - overlaps + lasting * np.r_[0, np.cumsum(carried[:-1])])
    lengths = np.arange(n + 1)
    return lasting**2 * lengths + edges[np.minimum(lengths, len(edges) - 1)]


def kink_profiles(fit: Fit, times: np.ndarray) -> Iterator[Profile]:
    """For each kink in turn. A slope shows over many rows, where the filter adds little to least squares."""
    kinks, n, previous = fit.breaks.kinks, len(times), 0
    unit = lasting_deviation(fit)
    for k, (at, size) in enumerate(zip(kinks, fit.sizes[len(fit.breaks.steps) :], strict=True)):
        window = slice(previous, kinks[k + 1] if k + 1 < len(kinks) else n)
        values = fit.residuals[window] + size * np.maximum(times[window] - times[max(at - 1, 0)], 0)
        profile = least_squares_profile(
            values[:, None] / unit, times[window], previous, kink=True, sloping=k > 0
        )
        yield (profile := profile.within(SHORTEST if k else 0))
        previous = max(profile.at, at)


def lasting_deviation(fit: Fit) -> float:
    """The standard deviation that white noise would need, to blur a mean of many rows as this noise does."""
    noise = fit.noise
    most = len(fit.residuals) * max(noise.variance, noise.scale**2) / WORTH_OF_A_WALK
    return float(np.sqrt(min(noise.long_run_variance, max(most, noise.scale**2))))


def relocated(fit: Fit, times: np.ndarray) -> Breaks:
    steps = np.array([profile.at for profile in step_profiles(fit)], np.int64)
    kinks = np.array([profile.at for profile in kink_profiles(fit, times)], np.int64)
    kinks[(fit.breaks.kinks == 0) | (kinks < SHORTEST)] = 0  # a slope from the start stays one
    return Breaks().joined(Breaks(steps, kinks[kinks <= len(times) - SHORTEST]))
