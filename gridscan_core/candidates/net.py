"""A sparse net of windows, such that any window of a shape overlaps one of them well.

Each is drawn on blocks of cells that suit its thickness, so the work grows only as the cells do.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from gridscan_core.candidates.shapes import Shape, Window

Block = tuple[int, int]  # the rows and columns of cells that are summed into one before a search
SKETCH = 40  # points on either side of the centre, by which a large window's thickness is judged


@dataclass(frozen=True, eq=False)
class Template:
    """One size of window, in blocks, as it is slid over the lattice."""

    block: Block
    runs: np.ndarray  # rows of (column, top, bottom), relative to the anchor; the bottom is exclusive
    window: Window  # the one that it stands for when anchored at block (0, 0)
    area: int  # in cells

    @classmethod
    def of(cls, window: Window, block: Block = (1, 1)) -> Template:
        """`window` is centred on cell (0, 0)."""
        covered = _drawn(window, block)
        steps = np.diff(covered.T.astype(np.int8), prepend=0, append=0)
        (columns, tops), bottoms = np.nonzero(steps == 1), np.nonzero(steps == -1)[1]
        up, left = np.array(covered.shape) // 2
        # A rectangle of two blocks is centred between them, and one of three on the middle one.
        middle = np.argwhere(covered).sum(axis=0) / max(covered.sum(), 1) - (up, left)
        row, col = np.floor((middle + 0.5) * block + 1e-9).astype(int) * (np.array(block) > 1)
        runs = np.column_stack([columns - left, tops - up, bottoms - up])
        return cls(block, runs, replace(window, row=row, col=col), int(covered.sum() * np.prod(block)))

    def at(self, row: int, col: int, limits: tuple[int, ...]) -> Window:
        """The window when anchored at this block, with its centre kept on the lattice."""
        centre = np.array([row, col]) * self.block + (self.window.row, self.window.col)
        row, col = centre.clip(0, np.array(limits) - 1).tolist()
        return replace(self.window, row=row, col=col)


def _drawn(window: Window, block: Block) -> np.ndarray:
    up, left = window.reach // block
    rows, cols = np.ogrid[-up : up + 1, -left : left + 1]
    return window.covers(rows * block[0], cols * block[1])


@lru_cache(maxsize=8192)
def _on_blocks(window: Window, coarseness: float) -> Template:
    high, wide = (window.reach // SKETCH + 1).tolist()
    sketch = _drawn(window, (high, wide))
    chords = sketch.sum() * np.array([high, wide]) / [max(sketch.any(axis=k).sum(), 1) for k in (0, 1)]
    steps = np.maximum(chords * coarseness / window.shape.fineness, 1)
    high, wide = (2 ** np.log2(steps).astype(int)).tolist()
    return Template.of(window, (high, wide))


def net(
    shapes: tuple[Shape, ...], limits: tuple[int, ...], aspect: float, coarseness: float
) -> list[Template]:
    """The templates for a lattice, those of one block together. `coarseness` lengthens their steps."""
    extent = limits[0] * aspect**0.5, limits[1] / aspect**0.5
    templates = (
        _on_blocks(Window(shape, 0, 0, size, aspect), coarseness)
        for shape in shapes
        for size in shape.sizes(*extent, alone=len(shapes) == 1)
    )
    distinct: dict[tuple[Block, bytes], Template] = {}
    for template in templates:
        if template.area:
            distinct.setdefault((template.block, template.runs.tobytes()), template)
    return sorted(distinct.values(), key=lambda template: template.block)
