"""An autoregression on a half-plane: each cell is predicted from those that come before it in reading order.

The predictors are the nearest cells one by one, and the means of ever larger boxes. What the prediction
leaves, over its standard deviation, is the cell's innovation: u = Wr, for residuals r. A cell at a border or
beside a gap is predicted from the neighbours that it has, as in Vecchia, "Estimation and model
identification for continuous spatial processes".
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gridscan_core.compiled import vector_inner, vector_kernel

# Steps up and to the left, nearest first. A model uses as many as one of ORDERS says.
STEPS = np.array(
    [(0, 1), (1, 0), (1, 1), (1, -1), (0, 2), (2, 0), (1, 2), (1, -2), (2, 1), (2, -1), (2, 2), (2, -2)]
)
ORDERS = 0, 2, 4, 6, 12
PAD = 2  # the longest step
RADII = 1, 2, 4, 9, 20, 45  # of the boxes. A model uses the first few
MOST_SAMPLED = 12_000  # cells on which the coefficients are estimated
ENOUGH = 0.4  # of a box's cells, without which its mean is too unlike the others to predict from
RIDGE = 1e-9


class Neighbours:
    """Which predictors each valid cell has."""

    def __init__(self, valid: np.ndarray) -> None:
        self.valid, self.count = valid, int(valid.sum())
        self.radii = np.array([radius for radius in RADII if radius <= max(*valid.shape, 4) / 3])
        counts = _boxes(valid.astype(np.float32), self.radii)
        self.shares = np.where(counts > 0.5, 1 / np.maximum(counts, 1), 0)  # (boxes, rows, cols)
        self.has = np.zeros(valid.shape, np.int32)  # a bit for each step, then one for each box
        padded, (rows, cols) = np.pad(valid, PAD), valid.shape
        steps = [padded[PAD - up :, PAD - left :][:rows, :cols] for up, left in STEPS]
        for bit, present in enumerate(
            [*steps, *(counts > ENOUGH * counts.max(axis=(1, 2), where=valid, initial=1, keepdims=True))]
        ):
            self.has |= present.astype(np.int32) << bit

    @cached_property
    def _sample(self) -> tuple[np.ndarray, np.ndarray]:
        """Places, those with the most complete neighbourhoods first, and how many can serve each order."""
        places = np.flatnonzero(self.valid)
        if len(places) > MOST_SAMPLED:  # at random, as any regular choice could fall in with a pattern
            places = places[np.random.default_rng(0).random(len(places)) < MOST_SAMPLED / len(places)]
        has = self.has.ravel()[places]
        complete = np.array([~has & (2**order - 1) == 0 for order in ORDERS])
        places = places[np.argsort(-complete.sum(axis=0, dtype=np.int8), kind="stable")]
        counts = complete.sum(axis=1)
        # An order needs enough cells to be estimated on, and to stand for the others.
        return places, counts[
            counts >= np.minimum(np.maximum(8 * np.array(ORDERS), len(places) / 6), counts[0])
        ]

    @property
    def sampled(self) -> int:
        return len(self._sample[0])

    def moments(self, residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each order, the mean products of (cell, steps, boxes) where it can serve, and those counts."""
        places, counts = self._sample
        grid = np.where(self.valid, residuals, 0).astype(np.float32)
        table = np.empty((len(places), 1 + len(STEPS) + len(self.radii)))
        _predictors(grid, _boxes(grid, self.radii), self.shares, places, table)
        parts = [part.T @ part for part in np.split(table, counts[:0:-1])]
        return np.cumsum(parts, axis=0)[::-1] / counts[:, None, None], counts


def regressions(moments: np.ndarray, used: np.ndarray) -> np.ndarray:
    """For each row of `used`, weights on (cell, predictors) that give an innovation of variance 1."""
    kept = np.column_stack([np.ones(len(used), bool), used])
    scale = moments[..., :1, :1] + 1e-30
    system = moments / scale * (kept[:, :, None] & kept[:, None, :])
    system += np.eye(kept.shape[1]) * np.where(kept, RIDGE, 1)[:, None, :]
    # The first row of the inverse covariance is the regression, over the variance that it leaves.
    weights = np.linalg.solve(system, np.eye(kept.shape[1])[:, :1])[..., 0]
    return weights / np.sqrt(np.abs(weights[:, :1]) * scale[..., 0])


@dataclass(frozen=True, eq=False)
class Autoregression:
    moments: np.ndarray
    used: np.ndarray  # which steps and boxes predict

    def on(self, neighbours: Neighbours) -> WhiteningFilter:
        """The filter for the cells of `neighbours`, which need not be those that it was fitted to."""
        bits = 1 << np.arange(len(self.used))
        whole = int(bits @ self.used)
        has = (neighbours.has & whole) ^ whole  # 0 where nothing is lacking
        odd = np.flatnonzero((has > 0) & neighbours.valid)
        lacking, numbers = np.unique(has.ravel()[odd], return_inverse=True)
        weights = regressions(self.moments, ((np.r_[0, lacking] ^ whole)[:, None] & bits) > 0)
        kinds = np.where(neighbours.valid, np.int32(0), np.int32(len(weights)))
        kinds.ravel()[odd] = numbers + 1
        weights = np.vstack([weights, np.zeros(weights.shape[1])]).astype(np.float32)
        return WhiteningFilter(neighbours, weights, kinds, odd, int(self.used[: len(STEPS)].sum()))


@dataclass(frozen=True, eq=False)
class WhiteningFilter:
    """W and its transpose, on float32 grids."""

    neighbours: Neighbours
    weights: np.ndarray  # a row for each kind of cell: first those that lack nothing, last the missing ones
    kinds: np.ndarray  # (rows, cols)
    odd: np.ndarray  # the places of the valid cells that lack a predictor
    order: int

    @cached_property
    def _parts(self) -> tuple:
        around = self.neighbours
        return self.weights, self.kinds, self.odd, self.order, around.radii, around.shares

    def whiten(self, residuals: np.ndarray) -> np.ndarray:
        out = np.empty(residuals.shape, np.float32)
        _whiten(
            np.where(self.neighbours.valid, residuals, 0).astype(np.float32, copy=False), *self._parts, out
        )
        return out

    def transposed(self, innovations: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """Wᵀu. Its sum over a set s is u·Ws, the generalised least-squares score of a shift on s."""
        out = np.empty(innovations.shape, np.float32) if out is None else out
        _transposed(innovations, *self._parts, out)
        return out

    @property
    def log_determinant(self) -> float:
        return float(
            np.bincount(self.kinds.ravel(), minlength=len(self.weights))[:-1] @ np.log(self.weights[:-1, 0])
        )


@vector_kernel
def _boxes(grid: np.ndarray, radii: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(radii), *grid.shape), np.float32)
    for k in range(len(radii)):
        _add_boxes(grid, radii[k], False, sums[k])
    return sums


@vector_kernel
def _add_boxes(grid: np.ndarray, radius: int, later: bool, out: np.ndarray) -> None:
    """Add to each cell the sum of those within `radius` that come before it, or those that come `later`."""
    rows, cols = grid.shape
    recent, stacked = np.zeros((radius + 1, cols + 2 * radius + 1)), np.zeros(cols + 2 * radius + 1)
    for turn in range(rows):
        row = rows - 1 - turn if later else turn
        cells, target = grid[row], out[row]
        running, oldest, total = recent[turn % (radius + 1)], recent[(turn + 1) % (radius + 1)], 0.0
        filled = running[radius + 1 :]
        for col in range(cols):
            total += cells[col]
            filled[col] = total
        for col in range(cols, cols + radius):
            filled[col] = total
        start, far = running[radius + 1 :] if later else running[0:], stacked[2 * radius + 1 :]
        stop = start[radius:]
        for col in range(cols):
            target[col] += far[col] - stacked[col] + stop[col] - start[col]
        for col in range(len(stacked)):
            stacked[col] += running[col] - oldest[col]


@vector_kernel
def _predictors(
    grid: np.ndarray, boxes: np.ndarray, shares: np.ndarray, places: np.ndarray, table: np.ndarray
) -> None:
    cols = grid.shape[1]
    for i in range(len(places)):
        row, col = divmod(places[i], cols)
        table[i, 0] = grid[row, col]
        for k in range(len(STEPS)):
            up, left = row - STEPS[k, 0], col - STEPS[k, 1]
            table[i, 1 + k] = grid[up, left] if up >= 0 and 0 <= left < cols else 0
        for k in range(len(boxes)):
            table[i, 1 + len(STEPS) + k] = boxes[k, row, col] * shares[k, row, col]


@vector_inner
def _add_steps(grid: np.ndarray, weights: np.ndarray, order: int, sign: int, out: np.ndarray) -> None:
    """Set `out` to the usual weights times each cell and those at its steps, forwards if `sign` is -1."""
    rows, cols = grid.shape
    for row in range(rows):
        cells, target = grid[row], out[row]
        for col in range(cols):
            target[col] = weights[0] * cells[col]
        for k in range(order):
            other, shift, weight = row - sign * STEPS[k, 0], sign * STEPS[k, 1], weights[1 + k]
            if 0 <= other < rows:
                source, shifted = grid[other, max(-shift, 0) :], target[max(shift, 0) :]
                for col in range(cols - abs(shift)):
                    shifted[col] += weight * source[col]


@vector_kernel
def _whiten(
    grid: np.ndarray,
    weights: np.ndarray,
    kinds: np.ndarray,
    odd: np.ndarray,
    order: int,
    radii: np.ndarray,
    shares: np.ndarray,
    out: np.ndarray,
) -> None:
    _add_steps(grid, weights[0], order, 1, out)
    cols, cells, flat, kind = grid.shape[1], grid.ravel(), out.ravel(), kinds.ravel()
    for place in odd:
        own = weights[kind[place]]
        flat[place] = own[0] * cells[place]
        for k in range(order):
            flat[place] += own[1 + k] * cells[max(place - STEPS[k, 0] * cols - STEPS[k, 1], 0)]
    for k in range(len(radii)):
        if weights[0, 1 + len(STEPS) + k]:
            sums, share = _boxes(grid, radii[k : k + 1]).ravel(), shares[k].ravel()
            for i in range(len(flat)):
                flat[i] += weights[np.uint32(kind[i]), 1 + len(STEPS) + k] * share[i] * sums[i]
    for i in range(len(flat)):
        flat[i] *= kind[i] < len(weights) - 1


@vector_kernel
def _transposed(
    grid: np.ndarray,
    weights: np.ndarray,
    kinds: np.ndarray,
    odd: np.ndarray,
    order: int,
    radii: np.ndarray,
    shares: np.ndarray,
    out: np.ndarray,
) -> None:
    cols, cells, flat, kind = grid.shape[1], grid.ravel(), out.ravel(), kinds.ravel()
    work = np.empty_like(grid)
    usual = work.ravel()
    for i in range(len(flat)):
        usual[i] = cells[i] * np.float32(kind[i] == 0)
    _add_steps(work, weights[0], order, -1, out)
    for place in odd:
        own = weights[kind[place]]
        flat[place] += own[0] * cells[place]
        for k in range(order):
            flat[max(place - STEPS[k, 0] * cols - STEPS[k, 1], 0)] += own[1 + k] * cells[place]
    for k in range(len(radii)):
        weight, share = weights[:, 1 + len(STEPS) + k], shares[k].ravel()
        common = weight[0]
        if common != 0:
            for i in range(len(flat)):
                usual[i] = common * share[i] * cells[i] * np.float32(kind[i] == 0)
            for place in odd:
                usual[place] = weight[kind[place]] * share[place] * cells[place]
            _add_boxes(work, radii[k], True, out)
    for i in range(len(flat)):
        flat[i] *= np.float32(kind[i] < len(weights) - 1)
