"""From a window of the net to the best one of its shape, cell by cell."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
from scipy.ndimage import maximum_filter, minimum_filter

from gridscan_core.candidates.shapes import Shape, Window

# From windows' sums of weights and their counts of cells to how good each is.
Merit = Callable[[np.ndarray, np.ndarray], np.ndarray]
MOST_POINTS = 2_000  # near a window's edge, by which its neighbours are compared; more are sampled
MOST_MOVES = 60
FINEST = 0.12  # the shortest change of a length, in cells


def climb(window: Window, weights: np.ndarray, valid: np.ndarray, merit: Merit) -> tuple[Window, float]:
    """A window of the same shape that no neighbour beats, and its merit. `weights` is 0 where not valid."""
    best = _Neighbourhood(window, weights, valid, merit)
    # A power of two, so that whole steps are among them: only those move one edge and leave the other.
    step = 2.0 ** max(round(np.log2(best.count + 1) / 2) - 3, 0)
    for _ in range(MOST_MOVES):
        moved = best.best_neighbour(step)
        if (
            moved != best.window
            and (other := _Neighbourhood(moved, weights, valid, merit)).merit > best.merit
        ):
            best = other
        elif (step := step / 2) < FINEST:
            break
    return best.window, best.merit


def closest(shape: Shape, mask: np.ndarray, valid: np.ndarray, aspect: float) -> tuple[Window, float]:
    """The window of this shape that best overlaps `mask`, and their intersection over their union."""
    cells = np.argwhere(mask)
    row, col = cells.mean(axis=0).round().astype(int).tolist()
    start = Window(shape, row, col, (), aspect)
    start = replace(start, size=shape.like(*((cells - cells.mean(axis=0)) * start.sides).T))
    return climb(start, mask, valid, lambda shared, count: shared / (len(cells) + count - shared))


@cache
def _moves(numbers: int) -> np.ndarray:
    """Staying first, then every step of one or two of the numbers."""
    moves = np.array(list(product((0, -1, 1), repeat=numbers)), np.float32)
    return moves[np.abs(moves).sum(axis=1) <= 2]


class _Neighbourhood:
    """One window's totals. Its neighbours differ from it only near its edge."""

    def __init__(self, window: Window, weights: np.ndarray, valid: np.ndarray, merit: Merit) -> None:
        self.window, self.weights, self.valid, self.judge = window, weights, valid, merit
        box = window.box(valid.shape)
        inside = window.covers(*np.ogrid[box]) & valid[box]
        self.total, self.count = weights[box][inside].sum(dtype=float), inside.sum()
        self.merit = float(merit(np.array(self.total), np.array(self.count)))

    def best_neighbour(self, step: float) -> Window:
        window, shift = self.window, max(round(step), 1)
        box = window.box(self.valid.shape, 2 * shift + 1)
        inside, near = window.covers(*np.ogrid[box]), self.valid[box]
        if near.size > MOST_POINTS // 4:
            near = near & (maximum_filter(inside, 4 * shift + 1) != minimum_filter(inside, 4 * shift + 1))
        places = np.flatnonzero(near)
        every = len(places) // MOST_POINTS + 1
        rows, cols = np.divmod(places[::every], max(near.shape[1], 1))

        steps = [shift, shift, *[step] * len(window.size)]
        numbers = (window.row, window.col, *window.size) + _moves(len(steps)) * steps
        # A centre may not leave the lattice: from far outside, a disk would cut off any straight edge.
        numbers = numbers[((numbers[:, :2] >= 0) & (numbers[:, :2] < self.valid.shape)).all(axis=1)]
        row, col, *size = numbers.T[..., None]
        height, width = window.sides
        covered = window.shape.covers(
            (rows + box[0].start - row) * height, (cols + box[1].start - col) * width, *size
        )
        gained = every * (covered.astype(np.float32) - inside[rows, cols])
        totals, counts = self.total + gained @ self.weights[box][rows, cols], self.count + gained.sum(axis=1)
        row, col, *size = numbers[np.argmax(self.judge(totals, counts).astype(np.float32))].tolist()
        return replace(window, row=int(row), col=int(col), size=tuple(size))
