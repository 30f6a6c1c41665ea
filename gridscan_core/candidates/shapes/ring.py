"""Rings: the rim of a wafer, a halo, a fairy ring."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from gridscan_core.candidates.shapes.base import Shape, Size, ladder


class Ring(Shape):
    """(the radius of its middle, half its thickness). The hole is at least as wide as the ring is thick."""

    name = "ring"
    share = 0.05
    fineness = 2.8

    def covers(self, y: np.ndarray, x: np.ndarray, *size: Any) -> np.ndarray:
        return np.abs(np.sqrt(y**2 + x**2) - size[0]) <= np.minimum(size[1], size[0] / 2)

    def reach(self, *size: float) -> tuple[float, float]:
        return size[0] + size[1], size[0] + size[1]

    def sizes(self, rows: float, cols: float, alone: bool) -> Iterable[Size]:
        return [(radius, radius / 7) for radius in ladder(3 if alone else 7, 1.18, 0.55 * min(rows, cols))]

    def like(self, y: np.ndarray, x: np.ndarray) -> Size:
        radii = np.hypot(y, x)
        return float(radii.mean()), float(np.sqrt(3) * radii.std() + 0.1)

    def typical(self, radius: float) -> Size:
        return radius * 7 / 8, max(radius / 8, 0.75)
