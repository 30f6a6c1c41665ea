"""Would I have seen it? A known anomaly, put into the user's own data."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gridscan_core.checks import choice, number, whole_number
from gridscan_core.data import Lattice, Stream
from gridscan_core.errors import InputError
from gridscan_core.inputs.cells import Cells
from gridscan_core.inputs.rows import Sample, as_stream
from gridscan_core.inputs.table import split_columns
from gridscan_core.scaling import centre_and_scale
from gridscan_core.simulate.lattices import patch_mask
from gridscan_core.simulate.streams import ramp

MARK = "What if: "  # opens the note that altered data carry with them
# The unit of a change in level, from `centre_and_scale`. Heavy tails put it far below the standard deviation.
USUAL_SPREAD = (
    "usual spread of the data: their standard deviation, with the furthest 3% at each end pulled in"
)


def what_if(notes: tuple[str, ...]) -> str:
    """What was planted in the data that have these notes, as a warning; empty if nothing was."""
    planted = " ".join(note.removeprefix(MARK).capitalize() for note in notes if note.startswith(MARK))
    return planted and f"These are not the data as they were given. {planted}"


def plant_disk(
    values: Any,
    *,
    center: tuple[int, int],
    radius: float,
    effect: float = 1.0,
    change: str = "mean",
    patch: str = "disk",
) -> Lattice:
    """Copy a lattice, and make a disk or another patch differ in every band that holds amounts.

    Parameters
    ----------
    values : array_like or Lattice
    center, radius, patch
        As for `simulate_lattice`.
    effect : float
    change : {"mean", "spread"}
        "mean" adds `effect` times the usual spread: the standard deviation with the furthest 3% at each end
        pulled in. "spread" multiplies the spread by 1 + effect.

    Returns
    -------
    Lattice
        Its notes say what was planted, and every verdict on it repeats that.

    Examples
    --------
    >>> import gridscan_core as gs
    >>> calm = gs.simulate_lattice(effect=0).values
    >>> scratched = gs.plant_disk(calm, center=(20, 20), radius=15, effect=4, patch="line")
    >>> gs.scan_lattice(scratched).best.shape
    'line'
    """
    cells = Cells.of(values)
    lattice, amounts = cells.lattice, ~cells.is_class
    if not amounts.any():
        raise InputError(
            "These cells hold classes, which have no level or spread to change. If the numbers are amounts, "
            "read them as such."
        )
    # A disk costs memory by its radius, and one this large covers the lattice from anywhere.
    covering = sum(cells.valid.shape) * max(lattice.aspect, 1 / lattice.aspect)
    reach = min(number("radius", radius, 0, ends=True), covering)
    inside = patch_mask(cells.valid.shape, center, reach, lattice.aspect, patch)
    if not (size := cells.valid[inside].sum()):
        raise InputError(
            f"Every cell in this {patch} is missing. Move the {patch}, or give it a larger radius."
        )
    grid, bands = np.atleast_3d(lattice.values).astype(float), cells.bands[amounts]
    planted = grid[inside]
    planted[:, bands] = _changed(planted[:, bands], cells.values[:, amounts], change, effect, 1.0)
    grid[inside] = planted
    note = f"{MARK}a change in {_in_words(change, effect)} was planted in {size:,} of the cells."
    return replace(lattice, values=grid.reshape(lattice.values.shape), notes=(*lattice.notes, note))


def inject_change(
    rows: Any,
    *,
    start: int,
    effect: float = 1.0,
    change: str = "mean",
    drift: bool = False,
    leave: Sequence[str] = (),
) -> Stream:
    """A copy of the stream with a change put in, to see whether it would be found.

    Parameters
    ----------
    rows : array, DataFrame, Series or Stream
        A row for each time.
    start : int
        The first row of the change, counted from 0.
    effect : float
        A change in "mean" moves by this many usual spreads (see `plant_disk`) in all, shared equally by the
        variables. One in "spread" multiplies each one's spread by 1 + effect.
    change : {"mean", "spread"}
        What changes.
    drift : bool
        Whether the change grows steadily up to the last row, or else comes at once.
    leave : sequence of str
        Columns that stay as they are, such as known causes.

    Returns
    -------
    Stream
        With a note that marks it as a what-if.

    Examples
    --------
    >>> import gridscan_core as gs
    >>> changed = gs.inject_change(gs.load_example("nile"), start=70, effect=3)
    >>> gs.verdict(gs.detect_changes(changed)).headline.startswith("What if:")
    True
    """
    sample = Sample.of(as_stream(rows))
    moved = np.isin(sample.names, split_columns(sample.stream, leave, "leave")[0].columns)
    values = sample.stream.values.astype(float)
    first, last = sample.rows[[0, -1]]
    if not first < whole_number("start", start, 1, len(values) - 1) <= last:
        raise InputError(
            f"A change at row {start:,} would have complete rows on one side only. "
            f"Start it from row {first + 1:,} to row {last:,}."
        )
    strength = ramp(len(values), start, drift)[:, None]
    if change == "mean":
        strength /= np.sqrt(max(int(moved.sum()), 1))
    columns = sample.columns[moved]
    values[:, columns] = _changed(values[:, columns], sample.values[:, moved], change, effect, strength)
    note = (
        f"{MARK}a {'drift' if drift else 'jump'} in {_in_words(change, effect)} was injected at row "
        f"{start:,}, counted from 0."
    )
    return replace(sample.stream, values=values, notes=(*sample.stream.notes, note))


def _changed(
    values: np.ndarray, tested: np.ndarray, change: str, effect: float, strength: np.ndarray | float
) -> np.ndarray:
    """`values` may have gaps. The `tested` ones, which have none, give the centre and the scale."""
    choice("change", change, ("mean", "spread"))
    size = number("effect", effect, -1 if change == "spread" else -np.inf, ends=True) * strength
    centre, scale = centre_and_scale(tested)
    return values + size * (scale if change == "mean" else values - centre)


def _in_words(change: str, effect: float) -> str:
    return (
        f"level (by {effect:g} times the usual spread)"
        if change == "mean"
        else f"spread (times {1 + effect:g})"
    )
