"""For each template of a net, the place where a window's sum of features lies furthest from 0."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from gridscan_core.candidates.net import Template, net
from gridscan_core.candidates.shapes import Shape, Window
from gridscan_core.candidates.tables import TILE, Tables, sum_runs
from gridscan_core.compiled import vector_inner, vector_kernel

# A template with more anchors than this is small beside its lattice. It is scaled by its area everywhere,
# clipped or not, which spares a number for every anchor.
MOST_SCALED = 10_000
SLIVER = 0.25  # a window clipped to less of its usual cells is a smaller window, with a wilder null


@dataclass(frozen=True)
class Scope:
    """The windows that are tried."""

    shapes: tuple[Shape, ...]
    least: int  # the valid cells that a window may hold
    most: int
    aspect: float = 1.0
    coarseness: float = 1.0

    def scale(self, counts: np.ndarray, cells: int) -> np.ndarray:
        """What gives a window's squared sum the same null mean at every size, or 0 if it is not allowed."""
        allowed = (self.least <= counts) & (counts <= min(self.most, cells - 2))
        return np.where(allowed, cells / np.maximum(counts * (cells - counts), 1), 0)


@dataclass(frozen=True, eq=False)
class Peaks:
    """An entry for each template. The statistic is |S|² N / ab, for a sum S over a of N = a + b cells."""

    roots: np.ndarray  # of the largest statistic
    means: np.ndarray  # of the statistic over all places
    anchors: np.ndarray


@lru_cache(maxsize=8)
def _plan(scope: Scope, limits: tuple[int, ...]) -> tuple[list[Template], Tables]:
    """All that does not depend on which cells are missing: one analysis searches many times."""
    templates = net(scope.shapes, limits, scope.aspect, scope.coarseness)
    templates = [template for template in templates if template.area >= scope.least]
    return templates, Tables.of(limits, templates)


@dataclass(frozen=True, eq=False)
class WindowNet:
    """A net of windows on the valid cells of one lattice."""

    templates: list[Template]
    tables: Tables
    limits: tuple[int, ...]
    blur: float
    scales: np.ndarray  # for template k, `Scope.scale` at each anchor is factors[k] * scales[slots[k]:]
    slots: np.ndarray
    factors: np.ndarray  # 0 for a template that fits nowhere

    @classmethod
    def of(cls, valid: np.ndarray, scope: Scope, blur: float = 0.0, *, exact: bool = False) -> WindowNet:
        """With `exact`, every clipped window is scaled by its own cells, however large the lattice."""
        templates, tables = _plan(scope, valid.shape)
        slides, cells = tables.slides, int(valid.sum())
        own = (slides["count"] <= MOST_SCALED) | exact
        shared = ~own & np.r_[False, slides["origin"][1:] == slides["origin"][:-1]][: len(own)]
        ends = np.cumsum(slides["count"] * ~shared)
        scales, slots = np.empty(ends.max(initial=0), np.float32), ends - slides["count"]
        present = tables.filled(valid[None].astype(np.float32), blur)[0]
        limits, places = (scope.least, min(scope.most, cells - 2), cells), np.zeros(len(slides))
        _scales(present, tables.taps, slides, slots, own, *limits, scales, places)
        areas = np.array([template.area for template in templates]) * cells / valid.size
        factors = np.where(own, places > 0, scope.scale(np.maximum(areas, scope.least), cells))
        return cls(templates, tables, valid.shape, blur, scales, slots, factors)

    @property
    def fits(self) -> np.ndarray:
        return self.factors > 0

    @property
    def areas(self) -> np.ndarray:
        return np.array([template.area for template in self.templates])

    def cost(self, features: int) -> float:
        """Rough nanoseconds for one arrangement."""
        slides = self.tables.slides[self.fits]
        return 0.07 * features * float(slides["count"] @ (slides["last"] - slides["first"] + 3))

    def sums(self, grids: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """The running sums of float32 (features, rows, cols), for `roots`."""
        return self.tables.filled(grids, self.blur, out)

    def roots(self, sums: np.ndarray) -> np.ndarray:
        """As in `peaks`. On a large lattice they are good to three digits, which is ample for resamples."""
        units: np.ndarray | float = 1.0
        if self.tables.slides["count"].max(initial=0) > MOST_SCALED:
            sums, units = self.tables.rounded(sums)
        return np.sqrt(self._search(sums, False)[0] * self.factors) * units

    def peaks(self, grids: np.ndarray) -> Peaks:
        highest, totals, places, anchors = self._search(self.sums(grids), True)
        means = totals / np.maximum(places, 1) * self.factors
        return Peaks(np.sqrt(highest * self.factors), means, anchors.astype(int))

    def window(self, peaks: Peaks, k: int) -> Window:
        row, col = divmod(int(peaks.anchors[k]), int(self.tables.slides[k]["stride"]))
        return self.templates[k].at(row, col, self.limits)

    def _search(self, sums: np.ndarray, detail: bool) -> np.ndarray:
        found, slides = np.zeros((4, len(self.slots))), self.tables.slides
        _search(sums, self.tables.taps, slides, self.slots, self.factors, self.scales, detail, found)
        return found


@vector_kernel
def _scales(
    present: np.ndarray,
    taps: np.ndarray,
    slides: np.ndarray,
    slots: np.ndarray,
    own: np.ndarray,
    least: int,
    most: int,
    cells: int,
    scales: np.ndarray,
    places: np.ndarray,
) -> None:
    for k in range(len(slides)):
        slide = slides[k]
        scale = scales[slots[k] : slots[k] + slide.count]
        if own[k]:
            sum_runs(present, slide.origin, taps[slide.first : slide.last], scale)
            fewest = max(least, min(SLIVER * _largest(scale), most / 2)) - 0.5
            for i in range(len(scale)):
                count = scale[i]
                scale[i] = cells / (count * (cells - count)) if fewest <= count <= most + 0.5 else 0
        elif k == 0 or slots[k] != slots[k - 1]:
            scale[:] = 1
        for start in range(slide.cols, slide.count, slide.stride):
            scale[start : start + slide.stride - slide.cols] = 0
        places[k] = _largest(scale) if own[k] else 1


@vector_kernel
def _search(
    sums: np.ndarray,
    taps: np.ndarray,
    slides: np.ndarray,
    slots: np.ndarray,
    factors: np.ndarray,
    scales: np.ndarray,
    detail: bool,
    found: np.ndarray,
) -> None:
    """`found` gets each template's largest statistic, and with `detail` the total, count and anchor."""
    work, spare, first = np.empty(TILE, np.float32), np.empty(TILE, sums.dtype), 0
    while first < len(slides):
        # The templates of one table visit each tile in turn, while it is in the cache.
        last, count = first, slides[first].count
        while last < len(slides) and slides[last].origin == slides[first].origin:
            last += 1
        for start in range(0, count, TILE):
            size = min(TILE, count - start)
            for k in range(first, last):
                if factors[k] == 0:
                    continue
                scale, own = scales[slots[k] + start :], taps[slides[k].first : slides[k].last]
                statistics = work[:size]
                best = _statistics(sums, slides[k].origin + start, own, scale, statistics, spare[:size])
                if detail:
                    total, places = 0.0, 0
                    for i in range(size):
                        total, places = total + statistics[i], places + (scale[i] > 0)
                    found[1, k] += total
                    found[2, k] += places
                    if best > found[0, k]:
                        found[3, k] = start + np.argmax(statistics)
                found[0, k] = max(found[0, k], best)
        first = last


@vector_inner
def _statistics(
    sums: np.ndarray, anchor: int, taps: np.ndarray, scale: np.ndarray, out: np.ndarray, total: np.ndarray
) -> np.float32:
    """Put the statistic at each of len(out) anchors in `out`, and give the largest."""
    best = np.int32(0)
    for f in range(len(sums)):
        sum_runs(sums[f], anchor, taps, total)
        for i in range(len(out)):
            value = np.float32(total[i])
            out[i] = value * value * scale[i] + (out[i] if f else np.float32(0))
            best = np.int32(max(best, np.float32(out[i]).view(np.int32)))
    return np.int32(best).view(np.float32)


@vector_inner
def _largest(values: np.ndarray) -> np.float32:
    # Floats that are not negative sort as their bits do, and only the integer maximum vectorises.
    best = np.int32(0)
    for i in range(len(values)):
        best = max(best, np.float32(values[i]).view(np.int32))
    return np.int32(best).view(np.float32)
