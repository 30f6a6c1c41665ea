"""A break that was found, and the likelihood that places it and tells a step from a ramp."""

from dataclasses import dataclass, field

import numpy as np

from gridscan_core.scores.profiles import PLACE_BAR, Profile, least_squares_profile

RAMP_PRICE = 2.0  # in deviance: a step wins a close call
KIND_BAR = 6.0  # in deviance: within this, the other kind of break fits about as well
PARTS = 24  # of the rows, over which the noise's slow part is measured


@dataclass(frozen=True, kw_only=True)
class Place:
    """Places count the tested rows."""

    kink: bool  # or else a step
    at: int
    interval: tuple[int, int]
    gain: float = 0.0
    unsure: bool = False  # whether the other kind fits about as well


@dataclass(frozen=True, kw_only=True)
class Finding:
    place: Place
    pvalue: float
    aspect: str = "level"
    # By variable, the height of a step or the change in slope, in units of the noise. The two edges of a
    # faint stretch share a negative key, as do the steps in one variable's spread.
    sizes: dict[int, float] = field(default_factory=dict)
    sloping: bool = False  # whether there is a slope before it
    strength: float = 0.0  # orders findings whose p-values tie


def in_noise_units(values: np.ndarray, *, memory: bool) -> np.ndarray:
    """Scaled so that long means vary as those of unit white noise do, whether or not they hold a change.

    Differences between neighbouring rows, or sums of rows, measure the noise and all but miss the change.
    """
    sums, width = np.cumsum(values, axis=0), max(len(values) // PARTS, 1)
    quick, slow = (
        np.mean((sums[2 * k :] - 2 * sums[k:-k] + sums[: -2 * k]) ** 2, axis=0) / (2 * k) for k in (1, width)
    )
    inflation = max(slow.sum() / (quick.sum() + 1e-300), 1) if memory else 1
    return values / np.sqrt(quick * inflation + 1e-3 * values.var(axis=0) + 1e-300)


def place(
    values: np.ndarray, times: np.ndarray, first: int, margin: int, *, sloping: bool, kink: bool | None = None
) -> Place:
    """The best break in `values`, whose noise has variance 1: of the kind `kink`, or else of either."""
    profiles = {}
    for kind in (False, True) if kink is None else (kink,):
        profile = least_squares_profile(values, times, first, kink=kind, sloping=sloping)
        from_start = kind and not sloping and not first
        profiles[kind] = _favouring_a_trend(profile, margin) if from_start else profile.within(margin)
    worth = {kind: profile.gain - RAMP_PRICE * kind for kind, profile in profiles.items()}
    best = max(worth, key=worth.__getitem__)
    # In many dimensions part of the fitted change is noise, which blurs the place without marking it.
    gain = profiles[best].gain
    bar = PLACE_BAR * gain / max(gain - values.shape[1] + 1, gain / 2, 1e-300)
    behind = {kind: worth[best] - worth[kind] for kind in worth if worth[best] - worth[kind] < KIND_BAR}
    ends = [end for kind in behind for end in profiles[kind].interval(max(bar - behind[kind], bar / 2))]
    at = profiles[best].at
    return Place(
        kink=best, at=at, interval=(min([at, *ends]), max([at, *ends])), gain=gain, unsure=len(behind) > 1
    )


def _favouring_a_trend(profile: Profile, margin: int) -> Profile:
    """A ramp has its pick of places to start, and a slope from the first row has not."""
    gains = profile.gains[: len(profile.gains) - margin + 1].copy()
    gains[0] += RAMP_PRICE
    return Profile(0, gains)
