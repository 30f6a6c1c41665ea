"""All the regions: each is sought, and resampled, among the cells that the stronger ones leave."""

from dataclasses import replace
from functools import partial

import numpy as np

from gridscan_core.engine.progress import Progress, stage
from gridscan_core.engine.seeds import Seed
from gridscan_core.inputs.cells import Cells
from gridscan_core.lattice.features import KERNEL, LOCAL, level_features, scan_features
from gridscan_core.lattice.noise import Noise
from gridscan_core.lattice.refine import Surface
from gridscan_core.lattice.region import Region
from gridscan_core.lattice.scanner import Candidate, Scanner, Settings
from gridscan_core.lattice.search import Sizes
from gridscan_core.lattice.windows import BELT

MOST_FRINGES = 8


class Findings:
    """The regions so far. A scanner has every `step`-th row and column of `cells`."""

    def __init__(self, cells: Cells, step: int, settings: Settings) -> None:
        self.cells, self.step, self.settings = cells, step, settings
        self.regions: list[Region] = []
        self._taken = np.zeros_like(cells.valid)  # the regions and their fringes, with a margin

    def add(self, scanner: Scanner, candidate: Candidate) -> None:
        """Fit the candidate on all the cells, and keep it as a region or as the fringe of an earlier one."""
        shape, limits = self.settings.shape, self.cells.valid.shape
        among = self.cells.without(self._taken)
        inflation = self.step**2 * _inflation(scanner, candidate)
        if self.step > 1:
            candidate = self._on_all_cells(candidate, among)
        region = Region.of(
            shape,
            candidate.window,
            replace(among),  # a copy without the scores, which a result need not hold
            pvalue=max([candidate.pvalue, *(region.pvalue for region in self.regions)]),
            kernel=self.settings.kernel,
            inflation=inflation,
            _certainty=partial(_certainty, self.settings, candidate, inflation),
        )
        # No edge is placed to the very cell, and the cells just outside it would come back as crumbs.
        margin = shape.mask(shape.grown(candidate.window, 0.04, self.step), *limits)
        owner = self._owner(region, margin)
        if owner is None:
            self.regions.append(region)
        else:
            self.regions[owner] = replace(
                self.regions[owner], fringe=self.regions[owner].fringe | region.mask
            )
        self._taken |= margin

    def _add_next(self, noise: Noise | None, n_resamples: int, seed: Seed, progress: Progress) -> bool:
        """Search the cells that are left, and say whether anything significant was there."""
        rest, alpha = self.cells.without(self._taken).thinned(self.step), self.settings.alpha
        scanner = Scanner.of_rest(rest, self.settings.thinned(self.step), noise)
        if scanner is None:
            return False
        test = scanner.test(min(n_resamples, round(10 / alpha) - 1), seed, alpha, progress)
        if test.pvalue <= alpha:
            self.add(scanner, scanner.best(test))
        return test.pvalue <= alpha

    def add_further(
        self, noise: Noise | None, most: int, n_resamples: int, seed: Seed, progress: Progress
    ) -> None:
        for turn in range(most + MOST_FRINGES):
            step = stage(progress, 1 - 0.6**turn, 1 - 0.6 ** (turn + 1))
            if len(self.regions) == most or not self._add_next(noise, n_resamples, seed.child(turn), step):
                return

    def _on_all_cells(self, candidate: Candidate, among: Cells) -> Candidate:
        shape, allowed = self.settings.shape, self.settings.sizes
        sizes = Sizes(allowed.least, min(allowed.most, candidate.sizes.most * self.step**2))
        surface = _surface(among, self.settings, candidate.channel)
        return replace(
            candidate, window=surface.climb(shape.scaled(candidate.window, self.step), sizes)[0], sizes=sizes
        )

    def _owner(self, part: Region, margin: np.ndarray) -> int | None:
        """The region, if any, of which this is only what a disk or rectangle could not cover."""
        rest = self.cells.valid & ~self._taken & ~part.mask
        for k, region in enumerate(self.regions):
            whole = region.mask | region.fringe
            shared = (margin & whole).sum()
            wraps = shared > part.size / 6
            is_crumb = part.size < whole.sum() / 4 and (_widened(margin, 1 + self.step) & whole).any()
            if (wraps or is_crumb) and not self._are_opposed(part, region, rest):
                return k
        return None

    def _are_opposed(self, a: Region, b: Region, rest: np.ndarray) -> bool:
        """Whether one is clearly above the rest and the other clearly below."""
        return bool(rest.any() and self.cells.gap(a.mask, rest) @ self.cells.gap(b.mask, rest) < -0.25)


def _inflation(scanner: Scanner, candidate: Candidate) -> float:
    if scanner.noise is None:
        return 1.0
    shape, valid = scanner.settings.shape, scanner.cells.valid
    around = shape.mask(shape.grown(candidate.window, BELT, 1), *valid.shape)
    inside = shape.mask(candidate.window, *valid.shape) & valid
    return scanner.noise.inflation(
        inside, valid & around if candidate.channel == LOCAL else valid, candidate.view
    )


def _widened(mask: np.ndarray, cells: int) -> np.ndarray:
    from scipy.ndimage import maximum_filter

    return maximum_filter(mask, 2 * cells + 1)


def _surface(cells: Cells, settings: Settings, channel: int) -> Surface:
    features = scan_features(cells, *settings.kernel) if channel == KERNEL else level_features(cells)
    return Surface(cells, features, channel, settings.shape)


def _certainty(settings: Settings, candidate: Candidate, inflation: float, among: Cells) -> np.ndarray:
    """Made afresh when asked for, so that a result does not hold the features of every cell."""
    return _surface(among, settings, candidate.channel).certainty(
        candidate.window, candidate.sizes, inflation
    )
