"""The recommended analysis of a lattice: a multiscale MMD scan in which each size meets its own null."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from gridscan_core.checks import choice, number, whole_number
from gridscan_core.engine.calibrate import check_resamples
from gridscan_core.engine.progress import Progress, report, stage
from gridscan_core.engine.seeds import Rng, Seed
from gridscan_core.errors import InputError
from gridscan_core.inputs.cells import Cells
from gridscan_core.lattice.findings import Findings
from gridscan_core.lattice.noise import Field, Noise, Patch, null_model
from gridscan_core.lattice.region import Region
from gridscan_core.lattice.scanner import Candidate, Scanner, Settings
from gridscan_core.lattice.search import Sizes
from gridscan_core.lattice.thinning import fit_thinned
from gridscan_core.lattice.windows import SHAPES

ALWAYS_IN_FULL = 10_000  # cells up to which every resample is drawn even when the p-value is plainly large
FEWEST_EFFECTIVE_CELLS = 25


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
    noise: Noise | None = field(repr=False)  # the correlation that was allowed for, if any
    more_regions: bool = field(repr=False)  # whether the search stopped at `max_regions`
    step: int = field(repr=False, default=1)  # above 1, a smooth picture was searched at every few cells

    @property
    def effective_cells(self) -> float:
        """How many independent cells the lattice is worth."""
        return self.noise.effective_cells if self.noise else len(self.cells)

    @property
    def fields(self) -> list[Field] | None:
        """The Gaussian fields that lay out whole cells as correlated as these; None for independent cells."""
        if self.noise is None:
            return None
        return [part.magnified(self.step, self.cells.valid.shape) for part in self.noise.joint_fields]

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
    max_regions  the most regions to report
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
    settings = Settings(window, Sizes(least, most), (kernel, bandwidth), alpha)
    step, noise = 1, None
    if dependence == "auto":
        step, noise = fit_thinned(cells, window, settings.sizes, stage(progress, 0, 0.05))
    scanner = Scanner(cells.thinned(step), settings.thinned(step), noise)
    if not scanner.search.templates:
        raise InputError(
            f"No {shape} of {least} to {most} cells is searched on this lattice. "
            "Widen the range of sizes, or try the other shape."
        )

    seed, give_up = Seed.of(rng), max(alpha, 0.1) if len(cells) > ALWAYS_IN_FULL else None
    name = "correlated" if noise else "shuffled"
    test = scanner.test(n_resamples, seed.child(name), give_up, stage(progress, 0.05, 0.75))
    independent = test.pvalue
    if noise:
        independent = _shuffled_pvalue(scanner, n_resamples, seed, give_up, stage(progress, 0.75, 0.8))
    findings, best = Findings(cells, step, settings), scanner.best(test)
    findings.add(scanner, best)
    decisive = _is_decisive(scanner, best)
    del scanner  # on a large lattice there is no room for two
    significant = test.pvalue <= alpha
    if significant:
        findings.add_further(noise, max_regions, n_resamples, seed.child("further"), stage(progress, 0.8, 1))
    report(progress, 1)
    return ScanResult(
        statistic=test.statistic,
        pvalue=test.pvalue,
        pvalue_independent=independent,
        best=findings.regions[0],
        regions=tuple(findings.regions) if significant else (),
        decisive=decisive,
        null_distribution=test.null_distribution,
        alpha=alpha,
        cells=cells,
        noise=noise,
        more_regions=significant and len(findings.regions) == max_regions,
        step=step,
    )


def _shuffled_pvalue(
    scanner: Scanner, count: int, seed: Seed, give_up: float | None, progress: Progress
) -> float:
    if count * scanner.shuffled_bound() < 1e-3:  # no shuffle would come near, so none is drawn
        return 1 / (count + 1)
    shuffled = Scanner(scanner.cells, scanner.settings, None)
    return shuffled.test(count, seed.child("shuffled"), give_up, progress).pvalue


def _is_decisive(scanner: Scanner, best: Candidate) -> bool:
    """A few hills are too few to judge one more by, but no hill has a cliff all round it."""
    noise = scanner.noise
    if noise is None or noise.effective_cells >= FEWEST_EFFECTIVE_CELLS:
        return True
    patch = Patch.of(scanner.cells, scanner.settings.shape, best.window)
    return (
        best.pvalue <= scanner.settings.alpha
        and patch.has_edge(scanner.cells)
        and not noise.could_give(patch)
    )
