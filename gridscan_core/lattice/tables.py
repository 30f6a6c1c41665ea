"""Running sums down the columns of a lattice, laid out so that sliding a window is plain vector arithmetic.

A table is one flat array. Entry (i, j) holds the sum of column j above row i. Margins of zeros at the
sides and above, and of the column totals below, clip any window that sticks out. Moving a window one cell
to the right moves every entry it reads one place along, so all its positions are summed in one long loop.
Coarser tables, of blocks of cells, serve the larger windows.
"""

from dataclasses import dataclass, replace

import numpy as np

from gridscan_core.compiled import vector_inner, vector_kernel
from gridscan_core.lattice.windows import Block, Template

TILE = 1024  # positions summed at a time, so that the partial sums stay in the fastest cache
STRIP = 256  # cells fetched at a time, so that they stay there while each feature is read

TABLE = np.dtype(
    [(name, "i8") for name in ("origin", "rows", "cols", "stride", "below", "parent", "high", "wide")]
)
# A template's anchors are `count` places from `origin`; its runs are taps[first:last].
SLIDE = np.dtype([(name, "i8") for name in ("origin", "count", "first", "last", "stride", "slot")])


@dataclass(frozen=True, eq=False)
class Tables:
    size: int  # of the array that holds one feature's tables
    tables: np.ndarray  # TABLE; each is made from its parent by joining `high` × `wide` of its blocks
    places: np.ndarray  # for each cell of the lattice, its number among the valid ones, or -1
    slides: np.ndarray  # SLIDE, one for each template; `slot` is where its anchors start among all of them
    taps: np.ndarray  # rows of (add, subtract): offsets from an anchor

    @classmethod
    def of(cls, valid: np.ndarray, templates: list[Template]) -> "Tables":
        blocks = sorted({block for template in templates for block in _lineage(template.block)})
        tables, size = np.zeros(len(blocks), TABLE), 0
        for k, block in enumerate(blocks):
            rows, cols = -(-valid.shape[0] // block[0]), -(-valid.shape[1] // block[1])
            reach = np.max(
                [(0, 0, 0), *(np.abs(t.runs).max(axis=0) for t in templates if t.block == block)], axis=0
            )
            stride, parent = cols + reach[0], _lineage(block)[min(1, len(_lineage(block)) - 1)]
            origin = size + (reach[1] + 1) * stride
            tables[k] = (
                origin,
                rows,
                cols,
                stride,
                reach[2],
                blocks.index(parent),
                block[0] // parent[0],
                block[1] // parent[1],
            )
            size = origin + (rows + reach[2] + 2) * stride

        slides, taps, first, slot = np.zeros(len(templates), SLIDE), [], 0, 0
        for k, template in enumerate(templates):
            table, (columns, tops, bottoms) = tables[blocks.index(template.block)], template.runs.T
            taps.append(np.column_stack([bottoms, tops]) * table["stride"] + columns[:, None])
            count = table["rows"] * table["stride"]
            slides[k] = table["origin"], count, first, first + len(columns), table["stride"], slot
            first, slot = first + len(columns), slot + count
        return cls(size, tables, _numbered(valid), slides, np.concatenate(taps))

    def on(self, valid: np.ndarray) -> "Tables":
        """The same tables for a lattice of the same shape with other cells missing."""
        return replace(self, places=_numbered(valid))

    def filled(self, features: np.ndarray) -> np.ndarray:
        """(features, size): the tables of cells in their own order."""
        sums = np.zeros((features.shape[1], self.size), features.dtype)
        fill(
            self.tables,
            self.places,
            features.ravel(),
            np.arange(len(features), dtype=np.int32),
            sums,
        )
        return sums

    def sums(self, table: np.ndarray, k: int) -> np.ndarray:
        """One feature's sum over template k at each anchor, as (rows, stride), with margin on the right."""
        slide = self.slides[k]
        out = np.empty(slide["count"], table.dtype)
        _slide(table, slide["origin"], self.taps[slide["first"] : slide["last"]], out)
        return out.reshape(-1, slide["stride"])


def _numbered(valid: np.ndarray) -> np.ndarray:
    return np.where(valid, valid.cumsum(dtype=np.int32).reshape(valid.shape) - 1, -1)


def _lineage(block: Block) -> list[Block]:
    """The block, the one that it is made from, and so on down to the cell."""
    return [block] if block == (1, 1) else [block, *_lineage((max(block[0] // 2, 1), max(block[1] // 2, 1)))]


@vector_kernel
def fill(
    tables: np.ndarray, places: np.ndarray, features: np.ndarray, order: np.ndarray, sums: np.ndarray
) -> None:
    """Put cell `order[i]` at the i-th valid place, and make every table. `features` is flat, cell by cell."""
    origin, stride = tables[0].origin, tables[0].stride
    sources, present = np.empty(STRIP, np.uint64), np.empty(STRIP, features.dtype)
    for row in range(tables[0].rows):
        for start in range(0, tables[0].cols, STRIP):
            numbers = places[row, start : start + STRIP]
            for i in range(len(numbers)):
                sources[i] = order[np.uint32(max(numbers[i], 0))] * len(sums)
                present[i] = numbers[i] >= 0
            for f in range(len(sums)):
                above, feature = sums[f, origin + row * stride + start :], features[f:]
                here = above[stride:]
                for i in range(len(numbers)):
                    here[i] = above[i] + present[i] * feature[sources[i]]
    for f in range(len(sums)):
        table = sums[f]
        _extend(table, tables[0])
        for k in range(1, len(tables)):
            _join(table, tables[tables[k].parent], tables[k])
            _extend(table, tables[k])


@vector_inner
def _join(sums: np.ndarray, fine: np.record, coarse: np.record) -> None:
    pairs = fine.cols // 2 if coarse.wide == 2 else 0
    for row in range(1, coarse.rows + 1):
        source = sums[fine.origin + min(row * coarse.high, fine.rows) * fine.stride :]
        target = sums[coarse.origin + row * coarse.stride :]
        for col in range(pairs):
            target[col] = source[2 * col] + source[2 * col + 1]
        source, target = source[2 * pairs :], target[pairs:]
        for col in range(coarse.cols - pairs):
            target[col] = source[col]


@vector_inner
def _extend(sums: np.ndarray, table: np.record) -> None:
    totals = sums[table.origin + table.rows * table.stride :]
    for row in range(1, table.below + 1):
        target = totals[row * table.stride :]
        for col in range(table.cols):
            target[col] = totals[col]


@vector_kernel
def _slide(table: np.ndarray, origin: int, taps: np.ndarray, out: np.ndarray) -> None:
    for start in range(0, len(out), TILE):
        sum_runs(table, origin + start, taps, out[start : start + TILE])


@vector_inner
def sum_runs(table: np.ndarray, anchor: int, taps: np.ndarray, out: np.ndarray) -> None:
    """The window's sum at each of len(out) anchors from `anchor` on."""
    a, b = table[anchor + taps[0, 0] :], table[anchor + taps[0, 1] :]
    if len(taps) % 2:
        for i in range(len(out)):
            out[i] = a[i] - b[i]
    else:
        for i in range(len(out)):
            out[i] = 0
    for k in range(len(taps) % 2, len(taps), 2):  # two runs a pass halve the stores
        a, b = table[anchor + taps[k, 0] :], table[anchor + taps[k, 1] :]
        c, d = table[anchor + taps[k + 1, 0] :], table[anchor + taps[k + 1, 1] :]
        for i in range(len(out)):
            out[i] += (a[i] - b[i]) + (c[i] - d[i])
