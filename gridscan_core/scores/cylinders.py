"""The best cylinder of each class, in many resamples at once.

A window grows by one place at a time, so its sums cost one addition each. Resamples lie side by side in
memory and share that pass. No logarithm is taken unless a cylinder's sum, in some resample, passes a bound
below which it cannot beat that resample's best. For Kulldorff's ratio, a sum that falls well short
is not even looked at again until the places added since could have made up the difference.
"""

from dataclasses import dataclass, field

import numpy as np

from gridscan_core.candidates.nearest import Windows
from gridscan_core.compiled import vector_inner, vector_kernel
from gridscan_core.scores.ratios import KULLDORFF, MMD, Score, harmless_unit, ratio

LEAP = 8  # places that are added at one go, where there is no time
CACHE_LINE = 16  # float32 numbers


@dataclass(frozen=True, eq=False)
class Cylinders:
    """Every window with every run of periods. A cylinder's class is the sum of its row's, size's and run's."""

    windows: Windows
    runs: np.ndarray
    row_class: np.ndarray
    size_class: np.ndarray  # by the number of places
    run_class: np.ndarray

    @classmethod
    def by_row(cls, windows: Windows, runs: np.ndarray, row_class: np.ndarray | None = None) -> "Cylinders":
        """Classes that go by the window's list alone. By default each list is a class."""
        rows = np.arange(len(windows)) if row_class is None else row_class
        sizes = np.zeros((windows.stops - windows.starts).max() + 1, np.int64)
        return cls(windows, runs, rows, sizes, np.zeros(len(runs), np.int64))

    @property
    def classes(self) -> int:
        return int(self.row_class.max() + self.size_class.max() + self.run_class.max() + 1)

    def best(
        self, values: np.ndarray, margins: np.ndarray, score: Score, norms: np.ndarray | None = None
    ) -> "Best":
        """Scan `values`, of shape (features, resamples, places, periods).

        `margins`, of shape (2, places, periods), are summed alongside. For Kulldorff's ratio they are the
        expected cases and the trials. Otherwise they are the information and its product form. A cylinder
        with a share φ of its window's product form has the variance φ² a + φ (1 − φ) b, where a and b are
        the window's `norms`.
        """
        features, resamples, places, periods = values.shape
        sums = _aligned_zeros((places, periods, features, resamples))  # up to the end of each period
        np.multiply(values.transpose(2, 3, 0, 1), score.sign, out=sums, casting="unsafe")
        for period in range(1, periods):
            sums[:, period] += sums[:, period - 1]
        margins = margins.cumsum(axis=2).transpose(1, 2, 0).reshape(places, -1)
        ratios = np.zeros((self.classes, resamples))
        where = np.zeros((self.classes, resamples, 3), np.int64)
        windows = self.windows
        _scan(
            (windows.places, windows.starts, windows.stops, self.row_class, self.size_class),
            np.ascontiguousarray(np.column_stack([self.runs, self.run_class])),
            sums.reshape(places, -1),
            np.ascontiguousarray(margins),
            np.zeros((0, 2), np.float32) if norms is None else norms,
            Score(score.kind, *map(float, score[1:])),
            _aligned_zeros(((periods + 2) * features * resamples,)),
            ratios,
            where,
        )
        return Best(ratios.T, *np.ascontiguousarray(where.T))

    def sums(self, best: "Best", values: np.ndarray) -> np.ndarray:
        """The sum of `values`, of shape (resamples or 1, places, periods), in each of the `best` cylinders."""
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


def _aligned_zeros(shape: tuple[int, ...]) -> np.ndarray:
    """Zeros that start at a cache line. Vectors that straddle two lines are several times slower to add to."""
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
    sums: np.ndarray,
    margins: np.ndarray,
    norms: np.ndarray,
    score: Score,
    total: np.ndarray,
    ratios: np.ndarray,
    where: np.ndarray,
) -> None:
    """`total` and `margin` hold the window's sums up to the end of each period, after a row of zeros."""
    places, starts, stops, row_class, size_class = lists
    periods, lanes = margins.shape[1] // 2, ratios.shape[1]
    width = sums.shape[1] // periods
    leaps, lazy = score.kind == KULLDORFF and periods == 1, score.kind == KULLDORFF and periods > 1
    margin, room = np.empty(2 * periods + 2), np.empty(len(runs), np.float32)
    # Of the best ratios so far: their square roots, and the least and greatest in each class.
    roots, extremes = np.zeros(ratios.shape, np.float32), np.zeros((len(ratios), 2))
    rises = np.empty((len(sums) * lazy, len(runs)), np.float32)
    _rises(sums, runs, lanes, total, rises)
    for row in range(len(starts)):
        total[:], margin[:], room[:] = 0, 0, -1
        added = retry = starts[row]
        while True:
            if leaps and added >= retry:
                kind = row_class[row]
                while added + LEAP <= stops[row]:
                    unit = harmless_unit(score, extremes[kind, 1], margin[2], margin[3])
                    if not _leap(total, sums, places, added, roots, kind, np.float32(unit)):
                        break
                    for at in range(added, added + LEAP):
                        margin[2] += margins[_listed(places, at), 0]
                        margin[3] += margins[_listed(places, at), 1]
                    added += LEAP
                retry = added + LEAP
            at = _next_window(places, added, stops[row], rises, room)
            if at == stops[row]:
                break
            _add(total, width, sums, places, added, at)
            _add(margin, 2, margins, places, added, at)
            added, size = at + 1, at + 1 - starts[row]
            for run in range(len(runs)):
                if room[run] >= 0:
                    continue
                start, stop = runs[run, 0], runs[run, 1]
                first, second = (
                    margin[2 * stop] - margin[2 * start],
                    margin[2 * stop + 1] - margin[2 * start + 1],
                )
                if first < 1e-12:
                    continue
                kind = row_class[row] + size_class[size] + runs[run, 2]
                high, low = stop * width, start * width
                if score.kind == KULLDORFF:
                    unit = harmless_unit(score, extremes[kind, 1], first, second)
                elif score.kind == MMD:
                    unit = np.sqrt(2 * first * max(1 - first / score.first, 1e-9))
                    high, low = _lengths(total, high, low, width, lanes), 0
                else:
                    share = second / margin[2 * periods + 1]
                    variance = share * (share * norms[at, 0] + (1 - share) * norms[at, 1])
                    unit = np.sqrt(2 * max(variance, 1e-30) * first / second)
                left = _least_room(total, high, low, roots, kind, np.float32(unit))
                if left >= 0:
                    room[run] = left if lazy else -1
                elif ratio(score, _largest(total, high, low, lanes), first, second, unit) > extremes[kind, 0]:
                    for lane in range(lanes):
                        excess = total[high + lane] - total[low + lane]
                        if excess > roots[kind, lane] * unit:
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
def _note_extremes(ratios: np.ndarray, kind: int, out: np.ndarray) -> None:
    least, most = np.inf, 0.0
    for lane in range(ratios.shape[1]):
        least, most = min(least, ratios[kind, lane]), max(most, ratios[kind, lane])
    out[kind, 0], out[kind, 1] = least, most


# Unsigned positions spare the test for a negative index, which would keep the loops from being vectorised.
@vector_inner
def _rises(sums: np.ndarray, runs: np.ndarray, lanes: int, scratch: np.ndarray, out: np.ndarray) -> None:
    """The most that each place adds to each run, in any resample."""
    for place in range(len(out)):
        for k in range(sums.shape[1]):
            scratch[np.uint64(lanes + k)] = sums[place, k]
        for run in range(len(runs)):
            out[place, run] = _largest(scratch, runs[run, 1] * lanes, runs[run, 0] * lanes, lanes)


@vector_inner
def _next_window(places: np.ndarray, start: int, stop: int, rises: np.ndarray, room: np.ndarray) -> int:
    """Where the next window ends, or else `stop`. The places on the way use up each run's `room`."""
    for at in range(start, stop):
        place = _listed(places, at)
        for run in range(len(room) if len(rises) else 0):
            room[run] -= rises[place, run]
        if places[at] >= 0:
            return at
    return stop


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
def _largest(total: np.ndarray, high: int, low: int, lanes: int) -> float:
    """The largest difference, or 0. The bits of positive floats keep their order as integers, which vectorise."""
    top = np.int32(0)
    for lane in range(lanes):
        excess = np.float32(total[np.uint64(high + lane)] - total[np.uint64(low + lane)])
        top = np.int32(max(np.int32(top), excess.view(np.int32)))
    return float(np.int32(top).view(np.float32))


@vector_inner
def _least_room(total: np.ndarray, high: int, low: int, roots: np.ndarray, kind: int, unit: float) -> float:
    """By how much every resample's difference is below `unit` times its root; negative if one is not."""
    least = np.int32(2**30 + 2**29)
    for lane in range(roots.shape[1]):
        excess = total[np.uint64(high + lane)] - total[np.uint64(low + lane)]
        room = np.float32(roots[np.uint64(kind), lane] * unit - excess)
        least = np.int32(min(np.int32(least), room.view(np.int32)))
    return float(np.int32(least).view(np.float32))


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
