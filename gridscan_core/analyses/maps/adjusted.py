"""The default search of a map, which allows for the way that rates vary with no cluster at all."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import itemgetter
from typing import Self

import numpy as np

from gridscan_core.analyses.maps.plan import Cylinder, Plan, judged_by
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

PROPOSALS = 4  # that are scored in full, in each resample; more find no more
# To settle an outline: how many of its places are tried as centres, and how many times it may grow.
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
    first: JointTest | None = None  # the first round's test, whose resamples serve the later rounds too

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

    def _scorers(self, cylinders: Cylinders, penalties: np.ndarray, proposals: int) -> list[Scorer]:
        """One for each sign, and then for measured values one that sees any difference."""
        level = AdjustedRatio(self.model, cylinders, penalties, proposals)
        scorers: list[Scorer] = [partial(level, sign=sign) for sign in self.plan.signs]
        if isinstance(self.outcomes, Measurements) and len(scorers) > 1:
            scorers.append(MmdRatio(self.outcomes, cylinders, penalties))
        return scorers

    @cached_property
    def _net_scorers(self) -> list[Scorer]:
        cylinders = self._cylinders
        is_ellipse = np.arange(cylinders.classes) >= (cylinders.row_class.max() or cylinders.classes)
        return self._scorers(cylinders, self.plan.penalties(is_ellipse), PROPOSALS)

    @cached_property
    def _proposals(self) -> list[tuple[float, Cylinder]]:
        """For each scorer, the best cylinder of the net in the data, after its penalised ratio."""
        pairs = zip(self._net_scorers, (*self.plan.signs, 0), strict=False)
        return [self._strongest(scorer, self._cylinders, sign) for scorer, sign in pairs]

    def _strongest(self, scorer: Scorer, cylinders: Cylinders, sign: int) -> tuple[float, Cylinder]:
        merits, best = scorer(self.outcomes.observed)
        return float(merits.max()), Cylinder.of(cylinders, best, int(merits.argmax()), sign)

    def _statistics(self, merits: np.ndarray) -> np.ndarray:
        """From a column for each scorer to one for the level, and one for the MMD if there is that."""
        signs = len(self.plan.signs)
        return np.column_stack([merits[:, :signs].max(axis=1), merits[:, signs:]]).clip(0)

    def _measure(self, data: np.ndarray) -> np.ndarray:
        return self._statistics(
            np.column_stack([scorer(data)[0].max(axis=1) for scorer in self._net_scorers])
        )

    def test(self, seed: Seed, give_up_above: float | None, progress: Progress) -> JointTest:
        observed = self._statistics(np.array([[merit for merit, _ in self._proposals]]))[0]
        if self.first is not None:
            return judged_by(self.first, observed)
        # A real cluster inflates the variation that is fitted without it, and a chance one deflates what is
        # fitted with it. So half the resamples are drawn with each.
        _, rough = max(self._proposals[: len(self.plan.signs)], key=itemgetter(0))
        draw = self.model.sampler([self.model.chosen, self.model.chosen_with(rough.members, rough.run)])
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
        scorer = self._scorers(near, plan.penalties(windows.shapes), near.classes)[channel]
        _, settled = max((merit, rough), self._strongest(scorer, near, rough.sign), key=itemgetter(0))
        return replace(settled, pvalue=pvalue)

    def accept(self, test: JointTest, pvalue: float) -> Self | None:
        if len(self.found) == self.plan.max_regions or (cluster := self.best(test, pvalue)) is None:
            return None
        found = (*self.found, cluster)
        return replace(
            self,
            outcomes=self.outcomes.allowing_for(cluster.inside(self.plan.places.shape)),
            windows=self.windows.avoiding(self.plan.taken_by(found)),
            found=found,
            first=self.first or test,
        )
