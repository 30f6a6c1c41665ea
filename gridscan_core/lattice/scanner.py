"""One search of one set of cells: its test, and its best window."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gridscan_core.lattice.cells import Cells
from gridscan_core.lattice.features import KERNEL, LEVEL, scan_features
from gridscan_core.lattice.noise import Field, null_model
from gridscan_core.lattice.refine import Surface
from gridscan_core.lattice.search import Search, Sizes
from gridscan_core.lattice.windows import Shape
from gridscan_core.resampling import JointTest, Progress, Seed, critical_value, joint_test, pvalue, resample
from gridscan_core.scores import standardized

# Taken off each channel's scores, in null standard deviations. Most of the level goes to shifts in level,
# which are commonest and hardest. The local channel leans most on the fitted correlation, so it gets least.
HANDICAPS = np.array([0.0, 0.5, 1.0])


@dataclass(frozen=True)
class Settings:
    shape: Shape
    sizes: Sizes
    kernel: tuple[str, float | None]  # its name and bandwidth
    alpha: float


@dataclass(frozen=True, eq=False)
class Candidate:
    """A window that no neighbour beats, on `channel` and within `sizes`."""

    window: np.ndarray
    channel: int
    sizes: Sizes
    pvalue: float


class Scanner:
    def __init__(self, cells: Cells, settings: Settings, fields: list[Field] | None) -> None:
        self.cells, self.settings, self.fields = cells, settings, fields
        self.features = scan_features(cells, *settings.kernel)
        self.search = Search.of(cells.valid, settings.shape, settings.sizes, local=bool(fields))
        self.peaks, self.windows = self.search.observe(self.features)

    def without(self, mask: np.ndarray) -> "Scanner | None":
        """The search of the other cells, if there is anything left to search."""
        rest, sizes = self.cells.without(mask), self.settings.sizes
        if not rest.testable:
            return None
        settings = replace(self.settings, sizes=replace(sizes, most=min(sizes.most, len(rest) // 2)))
        scanner = Scanner(rest, settings, self.fields)
        return scanner if scanner.search.templates else None

    def test(self, count: int, seed: Seed, give_up: float | None, progress: Progress) -> JointTest:
        null, measure = null_model(self.cells, self.fields), partial(self.search.peaks, self.features)
        cost = self.search.cost(self.features) + 20 * len(self.cells) * len(self.fields or [])
        return joint_test(
            self.peaks,
            lambda more, part, step: resample(measure, null, more, part, cost=cost, progress=step),
            count,
            seed,
            handicap=HANDICAPS[: self.peaks.shape[1]],
            give_up_above=give_up,
            progress=progress,
        )

    def shuffled_bound(self) -> float:
        """A bound on the chance that shuffled cells give any window a level as far out as the data's best.

        It is Bernstein's inequality, which Hoeffding showed to hold without replacement, times the windows.
        """
        level = self.features.of(LEVEL)
        inside = self._inside(self.windows[self.peaks[:, LEVEL].argmax(), LEVEL])
        total, lengths = np.linalg.norm(level[inside].sum(axis=0)), (level**2).sum(axis=1)
        room = inside.sum() * lengths.mean() + np.sqrt(lengths.max()) * total / 3
        return float(2 * len(level) ** 2 * np.exp(-float(total**2 / max(2 * room, 1e-30))))

    def best(self, test: JointTest) -> Candidate:
        """The most surprising window, or the core of it if the rest is only that core's halo."""
        scores = np.where(self.peaks > 0, test.scores, -np.inf)
        best = self._climb(test, scores, test.pvalue)
        if best.channel == KERNEL:
            scores[:, KERNEL] = -np.inf
            chance = pvalue(scores.max(), test.null_distribution) if self.peaks[:, LEVEL].any() else 1
            if chance <= test.pvalue <= self.settings.alpha:
                core = self._climb(test, scores, chance)
                return core if self._explains(core, best) else best
        return best

    def _climb(self, test: JointTest, scores: np.ndarray, chance: float) -> Candidate:
        """The window with the highest score, moved and resized cell by cell."""
        size, channel = (int(k) for k in np.unravel_index(scores.argmax(), scores.shape))
        surface = Surface(self.cells, self.features, channel, self.settings.shape)
        start, sizes = self.windows[size, channel], self.settings.sizes
        window, statistic, count = surface.climb(start, sizes)
        # Among correlated cells the climb can leave a surprising small region for a large, ordinary hill.
        nearest = np.abs(np.log(self.search.areas / max(count, 1))).argmin()
        needed = min(0.8 * scores.max(), critical_value(test.null_distribution, self.settings.alpha))
        if test.score_of(np.sqrt(statistic), (nearest, channel)) < needed:
            sizes = replace(sizes, most=min(sizes.most, int(1.5 * self.search.areas[size])))
            window = surface.climb(start, sizes)[0]
        return Candidate(window, channel, sizes, chance)

    def _explains(self, core: Candidate, whole: Candidate) -> bool:
        """Whether a shift in the core is most of what sets the whole apart, in the data's own units.

        Ranks cannot tell: to them a faint dark halo is as extreme as the bright spot that it surrounds.
        """
        inner, outer = self._inside(core.window), self._inside(whole.window)
        if self.cells.is_class.any() or not 0.8 * inner.sum() < (inner & outer).sum() < 0.8 * outer.sum():
            return False
        values = standardized(self.cells.values)
        values -= np.median(values[~outer], axis=0)
        shift = values[inner & outer].sum(axis=0)
        return bool(shift @ shift / (inner & outer).sum() > 2 / 3 * (values[outer] ** 2).sum())

    def _inside(self, window: np.ndarray) -> np.ndarray:
        return self.settings.shape.mask(window, *self.cells.valid.shape)[self.cells.valid]
