"""Random worlds for the series analysis. Each draws its length, noise, calendar, readings and gaps afresh.

The kinds of noise in `TRIED` were used while the method was being designed. Those in `SET_ASIDE` were not.
"""

import numpy as np
import pandas as pd
from scipy import stats
from scipy.signal import lfilter
from scipy.special import expit, ndtr

from benchmarks.stream_cases import arma

WARM_UP = 300


def spread_evenly(rng, low, high):
    return float(low * (high / low) ** rng.random())


def recurrence(step, shocks):
    """x[t] = step(x[t - 1], shocks[t]), after a warm-up."""
    for t in range(1, len(shocks)):
        shocks[t] = step(shocks[t - 1], shocks[t])
    return shocks[WARM_UP:]


def independent(rng, n, p):
    return rng.standard_t(spread_evenly(rng, 4, 40), (n, p))


def mixed_arma(rng, n, p):
    """Each variable has a memory of its own."""
    draw = rng.uniform
    return np.hstack([arma(rng, [draw(-0.3, 0.85)], [draw(-0.4, 0.8)], rows=n) for _ in range(p)])


def stochastic_volatility(rng, n, p):
    sizes = np.exp(rng.uniform(0.2, 0.5) * arma(rng, [rng.uniform(0.6, 0.92)], rows=n))
    return sizes * arma(rng, [rng.uniform(0, 0.4)], rows=n, variables=p)


def common_factor(rng, n, p):
    return rng.normal(size=p) * arma(rng, [rng.uniform(0.5, 0.88)], rows=n) + arma(rng, rows=n, variables=p)


def threshold(rng, n, p):
    above, below = rng.uniform(0.5, 0.9), rng.uniform(-0.4, 0.4)
    return recurrence(lambda x, e: np.where(x > 0, above, below) * x + e, rng.normal(size=(n + WARM_UP, p)))


def coupled(rng, n, p):
    """A vector autoregression."""
    matrix = rng.normal(size=(p, p)) + np.eye(p)
    matrix *= rng.uniform(0.4, 0.85) / np.abs(np.linalg.eigvals(matrix)).max()
    return recurrence(lambda x, e: matrix @ x + e, rng.normal(size=(n + WARM_UP, p)))


def three_scales(rng, n, p):
    times = (0.5, spread_evenly(rng, 1, 5), max(n / 40, 2))
    return sum(rng.uniform(0.3, 1) * arma(rng, [np.exp(-1 / time)], rows=n, variables=p) for time in times)


def smoothed(rng, n, p):
    """As an instrument with a Gaussian response gives it, with a little noise of its own."""
    response = stats.norm.pdf(np.arange(-12, 13), scale=rng.uniform(0.7, 3))
    slow = lfilter(response / np.linalg.norm(response), 1, rng.normal(size=(n + 25, p)), axis=0)[25:]
    return slow + rng.uniform(0.1, 0.5) * rng.normal(size=(n, p))


def arch(rng, n, p):
    share = rng.uniform(0.2, 0.55)
    return recurrence(lambda x, e: e * np.sqrt(1 - share + share * x**2), rng.normal(size=(n + WARM_UP, p)))


def seasonal_memory(rng, n, p):
    lag = int(rng.choice([4, 7, 12]))
    return arma(rng, [0] * (lag - 1) + [rng.uniform(0.3, 0.7)], [0.3], rows=n, variables=p)


TRIED = (independent, mixed_arma, stochastic_volatility, common_factor, threshold)
SET_ASIDE = (coupled, three_scales, smoothed, arch, seasonal_memory)
READINGS = {
    "plain": lambda rng, x: x,
    "two digits": lambda rng, x: (20 + x).round(1),
    "skewed": lambda rng, x: np.exp(rng.uniform(0.2, 0.6) * x),
    "shares": lambda rng, x: expit(0.5 * x - 1),
    "counts": lambda rng, x: stats.nbinom.ppf(ndtr(x / 1.5).clip(1e-9, 1 - 1e-9), 8, rng.uniform(0.1, 0.7)),
}


def calendar(rng, n):
    """Labels for the rows, a cycle of the calendar with a spread near 1, and its name."""
    name = rng.choice(["none", "none", "week", "day" if n > 120 else "week", "year" if n <= 600 else "none"])
    start = pd.Timestamp("1975-01-01") + pd.Timedelta(days=int(rng.integers(3000)))
    index = pd.date_range(start, periods=n, freq={"day": "h", "year": "MS"}.get(name, "D"))
    cycle = {
        "none": np.zeros(n),
        "week": rng.normal(size=7)[index.day_of_week],
        "day": 2.0 * ((index.hour >= rng.integers(6, 10)) & (index.hour < rng.integers(16, 22))),
        "year": 1.4 * np.cos(2 * np.pi * (index.month.to_numpy() / 12 + rng.random())),
    }[name]
    return index, cycle - cycle.mean(), str(name)


def event(rng, kind, n):
    """A course of height 1, and the rows at which its new regimes start."""
    start = n - 6 if kind == "late" else int(n * rng.uniform(0.3, 0.7))
    stop = {"incident": start + max(n // 20, 8), "blip": start + 3}.get(kind, n)
    return 1.0 * ((np.arange(n) >= start) & (np.arange(n) < stop)), [start, stop]


def world(rng, noises, kind=None, size=5.0):
    """A table, its traits, and the rows of an event of `size` standard deviations in its first column."""
    n, p = int(spread_evenly(rng, 100, 1500)), int(rng.choice([1, 1, 2, 4]))
    noise, reading = noises[rng.integers(len(noises))], str(rng.choice(list(READINGS)))
    values = noise(rng, n, p)
    values = (values - values.mean(axis=0)) / values.std(axis=0)
    (index, cycle, name), (course, truth) = calendar(rng, n), event(rng, kind, n)
    values[:, 0] += size * course * bool(kind) * rng.choice([-1, 1])
    values = READINGS[reading](rng, values + np.outer(cycle, rng.uniform(0.5, 2, p)))
    if gaps := rng.random() < 0.3:
        values[rng.random(n) < 0.05] = np.nan
    traits = {"noise": noise.__name__, "cycle": name, "reading": reading, "gaps": "some" if gaps else "none"}
    return pd.DataFrame(values, index), traits, truth
