"""Ellipses at any slant."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from gridscan_core.candidates.shapes.base import Shape, Size, along_and_across, directions, ladder, main_axis

STRETCH = 2.7  # of those in the net. Rounder ones are found as disks, and thinner ones as lines


class Ellipse(Shape):
    """(down, across) from the centre to the far end, and half the width."""

    name = "ellipse"

    def covers(self, y: np.ndarray, x: np.ndarray, *size: Any) -> np.ndarray:
        along, across = along_and_across(y, x, *size[:2])
        return (along * size[2]) ** 2 + across**2 < size[2] ** 2

    def reach(self, *size: float) -> tuple[float, float]:
        return float(np.hypot(size[0], size[2])), float(np.hypot(size[1], size[2]))

    def sizes(self, rows: float, cols: float, alone: bool) -> Iterable[Size]:
        halves = ladder(*((1.2, 1.3) if alone else (2.1, 1.5)), min(rows, cols) / 3)
        return [(*axis, half) for half in halves for axis in directions(STRETCH * half, 6)]

    def like(self, y: np.ndarray, x: np.ndarray) -> Size:
        return tuple(2 * main_axis(y, x))

    def typical(self, radius: float) -> Size:
        return -0.6 * radius, 0.8 * radius, max(radius / STRETCH, 0.5)
