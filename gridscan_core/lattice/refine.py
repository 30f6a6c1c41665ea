"""From the search's coarse best window to the best one cell by cell, and how sure its boundary is."""

import numpy as np

from gridscan_core.compiled import kernel
from gridscan_core.inputs.cells import Cells
from gridscan_core.lattice.features import LOCAL, ScanFeatures
from gridscan_core.lattice.search import Sizes, against_belt
from gridscan_core.lattice.windows import BELT, Shape

SHARES = (0.16, 0.08, 0.04, 0.02, 0.01, 0.005, 0.002)  # step sizes, as shares of the window's size


class Surface:
    """One channel's statistic as a function of the window."""

    def __init__(self, cells: Cells, features: ScanFeatures, channel: int, shape: Shape) -> None:
        self.shape, self.valid, self.cells, self.local = shape, cells.valid, len(cells), channel == LOCAL
        values = features.of(channel)
        self._sums = np.zeros((self.valid.shape[0] + 1, self.valid.shape[1], 1 + values.shape[1]), np.float32)
        self._sums[1:, :, 0] = self.valid
        self._sums[1:, :, 1:][self.valid] = values
        np.cumsum(self._sums, axis=0, out=self._sums)

    def __call__(self, windows: np.ndarray, sizes: Sizes) -> tuple[np.ndarray, np.ndarray]:
        """Each window's statistic, 0 where it is not allowed, and its valid cells."""
        counts, sums = self._totals(windows)
        # A disk's centre may not leave the lattice: from far outside it would cut off any straight edge.
        scale = sizes.scale(counts, self.cells) * self.shape.is_on(windows, *self.valid.shape)
        if self.local:
            with_belt, outer = self._totals(self.shape.grown(windows, BELT, 1))
            shares, belt_scale = against_belt(counts, with_belt)
            sums, scale = sums - shares[:, None] * outer, belt_scale * (scale > 0)
        return (sums**2).sum(axis=1) * scale, counts

    def _totals(self, windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        totals = np.empty((len(windows), self._sums.shape[2]))
        _add_runs(self._sums, *self._runs(windows), totals)
        return totals[:, 0], totals[:, 1:]

    def _runs(self, windows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The windows' runs, clipped to the lattice."""
        (rows, cols), (columns, tops, bottoms) = self.valid.shape, self.shape.runs(windows)
        tops = tops.clip(0, rows)
        bottoms = np.where((columns >= 0) & (columns < cols), bottoms.clip(0, rows), tops)
        return columns.clip(0, cols - 1), tops, bottoms

    def climb(self, window: np.ndarray, sizes: Sizes) -> tuple[np.ndarray, float, int]:
        """A window that no neighbour beats, its statistic and its valid cells."""
        best, count = (float(part[0]) for part in self(window[None], sizes))
        near = np.empty(0)
        for share in SHARES:
            # On a small window the finer steps are all one cell, and need not be tried again.
            while not np.array_equal(near, near := self.shape.around(window, share)):
                statistics, counts = self(near, sizes)
                k = int(np.argmax(statistics >= statistics.max() * (1 - 1e-6)))
                if statistics[k] <= best * (1 + 1e-6):
                    break
                window, best, count = near[k], statistics[k], counts[k]
        return window, float(best), int(count)

    def certainty(self, window: np.ndarray, sizes: Sizes, inflation: float) -> np.ndarray:
        """For each cell, the weight of the windows that hold it, if each counts as its likelihood.

        `inflation` is how many cells are worth one independent cell.
        """
        for share in SHARES[::-1]:  # spread the windows until the outermost carry no weight
            near = self.shape.around(window, share, reach=4)
            statistics = self(near, sizes)[0]
            weights = np.exp((statistics - statistics.max()) / (2 * inflation)) * (statistics > 0)
            rim = ((near == near.min(axis=0)) | (near == near.max(axis=0))).any(axis=1)
            if weights[rim].sum() < 0.02 * weights.sum():
                break
        columns, tops, bottoms = self._runs(near)
        steps = np.zeros(self._sums.shape[:2])
        np.add.at(steps, (tops, columns), weights[:, None])
        np.subtract.at(steps, (bottoms, columns), weights[:, None])
        return np.where(self.valid, (steps.cumsum(axis=0)[:-1] / weights.sum()).clip(0, 1), np.nan).astype(
            np.float32
        )


@kernel
def _add_runs(
    sums: np.ndarray, columns: np.ndarray, tops: np.ndarray, bottoms: np.ndarray, totals: np.ndarray
) -> None:
    for w in range(len(columns)):
        for f in range(sums.shape[2]):
            total = 0.0
            for k in range(columns.shape[1]):
                total += sums[bottoms[w, k], columns[w, k], f] - sums[tops[w, k], columns[w, k], f]
            totals[w, f] = total
