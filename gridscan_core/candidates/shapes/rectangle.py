"""Upright rectangles of every proportion. On a lattice of one row they are intervals."""

from collections.abc import Iterable
from itertools import product
from typing import Any

import numpy as np

from gridscan_core.candidates.shapes.base import SLACK, Shape, Size, ladder


class Rectangle(Shape):
    """(half its height, half its width). A side of an even number of cells has one more before the centre."""

    name = "rectangle"
    share = 0.2
    fineness = 1.7

    def covers(self, y: np.ndarray, x: np.ndarray, *size: Any) -> np.ndarray:
        return (np.abs(y + 0.25) < size[0] + SLACK) & (np.abs(x + 0.25) < size[1] + SLACK)

    def reach(self, *size: float) -> tuple[float, float]:
        return size[0] + 0.25, size[1] + 0.25

    def sizes(self, rows: float, cols: float, alone: bool) -> Iterable[Size]:
        halves = (
            [half for first in (0.5, 1.5)[: 1 + alone] for half in ladder(first, 2, extent)]
            for extent in (rows, cols)
        )
        return product(*halves)

    def like(self, y: np.ndarray, x: np.ndarray) -> Size:
        return tuple(float(np.sqrt(3 * np.var(side) + 0.25)) for side in (y, x))

    def typical(self, radius: float) -> Size:
        return 0.6 * radius, 0.8 * radius
