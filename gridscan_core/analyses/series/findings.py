"""A break that was found, and the likelihood that places it and tells a step from a ramp."""

from dataclasses import dataclass, field

import numpy as np

from gridscan_core.scores.profiles import PLACE_BAR, Profile, least_squares_profile

RAMP_PRICE = 2.0  # in deviance: a step wins a close call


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
    # faint stretch share a negative key.
    sizes: dict[int, float] = field(default_factory=dict)
    sloping: bool = False  # whether there is a slope before it
    strength: float = 0.0  # orders findings whose p-values tie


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
    behind = {kind: worth[best] - worth[kind] for kind in worth if worth[best] - worth[kind] < PLACE_BAR / 2}
    ends = [end for kind in behind for end in profiles[kind].interval(max(bar - behind[kind], 0))]
    at = profiles[best].at
    return Place(
        kink=best, at=at, interval=(min([at, *ends]), max([at, *ends])), gain=gain, unsure=len(behind) > 1
    )


def _favouring_a_trend(profile: Profile, margin: int) -> Profile:
    """A ramp has its pick of places to start, and a slope from the first row has not."""
    gains = profile.gains[: len(profile.gains) - margin + 1].copy()
    gains[0] += RAMP_PRICE
    return Profile(0, gains)
