"""Whether the cells are correlated, and how much, once the plain anomalies are set aside.

An anomaly makes a lattice look correlated, and a null model fitted to that would hide it. Setting the best
region aside every time has the opposite fault: in pure noise it is just the highest hill, and the rest
looks calmer than the noise is. So a region is set aside only if the rest could not have produced it.
"""

import numpy as np

from gridscan_core.lattice.cells import Cells
from gridscan_core.lattice.features import level_features
from gridscan_core.lattice.noise.correlogram import is_correlated
from gridscan_core.lattice.noise.field import Field
from gridscan_core.lattice.noise.layout import FieldLayout, components, measure_fields
from gridscan_core.lattice.refine import Surface
from gridscan_core.lattice.search import Search, Sizes
from gridscan_core.lattice.windows import Shape
from gridscan_core.resampling import NullModel, Progress, Shuffle, report

MOST_SET_ASIDE = 8
LEAST_KEPT = 0.45  # of the cells


def null_model(cells: Cells, fields: list[Field] | None) -> NullModel:
    return FieldLayout(cells, fields) if fields else Shuffle(len(cells))


def inflation_of(mask: np.ndarray, valid: np.ndarray, fields: list[Field] | None) -> float:
    """How many cells are worth one independent cell, when those in `mask` are compared with the rest."""
    contrast = mask / mask.sum() - (valid & ~mask) / (valid.sum() - mask.sum())
    return max([1.0, *(field.variance_of(contrast) / (contrast**2).sum() for field in fields or [])])


def fit_fields(cells: Cells, shape: Shape, progress: Progress = None) -> list[Field] | None:
    """A field for each component of the cells, or None if they may be taken as independent."""
    if not _correlated(cells):
        return None
    masks, rest = [], cells
    while len(masks) < MOST_SET_ASIDE and (mask := _strongest(rest, shape)) is not None:
        rest = rest.without(mask)
        if len(rest) < LEAST_KEPT * len(cells):
            break
        masks.append(mask)
        report(progress, len(masks) / (MOST_SET_ASIDE + 2))
        if not _correlated(rest):
            break
    while masks:
        rest = cells.without(np.any(masks, axis=0))
        fields = measure_fields(rest) if _correlated(rest) else None
        plain = [mask for mask in masks if _is_plain(cells, mask, rest, fields)]
        if len(plain) == len(masks):
            return fields
        masks = plain
    return measure_fields(cells)


def _correlated(cells: Cells) -> bool:
    return cells.testable and is_correlated(cells.valid, components(cells))


def _bar(cells: Cells) -> float:
    """The best of all windows of noise has a squared z-score near 2 log(cells)."""
    return float(2 * np.log(len(cells)))


def _strongest(cells: Cells, shape: Shape) -> np.ndarray | None:
    """The region whose level differs most, unless independent cells could differ as much."""
    sizes, features = Sizes(4, len(cells) // 2), level_features(cells)
    search = Search.of(cells.valid, shape, sizes)
    if not search.templates:
        return None
    peaks, windows = search.observe(features)
    surface = Surface(cells, features.values, features.weights[0], shape)
    window, statistic, _ = surface.climb(windows[peaks[:, 0].argmax(), 0], sizes)
    return shape.mask(window, *cells.valid.shape) & cells.valid if statistic > _bar(cells) + 8 else None


def _is_plain(cells: Cells, mask: np.ndarray, rest: Cells, fields: list[Field] | None) -> bool:
    if fields is None:
        return True
    inside, outside = cells.scores[mask[cells.valid]], cells.scores[rest.valid[cells.valid]]
    contrast = mask / len(inside) - rest.valid / len(outside)
    variance = max(field.variance_of(contrast) for field in fields) * np.maximum(outside.var(axis=0), 1e-12)
    return bool(((inside.mean(axis=0) - outside.mean(axis=0)) ** 2 / variance).max() > _bar(cells) + 25)
