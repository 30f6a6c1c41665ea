"""The risk that Theorem 1 of Zou, Liang and Poor bounds, by simulation."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from gridscan_core.checks import number, whole_number
from gridscan_core.engine.progress import Progress, report
from gridscan_core.engine.seeds import Rng, Seed
from gridscan_core.errors import InputError
from gridscan_core.inputs.cells import Cells
from gridscan_core.published.disks.bounds import disk_size, error_bounds
from gridscan_core.published.disks.exhaustive import Sweep, disk_template
from gridscan_core.scores.features import kernel_features
from gridscan_core.scores.kernels import Kernel
from gridscan_core.simulate.lattices import population_mmd2, simulate_lattice

COLUMNS = "n min_size size_over_log_n false_alarm miss risk false_alarm_bound miss_bound bounds_empty"
TOLERANCE = 1e-4  # of the kernel at its worst cell; finer features would hardly ever alter a decision
MAX_SIDE = 256  # every disk of every size is scored, so the work grows as the cube of the side
MAX_CELLS = 50_000_000  # in all the runs together, which takes about a quarter of an hour


def simulate_risk(
    sides: Sequence[int] = (16, 32, 64),
    radii: Sequence[int] = (1, 2, 3, 4, 5, 6, 7),
    *,
    change: str = "mean",
    effect: float = 1.5,
    delta: float = 0.5,
    runs: int = 100,
    rng: Rng = 0,
    progress: Progress = None,
) -> pd.DataFrame:
    """The risk of the paper's equation (2) under Corollary 1's threshold, beside Theorem 1's bounds.

    The miss rate is that of the disk that is hardest to find: the smallest, in a corner, where the fewest
    other disks overlap it.

    Parameters
    ----------
    sides : sequence of int
        Of the lattices.
    radii : sequence of int
        Of the smallest disk that is searched.
    change, effect
        As in `simulate_lattice`.
    delta : float
        As in `max_mmd_test`.
    runs : int
        How many data sets are simulated.
    rng : int or numpy.random.Generator
        The source of the random draws.
    progress : callable, optional
        Told the share of the work that is done. Raising from it stops the work.

    Returns
    -------
    DataFrame
        A row for each side and radius.

    References
    ----------
    Zou, Liang and Poor, "Nonparametric detection of an anomalous disk over a two-dimensional lattice
    network".

    Examples
    --------
    >>> import gridscan_core as gs
    >>> len(gs.simulate_risk([16], [2, 3], runs=4))
    2
    """
    mmd2, seed = population_mmd2(change=change, effect=effect), Seed.of(rng)
    if mmd2 < 1e-9:
        raise InputError("With no effect there is nothing to miss. Choose an effect other than 0.")
    threshold, table = (1 - number("delta", delta, 0, 1)) * mmd2, []
    whole_number("runs", runs, 1)
    cells, done = sum(whole_number("sides", n, 4) ** 2 for n in sides), 0
    if max(sides, default=0) > MAX_SIDE or cells * runs > MAX_CELLS:
        raise InputError(
            f"The limits are a side of {MAX_SIDE}, and {MAX_CELLS:,} cells in all the runs together. "
            "Choose smaller sides or fewer runs."
        )
    for n in sides:
        fitting = [radius for radius in radii if 2 * whole_number("radii", radius, 1) < n]
        disks = [disk_template(radius) for radius in range(1, (n + 1) // 2)]
        sweep = Sweep.of(Cells.of(np.eye(n)), np.zeros((n * n, 1)), disks, (2, n * n))
        draw, errors = partial(simulate_lattice, (n, n), change=change), np.zeros((len(fitting), 2))
        for run in range(runs):
            calm = draw(effect=0, radius=1, rng=seed.child(n, run, 0).generator()).values
            widest = _first_alarm(sweep, calm, range(len(disks), 0, -1), threshold)
            for tally, radius in zip(errors, fitting, strict=True):
                noise, corner = seed.child(n, run, 1).generator(), (radius, radius)
                planted = draw(effect=effect, radius=radius, center=corner, rng=noise).values
                tally += (
                    widest >= radius,
                    not _first_alarm(sweep, planted, range(radius, len(disks) + 1), threshold),
                )
            report(progress, (done := done + n * n) / (cells * runs))
        for radius, rates in zip(fitting, errors / runs, strict=True):
            size = disk_size(radius)
            bounds = error_bounds(n, threshold=threshold, mmd2=mmd2, min_size=size)
            table.append(
                (
                    n,
                    size,
                    size / np.log(n),
                    *rates,
                    rates.sum(),
                    bounds.false_alarm,
                    bounds.miss,
                    bounds.empty,
                )
            )
    return pd.DataFrame(table, columns=COLUMNS.split())


def _first_alarm(sweep: Sweep, values: np.ndarray, radii: range, threshold: float) -> int:
    """The first of `radii` at which some disk's MMD² reaches the threshold, or 0."""
    points = values.reshape(-1, 1)
    sweep = sweep.on(
        kernel_features(points, Kernel.fit(points, "gaussian", 1.0), rank=64, tolerance=TOLERANCE)
    )
    sums = sweep.sums()
    return next((radius for radius in radii if sweep.scores(sums, radius - 1).max() >= threshold), 0)
