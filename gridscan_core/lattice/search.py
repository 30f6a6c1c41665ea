"""The multiscale search: for each size of window and each channel, the best place."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from gridscan_core.compiled import vector_inner, vector_kernel
from gridscan_core.lattice.features import KERNEL, LEVEL, LOCAL, ScanFeatures
from gridscan_core.lattice.tables import TILE, Tables, fill, sum_runs
from gridscan_core.lattice.windows import Shape, Template


@dataclass(frozen=True)
class Sizes:
    """The valid cells that a region may hold."""

    least: int
    most: int

    def scale(self, counts: np.ndarray, cells: int) -> np.ndarray:
        """What gives a window's squared sum the same null mean at every size, or 0 if it is not allowed."""
        allowed = (self.least <= counts) & (counts <= min(self.most, cells - 2))
        return np.where(allowed, cells / np.maximum(counts * (cells - counts), 1), 0).astype(np.float32)


def against_belt(counts: np.ndarray, with_belt: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A window's share of the cells of itself and its belt, and `Sizes.scale` for its sum less that share."""
    belt = with_belt - counts
    scale = np.where(3 * belt >= counts, with_belt / np.maximum(counts * belt, 1), 0)
    return counts / np.maximum(with_belt, 1), scale


@lru_cache(maxsize=4)
def _plan(shape: Shape, rows: int, cols: int, local: bool) -> tuple[list[Template], Tables]:
    """All that does not depend on which cells are missing: one analysis searches many times."""
    templates = shape.ladder(rows, cols)
    surrounds = [shape.surround(template) for template in templates] if local else []
    return templates, Tables.of(np.broadcast_to(True, (rows, cols)), templates + surrounds)


@dataclass(frozen=True, eq=False)
class Search:
    shape: Shape
    templates: list[Template]  # those that fit somewhere
    areas: np.ndarray  # the most valid cells that each holds
    tables: Tables
    slides: np.ndarray
    surrounds: np.ndarray  # the slides of the templates with their belts; none without the local channel
    scales: np.ndarray  # at every anchor of every template: `Sizes.scale`, then the two of `against_belt`
    _spare: list[np.ndarray] = field(default_factory=list)  # tables to fill again: new memory is slow

    @classmethod
    def of(cls, valid: np.ndarray, shape: Shape, sizes: Sizes, *, local: bool = False) -> "Search":
        """With `local`, one more channel compares the level in each window with that in a belt round it."""
        templates, tables = _plan(shape, *valid.shape, local)
        tables, cells = tables.on(valid), int(valid.sum())
        present = tables.filled(np.ones((cells, 1), np.float32))[0]
        slides, areas = tables.slides[: len(templates)], np.zeros(len(templates))
        scales = np.empty((3 if local else 1, slides["count"].sum()), np.float32)
        for k, template in enumerate(templates):
            counts = tables.sums(present, k)
            counts[:, -(-valid.shape[1] // template.block[1]) :] = 0
            counts, own = counts.ravel(), scales[:, slides["slot"][k] :][:, : counts.size]
            # A sliver at the edge of a hole is a smaller window, with a smaller window's wilder null.
            own[0] = sizes.scale(counts, cells) * (counts >= min(counts.max() / 4, sizes.most / 2))
            areas[k] = counts.max(where=own[0] > 0, initial=0)
            if local:
                own[1], own[2] = against_belt(counts, tables.sums(present, len(templates) + k).ravel())
                own[2] *= own[0] > 0
        fits = np.flatnonzero(areas)
        surrounds = tables.slides[len(templates) + fits] if local else slides[:0]
        return cls(shape, [templates[k] for k in fits], areas[fits], tables, slides[fits], surrounds, scales)

    def cost(self, features: ScanFeatures) -> float:
        """Rough nanoseconds for one arrangement."""
        taps = float(self.slides["count"] @ (self.slides["last"] - self.slides["first"] + 3))
        return 0.07 * taps * features.values.shape[1] + 10 * len(features.values)

    def peaks(self, features: ScanFeatures, orders: np.ndarray) -> np.ndarray:
        """(orders, templates, channels): the root of the largest statistic."""
        return np.sqrt(self._run(features, orders, locate=False)[0])

    def observe(self, features: ScanFeatures) -> tuple[np.ndarray, np.ndarray]:
        """`peaks` of the cells as they lie, and the window at which each is reached."""
        peaks, anchors = self._run(
            features, np.arange(len(features.values), dtype=np.int32)[None], locate=True
        )
        limits = self.tables.places.shape
        windows = [
            [
                self.shape.moved(
                    each.window, at // stride * each.block[0], at % stride * each.block[1], limits
                )
                for at in row
            ]
            for each, stride, row in zip(self.templates, self.slides["stride"], anchors, strict=True)
        ]
        return np.sqrt(peaks[0]), np.array(windows)

    def release(self) -> None:
        """Give back the memory that was kept for further arrangements."""
        self._spare.clear()

    def _run(
        self, features: ScanFeatures, orders: np.ndarray, *, locate: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        tables, channels = self.tables, 3 if len(self.surrounds) else 2
        try:
            sums = self._spare.pop()
        except IndexError:
            sums = np.empty((0, 0), np.float32)
        if len(sums) != features.values.shape[1]:
            sums = np.zeros((features.values.shape[1], tables.size), np.float32)
        peaks = np.zeros((len(orders), len(self.slides), channels), np.float32)
        anchors, work = np.zeros(peaks.shape[1:], np.int64), np.empty((5, TILE), np.float32)
        windows = tables.taps, self.slides, self.surrounds, self.scales
        _search(
            tables.tables,
            tables.places,
            *windows,
            features.values.ravel(),
            features.levels,
            orders,
            locate,
            sums,
            work,
            peaks,
            anchors,
        )
        self._spare.append(sums)
        return peaks, anchors


@vector_kernel
def _search(
    tables: np.ndarray,
    places: np.ndarray,
    taps: np.ndarray,
    slides: np.ndarray,
    surrounds: np.ndarray,
    scales: np.ndarray,
    features: np.ndarray,
    levels: int,
    orders: np.ndarray,
    locate: bool,
    sums: np.ndarray,
    work: np.ndarray,
    peaks: np.ndarray,
    anchors: np.ndarray,
) -> None:
    for r in range(len(orders)):
        fill(tables, places, features, orders[r], sums)
        for k in range(len(slides)):
            slide = slides[k]
            own = taps[slide.first : slide.last]
            outer = taps[surrounds[k].first : surrounds[k].last] if len(surrounds) else taps[:0]
            for start in range(0, slide.count, TILE):
                size, slot = min(TILE, slide.count - start), slide.slot + start
                shares = scales[min(1, len(scales) - 1), slot : slot + size]
                _statistics(sums, slide.origin + start, own, outer, shares, levels, work)
                for channel in range(peaks.shape[2]):
                    scale = scales[2 if channel == LOCAL else 0, slot:]
                    best = _largest(work[channel], scale, size)
                    if best > peaks[r, k, channel]:
                        peaks[r, k, channel] = best
                        if locate:
                            anchors[k, channel] = start + _place_of(best, work[channel], scale)


@vector_inner
def _statistics(
    sums: np.ndarray,
    anchor: int,
    taps: np.ndarray,
    outer_taps: np.ndarray,
    shares: np.ndarray,
    levels: int,
    work: np.ndarray,
) -> None:
    """Row c of `work` gets channel c's sum of squared feature sums, at len(shares) anchors."""
    size = len(shares)
    total, outer = work[-2, :size], work[-1, :size]
    for channel in range(3 if len(outer_taps) else 2):
        for i in range(size):
            work[channel, i] = 0
    for f in range(len(sums)):
        sum_runs(sums[f], anchor, taps, total)
        squares = work[LEVEL if f < levels else KERNEL]
        for i in range(size):
            squares[i] += total[i] * total[i]
        if f < levels and len(outer_taps):
            sum_runs(sums[f], anchor, outer_taps, outer)
            squares = work[LOCAL]
            for i in range(size):
                squares[i] += (total[i] - shares[i] * outer[i]) ** 2


@vector_inner
def _largest(squares: np.ndarray, scale: np.ndarray, size: int) -> np.float32:
    # Floats that are not negative sort as their bits do, and only the integer maximum vectorises.
    best = np.int32(0)
    for i in range(size):
        best = max(best, np.float32(squares[i] * scale[i]).view(np.int32))
    return np.int32(best).view(np.float32)


@vector_inner
def _place_of(best: np.float32, squares: np.ndarray, scale: np.ndarray) -> int:
    i = 0
    while squares[i] * scale[i] < best:
        i += 1
    return i
