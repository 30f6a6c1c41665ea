"""Theorem 1 of Zou, Liang and Poor, and the risk that it bounds. Both of our kernels have K = 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from gridscan_core.checks import number, whole_number
from gridscan_core.errors import InputError
from gridscan_core.lattice.paper import max_mmd_test
from gridscan_core.lattice.simulate import population_mmd2, simulate_lattice
from gridscan_core.resampling import Progress, Rng, Seed, report


@dataclass(frozen=True)
class ErrorBounds:
    false_alarm: float  # equation (6)
    miss: float  # equation (7), for the allowed size that is worst; 1 if the threshold is not below MMD²
    least_size: float  # equation (8): the D_min from which the test is consistent
    cells: int

    @property
    def empty(self) -> bool:
        """Whether the bounds promise nothing: a coin has a risk of 1."""
        return self.false_alarm + self.miss >= 1


def error_bounds(
    n: int, *, threshold: float, mmd2: float, min_size: int, max_size: int | None = None, eta: float = 0.0
) -> ErrorBounds:
    """Theorem 1 for n × n cells. `max_size` defaults to the largest disk that fits.

    Consistency needs some `eta` above 0; the default gives the limit that D_min must exceed.

    >>> import gridscan_core as gs
    >>> bounds = gs.error_bounds(100, threshold=0.1, mmd2=0.2, min_size=500)
    >>> round(bounds.least_size), bounds.cells, bounds.empty
    (11052, 10000, True)
    """
    cells, t = whole_number("n", n, 3) ** 2, number("threshold", threshold, 0)
    max_size = (
        _disk_size((n - 1) // 2) if max_size is None else whole_number("max_size", max_size, 2, cells - 1)
    )
    whole_number("min_size", min_size, 1, max_size)
    balance = min(size * (cells - size) for size in (min_size, max_size)) / (8 * cells)
    margin = max(number("mmd2", mmd2, 0, ends=True) - t, 0)
    return ErrorBounds(
        false_alarm=float(np.exp(3 * np.log(n) - t**2 * balance)),
        miss=float(np.exp(-(margin**2) * balance)),
        least_size=float(24 * (1 + number("eta", eta, 0, ends=True)) / t**2 * np.log(n)),
        cells=cells,
    )


def _disk_size(radius: int) -> int:
    return int((2 * np.floor(np.sqrt(radius**2 - np.arange(-radius, radius + 1) ** 2)) + 1).sum())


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
    """The risk of equation (2) under Corollary 1's threshold, beside Theorem 1's bounds.

    A row for each lattice side n and each radius of the smallest disk searched. The miss rate is that of
    the disk that is hardest to find: the smallest, in a corner, where the fewest other disks overlap it.
    """
    mmd2, seed = population_mmd2(change=change, effect=effect), Seed.of(rng)
    if mmd2 < 1e-9:
        raise InputError("With no effect there is nothing to miss. Choose an effect other than 0.")
    cases = [
        (n, r)
        for n, r in product(sides, radii)
        if 2 * whole_number("radii", r, 1) < whole_number("sides", n, 4)
    ]
    threshold, table = (1 - number("delta", delta, 0, 1)) * mmd2, []
    for done, (n, radius) in enumerate(cases):
        size, detections = _disk_size(radius), np.zeros(2)
        for run, planted in product(range(whole_number("runs", runs, 1)), (0, 1)):
            noise = seed.child(n, run, planted).generator()
            lattice = simulate_lattice(
                (n, n),
                change=change,
                effect=effect * planted,
                radius=radius,
                center=(radius, radius),
                rng=noise,
            )
            test = max_mmd_test(
                lattice.values, min_size=size, bandwidth=1.0, threshold=threshold, n_resamples=0
            )
            detections[planted] += test.detected / runs
            report(progress, (done + run / runs) / len(cases))
        bounds = error_bounds(n, threshold=threshold, mmd2=mmd2, min_size=size)
        errors = detections[0], max(1 - detections[1], 0)
        table.append(
            (n, size, size / np.log(n), *errors, sum(errors), bounds.false_alarm, bounds.miss, bounds.empty)
        )
    columns = [
        "n",
        "min_size",
        "size_over_log_n",
        "false_alarm",
        "miss",
        "risk",
        "false_alarm_bound",
        "miss_bound",
        "bounds_empty",
    ]
    return pd.DataFrame(table, columns=columns)
