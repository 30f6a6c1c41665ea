"""The steps and trends of one variable that no correlation could account for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.special import betaln

from gridscan_core.stream.noise.memory import fit_memory
from gridscan_core.stream.noise.ramps import SHORTEST, joined_ramps
from gridscan_core.stream.noise.serial import is_tied
from gridscan_core.stream.pieces import Pieces, polynomial

MOST_BREAKS = 200
LONG = 5_000
PARAMETER_PRICE = 2.0  # prices are in units of deviance
WANDER_PRICE = 7.0
TAILS = ((3, 0.91), (12, 1.17))  # Student's degrees of freedom, and the scale over the mean absolute value


@dataclass(frozen=True, eq=False)
class Level:
    fitted: np.ndarray
    breaks: tuple[int, ...]
    slopes: int
    white: bool  # whether the errors are independent
    deviance: float  # minus twice the log-likelihood, with the errors that suit this fit best
    cost: float  # the deviance, and the price of the breaks and slopes

    @property
    def terms(self) -> int:
        return len(self.breaks) + 1 + self.slopes


def fit_level(column: np.ndarray, variables: int, known: Sequence[int] = (), *, slopes: bool = True) -> Level:
    """The best of many fits by pieces, joined ramps or a curve. `known` breaks cost next to nothing.

    The prices are stiffer than Schwarz's: a change that is wrongly taken out makes the noise look calm.
    """
    n, unit, floor = len(column), np.log(max(len(column), 150)), 1e-7 * column.std() + 1e-150
    tails = () if is_tied(column) else TAILS  # ties would pass for the sharp peak of a heavy-tailed law
    # Lines and steps fit a random walk far better than they fit any noise that keeps to a level.
    surcharge = WANDER_PRICE * (wandering := wanders(column))

    def judged(fitted: np.ndarray, breaks: list[int], rising: int) -> Level:
        memory = fit_memory(column - fitted, PARAMETER_PRICE)
        deviance = _deviance(memory.innovations, floor, tails) + PARAMETER_PRICE * memory.parameters
        paid = len(set(breaks) - set(known))
        price = unit * (2.5 * paid + 1.5 * rising) + surcharge * bool(paid + rising)
        # One change in independent rows is what the published tests are for. It has the benefit of the doubt.
        if paid + rising == 1 and not memory.parameters:
            price = unit * (1 + paid / 2) + 150 / n
        price += 2 * np.log(variables) * bool(paid + rising) + len(breaks) - paid
        return Level(fitted, tuple(breaks), rising, not memory.parameters, deviance, deviance + price)

    ramps = ((*fit, 1) for fit in joined_ramps(column)) if slopes and wandering else ()
    fits = (judged(*fit) for fit in chain(_fits(column, known, slopes), ramps))
    best = next(fits)
    # Once a long series is down to white noise, no better fit would alter its filter.
    while not (best.white and n > LONG) and (rival := next(fits, None)):
        best = min(best, rival, key=lambda level: level.cost)
    return best


def _fits(
    column: np.ndarray, known: Sequence[int], slopes: bool
) -> Iterator[tuple[np.ndarray, list[int], int]]:
    """Fitted values, their breaks, and how many slopes or bends they have."""
    n, pieces = len(column), Pieces(column)
    least_gain = np.log(n) * np.mean(np.diff(column) ** 2) / 2
    for sloping in (False, True) if slopes else (False,):
        likely = pieces.likely_breaks(
            SHORTEST, sloping=sloping, least_gain=least_gain, most=min(n // 10, MOST_BREAKS)
        )
        # No fit is worth judging whose last break would not pay even if the errors were independent.
        gains = np.array([gain for _, gain in likely])
        left = (pieces.total - sloping * pieces.explained(0, n)[1] - gains.cumsum()) / n
        likely = likely[: np.flatnonzero(gains > 3 * np.log(n) * left).max(initial=0) + 1]
        for free in {(), tuple(known)}:
            path, count = [at for at, _ in likely if all(abs(at - other) >= SHORTEST for other in free)], 0
            while count <= len(path):
                breaks = sorted([*path[:count], *free])
                yield pieces.fitted(breaks, sloping=sloping)[:, 0], breaks, (len(breaks) + 1) * sloping
                count = max(count + 1, min(count + count // (6 if n < 4 * LONG else 2), len(path)))
    for degree in (2, 3) if slopes else ():
        yield polynomial(column, degree), [], degree


def wanders(column: np.ndarray) -> bool:
    """Whether the series returns to its mean too slowly to rule out a random walk."""
    return len(column) * (1 - fit_memory(column - column.mean(), PARAMETER_PRICE).total) < 20


def _deviance(innovations: np.ndarray, floor: float, tails: Sequence[tuple[int, float]]) -> float:
    """Under light or heavy tails, whichever fits: where wild shocks are common, one more is no step."""
    n, size = len(innovations), np.abs(innovations).mean() + floor
    if not tails:
        return float(n * np.log(np.mean(innovations**2) + floor**2))
    squares = (innovations / size) ** 2
    return min(
        (dof + 1) * np.log1p(squares / (dof * scale**2)).sum()
        + n * (2 * np.log(size * scale) + np.log(dof) + 2 * betaln(0.5, dof / 2))
        for dof, scale in tails
    )
