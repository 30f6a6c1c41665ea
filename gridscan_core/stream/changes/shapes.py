"""Which shape fits a window best, a step, a ramp or a trend, and how sure its place is."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from gridscan_core.stream.pieces import Pieces, polynomial

# The 95% point of twice the log-likelihood ratio for a change's place (Siegmund, "Confidence sets in
# change-point problems").
PLACE_BAR = 7.35
PROFILE_POINTS = 4_000
WORTH_OF_A_WALK = 12  # independent rows; around lines that were fitted to it, no noise is worth fewer


class Form(Enum):
    TREND = "one line, or one smooth rise or fall, throughout"
    STEP = "flat, then flat at another level"
    ONSET = "flat, then a ramp"
    END = "a ramp, then flat"
    BEND = "a ramp, then another"
    BROKEN = "two lines, with a jump between them"


@dataclass(frozen=True)
class Shape:
    form: Form
    at: int  # the first row after the break; 0 for a trend
    interval: tuple[int, int]
    degree: int = 1  # of the polynomial that follows a trend
    sheer: bool = False  # whether it is a jump that dwarfs the slopes beside it, and the noise


def fit_shape(
    features: np.ndarray,
    inflation: np.ndarray | float,
    shortest: int,
    *,
    trend_bonus: float,
    alone: bool,
    times: np.ndarray | None = None,
) -> Shape:
    """The best shape for the mean of `features`, of whose rows `inflation` are worth an independent one.

    `trend_bonus` is added to the worth of a trend.
    `alone` says that the window is known to hold no other break.
    `times` are the rows' numbers, gaps counted: a trend goes on while nothing is recorded.
    """
    n, d = features.shape
    inflation = np.minimum(inflation, max(n / WORTH_OF_A_WALK, 1))
    scaled = features / np.sqrt(_noise_variances(features, shortest) * inflation)
    pieces = Pieces(scaled)
    # Each further freedom must earn its keep, in chi-square units. A step wins a close call.
    freedom = d + 2 * np.sqrt(d) + 3
    penalties = {Form.STEP: 0, Form.ONSET: 3, Form.END: 3, Form.BEND: 3 + freedom, Form.BROKEN: 2 * freedom}
    profiles = {form: _profile(pieces, form, shortest) for form in penalties}
    worth = {form: gains.max() - penalties[form] for form, (_, gains) in profiles.items()}
    form = max(worth, key=worth.__getitem__)
    # Among several changes, the best single break of the whole window need not be at any of them.
    for local, gain in [] if alone else pieces.likely_breaks(shortest, sloping=False):
        if gain > worth[form] + np.log(n):
            return Shape(Form.STEP, local, (local, local))
    if np.isfinite(trend_bonus):
        gain, degree = _trend(scaled, pieces, freedom, times)
        # A ramp that starts or stops has its pick of places, and contains the line: it must win clearly.
        if gain + trend_bonus > worth[Form.STEP] and gain + 3 > worth[form]:
            return Shape(Form.TREND, 0, (0, _interval(*profiles[Form.ONSET], PLACE_BAR)[1]), degree)
    splits, gains = profiles[form]
    at = int(splits[gains.argmax()])
    lines = pieces.fitted([at], sloping=form is not Form.STEP)
    bar = PLACE_BAR * _variance_along_change(scaled, lines, at) * float(np.mean(inflation))
    # In many dimensions part of the fitted change is noise, which blurs the place without marking it.
    bar *= gains.max() / max(gains.max() - d + 1, gains.max() / 2, 1e-300)
    # Where a step and a ramp fit about equally well, the place is as unsure as the shape.
    close = [
        _interval(*profiles[other], bar - (worth[form] - worth[other]))
        for other in worth
        if worth[form] - worth[other] < min(bar, 2)
    ]
    interval = min([at, *(low for low, _ in close)]), max([at, *(high for _, high in close)])
    if form is Form.BROKEN and not _jumps(lines, at):
        form = Form.BEND
    sheer = form is Form.BROKEN and worth[Form.STEP] > max(pieces.explained(0, n)[1], 0.9 * pieces.total)
    return Shape(form, at, interval, sheer=bool(sheer))


def _trend(scaled: np.ndarray, pieces: Pieces, freedom: float, times: np.ndarray | None) -> tuple[float, int]:
    """The worth and the degree of the best line, or of a curve that keeps going one way."""
    found = []
    for degree in (1, 2, 3):
        curve = polynomial(scaled, degree, times) - pieces.mean
        path = curve @ (curve[-1] - curve[0])
        if degree == 1 or np.abs(np.diff(path)).sum() < 1.05 * (path[-1] - path[0]):
            found.append((float(np.vdot(curve, curve)) - (degree - 1) * freedom, degree))
    return max(found)


def _noise_variances(features: np.ndarray, shortest: int) -> np.ndarray:
    """Each column's variance around the two lines that fit best."""
    spread = features.std(axis=0)
    pieces = Pieces(features / np.where(spread > 0, spread, 1))
    splits, gains = _profile(pieces, Form.BROKEN, shortest)
    left = features - pieces.fitted([int(splits[gains.argmax()])], sloping=True) * spread
    return np.where(spread > 0, np.maximum(left.var(axis=0), 1e-8 * spread**2), 1)


def _profile(pieces: Pieces, form: Form, shortest: int) -> tuple[np.ndarray, np.ndarray]:
    """Splits, and what the form explains at each: all of a short window, or ever closer around the best."""
    n = pieces.size

    def gains(splits: np.ndarray) -> np.ndarray:
        if form in (Form.ONSET, Form.END):
            return pieces.hinge(splits, onset=form is Form.ONSET)
        if form is Form.BEND:
            return pieces.bend(splits)
        both = pieces.explained(0, splits) + pieces.explained(splits, n)
        return both[0] if form is Form.STEP else both.sum(axis=0)

    stride = -(-n // PROFILE_POINTS)
    splits = np.arange(shortest, n - shortest + 1, stride)
    if stride > 1:
        near = splits[gains(splits).argmax()] + np.arange(-max(4 * stride, 200), max(4 * stride, 200))
        splits = np.union1d(splits, near.clip(shortest, n - shortest))
    return splits, gains(splits)


def _interval(splits: np.ndarray, gains: np.ndarray, bar: float) -> tuple[int, int]:
    """From the first to the last split that fits within `bar` of the best, up to the nearest that do not."""
    inside = np.flatnonzero(gains >= gains.max() - bar)
    first, last = inside[0], inside[-1]
    low = splits[first - 1] + 1 if first else 1
    return int(low), int(splits[last + 1] - 1 if last + 1 < len(splits) else splits[last] + splits[0] - 1)


def _variance_along_change(scaled: np.ndarray, lines: np.ndarray, at: int) -> float:
    """The noise that competes with the change: along its direction, on whichever side has more."""
    direction = lines[at:].mean(axis=0) - lines[:at].mean(axis=0)
    noise = (scaled - lines) @ direction / max(float(np.linalg.norm(direction)), 1e-300)
    return float(max(noise[:at].var(ddof=1), noise[at:].var(ddof=1)))


def _jumps(lines: np.ndarray, at: int) -> bool:
    """Whether the two lines miss each other by more than their ends' standard errors allow."""
    n, d = lines.shape
    gaps = lines[at] - (2 * lines[at - 1] - lines[at - 2])
    return bool(gaps @ gaps / (4 / at + 4 / (n - at)) > d + 4 * np.sqrt(d) + 7)
