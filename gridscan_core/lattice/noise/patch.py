"""Telling an anomaly from a hill of the noise: by its edge, and by its height."""

from dataclasses import dataclass

import numpy as np

from gridscan_core.inputs.cells import Cells
from gridscan_core.lattice.noise.field import Field
from gridscan_core.lattice.windows import Shape
from gridscan_core.scaling import normal_scores

# By how much a squared z-score must pass `best_of_noise` to be no work of the fitted noise. The second part
# is divided by the effective number of cells, since a field that is fitted to few hills is less sure.
PLAIN, PLAIN_IF_UNSURE = 7, 900
# And by this much more, times its size over the rest's: the rest says little of hills as large as itself.
PLAIN_IF_LARGE = 50


def best_of_noise(cells: Cells) -> float:
    """About the largest squared z-score among all the windows of a lattice of noise."""
    return float(2 * np.log(len(cells)))


def contrast(inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """The weights that give the mean inside less the mean outside."""
    return inside / np.float32(inside.sum()) - outside / np.float32(max(outside.sum(), 1))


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

    def is_plain(self, view: Cells, rest: np.ndarray, field: Field) -> bool:
        """Whether a field with the spread of the cells in `rest` could not give its level, or its edge."""
        if not rest.any():
            return False
        margin = PLAIN + PLAIN_IF_UNSURE / (field.effective_cells() * rest.mean())
        bar, unit = best_of_noise(view) + margin, max(view.scores[rest[view.valid], 0].var(), 1e-12)
        # Ties squeeze the scores. A blob of yeses is only as rare as the hill of the field beneath it.
        unit /= np.var(normal_scores(view.scores[:, 0]))
        level = self.mask, rest, bar + PLAIN_IF_LARGE * self.mask.sum() / rest.sum()
        return any(
            view.gap(inside, outside)[0] ** 2 > needed * unit * field.variance_of(contrast(inside, outside))
            for inside, outside, needed in (level, (self.inner_rim, self.outer_rim, bar))
            if inside.any() and outside.any()
        )
