"""An account of the ordinary structure that a model of a series allows for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gridscan_core.piecewise.model import Model

SAME_PERIOD = 0.02  # variables whose periods differ by less than this share have one cycle


@dataclass(frozen=True, kw_only=True)
class Allowance:
    """What was taken as ordinary, and so is no finding."""

    calendar: tuple[str, ...] = ()  # cycles, of "day", "week" and "year"
    periods: tuple[float, ...] = ()  # of other cycles, in rows
    memory: bool = False  # rows resemble those before them
    spells: bool = False  # the spread comes and goes
    logarithm: tuple[str, ...] = ()  # the variables whose spread follows their level
    causes: tuple[str, ...] = ()  # the columns of `adjust_for`
    effective_rows: float = np.nan  # the independent rows that the most persistent variable is worth

    @classmethod
    def of(cls, model: Model, names: Sequence[str], causes: tuple[str, ...]) -> Allowance:
        cycles = sorted((cycle for each in model.variables for cycle in each.cycles), key=lambda c: c.period)
        periods = np.array([cycle.period for cycle in cycles if not cycle.name])
        return cls(
            calendar=tuple(dict.fromkeys(cycle.name for cycle in cycles if cycle.name)),
            periods=tuple(periods[np.diff(periods, prepend=0) > SAME_PERIOD * periods].tolist()),
            memory=model.has_memory,
            spells=model.has_spells,
            logarithm=tuple(
                name for name, each in zip(names, model.variables, strict=False) if each.transform
            ),
            causes=causes,
            effective_rows=float(len(model.clock) / model.inflation.max()),
        )

    @property
    def has_cycles(self) -> bool:
        return bool(self.calendar or self.periods)
