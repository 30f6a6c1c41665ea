"""The user's own data as the noise of a study: surrogates with their dependence and no anomaly."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gridscan_core.analyses.grids.scan import scan_lattice
from gridscan_core.analyses.series import detect_changes
from gridscan_core.data import Lattice, Stream
from gridscan_core.engine.calibrate import NullModel
from gridscan_core.engine.progress import Progress
from gridscan_core.engine.seeds import Rng, Seed
from gridscan_core.inputs.cells import Cells
from gridscan_core.published.prepared import PreparedStream, prepare_stream
from gridscan_core.scaling import centre_and_scale

COARSE = 0.02  # in standard deviations: a finer step between recorded values plays no part


def _rounded(values: np.ndarray, recorded: np.ndarray, rng: Rng) -> np.ndarray:
    """`values` on the steps that each column of `recorded` keeps to, if any: up or down, fairly, at random.

    Otherwise the least shift would show, as counts of 0.01 and 1.01 among counts of 0 and 1.
    """
    out, luck = values.astype(float), Seed.of(rng).generator().random(values.shape)
    for j, column in enumerate(recorded.T):
        levels = np.unique(column)
        if len(levels) > 1 and (step := np.diff(levels).min()) > COARSE * column.std():
            steps = (levels - levels[0]) / step
            if np.abs(steps - steps.round()).max() < 1e-3:
                whole = np.floor(((out[..., j] - levels[0]) / step).round(3) + luck[..., j])
                out[..., j] = levels[0] + step * whole
    return out


@dataclass(frozen=True, eq=False)
class StreamNoise:
    data: PreparedStream = field(repr=False)  # without the changes in level that were found
    removed: int  # how many changes those were

    @property
    def units(self) -> dict[str, float]:
        """By how much `inject_change` moves each variable, for a change in level with an effect of 1."""
        sample = self.data.sample
        scales = sample.units[1] / np.sqrt(len(sample.columns))
        return {sample.names[k]: float(scales[k]) for k in np.argsort(sample.columns)}

    def draw(self, rng: Rng = 0) -> Stream:
        """The complete rows' values in a new order, with the same cycles and the same memory."""
        sample, order = self.data.sample, self.data.null.draw(Seed.of(rng).generator(), 1)[0]
        if self.data.unfiltered is None:
            values = sample.values[order]
        else:
            ranks = self.data.model.resampled(order).argsort(axis=0).argsort(axis=0)
            values = np.take_along_axis(np.sort(sample.values, axis=0), ranks, axis=0)
        return Stream(
            values[:, np.argsort(sample.columns)], tuple(self.units), sample.stream.index[sample.rows]
        )

    def as_recorded(self, changed: Stream, rng: Rng = 0) -> Stream:
        """A draw with a change in it, no finer than the data were recorded: counts stay counts."""
        sample = self.data.sample
        return replace(
            changed, values=_rounded(changed.values, sample.values[:, np.argsort(sample.columns)], rng)
        )


def stream_noise(rows: Any, *, rng: Rng = 0, progress: Progress = None) -> StreamNoise:
    """The noise of a stream: what is left once the changes in level that `detect_changes` finds are gone.

    Parameters
    ----------
    rows : array, DataFrame, Series or Stream
        A row for each time.
    rng : int or numpy.random.Generator
        The source of the random draws.
    progress : callable, optional
        Told the share of the work that is done. Raising from it stops the work.

    Returns
    -------
    StreamNoise
        Its `draw` gives a new stream with the same noise.

    Examples
    --------
    >>> import gridscan_core as gs
    >>> noise = gs.stream_noise(gs.load_example("nile"))
    >>> noise.removed, noise.draw(rng=1).values.shape
    (1, (100, 1))
    """
    found = detect_changes(rows, rng=rng, progress=progress)
    sample = found.data.sample
    values, moves = (
        sample.values,
        [each for each in found.changes if each.aspect == "level" or each.differences],
    )
    if moves and found.story:
        level = found.story.level[np.ix_(sample.rows, sample.columns)]
        values = _rounded(values - level + level.mean(axis=0), values, rng)
    calm = sample.stream.values.astype(float)
    calm[np.ix_(sample.rows, sample.columns)] = values
    return StreamNoise(prepare_stream(replace(sample.stream, values=calm)), len(moves))


@dataclass(frozen=True, eq=False)
class LatticeNoise:
    cells: Cells = field(repr=False)  # those of the regions that were found hold values from outside them
    null: NullModel = field(repr=False)
    removed: int  # how many regions those were

    @property
    def units(self) -> dict[str, float]:
        """By how much `plant_disk` raises each band of amounts, for an effect of 1."""
        cells, scales = self.cells, centre_and_scale(self.cells.values)[1]
        return {cells.names[k]: float(scales[k]) for k in np.argsort(cells.bands) if not cells.is_class[k]}

    def draw(self, rng: Rng = 0) -> Lattice:
        """The cells' values laid out anew, with the same gaps and the same likeness of neighbours."""
        cells, order = self.cells, self.null.draw(Seed.of(rng).generator(), 1)[0]
        return replace(cells.lattice, values=cells.on_grid(cells.lattice.values[cells.valid][order]))

    def place(self, rng: Rng = 0) -> tuple[int, int]:
        """A cell with a value, at random: anomalies do not keep clear of borders and gaps."""
        places = np.argwhere(self.cells.valid)
        row, col = places[Seed.of(rng).generator().choice(len(places))]
        return int(row), int(col)

    def as_recorded(self, changed: Lattice, rng: Rng = 0) -> Lattice:
        """A draw with a disk in it, no finer than the data were recorded: counts stay counts."""
        recorded = np.atleast_3d(self.cells.lattice.values)[self.cells.valid]
        rounded = _rounded(np.atleast_3d(changed.values), recorded, rng)
        return replace(changed, values=rounded.reshape(changed.values.shape))


def lattice_noise(values: Any, *, rng: Rng = 0, progress: Progress = None) -> LatticeNoise:
    """The noise of a lattice: that of the cells outside the regions that `scan_lattice` finds.

    Parameters
    ----------
    values : array or Lattice
        The cells, with NaN where one is missing.
    rng : int or numpy.random.Generator
        The source of the random draws.
    progress : callable, optional
        Told the share of the work that is done. Raising from it stops the work.

    Returns
    -------
    LatticeNoise
        Its `draw` gives a new lattice with the same noise.

    Examples
    --------
    >>> import gridscan_core as gs
    >>> noise = gs.lattice_noise(gs.simulate_lattice((24, 24), effect=0).values)
    >>> noise.draw(rng=1).values.shape
    (24, 24)
    """
    seed = Seed.of(rng)
    scan = scan_lattice(values, n_resamples=199, rng=seed.child("scan").generator(), progress=progress)
    cells, grid = scan.cells, scan.cells.lattice.values.astype(float)
    found = np.any([np.zeros_like(cells.valid), *(region.mask for region in scan.regions)], axis=0)
    if not cells.without(found).testable:  # such as counts that are all 0 but for the regions
        found[:] = False
    grid[found] = seed.child("fill").generator().choice(grid[cells.valid & ~found], found.sum())
    grid[~cells.valid] = np.nan
    calm = Cells.of(replace(cells.lattice, values=grid))
    return LatticeNoise(calm, scan.null_model(), len(scan.regions) if found.any() else 0)
