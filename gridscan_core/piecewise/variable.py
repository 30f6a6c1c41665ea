"""One variable taken apart: its scale, its cycles, its spikes, its story and its noise."""

from dataclasses import dataclass, field, replace

import numpy as np

from gridscan_core.nulls.series.clock import Clock
from gridscan_core.nulls.series.cycles import Cycle, find_cycles, fit_cycle
from gridscan_core.nulls.series.noise import NoiseFamily
from gridscan_core.nulls.series.serial import is_tied
from gridscan_core.nulls.series.transform import ShiftedLog, fit_transform, mild_logarithms
from gridscan_core.piecewise.regression import Fit, Regression
from gridscan_core.piecewise.search import StorySearch

MOST_ROWS_RESCALED = 10_000  # more show any spread that follows the level plainly
SURE_REPEATS = 8  # of a cycle that the calendar does not explain
MOST_PASSES = 3  # of the cycles and the story, each fitted around the other


@dataclass(frozen=True, eq=False)
class Variable:
    """values = seasonal + fit.story + fit.explained + fit.residuals + spikes, all after the transform."""

    values: np.ndarray = field(repr=False)
    transform: ShiftedLog | None
    cycles: tuple[Cycle, ...]
    search: StorySearch = field(repr=False)
    fit: Fit = field(repr=False)

    @property
    def regression(self) -> Regression:
        return self.search.regression

    @property
    def cost(self) -> float:
        """The deviance, with the prices of the story and the cycles."""
        story = self.search.empty.noise.deviance - max(self.search.evidence(self.fit), 0)
        return story + sum(each.price for each in self.cycles)

    @property
    def seasonal(self) -> np.ndarray:
        return _total(self.cycles, len(self.values))

    @property
    def spikes(self) -> np.ndarray:
        return self.values - self.seasonal - self.regression.values

    def untransformed(self, values: np.ndarray) -> np.ndarray:
        return self.transform.undo(values) if self.transform else values


def take_apart(
    values: np.ndarray,
    zero: float,
    clock: Clock,
    causes: np.ndarray,
    variables: int,
    *,
    independent: bool = False,
) -> Variable:
    """Of `variables` that are searched in all. `zero` is where the user's 0 lies among the `values`.

    If rows are `independent`, there is no memory or cycle.
    """
    family = NoiseFamily.of(values, clock, independent=independent)
    cycles = _cycles(values, causes, family)
    # A spread that plainly follows the level would spoil a first fit. A known cause can imitate that, though.
    transform = None if len(causes) else fit_transform(values, _total(cycles, len(values)), zero)
    plain = None
    if transform is None:
        plain = _fitted(values, cycles, causes, family, variables)
        if (transform := _likelier_scale(plain)) is None:
            return plain
    logs = transform(values)
    logged = _fitted(logs, _cycles(logs, causes, family), causes, family, variables)
    if len(logged.fit.breaks) > 1:  # a logarithm bends a straight line, and makes an even cycle uneven
        plain = plain or _fitted(values, cycles, causes, family, variables)
        if 0 < len(plain.fit.breaks) < len(logged.fit.breaks):
            return plain
    return replace(logged, transform=transform)


def _likelier_scale(plain: Variable) -> ShiftedLog | None:
    """A mild logarithm under which the same model fits better, by Box and Cox and then by BIC."""
    regression, seasonal, best, most = plain.regression, plain.seasonal, None, np.log(len(plain.values))
    values = regression.values + seasonal
    if is_tied(values) or len(values) > MOST_ROWS_RESCALED:  # a density says nothing of ties
        return None
    for transform in mild_logarithms(values):
        logs = transform(values) - transform(values.mean() + seasonal)
        fit = replace(regression, values=logs).fit(plain.fit.breaks, plain.fit.noise)
        gain = plain.fit.noise.deviance - fit.noise.deviance + 2 * transform.log_slopes(values).sum()
        if gain <= 0:  # a stronger one would do no better
            break
        if gain > most:
            best, most = transform, gain
    return best


def known_cycle(values: np.ndarray, clock: Clock, period: float, phases: np.ndarray) -> np.ndarray:
    """The cycle at each row, whether or not it stands out. It is fitted around the variable's story."""
    family = NoiseFamily.of(values, clock)
    rough = fit_cycle(values, family, period, phases).values
    story = StorySearch(Regression.of(values - rough, np.zeros((0, len(values))), family), 1).best().story
    return fit_cycle(values - story, family, period, phases).values


def _total(cycles: tuple[Cycle, ...], rows: int) -> np.ndarray:
    return sum((cycle.values for cycle in cycles), np.zeros(rows))


def _cycles(values: np.ndarray, causes: np.ndarray, family: NoiseFamily) -> tuple[Cycle, ...]:
    if family.independent:
        return ()
    return find_cycles(
        values - np.linalg.lstsq(causes.T, values)[0] @ causes if len(causes) else values, family
    )


def _fitted(
    values: np.ndarray, cycles: tuple[Cycle, ...], causes: np.ndarray, family: NoiseFamily, variables: int
) -> Variable:
    """A few steps up and down can pass for a slow cycle, so such a cycle must beat the story without it."""
    sure = tuple(each for each in cycles if each.name or family.clock.times[-1] > SURE_REPEATS * each.period)
    starts = [cycles, sure] if len(sure) < len(cycles) else [cycles]
    return min(
        (_alternated(values, each, causes, family, variables) for each in starts), key=lambda each: each.cost
    )


def _alternated(
    values: np.ndarray, cycles: tuple[Cycle, ...], causes: np.ndarray, family: NoiseFamily, variables: int
) -> Variable:
    """A large step can hide a cycle or distort it, so the cycles are fitted again without the story."""
    breaks, family = None, family.with_floor(values)
    for left in reversed(range(MOST_PASSES)):
        search = StorySearch(Regression.of(values - _total(cycles, len(values)), causes, family), variables)
        fit = search.best(breaks)
        if not left or not len(fit.breaks) or fit.breaks == breaks:
            break
        breaks, before, cycles = fit.breaks, cycles, _cycles(values - fit.story, causes, family)
        if not (before or cycles):
            break
    return Variable(values, None, cycles, search, fit)
