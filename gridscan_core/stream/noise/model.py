"""Putting the parts of the noise model together."""

from dataclasses import dataclass, field

import numpy as np

from gridscan_core.scores import normal_scores, unit_variance
from gridscan_core.stream.noise.cycles import Cycle, fit_cycle
from gridscan_core.stream.noise.filters import Filter, fit_filter
from gridscan_core.stream.noise.levels import Level, fit_level, innovations
from gridscan_core.stream.noise.serial import autocorrelations, is_serial
from gridscan_core.stream.spikes import despiked

FEWEST_ROWS = 16  # below this, correlation cannot be estimated at all


@dataclass(frozen=True, eq=False)
class Noise:
    """The dependence that was found in a stream. Arrays are in the units and column order of its input."""

    autocorrelation: float  # the strongest between successive rows, around the plain changes and the cycle
    period: float | None  # of the strongest cycle, in rows
    cycle: np.ndarray = field(repr=False)
    cleaned: np.ndarray = field(repr=False)  # the rows without cycle or spikes
    filter: Filter = field(repr=False)
    whitened: np.ndarray = field(repr=False)  # `cleaned` after the filter, which uses up len(filter) rows
    inflation: np.ndarray = field(repr=False)  # for each variable, the rows that are worth an independent one

    @property
    def effective_rows(self) -> float:
        """How many independent rows the most persistent variable is worth."""
        return float(len(self.cleaned) / max(self.inflation.max(), 1))

    def block(self, rows: int) -> int:
        """Resamples keep runs of this many rows together, for whatever dependence the filter has missed."""
        return max(round(0.7 * rows ** (1 / 3)), 1) if len(self.filter) else 1

    def lookalike(self, order: np.ndarray) -> np.ndarray:
        """A stream with this noise and no change: the whitened rows in `order`, with the filter undone."""
        mean, shocks = self.cleaned.mean(axis=0), self.whitened - self.whitened.mean(axis=0)
        return self.filter.undo(self.cleaned[: len(self.filter)] - mean, shocks[order]) + mean + self.cycle


def fit_noise(values: np.ndarray, rows: np.ndarray) -> Noise | None:
    """The noise of `values`, which are the user's `rows`; None if they may be taken as independent."""
    n, p = values.shape
    if n < FEWEST_ROWS:
        return None
    tame = despiked(values)
    cycles = [fit_cycle(column, rows - rows[0], p) for column in tame.T]
    if not any(cycles) and not is_serial(values):
        return None
    cleaned, residuals, cycle = np.empty((3, p, n)).mT
    terms = 0
    for j, column in enumerate(tame.T):
        cleaned[:, j], level, cycles[j] = _split(column, cycles[j], p)
        residuals[:, j] = cleaned[:, j] - level.fitted
        cycle[:, j] = found.values if (found := cycles[j]) else 0
        terms += (level.breaks + 1) * (1 + level.sloping)
    residuals[:, residuals.std(axis=0) < 1e-5 * cleaned.std(axis=0)] = 0  # rounding is not noise
    serial = is_serial(residuals)
    if not serial and not any(cycles):
        return None
    chosen = fit_filter(residuals, terms / p) if serial else Filter(np.zeros((0, p)), 0)
    lagged = autocorrelations(unit_variance(residuals), 1)[0]
    strongest = max(filter(None, cycles), key=lambda found: found.values.std(), default=None)
    return Noise(
        autocorrelation=float(lagged[np.abs(lagged).argmax()].clip(-1, 1)),
        period=strongest.period if strongest else None,
        cycle=cycle,
        cleaned=cleaned,
        filter=chosen,
        whitened=chosen.apply(cleaned),
        inflation=chosen.inflation(residuals),
    )


def _split(column: np.ndarray, cycle: Cycle | None, variables: int) -> tuple[np.ndarray, Level, Cycle | None]:
    """One variable without its cycle, its plain changes, and the cycle if there really is one."""
    if cycle is None:
        column = _evened(column)
        return column, fit_level(column, variables), None
    n, rest = len(column), column - cycle.values
    with_cycle, without = fit_level(rest, variables), fit_level(column, variables)
    # Evenly spaced steps have a sharp spectrum too. Where steps fit as well, they are what users came for.
    steps = (
        without.breaks >= n / cycle.period and not without.sloping and without.deviance < with_cycle.deviance
    )
    if steps or without.cost(n, variables) < with_cycle.cost(n, variables) + 3 * cycle.waves * np.log(n):
        return _split(column, None, variables)
    return rest, with_cycle, cycle


def _evened(column: np.ndarray) -> np.ndarray:
    """Normal scores, if the series is wilder where it is high or low and these calm that; else the series."""

    def unevenness(series: np.ndarray) -> float:
        sizes = np.sqrt(np.abs(innovations(series - series.mean())))
        return float(autocorrelations(unit_variance(sizes[:, None]), 1)[0, 0])

    margin = 1.5 / np.sqrt(len(column))
    if (own := unevenness(column)) < margin:
        return column
    scores = column.mean() + column.std() * normal_scores(column)
    return scores if unevenness(scores) + margin < own else column
