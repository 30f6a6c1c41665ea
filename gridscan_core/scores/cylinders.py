"""The best cylinder of each class, in many resamples at once.

A window grows by one place at a time, so its sums cost one addition each. Resamples lie side by side in
memory and share that pass. No logarithm is taken unless a cylinder's sum, in some resample, passes a bound
below which it cannot beat that resample's best. The runs of one length are not even looked at until a ceiling
on their sums passes that bound. Each new place raises the ceiling by the most that it adds to any of them.
"""

from dataclasses import dataclass, field

import numpy as np

from gridscan_core.candidates.nearest import Windows
from gridscan_core.compiled import vector_inner, vector_kernel
from gridscan_core.scores.ratios import KULLDORFF, MMD, Score, harmless_unit, ratio, skew_allowance

LEAP = 8  # places that are added at one go, where there is no time
EMPTY = 1e-12  # a cylinder that expects less holds nobody
CACHE_LINE = 16  # float32 numbers


@dataclass(frozen=True, eq=False)
class Cylinders:
    """Every window with every run of periods. Its class is the sum of its row's, size's and run's."""

    windows: Windows
    runs: np.ndarray  # in order of length; those of one length have one class
    row_class: np.ndarray
    size_class: np.ndarray  # by the number of places
    run_class: np.ndarray

    @classmethod
    def by_row(cls, windows: Windows, runs: np.ndarray, row_class: np.ndarray | None = None) -> Cylinders:
        """Classes that go by the window's list alone. By default each list is a class."""
        rows = np.arange(len(windows)) if row_class is None else row_class
        sizes = np.zeros((windows.stops - windows.starts).max() + 1, np.int64)
        return cls(windows, runs, rows, sizes, np.zeros(len(runs), np.int64))

    @property
    def classes(self) -> int:
        return int(self.row_class.max() + self.size_class.max() + self.run_class.max() + 1)

    def best(
        self, values: np.ndarray, margins: np.ndarray, score: Score, norms: np.ndarray | None = None
    ) -> Best:
        """Scan `values`, of shape (features, resamples, places, periods).

        `margins`, of shape (2, places, periods), are summed alongside. For Kulldorff's ratio they are the
        expected cases and controls. Otherwise they are the information and its product form. A cylinder
        with a share φ of its window's product form has the variance φ² a + φ (1 − φ) b, where a and b are
        the window's `norms`.
        """
        features, resamples, places, periods = values.shape
        sums = _aligned_zeros((places, periods, features, resamples))  # up to the end of each period
        np.multiply(values.transpose(2, 3, 0, 1), score.sign, out=sums, casting="unsafe")
        for period in range(1, periods):
            sums[:, period] += sums[:, period - 1]
        ratios = np.zeros((self.classes, resamples))
        where = np.zeros((self.classes, resamples, 3), np.int64)
        windows, groups = self.windows, self._groups
        _scan(
            (windows.places, windows.starts, windows.stops, self.row_class, self.size_class),
            np.ascontiguousarray(np.column_stack([self.runs, self.run_class])),
            groups,
            sums.reshape(places, -1),
            self._running(margins),
            np.zeros((0, 2), np.float32) if norms is None else norms,
            Score(score.kind, *map(float, score[1:])),
            _aligned_zeros((((periods + 2) * features + len(groups)) * resamples,)),
            ratios,
            where,
        )
        return Best(ratios.T, *np.ascontiguousarray(where.T))

    @property
    def _groups(self) -> np.ndarray:
        """Where the runs of each length start, and where the last stop."""
        return np.flatnonzero(np.diff(np.diff(self.runs)[:, 0], prepend=0, append=0))

    def _running(self, margins: np.ndarray) -> np.ndarray:
        """Each place's two margins up to each edge between periods, then their extremes in each group."""
        running = np.pad(margins.cumsum(axis=2), ((0, 0), (0, 0), (1, 0))).transpose(1, 2, 0)
        parts = [running]
        for runs in np.split(self.runs, self._groups[1:-1]) if margins.shape[2] > 1 else ():
            within = running[:, runs[:, 1]] - running[:, runs[:, 0]]
            parts += [within.min(axis=1, keepdims=True), within.max(axis=1, keepdims=True)]
        return np.ascontiguousarray(np.hstack(parts).reshape(len(running), -1))

    def sums(self, best: Best, values: np.ndarray) -> np.ndarray:
        """The sum of `values`, of shape (resamples or 1, places, periods), in the `best` cylinders."""
        values = np.ascontiguousarray(values, float)
        return _sums(
            self.windows.places, self.windows.starts[best.row], best.size, self.runs[best.run], values
        )


@dataclass(frozen=True, eq=False)
class Best:
    """Arrays of shape (resamples, classes). The size is 0 where no cylinder of a class scored."""

    ratio: np.ndarray = field(repr=False)
    row: np.ndarray = field(repr=False)
    size: np.ndarray = field(repr=False)
    run: np.ndarray = field(repr=False)

    def of_classes(self, kinds: np.ndarray) -> Best:
        """Only the classes in each resample's row of `kinds`."""
        return Best(
            *(np.take_along_axis(part, kinds, 1) for part in (self.ratio, self.row, self.size, self.run))
        )


def _aligned_zeros(shape: tuple[int, ...]) -> np.ndarray:
    """Zeros that start at a cache line. Vectors that straddle two are several times slower to add to."""
    size = int(np.prod(shape))
    room = np.zeros(size + CACHE_LINE, np.float32)
    start = -(room.ctypes.data // room.itemsize) % CACHE_LINE
    return room[start : start + size].reshape(shape)


@vector_kernel
def _sums(
    places: np.ndarray, starts: np.ndarray, sizes: np.ndarray, runs: np.ndarray, values: np.ndarray
) -> np.ndarray:
    out = np.zeros(sizes.shape)
    for lane, kind in np.ndindex(sizes.shape):
        own = values[min(lane, len(values) - 1)]
        for at in range(starts[lane, kind], starts[lane, kind] + sizes[lane, kind]):
            for period in range(runs[lane, kind, 0], runs[lane, kind, 1]):
                out[lane, kind] += own[_listed(places, at), period]
    return out


@vector_kernel
def _scan(
    lists: tuple[np.ndarray, ...],
    runs: np.ndarray,
    groups: np.ndarray,
    sums: np.ndarray,
    margins: np.ndarray,
    norms: np.ndarray,
    score: Score,
    total: np.ndarray,
    ratios: np.ndarray,
    where: np.ndarray,
) -> None:
    """`total` holds the window's sums up to each edge between periods, then the ceilings, then spare room."""
    places, starts, stops, row_class, size_class = lists
    lanes, (width, extents) = ratios.shape[1], _layout(sums, margins, groups)
    ceilings, margin = width + sums.shape[1], np.empty(margins.shape[1])
    has_ceilings = score.kind != MMD and len(runs) >= len(groups)
    rises = np.empty((len(sums), (len(groups) - 1) * lanes * has_ceilings), np.float32)
    _rises(sums, runs, groups, lanes, total, rises)
    # Of the best ratios so far: their square roots, and the least and greatest in each class.
    roots, extremes = np.zeros(ratios.shape, np.float32), np.zeros((len(ratios), 2))
    for row in range(len(starts)):
        total[:], margin[:] = 0, 0
        added = retry = starts[row]
        while True:
            if score.kind == KULLDORFF and width == sums.shape[1] and added >= retry:
                added = _leaps(
                    score,
                    total,
                    margin,
                    sums,
                    margins,
                    places,
                    added,
                    stops[row],
                    roots,
                    extremes,
                    row_class[row],
                )
                retry = added + LEAP
            at = added
            while at < stops[row] and places[at] < 0:
                at += 1
            if at == stops[row]:
                break
            _add(total, width, sums, places, added, at)
            _add(total, ceilings, rises, places, added, at)
            _add(margin, 0, margins, places, added, at)
            added, size = at + 1, at + 1 - starts[row]
            lasting, passing = (norms[at, 0], norms[at, 1]) if len(norms) else (np.float32(0), np.float32(0))
            window = lasting, passing, margin[extents - 1]
            for group in range(len(groups) - 1):
                begin, end, ceiling = groups[group], groups[group + 1], ceilings + group * lanes
                kind = row_class[row] + size_class[size] + runs[begin, 2]
                least, most = extremes[kind, 0], extremes[kind, 1]
                if has_ceilings:
                    unit = _least_unit(score, least, most, margin, extents + 4 * group, window)
                    if not _passes(total, ceiling, 0, roots, kind, unit):
                        continue
                    _highest(total, runs, begin, end, lanes, ceiling)
                    if not _passes(total, ceiling, 0, roots, kind, unit):
                        continue
                for run in range(begin, end):
                    first, second = _margins(margin, runs, run)
                    if first < EMPTY:
                        continue
                    high, low = runs[run, 1] * width, runs[run, 0] * width
                    if score.kind == MMD:
                        high, low = _lengths(total, high, low, width, lanes), 0
                    unit = _unit(score, extremes[kind, 1], first, second, window)
                    needed = unit * skew_allowance(score, least, first)
                    if not _passes(total, high, low, roots, kind, needed):
                        continue
                    for lane in range(lanes):
                        excess = total[np.uint64(high + lane)] - total[np.uint64(low + lane)]
                        if excess > roots[kind, lane] * needed:
                            found = ratio(score, excess, first, second, unit)
                            if found > ratios[kind, lane]:
                                ratios[kind, lane], roots[kind, lane] = found, np.sqrt(found)
                                where[kind, lane, 0], where[kind, lane, 1], where[kind, lane, 2] = (
                                    row,
                                    size,
                                    run,
                                )
                                _note_extremes(ratios, kind, extremes)


@vector_inner
def _layout(sums: np.ndarray, margins: np.ndarray, groups: np.ndarray) -> tuple[int, int]:
    """How many sums a period has, and where the extremes of the groups start among the margins."""
    extents = max(margins.shape[1] - 4 * (len(groups) - 1), 4)
    return sums.shape[1] // (extents // 2 - 1), extents


@vector_inner
def _leaps(
    score: Score,
    total: np.ndarray,
    margin: np.ndarray,
    sums: np.ndarray,
    margins: np.ndarray,
    places: np.ndarray,
    at: int,
    stop: int,
    roots: np.ndarray,
    extremes: np.ndarray,
    kind: int,
) -> int:
    """Add places to a window without time while no sum could beat its best, and say how far that got."""
    while at + LEAP <= stop:
        unit = harmless_unit(score, extremes[kind, 1], margin[2], margin[3])
        if not _leap(total, sums, places, at, roots, kind, np.float32(unit)):
            break
        for place in range(at, at + LEAP):
            margin[2] += margins[_listed(places, place), 2]
            margin[3] += margins[_listed(places, place), 3]
        at += LEAP
    return at


@vector_inner
def _rises(
    sums: np.ndarray, runs: np.ndarray, groups: np.ndarray, lanes: int, scratch: np.ndarray, out: np.ndarray
) -> None:
    """The most that each place adds to a run of each length, in each resample."""
    spare = lanes + sums.shape[1]
    for place in range(len(sums) if out.shape[1] else 0):
        for k in range(sums.shape[1]):
            scratch[np.uint64(lanes + k)] = sums[place, k]
        for group in range(len(groups) - 1):
            _highest(scratch, runs, groups[group], groups[group + 1], lanes, spare + group * lanes)
        for k in range(out.shape[1]):
            out[place, k] = scratch[np.uint64(spare + k)]


@vector_inner
def _margins(margin: np.ndarray, runs: np.ndarray, run: int) -> tuple[float, float]:
    start, stop = np.uint64(2 * runs[np.uint64(run), 0]), np.uint64(2 * runs[np.uint64(run), 1])
    return margin[stop] - margin[start], margin[stop + np.uint64(1)] - margin[start + np.uint64(1)]


@vector_inner
def _unit(score: Score, bar: float, first: float, second: float, window: tuple[float, float, float]) -> float:
    """A unit such that the ratio is at most (excess / unit)². `window` has its norms and product form."""
    if score.kind == KULLDORFF:
        return harmless_unit(score, bar, first, second)
    if score.kind == MMD:
        return np.sqrt(2 * first * max(1 - first / score.first, 1e-9))
    lasting, passing, whole = window
    share = second / whole
    return np.sqrt(2 * max(share * lasting + (1 - share) * passing, 1e-30) * first / whole)


@vector_inner
def _least_unit(
    score: Score, least: float, most: float, margin: np.ndarray, at: int, window: tuple[float, float, float]
) -> float:
    """For a group of runs. A unit grows with the first margin, and is monotone in the second."""
    first, largest = max(margin[at], EMPTY), max(margin[at + 2], EMPTY)
    unit = _unit(score, most, first, margin[at + 1], window)
    if score.kind == KULLDORFF:  # whose unit grows with both
        return unit
    return min(unit, _unit(score, most, first, margin[at + 3], window)) * skew_allowance(
        score, least, largest
    )


@vector_inner
def _highest(total: np.ndarray, runs: np.ndarray, begin: int, end: int, lanes: int, out: int) -> None:
    """Put each resample's highest sum over runs of one length, or 0, into `total` from `out` on."""
    for lane in range(lanes):
        total[np.uint64(out + lane)] = 0
    for run in range(begin, end, 4):  # four at a time spares stores; the last may be taken twice
        a, b, c, d = run, min(run + 1, end - 1), min(run + 2, end - 1), min(run + 3, end - 1)
        highs = runs[a, 1] * lanes, runs[b, 1] * lanes, runs[c, 1] * lanes, runs[d, 1] * lanes
        length = (runs[a, 1] - runs[a, 0]) * lanes
        for lane in range(lanes):
            top = np.float32(total[np.uint64(out + lane)]).view(np.int32)
            for high in highs:
                top = np.int32(max(np.int32(top), _bits(total, high + lane, high - length + lane)))
            total[np.uint64(out + lane)] = np.int32(top).view(np.float32)


@vector_inner
def _bits(total: np.ndarray, high: int, low: int) -> np.int32:
    """A difference. The bits of positive floats keep their order as integers, whose maxima vectorise."""
    return np.float32(total[np.uint64(high)] - total[np.uint64(low)]).view(np.int32)


@vector_inner
def _note_extremes(ratios: np.ndarray, kind: int, out: np.ndarray) -> None:
    least, most = np.inf, 0.0
    for lane in range(ratios.shape[1]):
        least, most = min(least, ratios[kind, lane]), max(most, ratios[kind, lane])
    out[kind, 0], out[kind, 1] = least, most


# Unsigned positions spare the test for a negative index, which would keep the loops from being vectorised.
@vector_inner
def _add(total: np.ndarray, offset: int, sums: np.ndarray, places: np.ndarray, first: int, last: int) -> None:
    for at in range(first, last + 1):
        place = _listed(places, at)
        for k in range(sums.shape[1]):
            total[np.uint64(offset + k)] += sums[place, k]


@vector_inner
def _leap(
    total: np.ndarray,
    sums: np.ndarray,
    places: np.ndarray,
    at: int,
    roots: np.ndarray,
    kind: int,
    unit: float,
) -> bool:
    """Add the next LEAP places to a window without time, unless some sum on the way might beat its best."""
    a, b, c, d = (
        _listed(places, at),
        _listed(places, at + 1),
        _listed(places, at + 2),
        _listed(places, at + 3),
    )
    e, f, g, h = (
        _listed(places, at + 4),
        _listed(places, at + 5),
        _listed(places, at + 6),
        _listed(places, at + 7),
    )
    lanes, passed = sums.shape[1], False
    for lane in range(lanes):
        value, bar = total[np.uint64(lanes + lane)], roots[np.uint64(kind), lane] * unit
        for step in (
            sums[a, lane],
            sums[b, lane],
            sums[c, lane],
            sums[d, lane],
            sums[e, lane],
            sums[f, lane],
            sums[g, lane],
            sums[h, lane],
        ):
            value += step
            passed |= value > bar
        total[np.uint64(2 * lanes + lane)] = value
    if not passed:
        for lane in range(lanes):
            total[np.uint64(lanes + lane)] = total[np.uint64(2 * lanes + lane)]
    return not passed


@vector_inner
def _listed(places: np.ndarray, at: int) -> np.uint64:
    place = places[np.uint64(at)]
    return np.uint64(max(place, ~place))


@vector_inner
def _passes(total: np.ndarray, high: int, low: int, roots: np.ndarray, kind: int, unit: float) -> bool:
    """Whether any resample's difference is above `unit` times its root."""
    passed, scale = False, np.float32(unit)
    for lane in range(roots.shape[1]):
        excess = total[np.uint64(high + lane)] - total[np.uint64(low + lane)]
        passed |= excess > roots[np.uint64(kind), lane] * scale
    return passed


@vector_inner
def _lengths(total: np.ndarray, high: int, low: int, width: int, lanes: int) -> int:
    """Put the length of each resample's summed features at the end of `total`, and say where that is."""
    out = len(total) - lanes
    for lane in range(lanes):
        total[np.uint64(out + lane)] = 0
    for offset in range(0, width, lanes):
        for lane in range(lanes):
            part = total[np.uint64(high + offset + lane)] - total[np.uint64(low + offset + lane)]
            total[np.uint64(out + lane)] += part * part
    for lane in range(lanes):
        total[np.uint64(out + lane)] = np.sqrt(total[np.uint64(out + lane)])
    return out
