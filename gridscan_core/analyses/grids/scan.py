"""The recommended analysis of a lattice."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np

from gridscan_core.analyses.grids.fitted import Settings, fit_null
from gridscan_core.analyses.grids.region import Region
from gridscan_core.analyses.grids.result import GridAllowance, ScanResult
from gridscan_core.analyses.grids.search import GridSearch, ResampledNull
from gridscan_core.candidates.shapes import SHAPES
from gridscan_core.checks import choice, number, whole_number
from gridscan_core.engine.calibrate import check_resamples
from gridscan_core.engine.progress import Progress, report, stage
from gridscan_core.engine.seeds import Rng, Seed
from gridscan_core.engine.select import select
from gridscan_core.errors import InputError
from gridscan_core.inputs.causes import adjusted_cells
from gridscan_core.inputs.cells import Cells
from gridscan_core.nulls.grids.border import constant_border
from gridscan_core.scaling import normal_scores
from gridscan_core.scores.kernels import KERNELS
from gridscan_core.scores.windows import Scope

FEWEST_CORRELATED = 40  # cells from which an autoregression can be trusted


def scan_lattice(
    values: Any,
    *,
    shape: str = "any",
    adjust_for: Any = None,
    baseline: Any = None,
    kernel: str = "gaussian",
    bandwidth: float | None = None,
    min_size: int = 2,
    max_size: int | None = None,
    max_regions: int = 8,
    alpha: float = 0.05,
    dependence: Literal["auto", "none"] = "auto",
    n_resamples: int = 999,
    rng: Rng = 0,
    progress: Progress = None,
) -> ScanResult:
    """Find regions whose cells differ from the rest in level, spread or shape.

    Parameters
    ----------
    values : array_like or Lattice
        (rows, cols) or (rows, cols, bands), with NaN for missing cells.
    shape : {"any", "disk", "rectangle", "ellipse", "line", "ring"}
        "any" tries them all under one p-value, and draws each region's outline freely. With one shape, each
        region is a window of that shape, clipped by the border and by missing cells.
    adjust_for : str, list of str, array_like or dict, optional
        Known causes, which are allowed for and not tested: names of bands, or grids of amounts or labels,
        alone or by name. The covariates that a `Lattice` was read with always count.
    baseline : array_like or Lattice, optional
        The same cells at an earlier time. Only what differs from it is then a finding.
    kernel : {"gaussian", "laplacian"}
    bandwidth : float, optional
        In the data's units. By default it is the median distance between cells.
    min_size, max_size : int, optional
        The fewest and the most valid cells in a region; by default up to half of all.
    max_regions : int
        The most regions to report.
    alpha : float
        The accepted chance of reporting a region that is not there.
    dependence : {"auto", "none"}
        "auto" allows for patterns, correlation and patchy spread where the data show them. "none" shuffles
        the cells, which is exact if they are independent.
    n_resamples : int
    rng : int, numpy.random.Generator or None
    progress : callable, optional
        Is given the share that is done.

    Returns
    -------
    ScanResult

    References
    ----------
    Zou, Liang and Poor, "Nonparametric detection of an anomalous disk over a two-dimensional lattice
    network".

    Examples
    --------
    >>> import gridscan_core as gs
    >>> scan = gs.scan_lattice(gs.simulate_lattice(effect=2.0, center=(30, 12)).values)
    >>> scan.best.center, scan.best.shape
    ((30, 12), 'disk')
    """
    cells, before, border = framed_cells(values, adjust_for, baseline)
    shapes = tuple(SHAPES.values()) if choice("shape", shape, ["any", *SHAPES]) == "any" else (SHAPES[shape],)
    check_resamples(n_resamples, number("alpha", alpha, 0, 1))
    whole_number("max_regions", max_regions, 1)
    least = whole_number("min_size", min_size, 2)
    most = len(cells) // 2 if max_size is None else whole_number("max_size", max_size, least)
    settings = Settings(
        Scope(shapes, least, most, cells.lattice.aspect),
        (choice("kernel", kernel, KERNELS), None if bandwidth is None else number("bandwidth", bandwidth, 0)),
        choice("dependence", dependence, ("auto", "none")) == "auto",
    )
    seed = Seed.of(rng)

    def begin(settings: Settings, progress: Progress) -> GridSearch:
        evidence, suspects = fit_null(cells, before, settings, seed, progress=progress)
        null = ResampledNull.of(evidence, settings.scope, seed)
        return GridSearch(
            cells, before, settings, n_resamples, alpha, max_regions, seed, null, evidence, suspects
        )

    search = begin(settings, stage(progress, 0, 0.1))
    if not search.null.windows[0].fits.any():
        raise InputError(
            f"No {'window' if shape == 'any' else shape} of {least} to {most} cells is searched on this "
            "lattice. Widen the range of sizes, or try another shape."
        )
    selection = select(search, alpha, seed.child("rounds"), stage(progress, 0.1, 0.9))
    test, regions = selection.first, selection.search.regions
    shown = regions or (search.best(test, test.pvalue)[0],)
    allowance, independent = GridAllowance.of(cells, before, search.evidence, regions), test.pvalue
    if allowance.patterns or allowance.patchy or search.evidence.correlated:
        independent = 1 / (n_resamples + 1)
        if (
            before is not None
            or cells.lattice.covariates
            or n_resamples * _shuffled_bound(cells, shown[0]) > 1e-3
        ):
            shuffled = begin(replace(settings, auto=False), None)
            independent = shuffled.test(
                seed.child("shuffled"), max(alpha, 0.1), stage(progress, 0.9, 1)
            ).pvalue
    shown = tuple(_adjusted(region, cells, allowance) for region in shown)
    report(progress, 1)
    return ScanResult(
        statistic=test.statistic,
        pvalue=test.pvalue,
        pvalue_independent=independent,
        best=shown[0],
        regions=shown if regions else (),
        decisive=not search.evidence.correlated or len(cells) >= FEWEST_CORRELATED,
        correlated=search.evidence.correlated,
        null_distribution=test.null_distribution,
        alpha=alpha,
        cells=cells,
        border=border,
        baseline=before is not None,
        more_regions=len(regions) == max_regions,
        allowance=allowance,
    )


def framed_cells(values: Any, adjust_for: Any, baseline: Any) -> tuple[Cells, np.ndarray | None, np.ndarray]:
    """The cells inside any constant border, their baseline, and that border."""
    cells, before = adjusted_cells(values, adjust_for, baseline)
    border = constant_border(cells)
    return cells.without(border), None if before is None else before[~border[cells.valid]], border


def _adjusted(region: Region, cells: Cells, allowance: GridAllowance) -> Region:
    """The region, to be described by values from which the background's ups and downs are taken."""
    swings = np.nan_to_num(allowance.background - allowance.background.mean(axis=0))
    if not np.ptp(swings, axis=0).any():
        return region
    return replace(region, adjusted=region.among.values - swings[region.among.valid[cells.valid]])


def _shuffled_bound(cells: Cells, region: Region) -> float:
    """A bound on the chance that shuffled cells give any window a level as far out as the region's.

    It is Bernstein's inequality, which Hoeffding showed to hold without replacement, times the windows.
    """
    if cells.is_class.all():
        return 1.0
    scores = normal_scores(cells.values[:, ~cells.is_class])
    total = np.abs(scores[region.mask[cells.valid]].sum(axis=0))
    room = region.size * scores.var(axis=0) + np.abs(scores).max(axis=0) * total / 3
    return float(2 * len(total) * len(cells) ** 2 * np.exp(-np.max(total**2 / (2 * room + 1e-30))))
