"""The classical comparator for lattices: the likelihood scan for a disk of normal cells with another mean."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gridscan_core.engine.calibrate import check_resamples, pvalue, resample
from gridscan_core.engine.progress import Progress
from gridscan_core.engine.seeds import Rng, Seed
from gridscan_core.errors import InputError
from gridscan_core.inputs.cells import Cells
from gridscan_core.lattice.features import LEVEL, ScanFeatures
from gridscan_core.lattice.search import Search, Sizes
from gridscan_core.lattice.windows import Disk
from gridscan_core.scaling import sphered, standardized

FEWEST_CELLS = 4  # in a disk, as in `scan_lattice`


@dataclass(frozen=True, eq=False, kw_only=True)
class GaussianScanResult:
    statistic: float  # the largest log-likelihood ratio
    pvalue: float
    center: tuple[int, int]
    radius: float
    null_distribution: np.ndarray = field(repr=False)


def gaussian_scan_test(
    values: Any, *, n_resamples: int = 999, rng: Rng = 0, progress: Progress = None
) -> GaussianScanResult:
    """Test for a disk with another mean, *assuming independent normal cells* of one unknown variance.

    It searches the disks that `scan_lattice` does, and takes its p-value from simulated normal lattices. On
    heavy tails or correlated cells it raises false alarms: it is here to be compared with.

    >>> import gridscan_core as gs
    >>> gs.gaussian_scan_test(gs.simulate_lattice(effect=2.0).values, n_resamples=99).pvalue
    0.01
    """
    check_resamples(n_resamples)
    cells = Cells.of(values)
    search = Search.of(cells.valid, Disk(cells.lattice.aspect), Sizes(FEWEST_CELLS, len(cells) // 2))
    if not search.templates:
        raise InputError(f"No disk of {FEWEST_CELLS} cells fits in half of this lattice. Use a larger one.")
    observed = _features(sphered(standardized(cells.values)))
    peaks, windows = (part[:, LEVEL] for part in search.observe(observed))

    def measure(samples: np.ndarray) -> np.ndarray:
        own_cells = np.arange(len(samples) * len(cells), dtype=np.int32).reshape(len(samples), -1)
        return search.peaks(_features(np.concatenate(samples)), own_cells)[..., LEVEL].max(axis=1)

    null, cost = _NormalCells(observed.values.shape), search.cost(observed) + 30 * observed.values.size
    simulated = resample(measure, null, n_resamples, Seed.of(rng), cost=cost, progress=progress)
    row, col, radius = windows[peaks.argmax()]
    return GaussianScanResult(
        statistic=float(_log_ratio(peaks.max(), len(cells))),
        pvalue=pvalue(peaks.max(), simulated),
        center=(int(row), int(col)),
        radius=float(radius),
        null_distribution=_log_ratio(simulated, len(cells)),
    )


@dataclass(frozen=True)
class _NormalCells:
    """The ratio is unchanged by any linear map of the bands, so standard normal cells stand for all."""

    shape: tuple[int, ...]

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        return np.array([sphered(rng.standard_normal(self.shape)) for _ in range(count)])


def _features(values: np.ndarray) -> ScanFeatures:
    return ScanFeatures(np.ascontiguousarray(values, np.float32), values.shape[1])


def _log_ratio(peaks: np.ndarray, cells: int) -> np.ndarray:
    """A squared peak, over the number of cells, is the share of the scatter that its disk explains."""
    return -cells / 2 * np.log1p(-np.minimum(np.square(peaks, dtype=float) / cells, 1 - 1e-7))
