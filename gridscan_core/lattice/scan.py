"""The recommended analysis of a lattice: a multiscale MMD scan in which each size meets its own null."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

import numpy as np

from gridscan_core.checks import choice, number, whole_number
from gridscan_core.errors import InputError
from gridscan_core.lattice.cells import Cells
from gridscan_core.lattice.features import scan_features
from gridscan_core.lattice.noise import Field, fit_fields, inflation_of, null_model
from gridscan_core.lattice.refine import Surface
from gridscan_core.lattice.region import Region
from gridscan_core.lattice.search import Search, Sizes
from gridscan_core.lattice.windows import SHAPES, Shape
from gridscan_core.resampling import (
    JointTest,
    Progress,
    Rng,
    Seed,
    check_resamples,
    critical_value,
    joint_test,
    report,
    resample,
    stage,
)

ALWAYS_IN_FULL = 10_000  # cells up to which every resample is drawn even when the p-value is plainly large
FEWEST_EFFECTIVE_CELLS = 20
HANDICAPS = np.array(
    [0.0, 0.5, 0.3]
)  # of the level, kernel and whitened channels, in null standard deviations


@dataclass(frozen=True, eq=False, kw_only=True)
class ScanResult:
    """`statistic` is the best window's score, in standard deviations above the null of its size."""

    statistic: float
    pvalue: float
    pvalue_independent: float  # by plain shuffling, which is right only for independent cells
    best: Region  # significant or not
    regions: tuple[Region, ...] = field(repr=False)  # the significant ones: disjoint, strongest first
    decisive: bool  # False where the lattice is so smooth that its hills cannot be told from anomalies
    null_distribution: np.ndarray = field(repr=False)
    alpha: float = field(repr=False)
    cells: Cells = field(repr=False)
    fields: list[Field] | None = field(repr=False)  # the correlation that was allowed for, if any
    more_regions: bool = field(repr=False)  # whether the search stopped at `max_regions`

    @property
    def effective_cells(self) -> float:
        """How many independent cells the lattice is worth."""
        return _effective_cells(self.cells, self.fields)

    def lookalike(self, rng: Rng = 0, *, independent: bool = False) -> np.ndarray:
        """One resample as a lattice: the same values, placed as they might be with no anomaly."""
        null = null_model(self.cells, None if independent else self.fields)
        values = self.cells.lattice.values
        return self.cells.on_grid(
            values[self.cells.valid][null.draw(Seed.of(rng).generator(), 1)[0]].astype(float)
        )


def scan_lattice(
    values: Any,
    *,
    shape: str = "disk",
    kernel: str = "gaussian",
    bandwidth: float | None = None,
    min_size: int = 4,
    max_size: int | None = None,
    max_regions: int = 8,
    alpha: float = 0.05,
    dependence: Literal["auto", "none"] = "auto",
    n_resamples: int = 999,
    rng: Rng = 0,
    progress: Progress = None,
) -> ScanResult:
    """Find regions whose cells differ from the rest in level, spread or shape.

    values       (rows, cols) or (rows, cols, bands), with NaN for missing cells, or a `Lattice`
    shape        "disk" or "rectangle"; either is clipped by the border and by missing cells
    kernel       "gaussian" or "laplacian"
    bandwidth    in the data's units; by default the kernel compares ranks, at their median distance
    min_size     the fewest valid cells in a region
    max_size     the most; by default half of all
    alpha        the accepted chance of reporting a region that is not there
    dependence   "auto" allows for correlation between neighbours where the data show it; "none" shuffles

    >>> import gridscan_core as gs
    >>> gs.scan_lattice(gs.simulate_lattice(effect=2.0, center=(30, 12)).values).best.center
    (30, 12)
    """
    cells = Cells.of(values)
    window = SHAPES[choice("shape", shape, SHAPES)](cells.lattice.aspect)
    choice("dependence", dependence, ("auto", "none"))
    check_resamples(n_resamples, number("alpha", alpha, 0, 1))
    whole_number("max_regions", max_regions, 1)
    least = whole_number("min_size", min_size, 2)
    most = len(cells) // 2 if max_size is None else whole_number("max_size", max_size, least)
    scan = _Scan(cells, window, Sizes(least, most), (kernel, bandwidth))
    if not scan.search.templates:
        raise InputError(
            f"No {shape} of {least} to {most} cells is searched on this lattice. Widen the range of sizes, or try the other shape."
        )

    seed, give_up = Seed.of(rng), max(alpha, 0.1) if len(cells) > ALWAYS_IN_FULL else None
    fields = fit_fields(cells, window, stage(progress, 0, 0.05)) if dependence == "auto" else None
    test = published = scan.test(
        None, n_resamples, seed.child("shuffled"), give_up, stage(progress, 0.05, 0.3 if fields else 0.85)
    )
    if fields:
        test = scan.test(fields, n_resamples, seed.child("correlated"), give_up, stage(progress, 0.3, 0.85))
    best = scan.region(test, fields, alpha)
    regions = [best] if best.pvalue <= alpha else []
    # Each further region is sought, and resampled, among the cells that the stronger ones leave.
    while 0 < len(regions) < max_regions and (rest := scan.without(regions[-1].mask)):
        scan, done = rest, 0.85 + 0.15 * (1 - 0.5 ** (len(regions) - 1))
        count = min(n_resamples, round(10 / alpha) - 1)
        further = scan.test(
            fields, count, seed.child("further", len(regions)), alpha, stage(progress, done, (done + 1) / 2)
        )
        if further.pvalue > alpha:
            break
        regions.append(
            replace(scan.region(further, fields, alpha), pvalue=max(further.pvalue, regions[-1].pvalue))
        )
    report(progress, 1)
    return ScanResult(
        statistic=test.statistic,
        pvalue=test.pvalue,
        pvalue_independent=published.pvalue,
        best=best,
        regions=tuple(regions),
        decisive=not fields or _effective_cells(cells, fields) >= FEWEST_EFFECTIVE_CELLS,
        null_distribution=test.null_distribution,
        alpha=alpha,
        cells=cells,
        fields=fields,
        more_regions=len(regions) == max_regions,
    )


def _effective_cells(cells: Cells, fields: list[Field] | None) -> float:
    return min(
        [len(cells), *(len(cells) / cells.valid.size / field.mean_correlation() for field in fields or [])]
    )


class _Scan:
    """One search of one set of cells."""

    def __init__(self, cells: Cells, shape: Shape, sizes: Sizes, kernel: tuple[str, float | None]) -> None:
        self.cells, self.shape, self.sizes, self.kernel = cells, shape, sizes, kernel
        self.features, self.search = scan_features(cells, *kernel), Search.of(cells.valid, shape, sizes)
        self.peaks, self.windows = self.search.observe(self.features)

    def without(self, mask: np.ndarray) -> "_Scan | None":
        rest = self.cells.without(mask)
        if not rest.testable:
            return None
        scan = _Scan(
            rest, self.shape, replace(self.sizes, most=min(self.sizes.most, len(rest) // 2)), self.kernel
        )
        return scan if scan.search.templates else None

    def test(
        self, fields: list[Field] | None, count: int, seed: Seed, give_up: float | None, progress: Progress
    ) -> JointTest:
        null, cost = (
            null_model(self.cells, fields),
            self.search.cost(self.features) + 20 * len(self.cells) * len(fields or []),
        )
        measure = partial(self.search.peaks, self.features)
        return joint_test(
            self.peaks,
            lambda more, part, step: resample(measure, null, more, part, cost=cost, progress=step),
            count,
            seed,
            handicap=HANDICAPS,
            give_up_above=give_up,
            progress=progress,
        )

    def region(self, test: JointTest, fields: list[Field] | None, alpha: float) -> Region:
        """The best window, moved and resized cell by cell."""
        size, channel = np.unravel_index(test.scores.argmax(), test.scores.shape)
        surface = Surface(self.cells, self.features.values, self.features.weights[channel], self.shape)
        start, sizes = self.windows[size, channel], self.sizes
        window, statistic, count = surface.climb(start, sizes)
        # Among correlated cells the climb can leave a surprising small region for a large, ordinary hill.
        nearest = np.abs(np.log(self.search.areas / max(count, 1))).argmin()
        if test.score_of(np.sqrt(statistic), (nearest, channel)) < min(
            0.8 * test.statistic, critical_value(test.null_distribution, alpha)
        ):
            sizes = replace(sizes, most=min(sizes.most, int(1.5 * self.search.areas[size])))
            window = surface.climb(start, sizes)[0]
        region = Region.of(self.shape, window, self.cells, pvalue=test.pvalue, kernel=self.kernel)
        inflation = inflation_of(region.mask, self.cells.valid, fields)
        return replace(
            region,
            inflation=inflation,
            _certainty=partial(
                _certainty, self.cells, self.kernel, int(channel), self.shape, window, sizes, inflation
            ),
        )


def _certainty(
    cells: Cells,
    kernel: tuple[str, float | None],
    channel: int,
    shape: Shape,
    window: np.ndarray,
    sizes: Sizes,
    inflation: float,
) -> np.ndarray:
    """Made afresh when asked for, so that a result does not hold the features of every cell."""
    features = scan_features(cells, *kernel)
    return Surface(cells, features.values, features.weights[channel], shape).certainty(
        window, sizes, inflation
    )
