"""One search of one set of cells: its test, and its best window."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gridscan_core.engine.calibrate import JointTest, critical_value, joint_test, pvalue
from gridscan_core.engine.progress import Progress
from gridscan_core.engine.seeds import Seed
from gridscan_core.inputs.cells import Cells
from gridscan_core.lattice.features import KERNEL, LEVEL, LOCAL
from gridscan_core.lattice.noise import Noise, Patch
from gridscan_core.lattice.refine import Surface
from gridscan_core.lattice.search import Search, Sizes
from gridscan_core.lattice.tracks import resample_tracks, tracks_of
from gridscan_core.lattice.windows import Shape

# Taken off each channel's scores, in null standard deviations. Most of the level goes to shifts in level,
# which are commonest and hardest. The local channel leans most on the fitted correlation, so it gets least.
HANDICAPS = np.array([0.0, 0.5, 1.0])


@dataclass(frozen=True)
class Settings:
    shape: Shape
    sizes: Sizes
    kernel: tuple[str, float | None]  # its name and bandwidth
    alpha: float

    def thinned(self, step: int) -> "Settings":
        """The same on every `step`-th row and column."""
        least, most = self.sizes.least, self.sizes.most
        return replace(self, sizes=Sizes(max(least // step**2, min(least, 4)), most // step**2))


@dataclass(frozen=True, eq=False)
class Candidate:
    """A window that no neighbour beats, on one channel of one track, and within `sizes`."""

    window: np.ndarray
    track: int
    view: int  # of the noise
    channel: int
    sizes: Sizes
    pvalue: float


class Scanner:
    """`peaks` and `windows` have an entry for each track, size and channel."""

    def __init__(self, cells: Cells, settings: Settings, noise: Noise | None) -> None:
        self.cells, self.settings, self.noise = cells, settings, noise
        self.tracks = tracks_of(cells, noise, settings.kernel)
        self.search = Search.of(cells.valid, settings.shape, settings.sizes, local=noise is not None)
        found = [self.search.observe(track.features) for track in self.tracks]
        self.peaks, self.windows = (np.array([pair[k] for pair in found]) for k in (0, 1))

    @classmethod
    def of_rest(cls, rest: Cells, settings: Settings, noise: Noise | None) -> "Scanner | None":
        """The search of the cells that some regions leave, if there is anything left to search."""
        if not rest.testable:
            return None
        sizes = replace(settings.sizes, most=min(settings.sizes.most, len(rest) // 2))
        scanner = cls(rest, replace(settings, sizes=sizes), noise)
        return scanner if scanner.peaks.any() else None

    def test(self, count: int, seed: Seed, give_up: float | None, progress: Progress) -> JointTest:
        draw = partial(resample_tracks, self.tracks, self.search.peaks, self.search.cost)
        handicap = HANDICAPS[: self.peaks.shape[2]]
        test = joint_test(
            self.peaks, draw, count, seed, handicap=handicap, give_up_above=give_up, progress=progress
        )
        self.search.release()
        return test

    def shuffled_bound(self) -> float:
        """A bound on the chance that shuffled cells give any window a level as far out as the data's best.

        It is Bernstein's inequality, which Hoeffding showed to hold without replacement, times the windows.
        """
        track, size = np.unravel_index(self.peaks[..., LEVEL].argmax(), self.peaks.shape[:2])
        level, inside = self.tracks[track].features.of(LEVEL), self._inside(self.windows[track, size, LEVEL])
        total, lengths = float(np.linalg.norm(level[inside].sum(axis=0))), (level**2).sum(axis=1, dtype=float)
        room = inside.sum() * lengths.mean() + np.sqrt(lengths.max()) * total / 3
        return float(2 * len(self.tracks) * len(level) ** 2 * np.exp(-(total**2) / max(2 * room, 1e-30)))

    def best(self, test: JointTest) -> Candidate:
        """The most surprising window; or a part of it, where it only wraps up stronger and smaller things."""
        scores = np.where(self.peaks > 0, test.scores, -np.inf if self.peaks.any() else 0)
        best = self._climb(test, scores, self.settings.sizes, test.pvalue)
        if (
            best.channel == LOCAL
            and pvalue(scores[..., :LOCAL].max(), test.null_distribution)
            <= test.pvalue
            <= self.settings.alpha
        ):
            # Plain ground between two anomalies differs from its belt too, and no longer will without them.
            other = self._climb(test, scores[..., :LOCAL], self.settings.sizes, test.pvalue)
            inside = self._inside(other.window)
            best = best if self._inside(best.window)[inside].mean() > 0.3 else other
        while best.pvalue <= self.settings.alpha and (part := self._part(test, scores, best)):
            best = part
        return best

    def _climb(self, test: JointTest, scores: np.ndarray, sizes: Sizes, chance: float) -> Candidate:
        """The window with the highest score, moved and resized cell by cell."""
        k, size, channel = (int(index) for index in np.unravel_index(scores.argmax(), scores.shape))
        surface = Surface(self.cells, self.tracks[k].features, channel, self.settings.shape)
        window, statistic, count = surface.climb(self.windows[k, size, channel], sizes)
        # Among correlated cells the climb can leave a surprising small region for a large, ordinary hill.
        needed = min(0.8 * scores.max(), critical_value(test.null_distribution, self.settings.alpha))
        if test.score_of(np.sqrt(statistic), (k, self._nearest(count), channel)) < needed:
            sizes = replace(sizes, most=min(sizes.most, int(1.5 * self.search.areas[size])))
            window = surface.climb(self.windows[k, size, channel], sizes)[0]
        return Candidate(window, k, self.tracks[k].view, channel, sizes, chance)

    def _part(self, test: JointTest, scores: np.ndarray, whole: Candidate) -> Candidate | None:
        """A window within `whole` that is significant, and whose level is far from that of the remainder.

        One large window round two spots, or round a spot and its halo, can outscore each of them.
        """
        outer, areas = self._inside(whole.window), self.search.areas
        scores = np.where(
            ((outer.sum() / 20 <= areas) & (areas <= outer.sum() / 2))[:, None], scores, -np.inf
        )
        scores[..., KERNEL] = -np.inf
        if not scores.max() > critical_value(test.null_distribution, self.settings.alpha):
            return None
        sizes = replace(whole.sizes, most=int(0.6 * outer.sum()))
        part = self._climb(test, scores, sizes, pvalue(scores.max(), test.null_distribution))
        return part if self._stands_out(test, part, outer) else None

    def _stands_out(self, test: JointTest, part: Candidate, outer: np.ndarray) -> bool:
        """Whether the part lies within the cells `outer`, and has twice the level of their remainder."""
        inner, level = self._inside(part.window), self.tracks[part.track].features.of(LEVEL)
        size, remainder = inner.sum(), level[outer & ~inner]
        if (inner & outer).sum() < 0.7 * size or size > part.sizes.most:
            return False
        own, other = (side.mean(axis=0) - level[~outer].mean(axis=0) for side in (level[inner], remainder))
        # Where the values spread more than elsewhere, so do the levels of their parts.
        spread = max(remainder.var(axis=0).mean() / level.var(axis=0).mean(), 1)
        z = float(np.linalg.norm(own - other) * np.sqrt(size * (1 - size / outer.sum()) / spread))
        # A summit is higher than its slopes too, so off plain ground the gap must be significant.
        rim = Patch.of(self.cells, self.settings.shape, part.window).outer_rim[self.cells.valid]
        is_island = (
            rim.any() and (level[rim].mean(axis=0) - level[~outer].mean(axis=0)) @ own < 0.2 * own @ own
        )
        needed = 0 if is_island else critical_value(test.null_distribution, self.settings.alpha)
        is_apart = test.score_of(z, (part.track, self._nearest(size), LEVEL)) > needed
        return bool(is_apart and own @ other < 0.55 * own @ own)

    def _nearest(self, count: int) -> int:
        """The size that was searched which is most like a window of so many cells."""
        return int(np.abs(np.log(self.search.areas / max(count, 1))).argmin())

    def _inside(self, window: np.ndarray) -> np.ndarray:
        return self.settings.shape.mask(window, *self.cells.valid.shape)[self.cells.valid]
