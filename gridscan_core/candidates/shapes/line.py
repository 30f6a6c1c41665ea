"""Straight lines at any slant: scratches, cracks and streaks."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from gridscan_core.candidates.shapes.base import Shape, Size, along_and_across, directions, ladder, main_axis

THINNEST = 4  # a line is at least this many times as long as it is wide
# Half the least width, the length in widths, and the directions, of the short lines and the long ones.
NETS = (0.7, 7, 8), (1.05, 14, 20)


class Line(Shape):
    """(down, across) from the centre to one end, and half the width."""

    name = "line"
    fineness = 1.3

    def covers(self, y: np.ndarray, x: np.ndarray, *size: Any) -> np.ndarray:
        along, across = along_and_across(y, x, *size[:2])
        return (np.abs(along) <= 1) & (np.abs(across) <= np.minimum(size[2], np.hypot(*size[:2]) / THINNEST))

    def reach(self, *size: float) -> tuple[float, float]:
        return abs(size[0]) + abs(size[2]), abs(size[1]) + abs(size[2])

    def sizes(self, rows: float, cols: float, alone: bool) -> Iterable[Size]:
        return [
            (*axis, half)
            for least, stretch, count in NETS
            for half in ladder(least, 2, 0.7 * max(rows, cols) / stretch)
            for axis in directions(stretch * half, count)
        ]

    def like(self, y: np.ndarray, x: np.ndarray) -> Size:
        return tuple(np.sqrt(3) * main_axis(y, x))

    def typical(self, radius: float) -> Size:
        return -0.6 * radius, 0.8 * radius, max(radius / 14, 0.75)
