"""Windows on a map: a centre's nearest places, by a distance that is stretched for an ellipse."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from gridscan_core.compiled import kernel
from gridscan_core.ground import Ground, stretch

# Each shape's aspect, and the angle of its longer axis. Thinner ellipses need more angles to miss nothing.
SHAPES = ((1, 0), *((2, angle) for angle in range(0, 180, 45)), *((4, angle) for angle in range(0, 180, 30)))
FAMILIES = {"any": range(len(SHAPES)), "disk": range(1), "ellipse": range(1, len(SHAPES))}
# In the net, a window holds at least so many centres of windows of its size. Ellipses overlap more.
DISK_CENTERS, ELLIPSE_CENTERS = 32, 10
GROWTH = 1.1  # from one size of the net to the next
SMALLEST_ELLIPSE = 4  # places; fewer have no shape to speak of
TIED = 1e-9  # squared distances that differ by less than this share are equal but for rounding
PLACE_BITS = 15  # a place's number fits into the last bits of a distance, and into an int16
SORTED_AT_ONCE = 250_000  # distances, which then stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Windows:
    """A list of places for each centre and shape, nearest first. A window is the start of a list.

    A place at which no window ends, as when the next is just as near, is written as its complement, ~place.
    """

    places: np.ndarray  # int16: the lists, end to end
    starts: np.ndarray
    stops: np.ndarray
    centers: np.ndarray
    shapes: np.ndarray  # positions in SHAPES

    def __len__(self) -> int:
        return len(self.centers)

    @property
    def steps(self) -> int:
        """How many places all the lists hold, which is what a scan costs."""
        return int((self.stops - self.starts).sum())

    def members(self, row: int, size: int) -> np.ndarray:
        listed = self.places[self.starts[row] : self.starts[row] + size].astype(np.int64)
        return np.where(listed < 0, ~listed, listed)

    def avoiding(self, taken: np.ndarray) -> Windows:
        """Only the windows that hold no place where `taken` is true."""
        return replace(self, stops=_first_taken(self.places, self.starts, self.stops, taken))


@dataclass(frozen=True, eq=False)
class Neighbourhoods:
    """Makes windows whose `weights` sum to at most `share` of all."""

    ground: Ground
    weights: np.ndarray
    share: float

    def every(self, shapes: Sequence[int]) -> Windows:
        """Every disk about every place, as Kulldorff's scan has them, and the net of the other shapes."""
        count = len(self.weights)
        parts = [(0, np.arange(count), count, 1.0)] * (0 in shapes)
        return self._windows([*parts, *self._net(shape for shape in shapes if shape)])

    def net(self, shapes: Sequence[int]) -> Windows:
        """Fewer centres for larger windows, so that any window is much like one of these."""
        return self._windows(list(self._net(shapes)))

    def around(self, centers: np.ndarray, shapes: Sequence[int], most: int) -> Windows:
        """Every window of up to `most` places about each of `centers`."""
        return self._windows([(shape, centers, min(most, len(self.weights)), 1.0) for shape in shapes])

    def _net(self, shapes: Iterable[int]) -> Iterator[tuple[int, np.ndarray, int, float]]:
        for shape in shapes:
            sizes = np.minimum(
                self.ground.strides * (ELLIPSE_CENTERS if shape else DISK_CENTERS), len(self.weights)
            )
            for size in np.unique(sizes).tolist():
                yield shape, np.flatnonzero(sizes == size), size, GROWTH

    def _windows(self, parts: list[tuple[int, np.ndarray, int, float]]) -> Windows:
        # Room for the longest lists that could be. What is never written to takes no memory.
        places = np.empty(sum(len(centers) * size for _, centers, size, _ in parts), np.int16)
        limit, ends = self.share * self.weights.sum() * (1 + 1e-12), [np.zeros(1, np.int64)]
        for shape, centers, size, growth in parts:
            points = self.ground.plane @ stretch(*SHAPES[shape]) if shape else self.ground.points
            least = SMALLEST_ELLIPSE if shape else 1
            for keys in _nearest(points, centers, size):
                ends.append(_list(keys, self.weights, limit, least, size, growth, places, ends[-1][-1]))
        edges = np.concatenate(ends)
        centers = np.concatenate([centers for _, centers, *_ in parts])
        shapes = np.concatenate([np.full(len(centers), shape) for shape, centers, *_ in parts])
        return Windows(places[: edges[-1]], edges[:-1], edges[1:], centers, shapes)


def _nearest(points: np.ndarray, centers: np.ndarray, size: int) -> Iterator[np.ndarray]:
    """For a few centres at once, over `size` squared distances in order, with the place in the last bits.

    Sorting such keys is several times faster than sorting places by their distances.
    """
    tree = KDTree(points) if 30 * size < len(points) else None  # which pays only for short lists
    together = max(SORTED_AT_ONCE // (size if tree else len(points)), 1)
    for start in range(0, len(centers), together):
        origins = points[centers[start : start + together]]
        if tree:
            distances, places = tree.query(origins, size + 1)
            distances **= 2
        else:
            distances, places = cdist(origins, points, "sqeuclidean"), np.arange(len(points))
        keys = distances.view(np.int64)
        keys &= -1 << PLACE_BITS
        keys |= places
        keys.sort(axis=1)
        yield keys


@kernel
def _list(
    keys: np.ndarray,
    weights: np.ndarray,
    limit: float,
    least: int,
    most: int,
    growth: float,
    out: np.ndarray,
    end: int,
) -> np.ndarray:
    """Write a list for each row of `keys` into `out` from `end` on, and return where each stops."""
    stops, distances, mask = np.empty(len(keys), np.int64), keys.view(np.float64), (1 << PLACE_BITS) - 1
    for row in range(len(keys)):
        start, weight, due = end, 0.0, least
        for k in range(most):
            place = keys[row, k] & mask
            weight += weights[place]
            if weight > limit:
                break
            out[start + k] = ~place
            if k + 1 == keys.shape[1] or distances[row, k + 1] > distances[row, k] * (1 + TIED) + 1e-300:
                if k + 1 >= least:
                    end = start + k + 1
                if k + 1 >= due:
                    out[start + k], due = place, int((k + 1) * growth)
        if end > start:  # the largest window is always kept
            out[end - 1] = keys[row, end - 1 - start] & mask
        stops[row] = end
    return stops


@kernel
def _first_taken(places: np.ndarray, starts: np.ndarray, stops: np.ndarray, taken: np.ndarray) -> np.ndarray:
    firsts = starts.copy()
    for row in range(len(starts)):
        while firsts[row] < stops[row] and not taken[max(places[firsts[row]], ~places[firsts[row]])]:
            firsts[row] += 1
    return firsts
