"""All the variables of a series taken apart, and the rows that are left to test."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gridscan_core.engine.progress import Progress
from gridscan_core.engine.threads import THREADED_ROWS, each_of
from gridscan_core.nulls.series.clock import Clock
from gridscan_core.nulls.series.noise import FEWEST_ROWS
from gridscan_core.nulls.series.serial import is_serial
from gridscan_core.piecewise.likely import LIKELY, PLAIN, with_best_break, without_best_step
from gridscan_core.piecewise.regression import Fit
from gridscan_core.piecewise.variable import Variable, take_apart
from gridscan_core.scaling import centre_and_scale, normal_scores, standardized

NOISELESS = 1e-7  # in the variable's standard deviations
GOLDEN = (5**0.5 - 1) / 2  # its multiples fill the unit interval evenly, in every stretch
STRATA = 8  # of a cycle's level, within each of which the innovations are ranked
ROWS_PER_STRATUM = 20


@dataclass(frozen=True, eq=False)
class Model:
    """Arrays have a row for each tested row and a column for each variable, in the units of the input."""

    variables: tuple[Variable, ...] = field(repr=False)  # standardised
    centre: np.ndarray = field(repr=False)
    scale: np.ndarray = field(repr=False)
    clock: Clock = field(repr=False)
    independent: bool  # whether the rows were declared so
    seasonal_spread: float | None = None  # the period of a cycle that was taken out of the level beforehand

    @classmethod
    def of(
        cls,
        values: np.ndarray,
        zeros: np.ndarray,
        clock: Clock,
        causes: np.ndarray,
        *,
        independent: bool = False,
        seasonal_spread: float | None = None,
        progress: Progress = None,
    ) -> Model:
        """`zeros` is where the user's 0 lies in each column, once that is standardised."""
        units = centre_and_scale(values)
        columns = np.ascontiguousarray(standardized(values, units).T)

        def work(j: int) -> Variable:
            return take_apart(columns[j], zeros[j], clock, causes, len(columns), independent=independent)

        variables = each_of(
            work, range(len(columns)), threaded=len(values) > THREADED_ROWS, progress=progress
        )
        return cls(tuple(variables), *units, clock, independent, seasonal_spread)

    @cached_property
    def _best_break(self) -> tuple[list[Fit], float]:
        fits = [each.fit for each in self.variables]
        if not self._is_estimable or any(len(fit.breaks) for fit in fits):  # then the verdict is settled
            return fits, 1.0
        return with_best_break(fits, [each.regression for each in self.variables])

    def _fits(self, level: float) -> list[tuple[Variable, Fit]]:
        """Each variable with a fit of its noise: around the best faint break, if that passes `level`."""
        larger, pvalue = self._best_break
        return [
            (each, fit if pvalue < level else each.fit)
            for each, fit in zip(self.variables, larger, strict=True)
        ]

    @cached_property
    def has_memory(self) -> bool:
        """Whether rows resemble those before them, around the story and the cycles."""
        residuals = self._columns([fit.residuals + each.spikes for each, fit in self._fits(LIKELY)])
        chosen = [fit.noise.memory.is_slow for _, fit in self._fits(LIKELY)]
        return self._is_estimable and bool(np.mean(chosen) > 0.3 or is_serial(residuals))

    @cached_property
    def has_spells(self) -> bool:
        """Whether the spread comes and goes."""
        sizes = self._columns([np.abs(self._unforeseen(*pair)) for pair in self._fits(PLAIN)])
        return self._is_estimable and is_serial(without_best_step(normal_scores(sizes)))

    @property
    def is_exchangeable(self) -> bool:
        """Whether the rows may be reordered as they are."""
        cyclic = self.seasonal_spread or any(each.cycles for each in self.variables)
        return not (cyclic or self.has_memory or self.has_spells)

    @property
    def inflation(self) -> np.ndarray:
        """For each variable, how many rows are worth one independent row."""
        return np.array([each.fit.noise.inflation if self.has_memory else 1.0 for each in self.variables])

    @cached_property
    def innovations(self) -> np.ndarray:
        """What nothing in the model foretells. These may be reordered, if no faint change is left in them."""
        return self._columns([self._innovations(*pair) for pair in self._fits(PLAIN)]) * self.scale

    @property
    def filtered(self) -> np.ndarray:
        """The innovations with the story put back, for tests that are to see every change."""
        return self.innovations + self._columns([each.fit.story for each in self.variables]) * self.scale

    @property
    def explained(self) -> np.ndarray:
        """What the known causes account for."""
        return self._columns([each.fit.explained for each in self.variables]) * self.scale

    def resampled(self, order: np.ndarray) -> np.ndarray:
        """A series with this noise and no change: the innovations in `order`, with the filter undone."""
        columns = []
        for each in self.variables:
            noise = each.fit.noise
            shocks = noise.innovations * noise.scale / noise.spread
            calm = noise.memory.colour((shocks - shocks.mean())[order]) + each.spikes[order]
            level = each.fit.story.mean() + each.fit.explained + each.seasonal
            columns.append(each.untransformed(level + calm - calm.mean()))
        return self.centre + self._columns(columns) * self.scale

    @property
    def _is_estimable(self) -> bool:
        return len(self.clock) >= FEWEST_ROWS and not self.independent

    def _unforeseen(self, variable: Variable, fit: Fit) -> np.ndarray:
        values = variable.fit.residuals
        return (
            fit.noise.memory.whiten(values) / fit.noise.stale if self.has_memory else values
        ) + variable.spikes

    def _innovations(self, variable: Variable, fit: Fit) -> np.ndarray:
        noise, values = fit.noise, self._unforeseen(variable, fit)
        if values.std() < NOISELESS:  # what is left is rounding error, whose ranks would look like a pattern
            values = NOISELESS * (GOLDEN * np.arange(len(values)) % 1)
        if not (variable.cycles or self.seasonal_spread):
            return values
        # Rain varies more in the wet season, and traffic by day. Ranks among like rows even that out.
        season = variable.seasonal if variable.cycles else self.clock.times / self.seasonal_spread % 1
        edges = np.quantile(season, np.linspace(0, 1, min(len(values) // ROWS_PER_STRATUM, STRATA) + 1)[1:-1])
        strata = np.searchsorted(edges, season)
        for stratum in np.unique(strata):
            values[strata == stratum] = normal_scores(values[strata == stratum]) * noise.scale
        return values

    @staticmethod
    def _columns(columns: list[np.ndarray]) -> np.ndarray:
        return np.array(columns).T
