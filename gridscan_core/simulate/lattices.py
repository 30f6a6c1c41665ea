"""Lattices with a known anomaly.

Every cell starts as a standard normal number and is passed through a rising function, one for the
background and another for the patch. So one seed gives the same noise whatever is planted in it.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy import fft
from scipy.special import ndtr, ndtri, pdtr, stdtrit

from gridscan_core.candidates.shapes import SHAPES, Window
from gridscan_core.checks import choice, number, whole_number
from gridscan_core.engine.seeds import Rng, Seed
from gridscan_core.errors import InputError
from gridscan_core.inputs.cells import MAX_BANDS, MAX_CELLS
from gridscan_core.nulls.grids.layout import gaussian_fields
from gridscan_core.scores.kernels import Kernel, kernel_sum

BACKGROUNDS = ("normal", "skewed", "cauchy", "counts")
# The effects that each change allows, and the one background that it needs, if any.
CHANGES = {
    "mean": (-np.inf, np.inf, None),
    "spread": (-1.0, np.inf, None),
    "shape": (0.0, 1.0, "normal"),
    "tails": (0.0, 2.0, "normal"),
    "rate": (-1.0, 1000.0, "counts"),
}
BASE_RATE = 2.0


@dataclass(frozen=True, eq=False)
class SimulatedLattice:
    """The values, with the cells, centre, radius and shape of the patch that was planted in them."""

    values: np.ndarray = field(repr=False)
    mask: np.ndarray = field(repr=False)
    center: tuple[int, int]
    radius: float
    patch: str = "disk"


def simulate_lattice(
    shape: tuple[int, int] = (48, 48),
    *,
    change: str = "mean",
    effect: float = 1.0,
    radius: float = 8,
    center: tuple[int, int] | None = None,
    patch: str = "disk",
    background: str | None = None,
    correlation_range: float = 0.0,
    bands: int = 1,
    rng: Rng = 0,
) -> SimulatedLattice:
    """Make a lattice with one planted patch.

    Parameters
    ----------
    shape : (int, int)
        Rows and columns.
    change : {"mean", "spread", "shape", "tails", "rate"}
        "mean" adds `effect`. "spread" multiplies by 1 + effect. "shape" makes two humps at ±effect, with the
        mean and variance unchanged. "tails" gives Student's t with 1 / effect degrees of freedom. "rate"
        multiplies a Poisson rate by 1 + effect.
    effect : float
        At 0 nothing is planted.
    radius : float
        How far the patch reaches from its centre, in cells.
    center : (int, int), optional
        By default a random place at which the patch fits.
    patch : {"disk", "line", "rectangle", "ellipse", "ring"}
    background : {"normal", "skewed", "cauchy", "counts"}, optional
        "skewed" is lognormal, and "counts" is Poisson with mean 2.
    correlation_range : float
        The distance, in cells, over which the correlation of neighbours falls by a factor e.
    bands : int
        Independent bands, all changed alike.
    rng : int, numpy.random.Generator or None

    Returns
    -------
    SimulatedLattice

    Examples
    --------
    >>> ring = simulate_lattice(patch="ring", radius=12, center=(24, 24))
    >>> ring.values.shape, bool(ring.mask[24, 24]), bool(ring.mask[24, 35])
    ((48, 48), False, True)
    """
    if np.shape(shape) != (2,):
        raise InputError(f"shape must be (rows, columns), not {shape!r}.")
    rows = whole_number("The number of rows", shape[0], 1, MAX_CELLS)
    cols = whole_number("The number of columns", shape[1], 1, MAX_CELLS // rows)
    whole_number("bands", bands, 1, MAX_BANDS)
    number("radius", radius, 0, max(rows, cols), ends=True)
    background, seed = _background(change, effect, background), Seed.of(rng).child("simulated lattice")
    if center is None:
        margins = np.minimum(int(radius), (np.array([rows, cols]) - 1) // 2)
        row, col = margins + seed.child("place").generator().random(2) * ((rows, cols) - 2 * margins)
        center = int(row), int(col)
    mask = patch_mask((rows, cols), center, radius, patch=patch)

    generator = seed.child("noise").generator()
    if number("correlation_range", correlation_range, 0, ends=True):
        normal = np.stack([_correlated((rows, cols), correlation_range, generator) for _ in range(bands)], 2)
    else:
        normal = generator.standard_normal((rows, cols, bands))
    values = _outside(normal, background)
    values[mask] = _inside(normal[mask], background, change, effect)
    values = values if bands > 1 else values[..., 0]
    return SimulatedLattice(values, mask, (center[0], center[1]), radius, patch)


def patch_mask(
    limits: tuple[int, ...], center: tuple[int, int], radius: float, aspect: float = 1.0, patch: str = "disk"
) -> np.ndarray:
    shape = SHAPES[choice("patch", patch, SHAPES)]
    return Window.named(shape, center, shape.typical(radius), limits, aspect).mask(limits)


def _correlated(shape: tuple[int, int], reach: float, rng: np.random.Generator) -> np.ndarray:
    """A unit Gaussian field with correlation exp(−distance / reach), by circulant embedding."""
    torus = [
        fft.next_fast_len(side + int(min(5 * reach + 1, side)), True) if side > 1 else 1 for side in shape
    ]
    down, across = (np.minimum(np.arange(side), side - np.arange(side)) for side in torus)
    spectrum = fft.rfft2(np.exp(-np.minimum(np.hypot(down[:, None], across), 50 * reach) / reach)).real
    return gaussian_fields(np.sqrt(spectrum.clip(0)), shape, rng.standard_normal(torus))


def population_mmd2(
    *,
    change: str = "mean",
    effect: float = 1.0,
    background: str | None = None,
    kernel: str = "gaussian",
    bandwidth: float = 1.0,
) -> float:
    """MMD²[p, q] between the background and the disk of `simulate_lattice`, by quadrature, for one band.

    Parameters
    ----------
    change, effect, background
        As in `simulate_lattice`.
    kernel : str
        The kernel of the MMD.
    bandwidth : float
        Of the kernel.

    Returns
    -------
    float
        The population MMD².

    References
    ----------
    Gretton, Borgwardt, Rasch, Schölkopf and Smola, "A kernel two-sample test".

    Examples
    --------
    >>> import gridscan_core as gs
    >>> round(gs.population_mmd2(effect=0.0), 6) + 0
    0.0
    """
    background, normal = _background(change, effect, background), np.linspace(-6, 6, 2401)
    density = np.exp(-(normal**2) / 2) / np.exp(-(normal**2) / 2).sum()
    points = np.r_[_outside(normal, background), _inside(normal, background, change, effect)][:, None]
    weights = np.r_[density, -density]
    return max(kernel_sum(points, weights, points, weights, Kernel.fit(points, kernel, bandwidth)), 0.0)


def _background(change: str, effect: float, background: str | None) -> str:
    low, high, needed = CHANGES[choice("change", change, CHANGES)]
    number(f"For a change in {change}, effect", effect, low, high, ends=True)
    if needed and background not in (None, needed):
        raise InputError(
            f"A change in {change} is planted in the {needed} background, not in {background!r}."
        )
    return choice("background", background or needed or "normal", BACKGROUNDS)


def _outside(normal: np.ndarray, background: str) -> np.ndarray:
    if background == "counts":
        return _poisson(normal, BASE_RATE)
    if background == "cauchy":
        return np.tan(np.pi * (ndtr(normal) - 0.5))
    return np.exp(normal) if background == "skewed" else normal.copy()


def _inside(normal: np.ndarray, background: str, change: str, effect: float) -> np.ndarray:
    values = _outside(normal, background)
    if not effect:
        return values
    if change == "mean":
        return values + effect
    if change == "spread":
        return values + effect * (values - _outside(np.zeros(1), background))
    if change == "tails":
        return stdtrit(1 / effect, ndtr(normal))
    if change == "rate":
        return _poisson(normal, BASE_RATE * (1 + effect))
    width, grid = np.sqrt(max(1 - effect**2, 1e-6)), np.linspace(-7, 0, 7001)
    below = ndtri((ndtr((grid - effect) / width) + ndtr((grid + effect) / width)).clip(1e-300) / 2)
    return -np.sign(normal) * np.interp(-np.abs(normal), below, grid)


def _poisson(normal: np.ndarray, rate: float) -> np.ndarray:
    counts = np.arange(int(rate + 10 * np.sqrt(rate) + 20))
    return np.searchsorted(pdtr(counts, rate), ndtr(normal)).astype(float)
