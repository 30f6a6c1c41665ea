"""Taking one variable apart into jumps, a cycle, plain changes and the noise around them."""

from dataclasses import dataclass

import numpy as np

from gridscan_core.stream.noise.climbs import find_climbs
from gridscan_core.stream.noise.cycles import Cycle, fit_cycle
from gridscan_core.stream.noise.evening import evened
from gridscan_core.stream.noise.jumps import find_jumps
from gridscan_core.stream.noise.levels import Level, fit_level, wanders
from gridscan_core.stream.noise.serial import is_tied

MOST_REPEATS = 8  # evenly spaced steps are changes up to this many cycles, and a cycle beyond


@dataclass(frozen=True, eq=False)
class Parts:
    period: float | None
    passed: np.ndarray | None  # the jumps and climbs, if there are any
    rest: np.ndarray | None  # and then the variable without them
    breaks: tuple[int, ...]  # the jumps and the plain steps
    terms: int  # how many were fitted to get the residuals
    tied: bool
    compounds: bool  # whether it has a plain trend and a spread that follows it, as growth by percentages has


def take_apart(
    column: np.ndarray, times: np.ndarray, variables: int, cycle_out: np.ndarray, residuals_out: np.ndarray
) -> Parts:
    """Even out `column` and take its cycle away, in place: a long stream has no room for copies."""
    tied, jumps = is_tied(column), find_jumps(column)
    even = None if jumps.places else evened(column)
    if even is not None:
        column[:] = even
    many = len(jumps.places) > 2 * MOST_REPEATS
    cycle = fit_cycle(column if many else jumps.rest if jumps.places else column, times, variables)
    rest = jumps.rest if jumps.places else column
    level = fit_level(rest, variables, jumps.places)
    if cycle:
        other_jumps = find_jumps(column - cycle.values)
        other = fit_level(other_jumps.rest, variables, other_jumps.places)
        if (many and not other_jumps.places) or _is_cycle(cycle, other, level):
            level, jumps, rest = other, other_jumps, other_jumps.rest
            column -= cycle.values
            cycle_out[:] = cycle.values
        else:
            cycle = None
    passed = jumps.stairs
    if wanders(rest - level.fitted) and (climbs := find_climbs(rest, variables)).any():
        rest, passed = rest - climbs, passed + climbs
        level = fit_level(rest, variables, jumps.places)
    residuals = rest - level.fitted
    residuals_out[:] = residuals if residuals.std() > 1e-5 * column.std() else 0  # rounding is not noise
    # A faint step has no sure place, and each variable that shares it would name another.
    sharp = 2 * residuals.std()
    steps = [at for at in level.breaks if not level.slopes and np.ptp(level.fitted[at - 1 : at + 1]) > sharp]
    return Parts(
        cycle.period if cycle else None,
        passed if passed.any() else None,
        rest if passed.any() else None,
        (*jumps.places, *steps),
        level.terms,
        tied,
        even is not None and level.slopes > 0,
    )


def _is_cycle(cycle: Cycle, with_it: Level, without: Level) -> bool:
    n = len(cycle.values)
    # Evenly spaced steps have a sharp spectrum too. Where a few fit as well, they are what users came for.
    repeats = n / cycle.period
    steps = repeats <= min(len(without.breaks), MOST_REPEATS) and not without.slopes
    if steps and without.deviance < with_it.deviance:
        return False
    return with_it.cost + 3 * cycle.waves * np.log(n) < without.cost
