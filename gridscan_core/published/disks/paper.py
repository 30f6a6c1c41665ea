"""The test of Zou, Liang and Poor, equation (5): the largest raw MMD² over all disks inside the lattice."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from gridscan_core.analyses.grids.fitted import Settings, fit_null
from gridscan_core.analyses.grids.region import Region
from gridscan_core.analyses.grids.result import layout_of
from gridscan_core.candidates.net import Template
from gridscan_core.candidates.shapes import SHAPES, Window
from gridscan_core.checks import choice, number, whole_number
from gridscan_core.engine.calibrate import NullModel, check_resamples, critical_value, pvalue, resample
from gridscan_core.engine.progress import Progress, report, stage
from gridscan_core.engine.seeds import Rng, Seed
from gridscan_core.errors import InputError
from gridscan_core.inputs.cells import Cells
from gridscan_core.nulls.shuffle import Shuffle
from gridscan_core.published.disks.exhaustive import (
    NOT_ALLOWED,
    Sweep,
    disk_template,
    fine_features,
    fits_inside,
)
from gridscan_core.scores.windows import Scope

THRESHOLDS = ("permutation", "corollary1", "corollary2")
MOST_WORK = 6e11  # rough nanoseconds


@dataclass(frozen=True, eq=False, kw_only=True)
class MaxMmdResult:
    statistic: float
    threshold: float
    detected: bool  # the decision of equation (5)
    pvalue: float  # NaN if no resamples were asked for
    pvalue_independent: float
    best: Region
    null_distribution: np.ndarray = field(repr=False)


def max_mmd_test(
    values: Any,
    *,
    min_size: int = 13,
    max_size: int | None = None,
    kernel: str = "gaussian",
    bandwidth: float | None = None,
    threshold: float | str = "permutation",
    mmd2: float | None = None,
    delta: float = 0.5,
    alpha: float = 0.05,
    dependence: Literal["auto", "none"] = "auto",
    n_resamples: int = 999,
    rng: Rng = 0,
    progress: Progress = None,
) -> MaxMmdResult:
    """The paper's test: the largest MMD² between a disk of whole radius and the rest.

    Small disks are noisy and usually win this maximum, so prefer `scan_lattice` for finding things.

    Parameters
    ----------
    values : array or Lattice
        The cells, with NaN where one is missing.
    min_size, max_size : int
        The cells of the smallest and the largest disk.
    kernel : str
        The kernel of the MMD.
    bandwidth : float, optional
        Of the kernel, as in `mmd_map`.
    threshold : float or str
        A number; "permutation", for level `alpha`; "corollary1", which is (1 - `delta`) times `mmd2`; or
        "corollary2", which is 1 / log(n) on n × n cells.
    mmd2, delta : float
        For Corollary 1: the known population MMD², and the share of it that is given up.
    alpha : float
        The accepted chance of a false alarm.
    dependence : {"auto", "none"}
        Whether the resamples keep the likeness of neighbouring cells.
    n_resamples : int
        It may be 0, unless the threshold is "permutation".
    rng : int or numpy.random.Generator
        The source of the random draws.
    progress : callable, optional
        Told the share of the work that is done. Raising from it stops the work.

    Returns
    -------
    MaxMmdResult
        The statistic, the threshold and the maximising disk.

    References
    ----------
    Zou, Liang and Poor, "Nonparametric detection of an anomalous disk over a two-dimensional lattice
    network".

    Examples
    --------
    >>> import gridscan_core as gs
    >>> grid = gs.simulate_lattice((24, 24), effect=4, radius=4, center=(15, 6)).values
    >>> gs.max_mmd_test(grid, min_size=40, n_resamples=99).pvalue
    0.01
    """
    cells, seed = Cells.of(values), Seed.of(rng)
    choice("dependence", dependence, ("auto", "none"))
    fixed = _fixed_threshold(threshold, len(cells), mmd2, delta)
    if fixed is None or n_resamples != 0:
        check_resamples(n_resamples, number("alpha", alpha, 0, 1) if fixed is None else 1)
    least = whole_number("min_size", min_size, 2)
    sizes = least, len(cells) if max_size is None else whole_number("max_size", max_size, least)
    features = fine_features(cells, kernel, bandwidth)
    disks = _disks(cells, sizes)
    sweep = Sweep.of(cells, features, disks, sizes)
    # The resamples, and the data that they are compared with, use only the features that carry the kernel.
    strength = np.cumsum(features.var(axis=0) ** 2)
    quick = Sweep.of(
        cells, features[:, : min(np.searchsorted(strength, 0.9999 * strength[-1]) + 1, 32)], disks, sizes
    )
    if sweep.cost() + n_resamples * quick.cost() > MOST_WORK:
        raise InputError(
            "Trying every disk of this lattice would take many minutes. "
            "Lower max_size or n_resamples, or use scan_lattice."
        )

    statistic, window = _maximum(sweep, disks, stage(progress, 0, 0.1 if n_resamples else 1))
    null, p, independent = np.empty(0), np.nan, np.nan
    if n_resamples:
        observed = quick.peaks(np.arange(len(cells), dtype=np.int32)[None])[0]
        models = _null_models(cells, dependence == "auto", seed.child("fit"))
        marks = np.linspace(0.1, 1, len(models) + 1)
        nulls = [
            resample(
                quick.peaks,
                model,
                n_resamples,
                seed.child(k),
                cost=quick.cost(),
                progress=stage(progress, *marks[k : k + 2]),
            )
            for k, model in enumerate(models)
        ]
        p, independent = pvalue(observed, nulls[-1]), pvalue(observed, nulls[0])
        # What the other features add to the data is added to all, so that threshold and p-value agree.
        null = nulls[-1] + (statistic - observed)
    return MaxMmdResult(
        statistic=statistic,
        threshold=critical_value(null, alpha) if fixed is None else fixed,
        detected=p <= alpha if fixed is None else statistic >= fixed,
        pvalue=p,
        pvalue_independent=independent,
        best=Region.at(window, cells, (kernel, bandwidth), p),
        null_distribution=null,
    )


def _null_models(cells: Cells, auto: bool, seed: Seed) -> list[NullModel]:
    """Shuffles, and then layouts like the data if their cells are not independent."""
    scope = Scope(tuple(SHAPES.values()), 2, len(cells) // 2, cells.lattice.aspect)
    layout = (
        layout_of(fit_null(cells, None, Settings(scope, ("gaussian", None), auto), seed)[0]) if auto else None
    )
    return [Shuffle(len(cells)), layout] if layout else [Shuffle(len(cells))]


def _fixed_threshold(threshold: float | str, cells: int, mmd2: float | None, delta: float) -> float | None:
    if not isinstance(threshold, str):
        return number("threshold", threshold)
    if choice("threshold, unless it is a number,", threshold, THRESHOLDS) == "corollary1":
        share = 1 - number("delta", delta, 0, 1) if delta != 0 else 1
        return share * number("mmd2, which Corollary 1 takes as known,", mmd2, 0)
    # Corollary 2 allows any threshold that falls to 0. This one is near the null's level at usual sizes.
    return float(1 / np.log(np.sqrt(cells))) if threshold == "corollary2" else None


def _disks(cells: Cells, sizes: tuple[int, int]) -> list[Template]:
    """The radii that can hold an allowed number of valid cells somewhere."""
    disks, missing = [], cells.valid.size - len(cells)
    for radius in range(1, max(cells.valid.shape)):
        disk = disk_template(radius, cells.lattice.aspect)
        if disk.area - missing > sizes[1] or not cells.valid[fits_inside(disk, *cells.valid.shape)].size:
            break
        disks += [disk] * int(disk.area >= sizes[0])
    if not disks:
        raise _no_disk(sizes)
    return disks


def _no_disk(sizes: tuple[int, int]) -> InputError:
    return InputError(
        f"No disk of {sizes[0]} to {sizes[1]} cells fits inside this lattice. Widen the range of sizes."
    )


def _maximum(sweep: Sweep, disks: list[Template], progress: Progress) -> tuple[float, Window]:
    sums, best, window = sweep.sums(), NOT_ALLOWED, None
    for k, disk in enumerate(disks):
        scores = sweep.scores(sums, k)
        if scores.max() > best + 1e-12:
            best = float(scores.max())
            row, col = np.argwhere(scores >= best - 1e-12)[0] + sweep.centres[k, ::2]
            window = disk.at(row, col, sweep.valid.shape)
        report(progress, (k + 1) / len(disks))
    if window is None:
        raise _no_disk(sweep.sizes)
    return best, window
