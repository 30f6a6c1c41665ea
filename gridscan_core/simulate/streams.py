"""Streams with a known change."""

from dataclasses import dataclass, field

import numpy as np
lazy from scipy.signal import lfilter

from gridscan_core.checks import choice, number, whole_number
from gridscan_core.engine.seeds import Rng, Seed
from gridscan_core.errors import InputError
from gridscan_core.inputs.rows import MAX_COLUMNS, MAX_VALUES, MIN_ROWS

CHANGES = ("mean", "spread", "correlation")
NOISES = ("normal", "mixture", "heavy")


@dataclass(frozen=True, eq=False)
class SimulatedStream:
    values: np.ndarray = field(repr=False)
    index: int | None  # the first row of the change; None if the effect is 0
    strength: np.ndarray = field(repr=False)  # how much of the effect each row has, from 0 to 1


def simulate_stream(
    n_rows: int = 200,
    n_variables: int = 5,
    *,
    change: str = "mean",
    effect: float = 1.0,
    start: int | None = None,
    drift: bool = False,
    noise: str = "normal",
    autocorrelation: float = 0.0,
    rng: Rng = 0,
) -> SimulatedStream:
    """A stream with a known change. One seed gives the same noise whatever the effect.

    Parameters
    ----------
    n_rows, n_variables : int
        Its size.
    change : {"mean", "spread", "correlation"}
        What changes.
    effect : float
        The mean moves by this in all, shared equally by the variables. The standard deviation is multiplied
        by 1 + effect. Every correlation goes from 0 to this.
    start : int, optional
        The first row of the change; by default the middle one.
    drift : bool
        Whether the change grows steadily up to the last row, or else comes at once.
    noise : {"normal", "mixture", "heavy"}
        In the mixture a tenth of the rows are 4 times as spread. Heavy noise is Student's t with 3 degrees of
        freedom.
    autocorrelation : float
        Of each row with the one before.
    rng : int or numpy.random.Generator
        The source of the random draws.

    Returns
    -------
    SimulatedStream
        The `values`, and the `index` at which they change.

    Examples
    --------
    >>> import gridscan_core as gs
    >>> made = gs.simulate_stream(100, 3)
    >>> made.values.shape, made.index
    ((100, 3), 50)
    """
    n = whole_number("n_rows", n_rows, MIN_ROWS, MAX_VALUES)
    p = whole_number("n_variables", n_variables, 1, min(MAX_COLUMNS, MAX_VALUES // n))
    start = n // 2 if start is None else whole_number("start", start, 1, n - 1)
    limits = {"mean": (-np.inf, np.inf), "spread": (-1.0, np.inf), "correlation": (0.0, 1.0)}
    number("effect", effect, *limits[choice("change", change, CHANGES)], ends=True)
    if change == "correlation" and p < 2:
        raise InputError("A change in correlation needs at least 2 variables.")
    phi, seed = number("autocorrelation", autocorrelation, -1, 1), Seed.of(rng).child("simulated stream")

    strength = ramp(n, start, drift)
    size = effect * strength[:, None]
    values = _autoregression(seed.child("rows").generator().standard_normal((n, p)), phi)
    if change == "correlation":
        common = _autoregression(seed.child("common").generator().standard_normal((n, 1)), phi)
        values = np.sqrt(1 - size) * values + np.sqrt(size) * common
    values *= _row_scales(choice("noise", noise, NOISES), n, seed.child("tails").generator())
    if change == "mean":
        values += size / np.sqrt(p)
    elif change == "spread":
        values *= 1 + size
    return SimulatedStream(values, start if effect else None, strength)


def ramp(rows: int, start: int, drift: bool) -> np.ndarray:
    """How much of a change each row has, from 0 to 1."""
    strength = np.zeros(rows)
    strength[start:] = np.linspace(0, 1, rows - start + 1)[1:] if drift else 1
    return strength


def _autoregression(shocks: np.ndarray, phi: float) -> np.ndarray:
    if not phi:
        return shocks

    shocks[1:] *= np.sqrt(1 - phi**2)
    return lfilter([1], [1, -phi], shocks, axis=0)


def _row_scales(noise: str, n: int, rng: np.random.Generator) -> np.ndarray | float:
    if noise == "mixture":
        return np.where(rng.random((n, 1)) < 0.1, 4.0, 1.0)
    return np.sqrt(3 / rng.chisquare(3, (n, 1))) if noise == "heavy" else 1.0
