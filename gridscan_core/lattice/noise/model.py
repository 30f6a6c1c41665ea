"""Whether the cells are correlated, and how much, once the plain anomalies are set aside.

An anomaly makes a lattice look correlated, and a null model fitted to that would hide it. Setting the best
region aside every time has the opposite fault: in pure noise it is just the highest hill, and the rest
looks calmer than the noise is. So a region is set aside only if the rest could not have produced it.
"""

from dataclasses import dataclass

import numpy as np

from gridscan_core.lattice.cells import Cells
from gridscan_core.lattice.features import LEVEL, level_features
from gridscan_core.lattice.noise.correlogram import is_correlated
from gridscan_core.lattice.noise.field import Field
from gridscan_core.lattice.noise.layout import FieldLayout, components, measure_fields
from gridscan_core.lattice.refine import Surface
from gridscan_core.lattice.search import Search, Sizes
from gridscan_core.lattice.windows import Shape
from gridscan_core.resampling import NullModel, Progress, Shuffle, report

MOST_SET_ASIDE = 8
LEAST_KEPT = 0.45  # of the cells
# Regions without an edge are the lie of the land if they are more, or cover more of the cells, than this.
MOST_HILLS, HILLY_SHARE = 4, 0.25
# By how much a squared z-score must pass that of the best window of noise:
NOTABLE = 8  # to be worth a look, if cells were independent
PLAIN = 25  # to be no work of the fitted noise


def null_model(cells: Cells, fields: list[Field] | None) -> NullModel:
    return FieldLayout(cells, fields) if fields else Shuffle(len(cells))


def inflation_of(inside: np.ndarray, among: np.ndarray, fields: list[Field] | None) -> float:
    """How many cells are worth one independent cell, when those inside are compared with the others."""
    if not fields:
        return 1.0
    contrast = _contrast(inside, among & ~inside)
    return max(1.0, *(field.variance_of(contrast) / (contrast**2).sum() for field in fields))


@dataclass(frozen=True, eq=False)
class Patch:
    """A window's valid cells, and thin rims on either side of its edge."""

    mask: np.ndarray
    inner_rim: np.ndarray
    outer_rim: np.ndarray

    @classmethod
    def of(cls, cells: Cells, shape: Shape, window: np.ndarray) -> "Patch":
        core, mask, wider = (
            shape.mask(shape.grown(window, 0.1 * way, way), *cells.valid.shape) & cells.valid
            for way in (-1, 0, 1)
        )
        return cls(mask, mask & ~core, wider & ~mask)

    def has_edge(self, cells: Cells) -> bool:
        """Whether most of its difference from the rest is made at its edge. A hill rises gradually."""
        if not (self.inner_rim.any() and self.outer_rim.any()):
            return False
        gap = cells.gap(self.mask, cells.valid & ~self.mask)
        return bool(cells.gap(self.inner_rim, self.outer_rim) @ gap > 0.7 * gap @ gap)

    def is_plain(self, cells: Cells, rest: np.ndarray, fields: list[Field]) -> bool:
        """Whether noise like that of `rest` could not give its level, or the jump at its edge."""
        variances = np.maximum(cells.scores[rest[cells.valid]].var(axis=0), 1e-12)
        for inside, outside in (self.mask, rest), (self.inner_rim, self.outer_rim):
            if inside.any() and outside.any():
                noise = max(field.variance_of(_contrast(inside, outside)) for field in fields)
                if (cells.gap(inside, outside) ** 2 / variances).max() > noise * (_bar(cells) + PLAIN):
                    return True
        return False


def fit_fields(cells: Cells, shape: Shape, progress: Progress = None) -> list[Field] | None:
    """A field for each component of the cells, or None if they may be taken as independent."""
    if not _correlated(cells):
        return None
    patches = _suspects(cells, shape, progress)
    if patches is None:
        return None
    while patches:
        rest = cells.without(np.any([patch.mask for patch in patches], axis=0))
        fields = measure_fields(rest)
        plain = [patch for patch in patches if patch.is_plain(cells, rest.valid, fields)]
        if len(plain) == len(patches):
            return fields
        patches = plain
    return measure_fields(cells)


def _suspects(cells: Cells, shape: Shape, progress: Progress) -> list[Patch] | None:
    """The strongest regions, one after another; None if the cells that they leave are independent."""
    patches, hills, rest = [], [], cells
    for turn in range(MOST_SET_ASIDE):
        patch = _strongest(rest, shape)
        if patch is None or len(rest := rest.without(patch.mask)) < LEAST_KEPT * len(cells):
            break
        if not _correlated(rest):
            return None
        has_edge = patch.has_edge(cells)
        hills += [] if has_edge else [patch.mask.sum()]
        if has_edge or sum(hills) <= HILLY_SHARE * len(cells):
            patches.append(patch)
        if len(hills) == MOST_HILLS:
            break
        report(progress, turn / MOST_SET_ASIDE)
    return patches


def _contrast(inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
    return inside / np.float32(inside.sum()) - outside / np.float32(outside.sum())


def _correlated(cells: Cells) -> bool:
    return cells.testable and is_correlated(cells.valid, components(cells))


def _bar(cells: Cells) -> float:
    """The best of all windows of noise has a squared z-score near 2 log(cells)."""
    return float(2 * np.log(len(cells)))


def _strongest(cells: Cells, shape: Shape) -> Patch | None:
    """The region whose level differs most, unless independent cells could differ as much."""
    sizes, features = Sizes(4, len(cells) // 2), level_features(cells)
    search = Search.of(cells.valid, shape, sizes)
    if not search.templates:
        return None
    peaks, windows = search.observe(features)
    start = windows[peaks[:, LEVEL].argmax(), LEVEL]
    window, statistic, _ = Surface(cells, features, LEVEL, shape).climb(start, sizes)
    return Patch.of(cells, shape, window) if statistic > _bar(cells) + NOTABLE else None
