"""Kulldorff's scan, with the conventions of SaTScan: cases fall independently, at one risk everywhere."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gridscan_core.analyses.maps.plan import Cylinder, Plan, judged_by
from gridscan_core.candidates.nearest import Windows
from gridscan_core.engine.calibrate import JointTest
from gridscan_core.engine.progress import Progress
from gridscan_core.engine.seeds import Seed
from gridscan_core.scores.cylinders import Best, Cylinders
from gridscan_core.scores.ratios import KULLDORFF, Score


@dataclass(frozen=True, eq=False)
class KulldorffSearch:
    """The best cylinder about each centre, strongest first. Each is judged against the best of a resample."""

    plan: Plan
    windows: Windows
    ranked: tuple[
        tuple[float, Cylinder], ...
    ]  # those that share no place with a stronger one, with their ratios
    found: tuple[Cylinder, ...] = ()
    first: JointTest | None = None  # the first round's test, whose resamples serve the later rounds too

    @classmethod
    def start(cls, plan: Plan) -> Self:
        windows = plan.checked(plan.neighbourhoods.every(plan.shapes))
        return cls(plan, windows, _rank(plan, Cylinders.by_row(windows, plan.runs)))

    @property
    def statistic(self) -> float:
        """The largest ratio that is left."""
        return self.ranked[0][0] if self.ranked else 0.0

    @property
    def pvalue_bound(self) -> float:
        """What the p-value cannot exceed: Chernoff's bound exp(−ratio), summed over the cylinders.

        Holding the total of cases among n trials fixed raises a chance at most n + 1 times.
        """
        plan = self.plan
        tries = self.windows.steps * len(plan.runs) * len(plan.signs)
        return float(tries * (_trials(plan).sum() + 1) * np.exp(-self.statistic))

    def test(self, seed: Seed, give_up_above: float | None, progress: Progress) -> JointTest:
        plan, observed = self.plan, np.array([self.statistic])
        if self.first is not None:
            return judged_by(self.first, observed)
        kinds, row_class = np.unique(self.windows.shapes > 0, return_inverse=True)
        cylinders = Cylinders.by_row(self.windows, plan.runs, row_class)

        def measure(data: np.ndarray) -> np.ndarray:
            ratios = [_scan(plan, cylinders, data, sign).ratio - plan.penalties(kinds) for sign in plan.signs]
            return np.max(ratios, axis=(0, 2)).clip(0)[:, None]

        draw = plan.outcomes.draw
        return plan.calibrate(
            observed, measure, draw, seed=seed, give_up_above=give_up_above, progress=progress
        )

    def best(self, test: JointTest, pvalue: float) -> Cylinder | None:
        return replace(self.ranked[0][1], pvalue=pvalue) if self.ranked else None

    def accept(self, test: JointTest, pvalue: float) -> Self | None:
        if len(self.found) == self.plan.max_regions or (cluster := self.best(test, pvalue)) is None:
            return None
        return replace(self, ranked=self.ranked[1:], found=(*self.found, cluster), first=self.first or test)


def _trials(plan: Plan) -> np.ndarray:
    """In each cell; 0 where cases arise in a population."""
    return plan.places.total(plan.places.population) * (plan.places.model == "bernoulli")


def _scan(plan: Plan, cylinders: Cylinders, data: np.ndarray, sign: int) -> Best:
    expected = plan.outcomes.expected
    controls = (_trials(plan) - expected).clip(0)
    totals, largest = (expected.sum(), controls.sum()), plan.max_population * plan.outcomes.weights.sum()
    score = Score(KULLDORFF, *totals, sign, *(min(total, largest) for total in totals))
    return cylinders.best((data - expected)[None], np.stack([expected, controls]), score)


def _rank(plan: Plan, cylinders: Cylinders) -> tuple[tuple[float, Cylinder], ...]:
    bests = [_scan(plan, cylinders, plan.outcomes.observed, sign) for sign in plan.signs]
    ratios = np.vstack([best.ratio for best in bests]) - plan.penalties(cylinders.windows.shapes)
    ranked: list[tuple[float, Cylinder]] = []
    taken = np.zeros(len(plan.places), bool)
    for at in np.argsort(-ratios, axis=None, kind="stable")[: np.count_nonzero(ratios > 0)]:
        channel, row = divmod(int(at), ratios.shape[1])
        cylinder = Cylinder.of(cylinders, bests[channel], row, plan.signs[channel])
        if not taken[cylinder.members].any():
            taken[cylinder.members] = True
            ranked.append((float(ratios[channel, row]), cylinder))
        if len(ranked) > plan.max_regions:  # one more than can be reported shows whether there are more
            break
    return tuple(ranked)
