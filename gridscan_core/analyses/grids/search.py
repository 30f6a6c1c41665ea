"""The search that the engine runs on a lattice: test every window, and take the best as a region."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from gridscan_core.analyses.grids.evidence import GUMBEL, KERNEL_SHARE, Evidence, penalties
from gridscan_core.analyses.grids.fitted import Settings, fit_null
from gridscan_core.analyses.grids.patches import ShiftField
from gridscan_core.analyses.grids.region import Region
from gridscan_core.analyses.grids.suspects import Suspect
from gridscan_core.candidates.outlines import widened
from gridscan_core.candidates.shapes import Window
from gridscan_core.engine.calibrate import JointTest, critical_value, joint_test
from gridscan_core.engine.progress import Progress
from gridscan_core.engine.seeds import Seed
from gridscan_core.inputs.cells import Cells
from gridscan_core.nulls.grids.whitening import Neighbours
from gridscan_core.scores.windows import Peaks, Scope, WindowNet

LEVEL, KERNEL = range(2)  # the channels
ALWAYS_IN_FULL = 10_000  # cells up to which every resample is drawn even when the p-value is plainly large
STALE = 0.05  # once findings hold this share of the scores' scatter, the model and its resamples are renewed
MOSTLY = 0.75  # or once they leave less than this share of the cells
BEYOND_DOUBT = 20.0  # a profit that noise gives a suspect about once in a thousand lattices
MOST_FRINGES = 6  # rounds that may go to what lies beside earlier regions


@dataclass(frozen=True, eq=False)
class ResampledNull:
    """A fitted model with its windows, and the resamples that have been drawn from it."""

    evidence: Evidence
    windows: list[WindowNet]
    overdispersion: list[np.ndarray]
    drawn: list[np.ndarray] = field(default_factory=list)

    @classmethod
    def of(cls, evidence: Evidence, scope: Scope, seed: Seed) -> ResampledNull:
        windows = evidence.windows(scope)
        return cls(evidence, windows, evidence.overdispersion(windows, seed.child("pilot").generator()))

    def rows(self, skip: list[int], count: int, seed: Seed, progress: Progress) -> np.ndarray:
        """The next `count` resamples after the `skip[0]` that a test has had, drawn only if need be."""
        skip[0] += count
        if (lacking := skip[0] - sum(map(len, self.drawn))) > 0:
            counts = len(self.evidence.models), self.evidence.pool.shape[1] - len(self.evidence.models)
            cost = sum(windows.cost(count) for windows, count in zip(self.windows, counts, strict=False))
            self.drawn.append(self.evidence.resample(self._roots, cost, lacking, seed, progress))
        return np.concatenate(self.drawn)[skip[0] - count : skip[0]]

    def _roots(self, channels: list[np.ndarray], sums: dict) -> np.ndarray:
        for windows, grids in zip(self.windows, channels, strict=True):
            sums[windows] = windows.sums(grids, sums.get(windows))
        return np.concatenate([windows.roots(sums[windows]) for windows in self.windows])


@dataclass(frozen=True, eq=False)
class GridSearch:
    cells: Cells
    before: np.ndarray | None
    settings: Settings
    n_resamples: int
    alpha: float
    max_regions: int
    seed: Seed
    null: ResampledNull
    evidence: Evidence  # the null's, on the cells that the findings leave
    suspects: tuple[Suspect, ...]
    regions: tuple[Region, ...] = ()
    rounds: int = 0
    spent: float = 0.0  # the share of the scores' scatter that findings have taken since the null was fitted
    finished: bool = False

    @cached_property
    def peaks(self) -> list[Peaks]:
        channels = self.evidence.channels(self.evidence.observed)
        return [windows.peaks(grids) for windows, grids in zip(self.null.windows, channels, strict=True)]

    def test(self, seed: Seed, give_up_above: float | None, progress: Progress) -> JointTest:
        count = (
            min(self.n_resamples, round(10 / self.alpha) - 1)
            if self.rounds and not self.spent
            else self.n_resamples
        )
        if self.spent:
            count = sum(map(len, self.null.drawn))
        if give_up_above is None and len(self.cells) > ALWAYS_IN_FULL:
            give_up_above = max(self.alpha, 0.1)
        shares = zip(self.null.windows, (None, KERNEL_SHARE), strict=False)
        penalty = GUMBEL * np.concatenate([penalties(windows, share) for windows, share in shares])
        observed = np.concatenate([peaks.roots for peaks in self.peaks]) * (not self.finished)
        observed /= np.sqrt(np.concatenate(self.null.overdispersion))
        draw = partial(self.null.rows, [0])
        test = joint_test(
            observed, draw, count, seed, penalty=penalty, give_up_above=give_up_above, progress=progress
        )
        return _no_surer_than(test, min((each.least_pvalue for each in self.suspects), default=0))

    def best(self, test: JointTest, pvalue: float) -> tuple[Region, Suspect | None]:
        """The region at the most surprising window, and the suspect that it is, if any."""
        channel, window = self._winner(test)
        near = widened(window.mask(self.cells.valid.shape), 1)
        start, touched = None, None
        # The filter casts a shadow of a plain anomaly on the cells beside it, where a window may win.
        if any(each.profit > BEYOND_DOUBT or (each.patch.mask & near).any() for each in self.suspects):
            # Scores are capped, so they cannot tell which of several plain anomalies is the strongest.
            touched = max(self.suspects, key=self._strength)
            window, start = touched.patch.window, touched.patch.mask & self.evidence.valid
            channel = _channel(touched)
        shifts = self._shifts(channel)
        among = self.cells.without(~self.evidence.valid)
        return Region.of(
            shifts, shifts.delineate(window, start), among, self.settings.kernel, pvalue
        ), touched

    def accept(self, test: JointTest, pvalue: float) -> GridSearch | None:
        region, suspect = self.best(test, pvalue)
        regions = self._with(region)
        # No edge is placed to the very cell, and the cells just outside it would come back as crumbs.
        taken = widened(region.mask | region.fringe, 1 + int(0.02 * np.sqrt(region.size)))
        rest = self.cells.without(taken | ~self.evidence.valid)
        others = tuple(
            each for each in self.suspects if each is not suspect and (each.patch.mask & rest.valid).any()
        )
        search = replace(self, regions=regions, suspects=others, rounds=self.rounds + 1)
        if (
            len(regions) == self.max_regions
            or search.rounds == self.max_regions + MOST_FRINGES
            or not rest.testable
        ):
            return replace(search, finished=True)
        pooled = self.evidence.pooled
        squares = (self.evidence.observed[: len(self.evidence.models)] ** 2).sum(axis=0)
        if (
            spent := self.spent + squares[taken & pooled].sum() / (squares[pooled].sum() + 1e-9) + 1e-9
        ) < STALE and len(rest) > len(self.null.evidence.pool) * MOSTLY:
            return replace(search, evidence=self.evidence.among(Neighbours(rest.valid)), spent=spent)
        before = None if self.before is None else self.before[rest.valid[self.cells.valid]]
        scope = replace(self.settings.scope, most=min(self.settings.scope.most, len(rest) // 2))
        evidence, others = fit_null(rest, before, replace(self.settings, scope=scope), self.seed, others)
        return replace(
            search,
            null=ResampledNull.of(evidence, scope, self.seed),
            evidence=evidence,
            suspects=others,
            spent=0.0,
        )

    def _strength(self, suspect: Suspect) -> float:
        """The scatter that it explains, unfiltered: the plainest to the eye comes first, not its halo."""
        shifts = self._shifts(_channel(suspect))
        scatter = np.var(shifts.fields[:, self.evidence.pooled], axis=1).mean() + 1e-12
        return replace(shifts, filters=None).gain(suspect.patch.mask & shifts.valid) / scatter

    def _winner(self, test: JointTest) -> tuple[int, Window]:
        roots = np.concatenate([peaks.roots for peaks in self.peaks])
        fits = np.concatenate([windows.fits for windows in self.null.windows])
        k = int(np.argmax(np.where(roots > 0 if roots.any() else fits, test.scores, -np.inf)))
        channel = int(k >= len(self.peaks[0].roots))
        return channel, self.null.windows[channel].window(
            self.peaks[channel], k - channel * len(self.peaks[0].roots)
        )

    def _shifts(self, channel: int) -> ShiftField:
        evidence, bands = self.evidence, len(self.evidence.models)
        if channel != LEVEL and evidence.kernel:
            return ShiftField(evidence.observed[bands:], None, evidence.valid, self.settings.scope)
        residuals = np.array([model.residuals for model in evidence.models])
        return ShiftField(residuals, evidence.filters, evidence.valid, self.settings.scope)

    def _with(self, part: Region) -> tuple[Region, ...]:
        """The regions with one more, or with a wider fringe if the new one only borders an earlier one."""
        near = widened(part.mask, 2 + int(0.03 * np.sqrt(sum(region.size for region in self.regions))))
        for k, region in enumerate(self.regions):
            if (near & (region.mask | region.fringe)).any() and (
                joined := region.joined(part, self.settings.scope.most)
            ):
                return (*self.regions[:k], joined, *self.regions[k + 1 :])
        return (*self.regions, part)


def _channel(suspect: Suspect) -> int:
    return LEVEL if suspect.in_level else KERNEL


def _no_surer_than(test: JointTest, pvalue: float) -> JointTest:
    """The test with its scores lowered until its p-value is about `pvalue`, if it was smaller."""
    excess = test.statistic - critical_value(test.null_distribution, pvalue) if pvalue > 0 else 0
    return replace(test, scores=test.scores - excess) if excess > 0 else test
