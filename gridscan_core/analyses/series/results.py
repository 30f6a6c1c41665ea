"""What `detect_changes` hands back. Rows count from 0, and sizes are in the user's units."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gridscan_core.differences import Difference
from gridscan_core.display import Displayed
from gridscan_core.piecewise.allowance import Allowance
from gridscan_core.published.results import StreamResult


@dataclass(frozen=True, kw_only=True)
class Change:
    """One finding: a step, a drift (a slope that starts), a bend (one that changes) or an incident."""

    index: int  # the first row of the new regime
    label: Any  # that row's time, or other label
    interval: tuple[int, int]  # 95%, for `index`; both ends included
    pvalue: float  # allows for the search, and for the other changes
    kind: str  # "step", "drift", "bend" or "incident"
    aspect: str  # what changed: "level", "spread", "correlation" or "shape"
    end: int | None = field(default=None, repr=False)  # an incident's last row
    drift_end: int | None = field(default=None, repr=False)  # the last row of the slope that starts here
    ambiguous: bool = field(default=False, repr=False)  # a step and a ramp fit alike; `interval` holds both
    differences: tuple[Difference, ...] = field(default=(), repr=False)  # the variables that stand out


@dataclass(frozen=True, kw_only=True)
class Spike:
    """A brief value that is extreme even for its variable's own tails. It is no part of the p-value."""

    index: int
    label: Any
    variable: str
    value: float
    expected: float  # by the story, the cycles and the known causes


@dataclass(frozen=True, eq=False, kw_only=True)
class Story:
    """The fitted model. Arrays are shaped like the stream's values, with NaN in what was not tested."""

    level: np.ndarray = field(repr=False)  # the steps, slopes and incidents
    expected: np.ndarray = field(repr=False)  # the same, with the cycles and the known causes
    adjusted: np.ndarray = field(repr=False)  # the data without the cycles and the known causes


@dataclass(frozen=True, eq=False, kw_only=True)
class ChangesResult(StreamResult, Displayed):
    """`statistic` is the most surprising of all that was tried, in null standard deviations."""

    changes: tuple[Change, ...]  # the significant ones, in time order; empty just when pvalue > alpha
    decisive: bool  # False where the rows wander so slowly that finding nothing says next to nothing
    best: Change = field(repr=False)  # the strongest candidate, significant or not
    spikes: tuple[Spike, ...] = field(repr=False)  # in time order
    story: Story | None = field(repr=False)  # None where there are only distances between the rows
    allowed: Allowance = field(repr=False)
    alpha: float = field(repr=False)
    statistics: tuple[str, ...] = field(repr=False)  # what served at this size
