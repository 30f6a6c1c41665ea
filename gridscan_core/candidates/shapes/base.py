"""What a shape must say about itself, and a shape at a place."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridscan_core.checks import whole_number
from gridscan_core.errors import InputError

Size = tuple[float, ...]  # lengths in cells, whose meaning is the shape's
Box = tuple[slice, slice]
SLACK = 1e-6  # lets a cell exactly on the edge count as inside, whatever the rounding


@dataclass(frozen=True)
class Shape(ABC):
    """A family of windows. `y` points down and `x` right, from the centre, in lengths on the ground."""

    name = ""
    share = 0.1  # of the scan's false alarms that this shape may use, against the other shapes' shares
    fineness = 2.0  # a window moves in steps of at most its mean thickness over this

    @abstractmethod
    def covers(self, y: np.ndarray, x: np.ndarray, *size: Any) -> np.ndarray:
        """Which points lie inside. Each length may be an array that broadcasts against the points."""

    @abstractmethod
    def reach(self, *size: float) -> tuple[float, float]:
        """How far it extends from its centre, down and across."""

    @abstractmethod
    def sizes(self, rows: float, cols: float, alone: bool) -> Iterable[Size]:
        """A net of sizes for such a lattice. A shape that is scanned `alone` can afford a denser one."""

    @abstractmethod
    def like(self, y: np.ndarray, x: np.ndarray) -> Size:
        """Roughly the size that covers these points, whose mean is 0."""

    @abstractmethod
    def typical(self, radius: float) -> Size:
        """The size that the simulator plants. It reaches about `radius` from the centre."""


def ladder(first: float, ratio: float, last: float) -> Iterator[float]:
    while first <= last:
        yield first
        first *= ratio


def directions(length: float, count: int) -> list[tuple[float, float]]:
    """Vectors (down, across) of one length, evenly spread over half a turn."""
    return [(length * np.sin(turn), length * np.cos(turn)) for turn in np.arange(count) * np.pi / count]


def along_and_across(y: np.ndarray, x: np.ndarray, down: Any, across: Any) -> tuple[np.ndarray, np.ndarray]:
    """Points' places along a vector, as shares of it, and their distances from its line."""
    length = np.hypot(down, across) + SLACK
    return (y * down + x * across) / length**2, (y * across - x * down) / length


def main_axis(y: np.ndarray, x: np.ndarray) -> np.ndarray:
    """The points' longest standard deviation as a vector (down, across), and then their shortest."""
    variances, axes = np.linalg.eigh(np.cov(y, x, bias=True) + np.eye(2) / 12)
    return np.array([*np.sqrt(variances[1]) * axes[:, 1], np.sqrt(variances[0])])


@dataclass(frozen=True)
class Window:
    """A shape of one size, centred on a cell."""

    shape: Shape
    row: int
    col: int
    size: Size
    aspect: float = 1.0  # a cell's height over its width. Lengths count sides of a square of the same area

    @classmethod
    def named(cls, shape: Shape, center: Any, size: Size, limits: tuple[int, ...], aspect: float) -> Window:
        """The window at a centre that the user names."""
        if np.shape(center) != (2,):
            raise InputError(f"center must be (row, column), not {center!r}.")
        row, col = (whole_number("center", center[axis], 0, limits[axis] - 1) for axis in (0, 1))
        return cls(shape, row, col, size, aspect)

    @property
    def sides(self) -> np.ndarray:
        return np.array([self.aspect**0.5, self.aspect**-0.5])

    @property
    def reach(self) -> np.ndarray:
        """In whole rows and columns."""
        return (np.array(self.shape.reach(*self.size)) / self.sides + SLACK).astype(int)

    def covers(self, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
        height, width = self.sides
        return self.shape.covers((rows - self.row) * height, (cols - self.col) * width, *self.size)

    def box(self, limits: tuple[int, ...], margin: int = 0) -> Box:
        rows, cols = (
            slice(min(max(at - reach - margin, 0), limit), min(max(at + reach + margin + 1, 0), limit))
            for at, reach, limit in zip((self.row, self.col), self.reach, limits, strict=False)
        )
        return rows, cols

    def mask(self, limits: tuple[int, ...]) -> np.ndarray:
        mask, box = np.zeros(limits[:2], bool), self.box(limits)
        mask[box] = self.covers(*np.ogrid[box])
        return mask
