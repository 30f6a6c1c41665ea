"""The small experiments behind the lessons. Where they can, they use the plainest statistic: a mean."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import fft

from gridscan_core.engine.calibrate import critical_value, pvalue
from gridscan_core.engine.progress import Progress, report
from gridscan_core.engine.seeds import Seed
from gridscan_core.nulls.shuffle import Shuffle
from gridscan_core.places import Places
from gridscan_core.power import power_study
from gridscan_core.published.espm import espm_test
from gridscan_core.published.jjs import jjs_test
from gridscan_core.simulate.lattices import SimulatedLattice, patch_mask, simulate_lattice
from gridscan_core.simulate.streams import NOISES, simulate_stream

RADII = (1, 1.5, 2, 3, 4, 6, 8)


def without_population(places: Places) -> Places:
    """The map as it is taken by one who only counts the cases: as if as many people lived everywhere."""
    return replace(places, population=np.ones(len(places.population)))


def lineup(simulated: SimulatedLattice, count: int, rng: int) -> tuple[np.ndarray, int]:
    """`count` grids, all shuffles of the simulated one but for one, and which that is."""
    generator, values = Seed.of(rng).child("lineup").generator(), simulated.values
    grids = values.ravel()[Shuffle(values.size).draw(generator, count)].reshape(count, *values.shape)
    real = int(generator.integers(count))
    grids[real] = values
    return grids, real


@dataclass(frozen=True, eq=False)
class Shuffles:
    """The mean in the planted disk less the mean outside, for the data and for each shuffle so far."""

    observed: float
    null: np.ndarray = field(repr=False)
    latest: np.ndarray = field(repr=False)  # the last shuffled grid
    hits: int
    pvalue: float


def shuffles(simulated: SimulatedLattice, count: int, rng: int) -> Shuffles:
    """A larger `count` continues the same shuffles."""
    values, mask = simulated.values.ravel(), simulated.mask.ravel()
    grids = values[Shuffle(values.size).draw(Seed.of(rng).child("shuffles").generator(), count)]
    contrast = np.where(mask, 1 / mask.sum(), -1 / (~mask).sum())
    observed, null = float(values @ contrast), grids @ contrast
    latest = grids[-1].reshape(simulated.values.shape).copy()
    p = pvalue(observed, null)
    # Taken from the p-value, so that the two count near ties alike.
    return Shuffles(observed, null, latest, round(p * (count + 1)) - 1, p)


def disk_means(grids: np.ndarray, radius: float) -> np.ndarray:
    """For each of a stack of square grids, the mean of every disk that fits inside."""
    side, reach = grids.shape[-1], int(radius)
    disk = patch_mask((side, side), (reach, reach), radius)
    sums = fft.irfft2(fft.rfft2(grids) * fft.rfft2(disk.astype(grids.dtype)), (side, side))
    return sums[:, 2 * reach :, 2 * reach :] / disk.sum()


def _noise(side: int, runs: int) -> np.ndarray:
    return Seed.of(0).child("noise", side).generator().standard_normal((runs, side, side), np.float32)


@dataclass(frozen=True, eq=False)
class Searching:
    """On grids of pure noise: the mean of one disk chosen beforehand, and that of the best disk."""

    fixed: np.ndarray = field(repr=False)
    best: np.ndarray = field(repr=False)
    example: np.ndarray = field(repr=False)
    example_best: tuple[int, int]
    places: int
    naive_line: float  # which the fixed disk passes 5% of the time
    naive_alarms: float  # the share of grids whose best disk passes it


def searching(side: int, radius: int, runs: int = 1_000) -> Searching:
    """The first grid, the example, is the one that `simulate_lattice` gives with no effect."""
    grids = _noise(side, runs)
    grids[0] = simulate_lattice((side, side), radius=radius, effect=0.0).values
    means = disk_means(grids, radius)
    fixed, best = means[:, 0, 0].copy(), means.max(axis=(1, 2))
    row, col = np.unravel_index(means[0].argmax(), means[0].shape)
    line = critical_value(fixed, 0.05)
    center = int(row) + radius, int(col) + radius
    return Searching(fixed, best, grids[0].copy(), center, means[0].size, line, float(np.mean(best > line)))


def noise_ceilings(
    sides: tuple[int, ...] = (24, 48, 96, 192, 384), progress: Progress = None
) -> pd.DataFrame:
    """By side of the grid and cells in a disk, the mean that the best disk of noise passes 5% of the time."""
    rows = []
    for done, side in enumerate(sides):
        grids = _noise(side, max(2_000_000 // side**2, 40))
        for radius in RADII:
            cells = int(patch_mask((side, side), (side // 2, side // 2), radius).sum())
            rows.append((side, cells, float(np.quantile(disk_means(grids, radius).max(axis=(1, 2)), 0.95))))
        report(progress, (done + 1) / len(sides))
    return pd.DataFrame(rows, columns=["side", "cells", "ceiling"])


def smallest_disks(ceilings: pd.DataFrame, effect: float) -> pd.Series:
    """By side, the cells at which the ceiling falls to `effect`. Such a disk is found more often than not."""

    def cells(rows: pd.DataFrame) -> float:
        # In standard errors the ceiling hardly depends on the disk, so this holds beyond the simulated sizes.
        errors = np.interp(-np.log(effect), -np.log(rows.ceiling), rows.ceiling * np.sqrt(rows.cells))
        return float((errors / effect) ** 2)

    return ceilings.groupby("side").apply(cells)


def false_alarms_by_noise(progress: Progress = None) -> pd.DataFrame:
    """A power study of ESPM and JJS on 40 rows of 3 variables that never change."""
    tests = {
        name: partial(test, dependence="none", n_resamples=99)
        for name, test in (("ESPM", espm_test), ("JJS", jjs_test))
    }
    grid = {"n_rows": 40, "n_variables": 3, "effect": 0.0, "noise": list(NOISES)}
    return power_study(simulate_stream, tests, grid, runs=200, n_jobs=1, progress=progress)
