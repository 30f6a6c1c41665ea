"""The classical comparator for lattices: the likelihood scan for a disk of normal cells with another mean."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gridscan_core.candidates.shapes import DISK
from gridscan_core.engine.calibrate import check_resamples, pvalue, resample
from gridscan_core.engine.progress import Progress
from gridscan_core.engine.seeds import Rng, Seed
from gridscan_core.errors import InputError
from gridscan_core.inputs.cells import Cells
from gridscan_core.scaling import sphered, standardized
from gridscan_core.scores.windows import Scope, WindowNet

FEWEST_CELLS = 4  # in a disk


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

    Parameters
    ----------
    values : array or Lattice
        The cells, with NaN where one is missing.
    n_resamples : int
        How many resamples a p-value rests on.
    rng : int or numpy.random.Generator
        The source of the random draws.
    progress : callable, optional
        Told the share of the work that is done. Raising from it stops the work.

    Returns
    -------
    GaussianScanResult
        The statistic and its p-value.

    Examples
    --------
    >>> import gridscan_core as gs
    >>> gs.gaussian_scan_test(gs.simulate_lattice(effect=2.0).values, n_resamples=99).pvalue
    0.01
    """
    check_resamples(n_resamples)
    cells = Cells.of(values)
    windows = WindowNet.of(
        cells.valid, Scope((DISK,), FEWEST_CELLS, len(cells) // 2, cells.lattice.aspect), exact=True
    )
    if not windows.fits.any():
        raise InputError(f"No disk of {FEWEST_CELLS} cells fits in half of this lattice. Use a larger one.")
    observed = sphered(standardized(cells.values))

    def grids(values: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(np.moveaxis(cells.on_grid(values, 0), 2, 0), np.float32)

    def measure(samples: np.ndarray) -> np.ndarray:
        return np.array([windows.roots(windows.sums(grids(sample))).max() for sample in samples])

    null, cost = _NormalCells(observed.shape), windows.cost(observed.shape[1]) + 30 * observed.size
    simulated = resample(measure, null, n_resamples, Seed.of(rng), cost=cost, progress=progress)
    peaks = windows.peaks(grids(observed))
    best = windows.window(peaks, int(peaks.roots.argmax()))
    return GaussianScanResult(
        statistic=float(_log_ratio(peaks.roots.max(), len(cells))),
        pvalue=pvalue(peaks.roots.max(), simulated),
        center=(best.row, best.col),
        radius=float(best.size[0]),
        null_distribution=_log_ratio(simulated, len(cells)),
    )


@dataclass(frozen=True)
class _NormalCells:
    """The ratio is unchanged by any linear map of the bands, so standard normal cells stand for all."""

    shape: tuple[int, ...]

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        return np.array([sphered(rng.standard_normal(self.shape)) for _ in range(count)])


def _log_ratio(peaks: np.ndarray, cells: int) -> np.ndarray:
    """A squared peak, over the number of cells, is the share of the scatter that its disk explains."""
    return -cells / 2 * np.log1p(-np.minimum(np.square(peaks, dtype=float) / cells, 1 - 1e-7))
