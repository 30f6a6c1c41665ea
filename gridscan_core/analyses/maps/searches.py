"""The two searches of a map, as the engine's `select` takes them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from gridscan_core.analyses.maps.plan import Cylinder, Plan
from gridscan_core.candidates.nearest import SHAPES, Windows
from gridscan_core.candidates.runs import runs_near
from gridscan_core.engine.calibrate import JointTest, joint_test, resample
from gridscan_core.engine.progress import Progress
from gridscan_core.engine.seeds import Seed
from gridscan_core.nulls.maps.mixed import MixedModel
from gridscan_core.nulls.maps.outcomes import Measurements, Outcomes
from gridscan_core.nulls.maps.precision import Predictors
from gridscan_core.scores.adjusted import AdjustedRatio
from gridscan_core.scores.cylinders import Best, Cylinders
from gridscan_core.scores.spread import MmdRatio

# An ellipse, or a difference in distribution, must lead by so many standard deviations. They then take little
# from the chance of finding the usual thing, a round cluster with another level.
HANDICAP = 1.0
ELLIPSE_PENALTY = 2.5  # in log-likelihood, for its aspect and angle, when a cluster's outline is settled
NEAR_CENTERS = 24  # that are tried then

Scorer = Callable[[np.ndarray], tuple[np.ndarray, Best]]


@dataclass(frozen=True)
class _Batches:
    """A null model whose draws come in the batches that the scan takes side by side."""

    draw: Callable[[np.random.Generator, int], np.ndarray]
    together: int


@dataclass(frozen=True, eq=False)
class AdjustedSearch:
    """Clusters that stand out from the map's own variation, or from chance alone where `vary` is false."""

    plan: Plan
    outcomes: Outcomes
    predictors: Predictors
    windows: Windows
    vary: bool
    found: tuple[Cylinder, ...] = ()

    @classmethod
    def start(cls, plan: Plan, *, vary: bool) -> Self:
        outcomes = Outcomes.of(plan.places, trend=vary)
        return cls(plan, outcomes, Predictors(plan.ground), plan.checked(plan.neighbourhoods.net(plan.shapes)), vary)

    @cached_property
    def model(self) -> MixedModel:
        return MixedModel(self.outcomes, self.predictors, vary=self.vary)

    @cached_property
    def _cylinders(self) -> Cylinders:
        """Classes by shape, by size in steps of four, and by duration: short, long or throughout."""
        windows, runs = self.windows, self.plan.net_of_runs
        sizes = np.arange((windows.stops - windows.starts).max() + 1)
        size_class = (np.log2(np.maximum(sizes - 1, 1)) + 1).astype(np.int64) // 2
        share = np.diff(runs)[:, 0] / self.plan.places.shape[1]
        run_class = np.unique(np.digitize(share, [1 / 8, 1]), return_inverse=True)[1] * (size_class[-1] + 1)
        row_class = (windows.shapes > 0) * (size_class[-1] + run_class.max() + 1)
        return Cylinders(windows, runs, row_class, size_class, run_class)

    def _scorers(self, cylinders: Cylinders) -> list[Scorer]:
        level = AdjustedRatio(self.model, cylinders)
        scorers: list[Scorer] = [partial(level, sign=sign) for sign in self.plan.signs]
        if isinstance(self.outcomes, Measurements) and len(scorers) > 1:
            scorers.append(MmdRatio(self.outcomes, cylinders))
        return scorers

    @cached_property
    def _net_scorers(self) -> list[Scorer]:
        return self._scorers(self._cylinders)

    def test(self, seed: Seed, give_up_above: float | None, progress: Progress) -> JointTest:
        scorers, cylinders = self._net_scorers, self._cylinders

        def measure(data: np.ndarray) -> np.ndarray:
            return np.stack([scorer(data)[0] for scorer in scorers], axis=1)

        def draw(count: int, seed: Seed, progress: Progress) -> np.ndarray:
            null, cost = _Batches(self.model.draw, self.plan.together), self.plan.cost(cylinders)
            return resample(measure, null, count, seed, cost=cost, progress=progress)

        handicap = np.zeros((len(scorers), cylinders.classes))
        handicap[len(self.plan.signs) :] += HANDICAP
        handicap[:, cylinders.row_class.max() :] += HANDICAP
        observed = measure(self.outcomes.observed)[0]
        count = self.plan.n_resamples
        return joint_test(observed, draw, count, seed, handicap=handicap, give_up_above=give_up_above, progress=progress)

    def best(self, test: JointTest, pvalue: float) -> Cylinder | None:
        """The best cylinder of the net, with its outline settled among all that lie about it."""
        observed = self.outcomes.observed
        ratios, bests = zip(*(scorer(observed) for scorer in self._net_scorers), strict=True)
        scores = np.where(np.vstack(ratios) > 0, test.scores, -np.inf)
        channel, kind = np.unravel_index(scores.argmax(), scores.shape)
        if not np.isfinite(scores.max()):
            return None
        sign = (*self.plan.signs, 0)[channel]
        rough = Cylinder.of(self._cylinders, bests[channel], kind, sign, pvalue)
        windows = self.plan.neighbourhoods.around(rough.members[:NEAR_CENTERS], self.plan.shapes, 4 * len(rough.members) + 8)
        runs = runs_near(np.array(rough.run), self.plan.runs)
        near = Cylinders.by_row(windows.avoiding(self._taken(self.found)), runs)
        finer, best = self._scorers(near)[channel](observed)
        merit = finer[0] - ELLIPSE_PENALTY * (windows.shapes > 0)
        if merit.max() <= ratios[channel][0, kind] - ELLIPSE_PENALTY * (rough.shape > 0) or not finer[0, merit.argmax()]:
            return rough
        return Cylinder.of(near, best, merit.argmax(), sign, pvalue)

    def accept(self, test: JointTest, pvalue: float) -> Self | None:
        if len(self.found) == self.plan.max_regions or (cluster := self.best(test, pvalue)) is None:
            return None
        found = (*self.found, cluster)
        outcomes = self.outcomes.allowing_for(cluster.inside(self.plan.places.shape))
        return replace(self, outcomes=outcomes, windows=self.windows.avoiding(self._taken(found)), found=found)

    def _taken(self, found: tuple[Cylinder, ...]) -> np.ndarray:
        return np.isin(np.arange(len(self.plan.places)), [place for each in found for place in each.members])
