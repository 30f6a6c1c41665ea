"""The disk of Zou, Liang and Poor."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from gridscan_core.candidates.shapes.base import SLACK, Shape, Size, ladder


class Disk(Shape):
    """(radius,)"""

    name = "disk"
    share = 0.5
    fineness = 3.3

    def covers(self, y: np.ndarray, x: np.ndarray, *size: Any) -> np.ndarray:
        return y**2 + x**2 <= size[0] ** 2 + SLACK

    def reach(self, *size: float) -> tuple[float, float]:
        return size[0], size[0]

    def sizes(self, rows: float, cols: float, alone: bool) -> Iterable[Size]:
        return [(radius,) for radius in (1, 1.5, 2.3, 3.2, *ladder(4.4, 1.22, 0.75 * max(rows, cols)))]

    def like(self, y: np.ndarray, x: np.ndarray) -> Size:
        return (float(np.sqrt(len(y) / np.pi)),)

    def typical(self, radius: float) -> Size:
        return (radius,)
