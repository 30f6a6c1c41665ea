"""A region of a lattice, as results report it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from gridscan_core.differences import Difference, differences
from gridscan_core.inputs.cells import Cells
from gridscan_core.lattice.kernels import Kernel, kernel_points, mmd2
from gridscan_core.lattice.windows import Shape


@dataclass(frozen=True, eq=False, kw_only=True)
class Region:
    center: tuple[float, float]  # (row, column), counted from 0
    radius: float  # in cells; for a rectangle, that of the disk of equal area
    size: int  # its valid cells
    pvalue: float  # allows for the search, and for the stronger regions
    mask: np.ndarray = field(repr=False)  # its valid cells, on the lattice
    fringe: np.ndarray = field(
        repr=False
    )  # cells next to it that differ too, which its shape could not cover
    outline: np.ndarray = field(repr=False)  # a closed line round it: rows of (row, column)
    among: Cells = field(repr=False)  # the region and its outside: all cells but those at stronger regions
    kernel: tuple[str, float | None] = field(repr=False)
    inflation: float = field(repr=False, default=1.0)  # its cells that are worth one independent cell
    _certainty: Callable[[Cells], np.ndarray] | None = field(repr=False, default=None)

    @classmethod
    def of(cls, shape: Shape, window: np.ndarray, among: Cells, **details: Any) -> "Region":
        mask = shape.mask(window, *among.valid.shape) & among.valid
        center, radius = shape.locate(window, mask)
        outline = shape.outline(window, mask)
        return cls(
            center=center,
            radius=radius,
            size=int(mask.sum()),
            mask=mask,
            fringe=np.zeros_like(mask),
            outline=outline,
            among=among,
            **details,
        )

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
        values, names = cells.values[:, order], [cells.names[j] for j in order]
        return differences(
            values[~inside], values[inside], names, inflation=self.inflation, classes=cells.lattice.classes
        )

    @cached_property
    def certainty(self) -> np.ndarray:
        """For each cell, from 0 to 1, how sure it is to lie inside, given that there is such a region."""
        return (
            self._certainty(self.among) if self._certainty else np.where(self.among.valid, self.mask, np.nan)
        )
