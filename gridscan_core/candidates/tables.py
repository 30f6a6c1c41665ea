"""Running sums down the columns of a lattice, laid out so that sliding a window is plain vector arithmetic.

A table is one flat array. Entry (i, j) holds the sum of column j above row i. Margins of zeros at the
sides and above, and of the column totals below, clip any window that sticks out. Moving a window one cell
to the right moves every entry it reads one place along, so all its positions are summed in one long loop.
Coarser tables, of blocks of cells, serve the larger windows.
"""

from dataclasses import dataclass

import numpy as np

from gridscan_core.candidates.net import Block, Template
from gridscan_core.compiled import vector_inner, vector_kernel

TILE = 1024  # positions summed at a time, so that the partial sums stay in the fastest cache

# A table is made from its parent by joining pairs of columns if `wide`, and else pairs of rows.
# It ends at `stop`, and its largest template has `largest` blocks.
_FIELDS = "origin", "rows", "cols", "stride", "below", "parent", "wide", "stop", "largest"
TABLE = np.dtype([(name, "i8") for name in _FIELDS])
# A template's anchors are `count` places from `origin`, in rows of `stride`; its runs are taps[first:last].
SLIDE = np.dtype([(name, "i8") for name in ("origin", "count", "stride", "cols", "first", "last", "table")])


@dataclass(frozen=True, eq=False)
class Tables:
    size: int  # of the array that holds one feature's tables
    tables: np.ndarray  # TABLE
    slides: np.ndarray  # SLIDE, one for each template
    taps: np.ndarray  # rows of (add, subtract): offsets from an anchor

    @classmethod
    def of(cls, limits: tuple[int, ...], templates: list[Template]) -> Tables:
        blocks = sorted({(1, 1)}.union(*(_lineage(block) for block in {t.block for t in templates})))
        owners = np.array([blocks.index(template.block) for template in templates], int)
        lengths = np.array([len(template.runs) for template in templates], int)
        runs = np.concatenate([np.empty((0, 3), int), *(template.runs for template in templates)])
        reaches = np.zeros((len(blocks), 3), int)
        np.maximum.at(reaches, owners.repeat(lengths), np.abs(runs))

        tables, size = np.zeros(len(blocks), TABLE), 0
        for k, (block, (across, up, down)) in enumerate(zip(blocks, reaches.tolist(), strict=True)):
            rows, cols, parent = -(-limits[0] // block[0]), -(-limits[1] // block[1]), _lineage(block)[:2][-1]
            origin = size + (up + 1) * (cols + across)
            size, wide = origin + (rows + down + 2) * (cols + across), parent[1] < block[1]
            tables[k] = origin, rows, cols, cols + across, down, blocks.index(parent), wide, size, 0
        np.maximum.at(tables["largest"], owners, [t.area // (t.block[0] * t.block[1]) for t in templates])

        own, slides = tables[owners], np.zeros(len(templates), SLIDE)
        for name in ("origin", "stride", "cols"):
            slides[name] = own[name]
        slides["count"], slides["last"] = own["rows"] * own["stride"], lengths.cumsum()
        slides["first"], slides["table"] = slides["last"] - lengths, owners
        taps = runs[:, [2, 1]] * own["stride"].repeat(lengths)[:, None] + runs[:, :1]
        return cls(size, tables, slides, np.ascontiguousarray(taps))

    def filled(self, grids: np.ndarray, blur: float = 0.0, out: np.ndarray | None = None) -> np.ndarray:
        """(features, size): the tables of (features, rows, cols). `out` is an earlier result, to reuse.

        Each pair that is joined trades the share `blur` with its neighbours, which softens the blocks' edges.
        """
        out = np.zeros((len(grids), self.size), grids.dtype) if out is None else out
        _fill(self.tables, grids, grids.dtype.type(blur), out)
        return out

    def rounded(self, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The tables as int16, which are summed twice as fast, and what a unit is worth to each template.

        Running sums wrap round, and their differences are right all the same: the unit is chosen so that no
        window's sum can overflow. The rounding alters a peak by about a thousandth.
        """
        out, units = np.empty(sums.shape, np.int16), np.empty(len(self.tables))
        _round(self.tables, sums, out, units)
        return out, units[self.slides["table"]]


def _lineage(block: Block) -> list[Block]:
    """The block, the one that it is made from, and so on down to the cell."""
    high, wide = block
    if block == (1, 1):
        return [block]
    return [block, *_lineage((high, wide // 2) if wide >= high else (high // 2, wide))]


@vector_kernel
def lay_out(features: np.ndarray, order: np.ndarray, places: np.ndarray, grids: np.ndarray) -> None:
    """Put cell `order[i]` of `features` at `places[i]` of `grids`. Both have a flat row for each feature."""
    for f in range(len(grids)):
        feature, grid = features[f], grids[f]
        for i in range(len(order)):
            grid[np.uint32(places[i])] = feature[np.uint32(order[i])]


@vector_kernel
def _fill(tables: np.ndarray, grids: np.ndarray, blur: float, sums: np.ndarray) -> None:
    origin, stride = tables[0].origin, tables[0].stride
    for f in range(len(sums)):
        table = sums[f]
        for row in range(tables[0].rows):
            above, here, cells = (
                table[origin + row * stride :],
                table[origin + (row + 1) * stride :],
                grids[f, row],
            )
            for col in range(len(cells)):
                here[col] = above[col] + cells[col]
        for k in range(len(tables)):
            if tables[k].wide:
                _join_columns(table, tables[tables[k].parent], tables[k], blur)
            elif k:
                _join_rows(table, tables[tables[k].parent], tables[k], blur)
            totals = table[tables[k].origin + tables[k].rows * tables[k].stride :]
            for row in range(1, tables[k].below + 1):
                target = totals[row * tables[k].stride :]
                for col in range(tables[k].cols):
                    target[col] = totals[col]


@vector_kernel
def _round(tables: np.ndarray, sums: np.ndarray, out: np.ndarray, units: np.ndarray) -> None:
    for k in range(len(tables)):
        table, start, bits = tables[k], tables[k - 1].stop if k else 0, np.int32(0)
        for f in range(len(sums) if table.largest else 0):
            above, below = sums[f, table.origin :], sums[f, table.origin + table.stride :]
            for i in range(table.rows * table.stride):  # of floats, only the bits' maximum vectorises
                bits = np.int32(max(bits, np.float32(abs(below[i] - above[i])).view(np.int32)))
        # Each block, and so each run, may also gain a unit by rounding.
        units[k] = (np.int32(bits).view(np.float32) + 1e-30) * table.largest / (2**15 - 2 * table.largest)
        gain = np.float32(1 / units[k])
        for f in range(len(sums) if table.largest else 0):
            source, target = sums[f, start : table.stop], out[f, start:]
            for i in range(len(source)):
                target[i] = np.int32(np.rint(source[i] * gain))


@vector_inner
def _join_rows(sums: np.ndarray, fine: np.record, coarse: np.record, blur: float) -> None:
    for row in range(1, coarse.rows + 1):
        at, step = fine.origin + min(2 * row, fine.rows) * fine.stride, fine.stride * (row < coarse.rows)
        above, here, below = sums[at - step :], sums[at:], sums[at + step :]
        target = sums[coarse.origin + row * coarse.stride :]
        for col in range(coarse.cols):
            target[col] = here[col] + blur * (above[col] + below[col] - here[col] - here[col])


@vector_inner
def _join_columns(sums: np.ndarray, fine: np.record, coarse: np.record, blur: float) -> None:
    last = coarse.cols - 1
    for row in range(1, coarse.rows + 1):
        source, target = sums[fine.origin + row * fine.stride :], sums[coarse.origin + row * coarse.stride :]
        later = target[1:]
        for col in range(last - 1):
            pair = source[2 * col + 2] + source[2 * col + 3]
            later[col] = pair + blur * (source[2 * col + 1] + source[2 * col + 4] - pair)
        target[last] = source[2 * last] + (source[2 * last + 1] if fine.cols % 2 == 0 else 0)
        if last:
            target[0] = source[0] + source[1] + blur * (source[2] - source[1])
            target[last] += blur * (source[2 * last - 1] - source[2 * last])


@vector_inner
def sum_runs(table: np.ndarray, anchor: int, taps: np.ndarray, out: np.ndarray) -> None:
    """The window's sum at each of len(out) anchors from `anchor` on."""
    a, b = table[anchor + taps[0, 0] :], table[anchor + taps[0, 1] :]
    if len(taps) % 2:
        for i in range(len(out)):
            out[i] = a[i] - b[i]
    else:
        c, d = table[anchor + taps[1, 0] :], table[anchor + taps[1, 1] :]
        for i in range(len(out)):
            out[i] = (a[i] - b[i]) + (c[i] - d[i])
    for k in range(2 - len(taps) % 2, len(taps), 2):  # two runs a pass halve the stores
        a, b = table[anchor + taps[k, 0] :], table[anchor + taps[k, 1] :]
        c, d = table[anchor + taps[k + 1, 0] :], table[anchor + taps[k + 1, 1] :]
        for i in range(len(out)):
            out[i] += (a[i] - b[i]) + (c[i] - d[i])
