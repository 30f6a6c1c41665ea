"""The test of one disk that was chosen before the data were seen."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from gridscan_core.analyses.grids.fitted import Settings, fit_null
from gridscan_core.analyses.grids.region import Region
from gridscan_core.analyses.grids.scan import framed_cells
from gridscan_core.candidates.shapes import DISK, SHAPES, Window
from gridscan_core.checks import choice, number
from gridscan_core.engine.calibrate import JointTest, check_resamples
from gridscan_core.engine.progress import Progress, stage
from gridscan_core.engine.seeds import Rng, Seed
from gridscan_core.errors import InputError
from gridscan_core.scores.windows import Scope

KERNEL = "gaussian", None


@dataclass(frozen=True, eq=False, kw_only=True)
class ProbeResult:
    """What `probe_disk` found.

    Attributes
    ----------
    statistic : float
        The disk's score, in standard deviations above its null, in level or in distribution.
    pvalue : float
        It allows for no search, so it is too small for a disk that was picked for looking odd.
    region : Region
    """

    statistic: float
    pvalue: float
    region: Region
    null_distribution: np.ndarray = field(repr=False)


def probe_disk(
    values: Any,
    center: tuple[int, int],
    radius: float,
    *,
    adjust_for: Any = None,
    baseline: Any = None,
    dependence: Literal["auto", "none"] = "auto",
    n_resamples: int = 999,
    rng: Rng = 0,
    progress: Progress = None,
) -> ProbeResult:
    """Test whether the disk at `center` (row, column), clipped by the border, differs from the rest.

    Parameters
    ----------
    values, adjust_for, baseline, dependence, n_resamples, rng, progress
        As for `scan_lattice`.
    center : (int, int)
    radius : float
        In cells.

    Returns
    -------
    ProbeResult

    Examples
    --------
    >>> import gridscan_core as gs
    >>> probe_disk(gs.simulate_lattice(center=(30, 12)).values, (30, 12), 8).pvalue
    0.001
    """
    cells, before, _ = framed_cells(values, adjust_for, baseline)
    auto, seed = choice("dependence", dependence, ("auto", "none")) == "auto", Seed.of(rng)
    check_resamples(n_resamples)
    reach = number("radius", radius, 0, sum(cells.valid.shape))
    window = Window.named(DISK, center, (reach,), cells.valid.shape, cells.lattice.aspect)
    region = Region.at(window, cells, KERNEL, 1.0)
    if not 2 <= region.size <= len(cells) - 2:
        raise InputError(
            f"This disk holds {region.size:,} of the {len(cells):,} cells that have a value, and the test "
            "needs two inside and two outside. Move the disk or change its radius."
        )
    settings = Settings(Scope(tuple(SHAPES.values()), 2, len(cells) // 2, window.aspect), KERNEL, auto)
    evidence = fit_null(cells, before, settings, seed, progress=stage(progress, 0, 0.1))[0]
    rows, cols = np.nonzero(region.mask)

    def lengths(channels: list[np.ndarray], _: dict) -> np.ndarray:
        return np.array([np.linalg.norm(grids[:, rows, cols].sum(axis=1, dtype=float)) for grids in channels])

    drawn = evidence.resample(
        lengths, 30.0 * region.size, n_resamples, seed.child("draws"), stage(progress, 0.1, 1)
    )
    test = JointTest.of(lengths(evidence.channels(evidence.observed), {}), drawn)
    return ProbeResult(
        statistic=test.statistic,
        pvalue=test.pvalue,
        region=replace(region, pvalue=test.pvalue, inflation=evidence.inflation(region.mask)),
        null_distribution=test.null_distribution,
    )
