"""Whether the cells are correlated, and how much, once the plain anomalies are set aside.

An anomaly makes a lattice look correlated, and a null model fitted to that would hide it. Setting the best
region aside every time has the opposite fault: in pure noise it is just the highest hill, and the rest
looks calmer than the noise is. So a region is set aside only if the rest could not have produced it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gridscan_core.engine.calibrate import NullModel
from gridscan_core.engine.progress import Progress, report
from gridscan_core.inputs.cells import Cells
from gridscan_core.lattice.features import LEVEL, level_features
from gridscan_core.lattice.noise.correlogram import is_correlated
from gridscan_core.lattice.noise.field import Field
from gridscan_core.lattice.noise.layout import FieldLayout, components, measure_fields
from gridscan_core.lattice.noise.patch import Patch, best_of_noise, contrast
from gridscan_core.lattice.noise.views import views
from gridscan_core.lattice.refine import Surface
from gridscan_core.lattice.search import Search, Sizes
from gridscan_core.lattice.windows import Shape
from gridscan_core.nulls.shuffle import Shuffle

MOST_SET_ASIDE = 8
LEAST_KEPT = 0.45  # of the cells
# Regions without an edge are the lie of the land if they are more, or cover more of the cells, than this.
MOST_HILLS, HILLY_SHARE = 4, 0.25
NOTABLE = 8  # by how much a squared z-score must pass `best_of_noise` to be worth a look
UNSEEN = 10  # over the root of the cells: the extra variance of a correlation that is too weak to detect


def null_model(cells: Cells, fields: list[Field] | None) -> NullModel:
    return FieldLayout(cells, fields) if fields else Shuffle(len(cells))


@dataclass(frozen=True, eq=False)
class Noise:
    """The correlation of a lattice's background."""

    cells: Cells
    aside: np.ndarray  # the plain anomalies, which the fit leaves out
    views: list[Cells]
    fields: list[Field]  # one for each view

    @classmethod
    def of(cls, cells: Cells, parts: list[Cells], aside: np.ndarray) -> "Noise":
        rests = [part.without(aside) for part in parts]
        white = Field(cells.valid.shape, 0.0, 1.0, 1.0)
        return cls(
            cells, aside, parts, [measure_fields(rest)[0] if rest.testable else white for rest in rests]
        )

    @cached_property
    def joint_fields(self) -> list[Field]:
        """Those for laying out whole cells."""
        return (
            self.fields
            if len(self.cells.bands) == len(self.views) == 1
            else measure_fields(self.cells.without(self.aside))
        )

    @property
    def effective_cells(self) -> float:
        """How many independent cells the first view, which holds most of the variation, is worth."""
        return min(len(self.cells), self.fields[0].effective_cells() * float(self.cells.valid.mean()))

    def inflation(self, inside: np.ndarray, among: np.ndarray, view: int) -> float:
        """How many cells are worth one independent cell, when those inside are compared with the others."""
        weights = contrast(inside, among & ~inside)
        return max(1.0, self.fields[view].variance_of(weights) / float((weights**2).sum()))

    def could_give(self, patch: Patch) -> bool:
        rest = self.cells.valid & ~self.aside & ~patch.mask
        return not any(
            patch.is_plain(view, rest, field) for view, field in zip(self.views, self.fields, strict=True)
        )


def fit_noise(cells: Cells, shape: Shape, progress: Progress = None) -> Noise | None:
    """None if the cells may be taken as independent."""
    patches = _suspects(cells, shape, progress) if _correlated(cells) else None
    if patches is None:
        return None
    parts = views(cells)
    while True:
        noise = Noise.of(
            cells, parts, np.any([np.zeros_like(cells.valid), *(p.mask for p in patches)], axis=0)
        )
        plain = [patch for patch in patches if not noise.could_give(patch)]
        if len(plain) == len(patches):
            return noise
        patches = plain


def _suspects(cells: Cells, shape: Shape, progress: Progress) -> list[Patch] | None:
    """The strongest regions, one after another; None if they alone made the cells look correlated."""
    patches, hills, rest, highest = [], [], cells, 0.0
    for turn in range(MOST_SET_ASIDE):
        window, statistic = _strongest(rest, shape)
        bar, highest = best_of_noise(rest) + NOTABLE, max(highest, statistic)
        if statistic <= bar:
            break
        patch = Patch.of(rest, shape, window)
        if len(rest := rest.without(patch.mask)) < LEAST_KEPT * len(cells):
            break
        # The fewer cells are left, the more correlation can pass unseen, and the higher its hills would be.
        if not _correlated(rest) and highest > bar * (1 + UNSEEN / np.sqrt(len(rest))):
            return None
        has_edge = patch.has_edge(cells)
        hills += [] if has_edge else [patch.mask.sum()]
        if has_edge or sum(hills) <= HILLY_SHARE * len(cells):
            patches.append(patch)
        if len(hills) == MOST_HILLS or not rest.testable:
            break
        report(progress, turn / MOST_SET_ASIDE)
    return patches


def _correlated(cells: Cells) -> bool:
    return cells.testable and is_correlated(cells.valid, components(cells))


def _strongest(cells: Cells, shape: Shape) -> tuple[np.ndarray, float]:
    """The window whose level differs most, and its squared z-score."""
    sizes, features = Sizes(4, len(cells) // 2), level_features(cells)
    search = Search.of(cells.valid, shape, sizes)
    if not search.templates:
        return np.empty(0), 0.0
    peaks, windows = search.observe(features)
    return Surface(cells, features, LEVEL, shape).climb(windows[peaks[:, LEVEL].argmax(), LEVEL], sizes)[:2]
