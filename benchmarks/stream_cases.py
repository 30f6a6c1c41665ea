"""Simulated streams with and without changes. Each case draws one stream from a numpy Generator."""

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.signal import lfilter

import gridscan_core as gs

ROWS = 300
TIMES = np.arange(ROWS)[:, None]


def arma(rng, ar=(), ma=(), *, rows=ROWS, variables=1, dof=None):
    """Of variance 1, if the shocks are normal."""
    shape, filters = (rows + 300, variables), ([1, *ma], [1, *np.negative(ar)])
    shocks = rng.standard_t(dof, shape) if dof else rng.normal(size=shape)
    return lfilter(*filters, shocks, axis=0)[300:] / np.linalg.norm(lfilter(*filters, np.eye(1, 300)[0]))


def walk(rng, **options):
    return arma(rng, **options).cumsum(axis=0)


def steps(places, levels, rows=ROWS):
    return np.array(levels, float)[np.searchsorted(places, np.arange(rows), side="right"), None]


def season(rng, period, rows=ROWS):
    return np.sin(2 * np.pi * (np.arange(rows)[:, None] / period + rng.random()))


def regimes(found):
    """The rows at which a new regime starts. An incident has two."""
    ends = [change.end + 1 for change in found.changes if change.end is not None]
    return sorted({*(change.index for change in found.changes), *ends})


def garch(rng):
    shocks, variance = rng.normal(size=(ROWS, 1)), 1.0
    for row in shocks:
        row *= np.sqrt(variance)
        variance = 0.1 + 0.1 * row[0] ** 2 + 0.8 * variance
    return shocks


def one_change(rng, variables=5, **options):
    """The variables move in directions drawn at random, so nothing is gained by their moving together."""
    rows = gs.simulate_stream(200, variables, rng=rng, **options).values
    return rows * rng.choice([-1, 1], variables)


NULLS = {
    "independent": arma,
    "independent, Cauchy": lambda rng: rng.standard_cauchy((ROWS, 1)),
    "a lone spike": lambda rng: arma(rng) + 1000 * (TIMES == 70),
    "AR(1), 0.7": lambda rng: arma(rng, [0.7]),
    "AR(1), 0.9, shocks t₃": lambda rng: arma(rng, [0.9], dof=3),
    "AR(1), 0.7, log-normal": lambda rng: np.exp(arma(rng, [0.7])),
    "AR(1), 0.7, a fifth missing": lambda rng: np.where(
        rng.random((ROWS, 1)) < 0.2, np.nan, arma(rng, [0.7])
    ),
    "AR(1), 0.5, 30 rows": lambda rng: arma(rng, [0.5], rows=30),
    "ARMA(0.7, 0.5)": lambda rng: arma(rng, [0.7], [0.5]),
    "AR(1), 0.9, under as much noise": lambda rng: arma(rng, [0.9]) + arma(rng),
    "3 variables on one AR(1) factor, 100 rows": lambda rng: (
        arma(rng, [0.8], rows=100) + arma(rng, rows=100, variables=3)
    ),
    "a cycle of 12 on AR(1), 0.4": lambda rng: 2 * season(rng, 12) + arma(rng, [0.4]),
    "yes/no in runs": lambda rng: 1.0 * (arma(rng, [0.8]) > 0),
    "counts at an AR(1) rate": lambda rng: 1.0 * rng.poisson(np.exp(0.7 * arma(rng, [0.8]))),
    "GARCH(0.1, 0.8)": garch,
    "random walk": walk,
    "random walk under noise": lambda rng: walk(rng) + 2 * arma(rng),
    "ARMA(0.8, 0.3), 5,000 rows": lambda rng: arma(rng, [0.8], [0.3], rows=5000),
}

CHANGES = {
    "mean, Δ = 0.5": lambda rng: one_change(rng, effect=0.5),
    "mean, Δ = 0.5, 20 variables": lambda rng: one_change(rng, 20, effect=0.5),
    "mean, Δ = 0.8 at row 30": lambda rng: one_change(rng, effect=0.8, start=30),
    "mean, Δ = 0.5, a tenth of the rows wild": lambda rng: one_change(rng, effect=0.5, noise="mixture"),
    "spread × 1.2": lambda rng: one_change(rng, change="spread", effect=0.2),
    "correlations from 0 to 0.5": lambda rng: one_change(rng, change="correlation", effect=0.5),
    "drift to Δ = 1": lambda rng: one_change(rng, effect=1.0, drift=True),
    "a step of 3 in AR(1), 0.4, 40 rows": lambda rng: arma(rng, [0.4], rows=40) + steps([24], [0, 3], 40),
    "a step of 3 in AR(1), 0.4, 150 rows": lambda rng: arma(rng, [0.4], rows=150) + steps([90], [0, 3], 150),
}

EIGHT = [40, 70, 90, 130, 160, 200, 220, 260]
SQUARE = steps(EIGHT, [0, 1] * 4 + [0])
# With the first row of each new regime. A trend throughout starts at row 0.
PLACES = {
    "a step of 1": (lambda rng: arma(rng) + steps([100], [0, 1]), [100]),
    "a step of 2 in AR(1), 0.5": (lambda rng: arma(rng, [0.5]) + steps([100], [0, 2]), [100]),
    "spread × 2": (lambda rng: arma(rng) * steps([100], [1, 2]), [100]),
    "8 steps of 5 in AR(1), 0.5": (lambda rng: arma(rng, [0.5]) + 5 * SQUARE, EIGHT),
    "8 steps of 12, each over 3 rows, in AR(1), 0.8": (
        lambda rng: arma(rng, [0.8]) + 12 * uniform_filter1d(SQUARE, 3, axis=0),
        EIGHT,
    ),
    "a staircase of 4 steps of 3": (
        lambda rng: arma(rng) + 3 * (TIMES // 60),
        [60, 120, 180, 240],
    ),
    "a steady trend": (lambda rng: arma(rng) + TIMES / 50, [0]),
    "flat, then a ramp": (lambda rng: arma(rng) + np.maximum(TIMES - 149, 0) / 20, [150]),
}
