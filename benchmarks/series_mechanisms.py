"""What each mechanism of `detect_changes` is worth, mostly on kinds of noise set aside in its design.

python -m benchmarks.series_mechanisms --runs 200
"""

from argparse import ArgumentParser
from contextlib import ExitStack
from unittest.mock import patch
from zlib import crc32

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.special import expit

import gridscan_core as gs
from benchmarks.markdown import header, line
from benchmarks.series_worlds import SET_ASIDE, arch, coupled, smoothed, three_scales
from benchmarks.stream_cases import EIGHT, SQUARE, arma, regimes, season, steps, walk
from gridscan_core.candidates.breaks import Breaks

ROWS = 300
TIMES = np.arange(ROWS)[:, None]
FIVE = [40, 100, 140, 210, 250]


def noise(rng, kinds=SET_ASIDE):
    values = kinds[rng.integers(len(kinds))](rng, ROWS, 1)
    return (values - values.mean()) / values.std()


def alarm(found):
    return bool(found.changes)


def missed(*truth):
    return lambda found: not all(any(abs(at - true) <= 5 for at in regimes(found)) for true in truth)


def faint(rng):
    return np.hstack([noise(rng, [coupled, arch]) for _ in range(4)]) + steps([150], [0, 0.5])


def blip(rng):
    return noise(rng) + steps([170, 173], [0, 6, 0])


# For each: what switches it off, the data, what counts as an error, and that in words.
MECHANISMS = {
    "the plain search": (
        {"piecewise.search.FIRST_PRICE": 1e9},
        blip,
        missed(170),
        "a blip of 3 rows is missed",
    ),
    "cycles": (
        {"nulls.series.cycles.MOST_UNKNOWN": 0},
        lambda rng: noise(rng) + 3 * np.sign(season(rng, 24)),
        alarm,
        "false alarms, on a cycle with sharp edges",
    ),
    "means of many rows": (
        {"nulls.series.memory.ROWS_PER_SPAN": 2000},
        lambda rng: three_scales(rng, 2000, 1),
        alarm,
        "false alarms, in 2,000 rows with memory on three scales",
    ),
    "a higher price for negative weights": (
        {"nulls.series.memory.REBOUND_PRICE": 5.0, "nulls.series.memory.REBOUND_PER_LEVEL": 0.0},
        lambda rng: arma(rng, [0.5]) + 5 * SQUARE,
        lambda found: len(regimes(found)) > len(EIGHT),
        "eight steps are taken for more",
    ),
    "spells in the spread": (
        {"nulls.series.noise._spells": lambda sizes, *_: np.ones(len(sizes))},
        lambda rng: noise(rng) * steps([150], [1, 5]),
        lambda found: any(change.aspect == "level" for change in found.changes),
        "a fivefold spread is called a change in level",
    ),
    "the search for steps in spread": (
        {"analyses.series.spreads.UNEVEN": np.inf},
        lambda rng: noise(rng, [coupled, arch]) * steps([80, 150, 230], [1, 6, 1, 6]),
        missed(80, 150, 230),
        "three sixfold steps in spread are not all found",
    ),
    "setting spikes aside": (
        {"piecewise.regression.despiked": lambda values: values},
        lambda rng: blip(rng) + 200 * (rng.random((ROWS, 1)) < 0.01),
        missed(170),
        "the blip is missed, among wild values",
    ),
    "the logarithm": (
        {"nulls.series.transform.PRICE": 1e9, "piecewise.variable.MOST_ROWS_RESCALED": 0},
        lambda rng: np.exp(TIMES / 80 + 0.05 * noise(rng)),
        lambda found: regimes(found) != [0],
        "growth by percentages is not one drift",
    ),
    "the floor": (
        {"nulls.series.noise.RESTING": 2.0},
        lambda rng: np.maximum(noise(rng), 0.3),
        alarm,
        "false alarms, on a floor",
    ),
    "steps that take a few rows": (
        {"piecewise.edges.LONGEST": 0},
        lambda rng: noise(rng, [smoothed]) + uniform_filter1d(steps(FIVE, [0, 15] * 3), 4, axis=0),
        lambda found: len(regimes(found)) != len(FIVE),
        "five such steps are miscounted",
    ),
    "a higher price for kinks in a series that wanders": (
        {"piecewise.search.TREND_PRICE": 0.0},
        walk,
        alarm,
        "false alarms, on a random walk",
    ),
    "dropping kinks that hardly show": (
        {"piecewise.search.VISIBLE": 0.0},
        lambda rng: expit((TIMES - 150) / 30) + 0.005 * noise(rng),
        lambda found: len(found.changes) > 4,
        "an S-curve gets over four findings",
    ),
    "a second start from the best pair": (
        {"piecewise.search.best_pair": lambda *_: Breaks()},
        lambda rng: noise(rng) + steps([110], [0, 1.5]) + np.maximum(TIMES - 200, 0) / 35,
        lambda found: len(found.changes) != 2,
        "a step and a ramp are not two findings",
    ),
    "fitting the noise around a faint change": (
        {"piecewise.model.LIKELY": 0.0, "piecewise.model.PLAIN": 0.0},
        faint,
        lambda found: not found.changes,
        "a step of 0.5 in four variables is missed",
    ),
    "studentising the scan": (
        {"analyses.series.scan.WIDTHS": np.zeros(0, int)},
        lambda rng: noise(rng) * np.exp(0.5 * noise(rng, [three_scales])),
        alarm,
        "false alarms, where the spread wanders",
    ),
    "the margin after a filter": ({"analyses.series.scan.FILTER_MARGIN": 0.0}, noise, alarm, "false alarms"),
}


def error_rate(streams, is_error, switches):
    with ExitStack() as stack:
        for name, value in switches.items():
            stack.enter_context(patch(f"gridscan_core.{name}", value))
        return np.mean([is_error(gs.detect_changes(rows, n_resamples=199)) for rows in streams])


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("names", nargs="*", default=MECHANISMS)
    options = parser.parse_args()
    header("mechanism", "error", "with it", "without")
    for name in options.names:
        switches, draw, is_error, words = MECHANISMS[name]
        streams = [draw(np.random.default_rng([crc32(words.encode()), run])) for run in range(options.runs)]
        line(name, words, *(error_rate(streams, is_error, each) for each in ({}, switches)))


if __name__ == "__main__":
    main()
