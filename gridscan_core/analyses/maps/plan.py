"""What a scan of a map is to try, with its options checked."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gridscan_core.candidates.nearest import Neighbourhoods, Windows
from gridscan_core.candidates.runs import every_run, net_of_runs
from gridscan_core.errors import InputError
from gridscan_core.ground import Ground
from gridscan_core.nulls.maps.outcomes import Outcomes
from gridscan_core.places import Places
from gridscan_core.scores.cylinders import Best, Cylinders

NUMBERS_IN_A_BATCH = 2_000_000  # of cells or records times resamples, which keeps a thread to about 200 MB


@dataclass(frozen=True, eq=False, kw_only=True)
class Plan:
    places: Places
    shapes: range  # positions in SHAPES
    signs: tuple[int, ...]  # 1 for high rates and −1 for low
    max_population: float
    max_duration: float
    ongoing: bool
    max_regions: int
    n_resamples: int

    @cached_property
    def ground(self) -> Ground:
        return Ground(self.places.x, self.places.y, self.places.degrees)

    @cached_property
    def outcomes(self) -> Outcomes:
        """As the published test takes them, with no trend in time."""
        return Outcomes.of(self.places, trend=False)

    @cached_property
    def neighbourhoods(self) -> Neighbourhoods:
        return Neighbourhoods(self.ground, self.outcomes.weights, self.max_population)

    @property
    def _limits(self) -> tuple[int, int, bool]:
        periods = self.places.shape[1]
        return periods, max(int(periods * self.max_duration + 1e-9), 1), self.ongoing

    @cached_property
    def runs(self) -> np.ndarray:
        return every_run(*self._limits)

    @cached_property
    def net_of_runs(self) -> np.ndarray:
        """With the run of all periods, for a cluster that has always been there."""
        return np.unique(np.vstack([net_of_runs(*self._limits), [0, self.places.shape[1]]]), axis=0)

    @property
    def together(self) -> int:
        """How many resamples go side by side."""
        size = max(np.prod(self.places.shape), len(self.places.place))
        return int(np.clip(2 ** int(np.log2(NUMBERS_IN_A_BATCH / size + 1)), 4, 128 if self.places.periods is None else 64))

    def cost(self, cylinders: Cylinders) -> float:
        """Roughly the nanoseconds of one resample; never so few that batches would be joined."""
        return max(0.1 * cylinders.windows.steps * len(cylinders.runs), 2e7 / self.together)

    def checked(self, windows: Windows) -> Windows:
        if not windows.steps:
            raise InputError(
                f"No window of that shape holds as little as {self.max_population:.4g} of the population. "
                "Raise max_population, try disks, or use a map with more places."
            )
        return windows


@dataclass(frozen=True, eq=False)
class Cylinder:
    """A window and a run of periods that a search picked out."""

    members: np.ndarray  # nearest first
    center: int
    shape: int
    run: tuple[int, int]
    sign: int  # 0 where measured values differ otherwise than in level
    pvalue: float

    @classmethod
    def of(cls, cylinders: Cylinders, best: Best, kind: int, sign: int, pvalue: float) -> "Cylinder":
        windows, row = cylinders.windows, best.row[0, kind]
        start, stop = cylinders.runs[best.run[0, kind]].tolist()
        members = windows.members(row, best.size[0, kind])
        return cls(members, int(windows.centers[row]), int(windows.shapes[row]), (start, stop), sign, pvalue)

    def inside(self, shape: tuple[int, int]) -> np.ndarray:
        cells = np.zeros(shape, bool)
        cells[self.members, slice(*self.run)] = True
        return cells
