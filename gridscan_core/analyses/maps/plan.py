"""What a scan of a map is to try, with its options checked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gridscan_core.candidates.nearest import Neighbourhoods, Windows
from gridscan_core.candidates.runs import every_run, in_order, net_of_runs
from gridscan_core.engine.calibrate import JointTest, joint_test, resample
from gridscan_core.engine.progress import Progress
from gridscan_core.engine.seeds import Seed
from gridscan_core.errors import InputError
from gridscan_core.ground import Ground
from gridscan_core.nulls.maps.outcomes import Outcomes
from gridscan_core.places import Places
from gridscan_core.scores.cylinders import Best, Cylinders

NUMBERS_IN_A_BATCH = 2_000_000  # of cells or records times resamples, which keeps a thread to about 200 MB
FEWEST_ABREAST, MOST_ABREAST = 8, 128  # resamples: from one vector of floats to what stays in the cache
COST = 1e6  # nanoseconds of a resample: enough that the engine uses threads, and joins no large batches
DECIMALS = 9  # of a score, so that ratios which tie still do after rescaling
ELLIPSE_PENALTY = 2.5  # in log-likelihood, for the freedom of its aspect and angle
# A difference in distribution must lead by so many standard deviations. It then takes little from the
# chance of finding the usual thing, another level.
MMD_LEAD = 1.0


@dataclass(frozen=True)
class _Batches:
    """A null model whose draws come `together` at a time."""

    draw: Callable[..., np.ndarray]
    together: int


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
        return in_order(np.vstack([net_of_runs(*self._limits), [0, self.places.shape[1]]]))

    def calibrate(
        self,
        observed: np.ndarray,
        measure: Callable[[np.ndarray], np.ndarray],
        draw: Callable[[np.random.Generator, int], np.ndarray],
        *,
        seed: Seed,
        give_up_above: float | None,
        progress: Progress,
    ) -> JointTest:
        """The engine's test of a likelihood ratio and perhaps an MMD, with its scores on the ratio's scale.

        `measure` gives a row like `observed` for each of a batch of data from `draw`.
        """
        size = max(self.outcomes.expected.size, len(self.places.place))
        fitting = 2 ** int(np.log2(NUMBERS_IN_A_BATCH / size + 1))
        null = _Batches(draw, int(np.clip(fitting, FEWEST_ABREAST, MOST_ABREAST)))
        test = joint_test(
            observed,
            lambda count, seed, progress: resample(measure, null, count, seed, cost=COST, progress=progress),
            self.n_resamples,
            seed,
            penalty=MMD_LEAD * np.arange(len(observed)),
            give_up_above=give_up_above,
            progress=progress,
        )
        # From standard deviations back to the ratio's own scale.
        zero, spread = test.zero[0], test.spread[0]
        null = (zero + spread * test.null_distribution).round(DECIMALS)
        spreads = test.spread / spread
        return judged_by(JointTest(observed, null, test.zero - zero * spreads, spreads), observed)

    def penalties(self, shapes: np.ndarray) -> np.ndarray:
        """What is taken off the ratio of a window of each shape. An ellipse pays only beside disks."""
        return ELLIPSE_PENALTY * (shapes > 0) * (0 in self.shapes)

    def taken_by(self, found: Sequence[Cylinder]) -> np.ndarray:
        """Whether each place is in one of the cylinders."""
        return np.isin(np.arange(len(self.places)), [place for each in found for place in each.members])

    def checked(self, windows: Windows) -> Windows:
        if not windows.steps:
            raise InputError(
                f"No window of that shape holds as little as {self.max_population:.4g} of the population. "
                "Raise max_population, try disks, or use a map with more places."
            )
        return windows


def judged_by(test: JointTest, observed: np.ndarray) -> JointTest:
    """Other statistics against the same resamples.

    As in SaTScan, a later cluster meets the resamples of the first. They had all the windows to choose from,
    so this errs on the safe side.
    """
    return replace(test, scores=((observed - test.zero) / test.spread).round(DECIMALS))


@dataclass(frozen=True, eq=False)
class Cylinder:
    """A window and a run of periods that a search picked out."""

    members: np.ndarray  # nearest first
    center: int
    shape: int
    run: tuple[int, int]
    sign: int  # 0 where measured values differ otherwise than in level
    pvalue: float = 1.0

    @classmethod
    def of(cls, cylinders: Cylinders, best: Best, kind: int, sign: int) -> Cylinder:
        windows, row = cylinders.windows, best.row[0, kind]
        start, stop = cylinders.runs[best.run[0, kind]].tolist()
        members = windows.members(row, best.size[0, kind])
        return cls(members, int(windows.centers[row]), int(windows.shapes[row]), (start, stop), sign)

    def inside(self, shape: tuple[int, int]) -> np.ndarray:
        cells = np.zeros(shape, bool)
        cells[self.members, slice(*self.run)] = True
        return cells
