"""Scattered points -> the cells that gather them."""

import numpy as np
import pandas as pd

from gridscan_core.data import Axis
from gridscan_core.errors import InputError
from gridscan_core.io import limits
from gridscan_core.io.cells.columns import is_number
from gridscan_core.io.log import ReadingLog
from gridscan_core.io.names import named
from gridscan_core.io.roles.axes import Placed, place
from gridscan_core.io.roles.coordinates import ROW, far_from

_STRAY_DISTANCE = 3  # times the side of the box around the other points


def without_strays(frame: pd.DataFrame, y: str, x: str, log: ReadingLog) -> pd.DataFrame:
    """A slip in one coordinate would squeeze all the other points into a few cells."""
    if not (is_number(frame[y]) and is_number(frame[x])):
        return frame
    inner = pd.Series(True, frame.index)
    for name in (y, x):
        inner &= frame[name].between(
            frame[name].quantile(0.02, "higher"), frame[name].quantile(0.98, "lower")
        )
    strays = far_from(frame[y], frame[x], inner, _STRAY_DISTANCE)
    # In the thinning outskirts of a town, the next point is never far.
    strays &= far_from(frame[y], frame[x], ~strays, 1)
    log.left_out("row", frame.index[strays].tolist(), "far from all the other points", matters=True)
    return frame[~strays]


def bin_points(y: pd.Series, x: pd.Series, size: float | None, combine: str, log: ReadingLog) -> list[Placed]:
    if not all(is_number(column) and column.abs().max() < 1e15 for column in (y, x)):
        raise InputError("The coordinates of points must be numbers of ordinary size. Check x and y.")
    if size is None:
        size = 1.0 if named(y.name, ROW) else _cell_size(y, x, 2 if combine == "mean" else 1)
    log.offer("cell_size", size)
    if not 1e-12 <= size < 1e15:
        raise InputError("The cell size must be a positive number, in the units of x and y.")
    log.note(f"The points were gathered into cells of side {size:g}, over the rectangle that holds them all.")
    placed = []
    for column in (y, x):
        # Points on a cell's edge must not fall on either side of it by a rounding error.
        cells = np.floor(np.round(column.to_numpy() / size, 8))
        limits.check_lattice(np.ptp(cells), 1, "Choose a larger cell size.")
        centre = cells.min() + (0 if named(y.name, ROW) and size == 1 else 0.5)
        placed.append((Axis(column.name, float(centre * size), size), (cells - cells.min()).astype(np.int64)))
    return placed


def _cell_size(y: pd.Series, x: pd.Series, points_per_cell: int) -> float:
    """A round size that gives about so many points a cell, and at most a few hundred cells a side."""
    height, width = np.ptp(y.to_numpy()), np.ptp(x.to_numpy())
    size = max(np.sqrt(height * width * points_per_cell / len(y)), max(height, width) / 200, 1e-9)
    power = int(np.floor(np.log10(size)))
    sizes = [float(f"{digits}e{power}") for digits in (1, 2, 5, 10)]
    # Coordinates rounded to a grid would make stripes in cells that are no multiple of its step.
    fit = place(x)
    step = fit[0].step if fit is not None and fit[1].any() else 0
    if step > size / 20:
        return float(f"{step * max(1, round(size / step)):.10g}")
    return min(sizes, key=lambda round_size: abs(np.log(round_size / size)))
