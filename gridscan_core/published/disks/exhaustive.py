"""The unbiased MMD² of a disk at every centre.

For a region of a cells with b outside, let S be the sum of its centred features, q the sum of their squared
lengths, and Q that sum over all cells. The features outside then sum to -S, and equation (4) becomes

    MMD² = (|S|² - q) / (a (a - 1)) + (|S|² - (Q - q)) / (b (b - 1)) + 2 |S|² / (a b).
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from gridscan_core.candidates.net import Template
from gridscan_core.candidates.shapes import DISK, Window
from gridscan_core.candidates.tables import TILE, Tables, lay_out, sum_runs
from gridscan_core.checks import number
from gridscan_core.compiled import vector_kernel
from gridscan_core.errors import InputError
from gridscan_core.inputs.cells import Cells
from gridscan_core.scores.features import kernel_features
from gridscan_core.scores.kernels import Kernel, kernel_points

MOST_FEATURE_VALUES = 2**25
NOT_ALLOWED = -9.0  # below any MMD² of a kernel that lies in [0, 1]


def fine_features(cells: Cells, kernel: str, bandwidth: float | None) -> np.ndarray:
    """Features that give the kernel to ten decimals, or the nearest to that which memory allows."""
    points = kernel_points(cells, bandwidth)
    rank = int(np.clip(MOST_FEATURE_VALUES // len(cells), 12, 640))
    return kernel_features(points, Kernel.fit(points, kernel, bandwidth), rank=rank, tolerance=1e-10)


def disk_template(radius: float, aspect: float = 1.0) -> Template:
    return Template.of(Window(DISK, 0, 0, (radius,), aspect))


def fits_inside(template: Template, rows: int, cols: int) -> tuple[slice, slice]:
    """The centres from which the disk does not stick out."""
    across, up = -template.runs[:, :2].min(axis=0)
    return slice(up, max(rows - up, up)), slice(across, max(cols - across, across))


@dataclass(frozen=True, eq=False)
class Sweep:
    """Disks of several radii, each over all its centres, for any arrangement of the cells."""

    tables: Tables
    valid: np.ndarray
    columns: np.ndarray  # for each cell: 1, its features' squared length, its features
    centres: np.ndarray  # for each disk: the first and last-plus-one row, then the same for columns
    sizes: tuple[int, int]

    @classmethod
    def of(
        cls,
        cells: Cells,
        features: np.ndarray,
        disks: list[Template],
        sizes: tuple[int, int],
        *,
        clip: bool = False,
    ) -> Sweep:
        rows, cols = cells.valid.shape
        spans = [
            (slice(0, rows), slice(0, cols)) if clip else fits_inside(disk, rows, cols) for disk in disks
        ]
        centres = np.array([(down.start, down.stop, across.start, across.stop) for down, across in spans])
        sizes = max(sizes[0], 2), min(sizes[1], len(cells) - 2)
        return cls(Tables.of((rows, cols), disks), cells.valid, _columns(features), centres, sizes)

    def on(self, features: np.ndarray) -> Sweep:
        """The same disks, over other values in the same cells."""
        return replace(self, columns=_columns(features))

    def cost(self) -> float:
        """Rough nanoseconds for one arrangement."""
        slides = self.tables.slides
        anchors = (self.centres[:, 1] - self.centres[:, 0]) * slides["stride"]
        return 0.15 * float(anchors @ (slides["last"] - slides["first"])) * self.columns.shape[1] + 20 * len(
            self.columns
        )

    def sums(self, order: np.ndarray | None = None, out: np.ndarray | None = None) -> np.ndarray:
        """The running sums of the cells in `order`, or as they lie. `out` is an earlier result, to reuse."""
        grids = np.zeros((self.columns.shape[1], *self.valid.shape))
        places = np.flatnonzero(self.valid).astype(np.int32)
        order = np.arange(len(places), dtype=np.int32) if order is None else order
        lay_out(self.columns.T, order, places, grids.reshape(len(grids), -1))
        return self.tables.filled(grids, out=out)

    def scores(self, sums: np.ndarray, k: int) -> np.ndarray:
        """MMD² of disk k over its centres, from `sums()`; NOT_ALLOWED for a wrong size."""
        slide, (top, bottom, left, right) = self.tables.slides[k], self.centres[k]
        out = np.empty((bottom - top) * slide["stride"])
        taps = self.tables.taps[slide["first"] : slide["last"]]
        _mmd2(
            sums,
            slide["origin"] + top * slide["stride"],
            taps,
            len(self.columns),
            self.total,
            *self.sizes,
            out,
        )
        return out.reshape(-1, slide["stride"])[:, left:right]

    @cached_property
    def total(self) -> float:
        return float(self.columns[:, 1].sum())

    def peaks(self, orders: np.ndarray) -> np.ndarray:
        sums, peaks = None, np.empty(len(orders))
        for r, order in enumerate(orders):
            sums = self.sums(order, sums)
            peaks[r] = max(self.scores(sums, k).max() for k in range(len(self.centres)))
        return peaks


def _columns(features: np.ndarray) -> np.ndarray:
    parts = [np.ones(len(features)), np.einsum("cf,cf->c", features, features), features]
    return np.asfortranarray(np.column_stack(parts))


def mmd_map(
    values: Any,
    *,
    radius: float,
    kernel: str = "gaussian",
    bandwidth: float | None = None,
    clip: bool = False,
) -> np.ndarray:
    """The unbiased MMD² between the disk at each centre and the rest.

    Parameters
    ----------
    values : array or Lattice
        The cells, with NaN where one is missing.
    radius : float
        In cells.
    kernel : str
        The kernel of the MMD.
    bandwidth : float, optional
        In the data's units. By default it is the median distance between unequal cells, with several bands
        put on one scale first.
    clip : bool
        Whether a disk that sticks out counts the cells that it still holds, or else gives NaN.

    Returns
    -------
    ndarray
        A value for each cell.

    References
    ----------
    Zou, Liang and Poor, "Nonparametric detection of an anomalous disk over a two-dimensional lattice
    network".

    Examples
    --------
    >>> import gridscan_core as gs
    >>> import numpy as np
    >>> grid = gs.simulate_lattice((24, 24), effect=4, radius=4, center=(15, 6)).values
    >>> divmod(int(np.nanargmax(gs.mmd_map(grid, radius=4))), 24)
    (15, 6)
    """
    cells = Cells.of(values)
    rows, cols = cells.valid.shape
    if number("radius", radius, 1, ends=True) > max(rows, cols):
        raise InputError(f"A radius of {radius:g} is larger than this lattice of {rows} × {cols}.")
    disk = disk_template(radius, cells.lattice.aspect)
    sweep = Sweep.of(cells, fine_features(cells, kernel, bandwidth), [disk], (2, len(cells)), clip=clip)
    scores, (top, bottom, left, right) = np.full((rows, cols), np.nan), sweep.centres[0]
    if top < bottom and left < right:
        scores[top:bottom, left:right] = sweep.scores(sweep.sums(), 0)
    return np.where(scores == NOT_ALLOWED, np.nan, scores)


@vector_kernel
def _mmd2(
    sums: np.ndarray,
    anchor: int,
    taps: np.ndarray,
    cells: int,
    total: float,
    least: int,
    most: int,
    out: np.ndarray,
) -> None:
    work = np.empty((3, TILE))
    for start in range(0, len(out), TILE):
        squares = out[start : start + TILE]
        counts, lengths, feature = work[0, : len(squares)], work[1, : len(squares)], work[2, : len(squares)]
        sum_runs(sums[0], anchor + start, taps, counts)
        sum_runs(sums[1], anchor + start, taps, lengths)
        for i in range(len(squares)):
            squares[i] = 0
        for f in range(2, len(sums)):
            sum_runs(sums[f], anchor + start, taps, feature)
            for i in range(len(squares)):
                squares[i] += feature[i] ** 2
        for i in range(len(squares)):
            a = min(max(counts[i], 2.0), cells - 2.0)
            b, s, q = cells - a, squares[i], lengths[i]
            mmd2 = (s - q) / (a * (a - 1)) + (s - total + q) / (b * (b - 1)) + 2 * s / (a * b)
            squares[i] = mmd2 if least <= counts[i] <= most else NOT_ALLOWED
