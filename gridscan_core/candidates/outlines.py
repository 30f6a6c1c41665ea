"""Sets of cells of any form: the best one by a minimum cut, and the line round one."""

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from gridscan_core.candidates.shapes.base import Box

# The price of parting two neighbours, in units of log-likelihood. Corners count too, so that a straight edge
# costs about the same at any slant.
PARTINGS = {(0, 1): 0.5, (1, 0): 0.5, (1, 1): 0.25, (1, -1): 0.25}
UNIT = 20  # SciPy's flows are whole numbers, so prices are counted in these parts of 1
TOUCHING = np.ones((3, 3), bool)


def bounds(mask: np.ndarray, margin: int = 0) -> Box:
    """The rows and columns that hold the mask, with a margin."""
    spans = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    rows, cols = (slice(max(span[0] - margin, 0), span[-1] + margin + 1) for span in spans)
    return rows, cols


def widened(mask: np.ndarray, cells: int) -> np.ndarray:
    wider = np.zeros_like(mask)
    if mask.any():
        box = bounds(mask, cells)
        wider[box] = ndimage.maximum_filter(mask[box], 2 * cells + 1)
    return wider


def attached(mask: np.ndarray, seed: np.ndarray, gap: int = 0) -> np.ndarray:
    """The parts of `mask` that reach `seed`, across gaps of up to twice `gap` cells."""
    labels, count = ndimage.label(widened(mask, gap), TOUCHING)
    reached = np.zeros(count + 1, bool)
    reached[labels[seed]] = True
    return mask & reached[labels]


def largest_part(mask: np.ndarray, gap: int) -> np.ndarray:
    """Of the parts that gaps of more than twice `gap` cells divide, the one with the most cells."""
    labels = ndimage.label(widened(mask, gap), TOUCHING)[0]
    return mask & (labels == np.bincount(labels[mask], minlength=1).argmax())


def _pairs(grid: np.ndarray, down: int, across: int) -> tuple[np.ndarray, np.ndarray]:
    rows, cols = grid.shape
    left, right = max(-across, 0), max(across, 0)
    return grid[: rows - down, left : cols - right], grid[down:, right : cols - left]


def edge_price(mask: np.ndarray) -> float:
    return sum(
        price * np.count_nonzero(np.not_equal(*_pairs(mask, *step))) for step, price in PARTINGS.items()
    )


def best_cut(ratios: np.ndarray, free: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """The set with the largest sum of log-likelihood `ratios`, less `edge_price`.

    Cells that are not `free` stay as they are in `inside`. The reduction to a minimum cut is that of Greig,
    Porteous and Seheult, "Exact maximum a posteriori estimation for binary images".
    """
    count = int(free.sum())
    source, sink = count, count + 1
    nodes = np.where(inside, source, sink).astype(np.int32)
    nodes[free] = own = np.arange(count)
    gains = ratios[free]
    tails, heads = [np.where(gains > 0, source, own)], [np.where(gains > 0, own, sink)]
    prices = [np.abs(gains)]
    for step, price in PARTINGS.items():
        a, b = _pairs(nodes, *step)
        a, b = a[open_ := (a < count) | (b < count)], b[open_]
        tails, heads, prices = [*tails, a, b], [*heads, b, a], [*prices, np.full(2 * len(a), price)]
    capacities = np.rint(UNIT * np.concatenate(prices)).astype(np.int32)
    graph = sparse.csr_array(
        (capacities, (np.concatenate(tails), np.concatenate(heads))), (sink + 1, sink + 1)
    )
    spare = graph - maximum_flow(graph, source, sink).flow
    reached = np.zeros(sink + 1, bool)
    reached[breadth_first_order(spare > 0, source, return_predecessors=False)] = True
    return reached[nodes]


def traced(mask: np.ndarray) -> np.ndarray:
    """Closed lines along the cells' edges, as rows of (row, column), with a row of NaN between two lines."""
    box = bounds(mask)
    padded = np.pad(mask[box], 1)
    onward: dict[tuple[int, int], list[tuple[int, int]]] = {}
    corners = np.array([(0, 0), (0, 1), (1, 1), (1, 0), (0, 0)])
    for side, step in enumerate([(1, 0), (0, -1), (-1, 0), (0, 1)]):  # clockwise from the top
        cells = np.argwhere(padded & ~np.roll(padded, step, (0, 1)))
        for start, end in zip(
            (cells + corners[side]).tolist(), (cells + corners[side + 1]).tolist(), strict=True
        ):
            onward.setdefault(tuple(start), []).append(tuple(end))
    points: list[tuple[float, float]] = []
    for corner in list(onward):
        if onward[corner]:
            points += [(np.nan, np.nan), corner]
        while onward[corner]:
            points.append(corner := onward[corner].pop())
    return np.add(points[1:], (box[0].start - 1.5, box[1].start - 1.5))
