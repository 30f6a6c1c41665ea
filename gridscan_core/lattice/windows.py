"""The shapes that a region can have. A new shape is one more class here.

A window is a row of numbers whose meaning is its shape's. Every shape cuts into upright runs of cells, one
for each column, and a run's sum is one difference of running sums.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from gridscan_core.checks import whole_number
from gridscan_core.errors import InputError

Block = tuple[int, int]  # the rows and columns of cells that are summed into one before a search
BELT = 0.5  # a window's surroundings reach this share of its radius, and one cell, beyond its edge


@dataclass(frozen=True, eq=False)
class Template:
    """One size of window, in blocks, as it is slid over the lattice."""

    block: Block
    runs: np.ndarray  # rows of (column, top, bottom), relative to the anchor; the bottom is exclusive
    window: np.ndarray  # the window in cells that it stands for when anchored at block (0, 0)


@dataclass(frozen=True)
class Shape(ABC):
    aspect: float = 1.0  # a cell's height over its width

    @abstractmethod
    def ladder(self, rows: int, cols: int) -> list[Template]:
        """Sizes and strides such that some template overlaps any window well."""

    @abstractmethod
    def runs(self, windows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Columns, tops and bottoms, each (windows, runs). They may be empty or stick out of the lattice."""

    @abstractmethod
    def moved(self, window: np.ndarray, rows: int, cols: int, limits: Block) -> np.ndarray:
        """The window shifted down and right, with its anchor kept on a lattice of shape `limits`."""

    @abstractmethod
    def around(self, window: np.ndarray, share: float, reach: int = 2) -> np.ndarray:
        """The window and its neighbours, up to `reach` steps of `share` of its size, or of one cell."""

    @abstractmethod
    def grown(self, windows: np.ndarray, share: float, cells: float = 0) -> np.ndarray:
        """Windows widened on every side by `share` of the way to their centre, and `cells` more."""

    @abstractmethod
    def scaled(self, window: np.ndarray, step: int) -> np.ndarray:
        """The window on the whole lattice, given that on every `step`-th row and column."""

    @abstractmethod
    def surround(self, template: Template) -> Template:
        """The template with a belt round it, on the same blocks and anchor."""

    @abstractmethod
    def locate(self, window: np.ndarray, mask: np.ndarray) -> tuple[tuple[float, float], float]:
        """The centre (row, column) and the radius, or that of the disk of equal area."""

    @abstractmethod
    def outline(self, window: np.ndarray, mask: np.ndarray) -> np.ndarray:
        """A closed line round the window, as rows of (row, column)."""

    def is_on(self, windows: np.ndarray, rows: int, cols: int) -> np.ndarray:
        """Whether each window's anchor, its first two numbers, is a cell of the lattice."""
        down, across = windows.T[:2]
        return (down >= 0) & (down < rows) & (across >= 0) & (across < cols)

    def mask(self, window: np.ndarray, rows: int, cols: int) -> np.ndarray:
        columns, tops, bottoms = (part[0] for part in self.runs(window[None]))
        inside, row = (columns >= 0) & (columns < cols), np.arange(rows)[:, None]
        mask = np.zeros((rows, cols), bool)
        mask[:, columns[inside]] = (tops[inside] <= row) & (row < bottoms[inside])
        return mask

    def template(self, window: np.ndarray) -> Template:
        """Exactly this window, cell by cell."""
        runs = np.column_stack([part[0] for part in self.runs(window[None])])
        return Template((1, 1), runs[runs[:, 2] > runs[:, 1]], window)


class Disk(Shape):
    """(row, column, radius). With oblong cells the radius counts sides of a square cell of the same area."""

    @property
    def sides(self) -> np.ndarray:
        return np.array([self.aspect**0.5, self.aspect**-0.5])

    def at(self, center: tuple[int, int], radius: float, limits: tuple[int, ...]) -> np.ndarray:
        """The window of a disk that the user names."""
        if np.shape(center) != (2,):
            raise InputError(f"center must be (row, column), not {center!r}.")
        row, col = (whole_number("center", center[axis], 0, limits[axis] - 1) for axis in (0, 1))
        return np.array([row, col, radius], float)

    def ladder(self, rows: int, cols: int) -> list[Template]:
        templates: list[Template] = []
        radius = 1.5
        while radius < 0.75 * max(self.sides * (rows, cols)) or not templates:
            # Small disks are many and get a coarse stride; large ones are few and can afford a fine one.
            stride = radius / np.clip(0.95 * radius**0.45, 1.8, 4)
            high, wide = (2 ** int(np.log2(max(stride / side, 1))) for side in self.sides)
            templates.append(self._on_blocks(radius, high, wide))
            radius = {1.5: 2.3, 2.3: 3.1}.get(radius, 1.25 * radius)
        return templates

    def _on_blocks(self, radius: float, high: int, wide: int) -> Template:
        scaled = Disk(self.aspect * high / wide).template(np.array([0, 0, radius / np.sqrt(high * wide)]))
        return Template((high, wide), scaled.runs, np.array([high // 2, wide // 2, radius]))

    def surround(self, template: Template) -> Template:
        return self._on_blocks(self.grown(template.window, BELT, 1)[2], *template.block)

    def grown(self, windows: np.ndarray, share: float, cells: float = 0) -> np.ndarray:
        return windows * (1, 1, 1 + share) + (0, 0, cells)

    def scaled(self, window: np.ndarray, step: int) -> np.ndarray:
        return window * step

    def runs(self, windows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        (height, width), (row, col, radius) = self.sides, windows.T[:, :, None]
        reach = int(radius.max() / width + 1e-6)
        across = np.arange(-reach, reach + 1)
        room = radius**2 - (across * width) ** 2 + 1e-6
        half = np.floor(np.sqrt(room.clip(0)) / height)
        tops, bottoms = row - half, np.where(room < 0, row - half, row + half + 1)
        return (col + across).astype(np.int64), tops.astype(np.int64), bottoms.astype(np.int64)

    def moved(self, window: np.ndarray, rows: int, cols: int, limits: Block) -> np.ndarray:
        return np.minimum(window + np.array([rows, cols, 0]), [limits[0] - 1, limits[1] - 1, np.inf])

    def around(self, window: np.ndarray, share: float, reach: int = 2) -> np.ndarray:
        step = share * window[2]
        units = [*(max(round(step / side), 1) for side in self.sides), max(step / 3, 0.04)]
        near = window + _offsets(reach, reach, 3 * reach) * units
        return near[near[:, 2] > 0]

    def locate(self, window: np.ndarray, mask: np.ndarray) -> tuple[tuple[float, float], float]:
        reach = np.hypot(*((np.argwhere(mask) - window[:2]) * self.sides).T).max()
        return (int(window[0]), int(window[1])), float(reach)

    def outline(self, window: np.ndarray, mask: np.ndarray) -> np.ndarray:
        angles, reach = np.linspace(0, 2 * np.pi, 181), self.locate(window, mask)[1] + 0.4
        return window[:2] + reach * np.column_stack([np.sin(angles), np.cos(angles)]) / self.sides


class Rectangle(Shape):
    """(top, left, bottom, right), the last two exclusive. On a lattice of one row it is an interval."""

    def ladder(self, rows: int, cols: int) -> list[Template]:
        return [
            self._on_blocks(np.array([-(m // 2), -(n // 2), m - m // 2, n - n // 2], float), (high, wide))
            for (m, high), (n, wide) in product(_lengths(rows), _lengths(cols))
        ]

    def _on_blocks(self, window: np.ndarray, block: Block) -> Template:
        return Template(block, self.template(window).runs, window * (2 * block))

    def surround(self, template: Template) -> Template:
        return self._on_blocks(self.grown(template.window / (2 * template.block), BELT, 1), template.block)

    def grown(self, windows: np.ndarray, share: float, cells: float = 0) -> np.ndarray:
        margins = np.trunc(share * (windows[..., 2:] - windows[..., :2]) / 2 + cells)
        return windows + np.concatenate([-margins, margins], axis=-1)

    def scaled(self, window: np.ndarray, step: int) -> np.ndarray:
        return (window * step - step // 2).clip(0)

    def runs(self, windows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        top, left, bottom, right = windows.T[:, :, None].astype(np.int64)
        columns = left + np.arange((right - left).max())
        return columns, top + 0 * columns, np.where(columns < right, bottom, top)

    def moved(self, window: np.ndarray, rows: int, cols: int, limits: Block) -> np.ndarray:
        return (window + np.array([rows, cols, rows, cols])).clip(0, 2 * limits)

    def around(self, window: np.ndarray, share: float, reach: int = 2) -> np.ndarray:
        units = [max(round(share * length / 2), 1) for length in window[2:] - window[:2]]
        near = window + _offsets(reach, reach, reach, reach) * (2 * units)
        return near[(near[:, 2:] > near[:, :2]).all(axis=1)]

    def locate(self, window: np.ndarray, mask: np.ndarray) -> tuple[tuple[float, float], float]:
        low, high = _corners(mask)
        row, col = (low + high) / 2
        return (float(row), float(col)), float(np.sqrt(np.prod(high - low) / np.pi))

    def outline(self, window: np.ndarray, mask: np.ndarray) -> np.ndarray:
        (top, left), (bottom, right) = _corners(mask)
        return np.array([(top, left), (top, right), (bottom, right), (bottom, left), (top, left)])


@cache
def _offsets(*reaches: int) -> np.ndarray:
    """Every row of whole numbers of which each is within its reach of 0."""
    return np.array(list(product(*(range(-reach, reach + 1) for reach in reaches))), float)


def _corners(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    cells = np.argwhere(mask)
    return cells.min(axis=0) - 0.5, cells.max(axis=0) + 0.5


def _lengths(extent: int) -> list[tuple[int, int]]:
    """(blocks, cells in a block) for the lengths 1, 2, 3, 4, 6, 8, 12, ..., up to one that spans `extent`."""
    lengths = [(1, 1)]
    while np.prod(lengths[-1]) < extent:
        count, block = lengths[-1]
        lengths.append((count + 1, block) if count < 4 else (3, 2 * block))
    return lengths


SHAPES: dict[str, type[Disk] | type[Rectangle]] = {"disk": Disk, "rectangle": Rectangle}
