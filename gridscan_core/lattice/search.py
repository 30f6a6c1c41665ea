"""The multiscale search: for each size of window and each channel, the best place."""

from dataclasses import dataclass

import numpy as np

from gridscan_core.compiled import vector_inner, vector_kernel
from gridscan_core.lattice.features import ScanFeatures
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


@dataclass(frozen=True, eq=False)
class Search:
    shape: Shape
    limits: tuple[int, int]  # the lattice's rows and columns
    templates: list[Template]  # those that fit somewhere
    areas: np.ndarray  # the most valid cells that each holds
    tables: Tables
    slides: np.ndarray
    scales: np.ndarray  # `Sizes.scale` at every anchor of every template

    @classmethod
    def of(cls, valid: np.ndarray, shape: Shape, sizes: Sizes) -> "Search":
        templates, cells = shape.ladder(*valid.shape), int(valid.sum())
        tables = Tables.of(valid, templates)
        present = tables.filled(np.ones((cells, 1), np.float32))[0]
        scales, areas = [], np.zeros(len(templates))
        for k, template in enumerate(templates):
            counts = tables.sums(present, k)
            counts[:, -(-valid.shape[1] // template.block[1]) :] = 0
            # A sliver at the edge of a hole is a smaller window, with a smaller window's wilder null.
            scale = sizes.scale(counts, cells) * (counts >= min(counts.max() / 4, sizes.most / 2))
            scales.append(scale.ravel())
            areas[k] = counts.max(where=scale > 0, initial=0)
        fits = np.flatnonzero(areas)
        return cls(
            shape,
            valid.shape,
            [templates[k] for k in fits],
            areas[fits],
            tables,
            tables.slides[fits],
            np.concatenate(scales),
        )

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
        windows = [
            [
                self.shape.moved(
                    template.window, *np.multiply(divmod(anchor, stride), template.block), self.limits
                )
                for anchor in row
            ]
            for template, stride, row in zip(self.templates, self.slides["stride"], anchors, strict=True)
        ]
        return np.sqrt(peaks[0]), np.array(windows)

    def _run(
        self, features: ScanFeatures, orders: np.ndarray, *, locate: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        tables, shape = self.tables, (len(self.slides), len(features.weights))
        sums = np.zeros((features.values.shape[1], tables.size), np.float32)
        peaks, anchors = np.zeros((len(orders), *shape), np.float32), np.zeros(shape, np.int64)
        work = np.empty((1 + len(features.weights), TILE), np.float32)
        _search(
            tables.tables,
            tables.places,
            tables.taps,
            self.slides,
            self.scales,
            features.values,
            features.weights,
            orders,
            locate,
            sums,
            work,
            peaks,
            anchors,
        )
        return peaks, anchors


@vector_kernel
def _search(
    tables: np.ndarray,
    places: np.ndarray,
    taps: np.ndarray,
    slides: np.ndarray,
    scales: np.ndarray,
    features: np.ndarray,
    weights: np.ndarray,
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
            for start in range(0, slide.count, TILE):
                size = min(TILE, slide.count - start)
                _statistics(sums, slide.origin + start, taps[slide.first : slide.last], weights, work, size)
                scale = scales[slide.slot + start :]
                for channel in range(len(weights)):
                    best = _largest(work[channel + 1], scale, size)
                    if best > peaks[r, k, channel]:
                        peaks[r, k, channel] = best
                        if locate:
                            anchors[k, channel] = start + _place_of(best, work[channel + 1], scale)


@vector_inner
def _statistics(
    sums: np.ndarray, anchor: int, taps: np.ndarray, weights: np.ndarray, work: np.ndarray, size: int
) -> None:
    """Row 1 + c of `work` gets channel c's weighted sum of squared feature sums, at `size` anchors."""
    total = work[0, :size]
    for channel in range(len(weights)):
        for i in range(size):
            work[channel + 1, i] = 0
    for f in range(len(sums)):
        sum_runs(sums[f], anchor, taps, total)
        for channel in range(len(weights)):
            weight, squares = weights[channel, f], work[channel + 1]
            if weight:
                for i in range(size):
                    squares[i] += weight * total[i] * total[i]


@vector_inner
def _largest(squares: np.ndarray, scale: np.ndarray, size: int) -> float:
    # Floats that are not negative sort as their bits do, and only the integer maximum vectorises.
    best = np.int32(0)
    for i in range(size):
        best = max(best, np.float32(squares[i] * scale[i]).view(np.int32))
    return np.int32(best).view(np.float32)


@vector_inner
def _place_of(best: float, squares: np.ndarray, scale: np.ndarray) -> int:
    i = 0
    while squares[i] * scale[i] < best:
        i += 1
    return i
