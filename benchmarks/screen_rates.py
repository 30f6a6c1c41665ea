"""The false discovery rate and the power of `screen_series`.

Run it with `python -m benchmarks.screen_rates [RUNS [SEED]]`. Each run screens 100 series of 150 rows.
"""

import sys

import numpy as np
from scipy.signal import lfilter

import gridscan_core as gs
from benchmarks.markdown import header, line

ROWS, SERIES, CHANGED = 150, 100, 10
STEP = 1.5  # in the noise's standard deviations


def memory(weight):
    return lambda rng: lfilter([1], [1, -weight], rng.normal(size=(ROWS + 100, SERIES)), axis=0)[100:]


def weekly(rng):
    return rng.normal(size=(7, SERIES))[np.arange(ROWS) % 7] + rng.normal(size=(ROWS, SERIES))


NOISES = {
    "normal": memory(0),
    "heavy tails (t, 3 degrees)": lambda rng: rng.standard_t(3, (ROWS, SERIES)),
    "counts of mean 2": lambda rng: rng.poisson(2, (ROWS, SERIES)).astype(float),
    "memory 0.5": memory(0.5),
    "memory 0.8": memory(0.8),
    "a cycle of 7 rows": weekly,
    "half the variance shared by all": lambda rng: (
        rng.normal(size=(ROWS, SERIES)) + rng.normal(size=(ROWS, 1))
    ),
}


def run_once(noise, rng):
    """The share of false discoveries, the power, and whether the unchanged series alone raise any alarm."""
    values = noise(rng)
    after = np.arange(ROWS)[:, None] >= rng.integers(30, 120, CHANGED)
    values[:, :CHANGED] += STEP * values.std() * after
    table = gs.screen_series(values)
    found, quiet = table["found"].to_numpy(), np.sort(table["pvalue"].to_numpy()[CHANGED:])
    any_alone = (quiet <= 0.05 * np.arange(1, len(quiet) + 1) / len(quiet)).any()
    return found[CHANGED:].sum() / max(found.sum(), 1), found[:CHANGED].mean(), any_alone


def main(runs=20, seed=2027):
    header("Noise", "False discovery rate", "Power", "Any alarm among the unchanged alone")
    for k, (name, noise) in enumerate(NOISES.items()):
        rates = [run_once(noise, np.random.default_rng([seed, k, run])) for run in range(runs)]
        line(name, *np.mean(rates, axis=0))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
