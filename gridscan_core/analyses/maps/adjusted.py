"""The default search of a map, which allows for the way that rates vary with no cluster at all."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from gridscan_core.analyses.maps.plan import Cylinder, Plan
from gridscan_core.candidates.nearest import Windows
from gridscan_core.candidates.runs import runs_near
from gridscan_core.engine.calibrate import JointTest
from gridscan_core.engine.progress import Progress
from gridscan_core.engine.seeds import Seed
from gridscan_core.nulls.maps.mixed import MixedModel
from gridscan_core.nulls.maps.outcomes import Measurements, Outcomes
from gridscan_core.nulls.maps.precision import Predictors
from gridscan_core.scores.adjusted import AdjustedRatio
from gridscan_core.scores.cylinders import Best, Cylinders
from gridscan_core.scores.spread import MmdRatio

# When the outline of a cluster is settled: how many of its places are tried as centres, and how far it may grow.
NEAR_CENTERS, NEAR_GROWTH = 24, 4

Scorer = Callable[[np.ndarray], tuple[np.ndarray, Best]]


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
        return cls(
            plan, outcomes, Predictors(plan.ground), plan.checked(plan.neighbourhoods.net(plan.shapes)), vary
        )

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
        row_class = (windows.shapes > 0) * (0 in self.plan.shapes) * (size_class[-1] + run_class.max() + 1)
        return Cylinders(windows, runs, row_class, size_class, run_class)

    @cached_property
    def _penalties(self) -> np.ndarray:
        """Of each class."""
        first_ellipse = self._cylinders.row_class.max() or self._cylinders.classes
        return self.plan.penalties(np.arange(self._cylinders.classes) >= first_ellipse)

    def _scorers(self, cylinders: Cylinders) -> list[Scorer]:
        """One for each sign, and then for measured values one that sees any difference."""
        level = AdjustedRatio(self.model, cylinders)
        scorers: list[Scorer] = [partial(level, sign=sign) for sign in self.plan.signs]
        if isinstance(self.outcomes, Measurements) and len(scorers) > 1:
            scorers.append(MmdRatio(self.outcomes, cylinders))
        return scorers

    @cached_property
    def _net_scorers(self) -> list[Scorer]:
        return self._scorers(self._cylinders)

    @cached_property
    def _proposals(self) -> list[tuple[float, Cylinder]]:
        """The best cylinder of the net in the data, for each scorer, with its ratio less its penalty."""
        proposals = []
        for scorer, sign in zip(self._net_scorers, (*self.plan.signs, 0), strict=False):
            ratios, best = scorer(self.outcomes.observed)
            merits = np.where(ratios[0] > 0, ratios[0] - self._penalties, -np.inf)
            proposals.append((merits.max(), Cylinder.of(self._cylinders, best, merits.argmax(), sign, 1.0)))
        return proposals

    def _statistics(self, merits: np.ndarray) -> np.ndarray:
        """From a column for each scorer to one for the level, and one for the MMD if there is that."""
        signs = len(self.plan.signs)
        return np.column_stack([merits[:, :signs].max(axis=1), merits[:, signs:]]).clip(0)

    def _measure(self, data: np.ndarray) -> np.ndarray:
        merits = [(scorer(data)[0] - self._penalties).max(axis=1) for scorer in self._net_scorers]
        return self._statistics(np.column_stack(merits))

    def test(self, seed: Seed, give_up_above: float | None, progress: Progress) -> JointTest:
        """A real cluster inflates the variation that is fitted without it, and one that is there by chance
        deflates what is fitted with it. So half the resamples are drawn with each."""
        _, rough = max(self._proposals[: len(self.plan.signs)], key=lambda proposal: proposal[0])
        draw = self.model.sampler([self.model.chosen, self.model.chosen_with(rough.members, rough.run)])
        observed = self._statistics(np.array([[merit for merit, _ in self._proposals]]))[0]
        return self.plan.calibrate(
            observed, self._measure, draw, seed=seed, give_up_above=give_up_above, progress=progress
        )

    def best(self, test: JointTest, pvalue: float) -> Cylinder | None:
        """The best cylinder of the net, with its outline settled among all that lie about it."""
        plan, merits = self.plan, [merit for merit, _ in self._proposals]
        channel = len(plan.signs) if test.scores.argmax() else int(np.argmax(merits[: len(plan.signs)]))
        merit, rough = self._proposals[channel]
        if not np.isfinite(merit):
            return None
        most = NEAR_GROWTH * (len(rough.members) + 1)
        windows = plan.neighbourhoods.around(rough.members[:NEAR_CENTERS], plan.shapes, most)
        runs = runs_near(np.array(rough.run), plan.runs)
        near = Cylinders.by_row(windows.avoiding(plan.taken_by(self.found)), runs)
        ratios, best = self._scorers(near)[channel](self.outcomes.observed)
        finer = np.where(ratios[0] > 0, ratios[0] - plan.penalties(windows.shapes), -np.inf)
        if finer.max() <= merit:
            return replace(rough, pvalue=pvalue)
        return Cylinder.of(near, best, finer.argmax(), rough.sign, pvalue)

    def accept(self, test: JointTest, pvalue: float) -> Self | None:
        if len(self.found) == self.plan.max_regions or (cluster := self.best(test, pvalue)) is None:
            return None
        found = (*self.found, cluster)
        outcomes = self.outcomes.allowing_for(cluster.inside(self.plan.places.shape))
        return replace(
            self, outcomes=outcomes, windows=self.windows.avoiding(self.plan.taken_by(found)), found=found
        )
