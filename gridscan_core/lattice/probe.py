"""The test of one disk that was chosen before the data were seen."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np

from gridscan_core.checks import choice, number
from gridscan_core.engine.calibrate import JointTest, check_resamples
from gridscan_core.engine.progress import Progress, stage
from gridscan_core.engine.seeds import Rng, Seed
from gridscan_core.errors import InputError
from gridscan_core.inputs.cells import Cells
from gridscan_core.lattice.features import ScanFeatures
from gridscan_core.lattice.noise import fit_noise
from gridscan_core.lattice.region import Region
from gridscan_core.lattice.tracks import resample_tracks, tracks_of
from gridscan_core.lattice.windows import Disk

KERNEL = "gaussian", None


@dataclass(frozen=True, eq=False, kw_only=True)
class ProbeResult:
    """`statistic` is the disk's score, in standard deviations above its null, in level or in distribution."""

    statistic: float
    pvalue: float  # allows for no search: it is too small for a disk that was picked for looking odd
    region: Region
    null_distribution: np.ndarray = field(repr=False)


def probe_disk(
    values: Any,
    center: tuple[int, int],
    radius: float,
    *,
    dependence: Literal["auto", "none"] = "auto",
    n_resamples: int = 999,
    rng: Rng = 0,
    progress: Progress = None,
) -> ProbeResult:
    """Test whether the disk at `center` (row, column), clipped by the border, differs from the rest.

    >>> import gridscan_core as gs
    >>> probe_disk(gs.simulate_lattice(center=(30, 12)).values, (30, 12), 8).pvalue
    0.001
    """
    cells = Cells.of(values)
    choice("dependence", dependence, ("auto", "none"))
    check_resamples(n_resamples)
    shape = Disk(cells.lattice.aspect)
    window = shape.at(center, number("radius", radius, 0, sum(cells.valid.shape)), cells.valid.shape)
    mask = shape.mask(window, *cells.valid.shape) & cells.valid
    inside = np.flatnonzero(mask[cells.valid])
    if not 2 <= len(inside) <= len(cells) - 2:
        raise InputError(
            f"This disk holds {len(inside):,} of the {len(cells):,} cells that have a value, and the test "
            "needs two inside and two outside. Move the disk or change its radius."
        )
    noise = fit_noise(cells, shape, stage(progress, 0, 0.1)) if dependence == "auto" else None
    tracks, measure = tracks_of(cells, noise, KERNEL), partial(_lengths, inside)
    observed = np.array([measure(track.features, np.arange(len(cells))[None])[0] for track in tracks])
    rows = resample_tracks(
        tracks, measure, lambda _: 30.0 * len(inside), n_resamples, Seed.of(rng), stage(progress, 0.1, 1)
    )
    test = JointTest.of(observed, rows)
    view = tracks[test.scores.max(axis=1).argmax()].view
    region = Region.of(
        shape,
        window,
        cells,
        pvalue=test.pvalue,
        kernel=KERNEL,
        inflation=noise.inflation(mask, cells.valid, view) if noise else 1.0,
    )
    return ProbeResult(
        statistic=test.statistic, pvalue=test.pvalue, region=region, null_distribution=test.null_distribution
    )


def _lengths(inside: np.ndarray, features: ScanFeatures, orders: np.ndarray) -> np.ndarray:
    """(orders, 2): the lengths of the disk's sums of level features and of kernel features."""
    sums = features.values[orders[:, inside]].sum(axis=1, dtype=float)
    return np.column_stack([np.linalg.norm(part, axis=1) for part in np.hsplit(sums, [features.levels])])
