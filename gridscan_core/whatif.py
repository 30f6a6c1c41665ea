"""Would I have seen it? A known anomaly, put into the user's own data."""

from dataclasses import replace
from typing import Any

import numpy as np

from gridscan_core.checks import choice, number, whole_number
from gridscan_core.data import Lattice, Stream
from gridscan_core.errors import InputError
from gridscan_core.lattice.cells import Cells
from gridscan_core.lattice.simulate import disk_mask
from gridscan_core.scores import centre_and_scale
from gridscan_core.stream.sample import Sample, as_stream


def plant_disk(
    values: Any, *, center: tuple[int, int], radius: float, effect: float = 1.0, change: str = "mean"
) -> Lattice:
    """A copy of the lattice in which a disk differs, in every band that holds amounts.

    A change in "mean" adds `effect` standard deviations; one in "spread" multiplies them by 1 + effect.
    """
    cells = Cells.of(values)
    lattice, amounts = cells.lattice, ~cells.is_class
    if not amounts.any():
        raise InputError("These cells hold classes, which have no level or spread to change.")
    number("radius", radius, 0, ends=True)
    inside = disk_mask(cells.valid.shape, center, radius, lattice.aspect)[cells.valid]
    grid = np.atleast_3d(lattice.values).astype(float)
    changed = _changed(cells.values[:, amounts], inside, change, effect)
    for band, column in zip(cells.bands[amounts], changed.T, strict=True):
        grid[cells.valid, band] = column
    return replace(lattice, values=grid.reshape(lattice.values.shape))


def inject_change(
    rows: Any, *, start: int, effect: float = 1.0, change: str = "mean", drift: bool = False
) -> Stream:
    """A copy of the stream that changes at row `start`: at once, or with `drift` steadily up to the end.

    A change in "mean" moves by `effect` standard deviations in all, shared equally by the variables, as in
    `simulate_stream`. One in "spread" multiplies each standard deviation by 1 + effect.
    """
    sample = Sample.of(as_stream(rows))
    values = sample.stream.values.astype(float)
    strength = ramp(len(values), whole_number("start", start, 1, len(values) - 1), drift)[sample.rows]
    if change == "mean":
        strength /= np.sqrt(len(sample.columns))
    values[np.ix_(sample.rows, sample.columns)] = _changed(sample.values, strength, change, effect)
    return replace(sample.stream, values=values)


def ramp(rows: int, start: int, drift: bool) -> np.ndarray:
    """How much of a change each row has, from 0 to 1."""
    strength = np.zeros(rows)
    strength[start:] = np.linspace(0, 1, rows - start + 1)[1:] if drift else 1
    return strength


def _changed(values: np.ndarray, strength: np.ndarray, change: str, effect: float) -> np.ndarray:
    choice("change", change, ("mean", "spread"))
    size = number("effect", effect, -1 if change == "spread" else -np.inf, ends=True) * strength[:, None]
    centre, scale = centre_and_scale(values)
    return values + size * (scale if change == "mean" else values - centre)
