"""Least-squares fits of flat or sloping pieces to a series, each in constant time from running sums."""

import numpy as np

from gridscan_core.compiled import kernel

PROBES = 33  # splits tried at once in a stretch; longer stretches are searched by zooming in


class Pieces:
    """A piece runs from row `start` up to, but not including, row `stop`. Both may be arrays."""

    def __init__(self, values: np.ndarray) -> None:
        values = values.reshape(len(values), -1)
        self.size, self.mean = len(values), values.mean(axis=0)
        self.sums, self.moments = np.zeros((2, self.size + 1, values.shape[1]))
        centred = values - self.mean
        self.total = float(np.vdot(centred, centred))
        np.cumsum(centred, axis=0, out=self.sums[1:])
        centred *= np.arange(self.size)[:, None]
        np.cumsum(centred, axis=0, out=self.moments[1:])

    def explained(self, start: np.ndarray | int, stop: np.ndarray | int) -> np.ndarray:
        """The sum of squares that a piece's own mean explains [0], and what a slope adds to it [1]."""
        starts, stops = (np.array(ends, np.int64) for ends in np.broadcast_arrays(start, stop))
        out = np.empty((2, starts.size))
        _explained(self.sums, self.moments, starts.ravel(), stops.ravel(), out)
        return out.reshape(2, *starts.shape)

    def hinge(self, splits: np.ndarray, *, onset: bool) -> np.ndarray:
        """What a ramp explains that starts at each split and runs to the end, or that ends there."""
        n, at = self.size, splits[:, None]
        products = at * self.sums[splits] - self.moments[splits]
        if onset:
            products += self.moments[n] - self.sums[splits]
        k = (n - splits if onset else splits).astype(float)
        return (products**2).sum(axis=1) / (k * (k + 1) * (2 * k + 1) / 6 - (k * (k + 1) / 2) ** 2 / n)

    def bend(self, splits: np.ndarray) -> np.ndarray:
        """What two lines explain that meet at each split."""
        n, k = float(self.size), splits.astype(float)
        line = n * (n * n - 1) / 12
        overlap = k * (k + 1) * (2 * k - 3 * n + 1) / 12  # of the line with a ramp that ends at the split
        products = splits[:, None] * self.sums[splits] - self.moments[splits]
        products -= np.outer(overlap / line, self.moments[-1])
        # The part of the ramp that no line can match, in a form that does not cancel on long series.
        own = k * (k + 1) * (n - k) * (n - k - 1) * (2 * k * (n - k - 1) + n + 1) / (72 * line)
        return (self.moments[-1] ** 2).sum() / line + (products**2).sum(axis=1) / own

    def fitted(self, breaks: list[int], *, sloping: bool) -> np.ndarray:
        edges = np.array([0, *sorted(breaks), self.size])
        counts, sums = np.diff(edges), np.diff(self.sums[edges], axis=0)
        fitted = np.repeat(self.mean + sums / counts[:, None], counts, axis=0)
        if sloping:
            middles, k = (edges[:-1] + edges[1:] - 1) / 2, counts.astype(float)
            slopes = np.diff(self.moments[edges], axis=0) - middles[:, None] * sums
            slopes /= np.maximum(k * (k**2 - 1) / 12, 1e-9)[:, None]
            offsets = np.arange(self.size) - np.repeat(middles, counts)
            fitted += offsets[:, None] * np.repeat(slopes, counts, axis=0)
        return fitted

    def likely_breaks(
        self, shortest: int, *, sloping: bool, least_gain: float = 0, most: int = 1
    ) -> list[tuple[int, float]]:
        """Breaks and their gains, best first, by the seeded binary segmentation of Kovács and others.

        Each is the best split of one of many overlapping stretches, so changes cannot mask one another.
        """
        starts, stops = _seeded_stretches(self.size, max(2 * shortest, self.size // 256))
        splits, gains = self._best_splits(starts, stops, shortest, sloping)
        found: list[tuple[int, float]] = []
        while len(found) < most and gains.max() > least_gain:
            best = gains.argmax()
            found.append((int(splits[best]), float(gains[best])))
            at = splits[best]
            gains[((starts < at) & (at < stops)) | (np.abs(splits - at) < shortest)] = -np.inf
        # Close breaks can knock out every stretch that holds the one between them, so look between them too.
        edges = np.array([0, *sorted(at for at, _ in found), self.size])
        wide = np.diff(edges) >= 2 * shortest
        if len(found) > 1 and wide.any():
            between = zip(
                *self._best_splits(edges[:-1][wide], edges[1:][wide], shortest, sloping), strict=True
            )
            found += [(int(at), float(gain)) for at, gain in between if gain > least_gain]
        return sorted(found, key=lambda pair: -pair[1])[:most]

    def _best_splits(
        self, starts: np.ndarray, stops: np.ndarray, shortest: int, sloping: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        weights, each = np.array([1.0, sloping]), np.arange(len(starts))
        low, high = starts + shortest, stops - shortest
        while True:
            tried = np.rint(np.linspace(low, high, PROBES, axis=1)).astype(np.int64)
            both = self.explained(starts[:, None], tried) + self.explained(tried, stops[:, None])
            gains = both[0] + sloping * both[1]
            best = gains.argmax(axis=1)
            if (high - low).max() < PROBES:
                return tried[each, best], gains[each, best] - weights @ self.explained(starts, stops)
            low, high = tried[each, np.maximum(best - 1, 0)], tried[each, np.minimum(best + 1, PROBES - 1)]


def polynomial(values: np.ndarray, degree: int, times: np.ndarray | None = None) -> np.ndarray:
    """The least-squares polynomial through each column, in `times` or else in even steps."""
    times = np.arange(len(values)) if times is None else times
    basis = np.polynomial.legendre.legvander(np.interp(times, times[[0, -1]], [-1, 1]), degree)
    return basis @ np.linalg.solve(basis.T @ basis, basis.T @ values)


def _seeded_stretches(n: int, shortest: int) -> tuple[np.ndarray, np.ndarray]:
    """The whole, its halves, its quarters and so on, each size at half-overlapping places."""
    starts, stops, parts = [np.array([0])], [np.array([n])], 2
    while n // parts > shortest:
        marks = np.linspace(0, n, 2 * parts + 1).astype(np.int64)
        starts.append(marks[:-2])
        stops.append(marks[2:])
        parts *= 2
    return np.concatenate(starts), np.concatenate(stops)


@kernel
def _explained(
    sums: np.ndarray, moments: np.ndarray, starts: np.ndarray, stops: np.ndarray, out: np.ndarray
) -> None:
    for k in range(len(starts)):
        a, b = starts[k], stops[k]
        level = slope = 0.0
        for j in range(sums.shape[1]):
            total = sums[b, j] - sums[a, j]
            level += total**2
            slope += (moments[b, j] - moments[a, j] - 0.5 * (a + b - 1) * total) ** 2
        n = float(b - a)
        out[0, k], out[1, k] = level / n, 12 * slope / max(n * (n * n - 1), 1.0)
