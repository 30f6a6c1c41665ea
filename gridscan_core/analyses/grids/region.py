"""A region of a lattice, as results report it."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
from scipy.ndimage import minimum_filter

from gridscan_core.analyses.grids.patches import Patch, ShiftField, cut_near, surroundings
from gridscan_core.candidates.fitting import climb, closest
from gridscan_core.candidates.outlines import attached, bounds, traced
from gridscan_core.candidates.shapes import DISK, SHAPES, Window
from gridscan_core.candidates.shapes.base import Box
from gridscan_core.differences import Difference, differences
from gridscan_core.inputs.cells import Cells
from gridscan_core.nulls.grids.margin import SPECK
from gridscan_core.scores.kernels import Kernel, kernel_points, mmd2

FITS = 0.62  # the overlap with a shape from which a region bears its name
AS_GOOD = 0.05  # of overlap, that a later shape must gain to take the name from an earlier one
REDRAWN = 20  # times, for `certainty`


@dataclass(frozen=True, eq=False, kw_only=True)
class Region:
    """A set of cells that differ from the rest.

    Attributes
    ----------
    center, radius
        The (row, column) and radius of the maximising disk: of all disks near the region, the one that
        differs most. For a scan of another single shape, the region's own middle and the radius of its area.
    size : int
        Its cells.
    pvalue : float
        Allows for the search, and for the stronger regions.
    mask, fringe : numpy.ndarray
        Its cells on the lattice, and cells beside it that differ too, though less or in another way.
    shape : str
        A word for its form, such as "ring" or "speck".
    outline, disk : numpy.ndarray
        Lines round it and round its maximising disk, as rows of (row, column).
    differences : tuple of Difference
        How the inside differs from the outside, in the data's units.
    mmd2 : float
    certainty : numpy.ndarray
        For each cell, how steadily the outline holds it.
    """

    center: tuple[float, float]
    radius: float
    size: int
    pvalue: float
    mask: np.ndarray = field(repr=False)
    fringe: np.ndarray = field(repr=False)
    among: Cells = field(repr=False)  # the region and its outside: all cells but those at stronger regions
    kernel: tuple[str, float | None] = field(repr=False)
    window: Window | None = field(repr=False, default=None)  # the one that it is, unless its outline is free
    shift: np.ndarray = field(repr=False, default_factory=lambda: np.zeros(1))  # of its features
    in_level: bool = field(repr=False, default=False)  # whether it was its level that stood out
    inflation: float = field(repr=False, default=1.0)  # its cells that are worth one independent cell
    ratios: tuple[Box, np.ndarray] | None = field(repr=False, default=None)  # `ShiftField.ratios` round it
    adjusted: np.ndarray | None = field(repr=False, default=None)  # `among.values` without the background

    @classmethod
    def at(cls, window: Window, among: Cells, kernel: tuple[str, float | None], pvalue: float) -> Region:
        """Exactly the valid cells of a window."""
        mask = window.mask(among.valid.shape) & among.valid
        center, radius = _disk(window, mask) if window.shape is DISK else _middle(mask)
        return cls(
            center=center,
            radius=radius,
            size=int(mask.sum()),
            pvalue=pvalue,
            mask=mask,
            fringe=np.zeros_like(mask),
            among=among,
            kernel=kernel,
            window=window,
        )

    @classmethod
    def of(
        cls, shifts: ShiftField, patch: Patch, among: Cells, kernel: tuple[str, float | None], pvalue: float
    ) -> Region:
        """With one shape in the scope it is the patch's window; otherwise the patch itself."""
        region, mask = cls.at(patch.window, among, kernel, pvalue), patch.mask
        if len(shifts.scope.shapes) == 1:
            region, mask = replace(region, fringe=attached(mask, region.mask) & ~region.mask), region.mask
        elif patch.window.shape is not DISK or not np.array_equal(mask, region.mask):
            disk = shifts.climbed(closest(DISK, mask, shifts.valid, patch.window.aspect)[0], mask)
            center, radius = _disk(disk, disk.mask(mask.shape) & among.valid)
            region = replace(
                region, center=center, radius=radius, size=int(mask.sum()), mask=mask, window=None
            )
        inside, outside = shifts.fields[:, mask], shifts.fields[:, shifts.valid & ~mask]
        shift = inside.mean(axis=1) - outside.mean(axis=1)
        as_independent = float(np.sum(shift**2 / (outside.var(axis=1) + 1e-12))) / (
            1 / len(inside.T) + 1 / len(outside.T)
        )
        box = surroundings(mask)
        return replace(
            region,
            shift=shift,
            in_level=shifts.filters is not None,
            inflation=float(np.clip(as_independent / max(patch.gain, 1e-9), 1, mask.sum())),
            ratios=(box, shifts.ratios(mask, box)),
        )

    def joined(self, part: Region, most: int) -> Region | None:
        """This region with a later one that borders it; None if that is a finding in its own right."""
        comparable = self.shift.shape == part.shift.shape
        alike = float(self.shift @ part.shift / (self.shift @ self.shift + 1e-20)) if comparable else 0.0
        if alike > 0.5 and self.window is None and self.size + part.size <= most:
            mask = self.mask | part.mask
            return replace(self, mask=mask, size=int(mask.sum()))
        if alike < -0.5 or (alike > 0.5 and 4 * part.size > self.size):
            return None
        return replace(self, fringe=self.fringe | part.mask | part.fringe)

    @cached_property
    def shape(self) -> str:
        """A word for its form: a name from `SHAPES`, "speck", "curved line" or "irregular patch"."""
        box = bounds(self.mask, 3)
        mask, valid = self.mask[box], self.among.valid[box]
        if self.size <= SPECK and max(side.stop - side.start for side in bounds(mask)) <= 4:
            return "speck"
        if self.window is not None:
            return self.window.shape.name
        name, overlap = "", 0.0
        for shape in SHAPES.values():
            if (other := closest(shape, mask, valid, self.among.lattice.aspect)[1]) > overlap + AS_GOOD:
                name, overlap = shape.name, other
        if overlap >= FITS:
            return name
        thin = minimum_filter(mask, 3).sum() < 0.2 * self.size < 0.06 * mask.size
        return "curved line" if thin else "irregular patch"

    @property
    def is_disk(self) -> bool:
        """Whether it is just the cells of its maximising disk."""
        return self.window is not None and self.window.shape is DISK

    @cached_property
    def outline(self) -> np.ndarray:
        """Closed lines round it, as rows of (row, column). A row of NaN parts two of them."""
        return self.disk if self.is_disk else traced(self.mask)

    @cached_property
    def disk(self) -> np.ndarray:
        """The circle at `center` and `radius`, in the same form."""
        return circle(self.center, self.radius, self.among.lattice.aspect)

    @cached_property
    def mmd2(self) -> float:
        """The paper's unbiased MMD² between the values inside and outside. It can be negative."""
        points, inside = kernel_points(self.among, self.kernel[1]), self.mask[self.among.valid]
        return mmd2(points[inside], points[~inside], Kernel.fit(points, *self.kernel))

    @cached_property
    def differences(self) -> tuple[Difference, ...]:
        """How the inside differs from the outside, in the data's units, largest first."""
        cells, inside = self.among, self.mask[self.among.valid]
        order = np.argsort(cells.bands)
        values = (cells.values if self.adjusted is None else self.adjusted)[:, order]
        names = [cells.names[j] for j in order]
        compare = partial(differences, values[~inside], values[inside], names, classes=cells.lattice.classes)
        if (clear := compare(inflation=self.inflation)) or not self.in_level:
            return clear
        # The search has weighed the level already, and more finely than `inflation` can.
        return tuple(each for each in compare() if each.aspect in ("level", "share"))[:1]

    @cached_property
    def certainty(self) -> np.ndarray:
        """For each cell, the share of redrawings that hold it, each with fresh noise on the evidence."""
        grid = np.where(self.among.valid, self.mask, np.nan).astype(np.float32)
        if self.ratios is not None:
            (box, ratios), rng = self.ratios, np.random.default_rng(0)
            mask, valid = self.mask[box], self.among.valid[box]
            noise = np.where(
                mask, ratios[mask].std(), ratios[valid & ~mask].std() if (valid & ~mask).any() else 0
            )
            shaken = (ratios + valid * noise * rng.standard_normal(mask.shape) for _ in range(REDRAWN))
            grid[box] = np.where(valid, sum(self._redrawn(each, box) for each in shaken) / REDRAWN, np.nan)
        return grid

    def _redrawn(self, ratios: np.ndarray, box: Box) -> np.ndarray:
        if self.window is None:
            return cut_near(ratios, self.mask[box]).astype(np.float32)
        start = replace(self.window, row=self.window.row - box[0].start, col=self.window.col - box[1].start)
        return climb(start, ratios, self.among.valid[box], lambda sums, _: sums)[0].mask(
            ratios.shape
        ) * np.float32(1)


def circle(center: tuple[float, float], radius: float, aspect: float) -> np.ndarray:
    """A closed line just outside the centres of a disk's cells, as rows of (row, column)."""
    turns = np.linspace(0, 2 * np.pi, 181)
    return center + (radius + 0.4) * np.column_stack(
        [np.sin(turns) / aspect**0.5, np.cos(turns) * aspect**0.5]
    )


def _disk(window: Window, mask: np.ndarray) -> tuple[tuple[float, float], float]:
    distances = np.hypot(*((np.argwhere(mask) - (window.row, window.col)) * window.sides).T)
    return (window.row, window.col), float(distances.max(initial=0))


def _middle(mask: np.ndarray) -> tuple[tuple[float, float], float]:
    row, col = (float(side.start + side.stop - 1) / 2 for side in bounds(mask))
    return (row, col), float(np.sqrt(mask.sum() / np.pi))
