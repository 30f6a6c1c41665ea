"""The level and power of `compare_groups`, beside the textbook test of each design.

Run it with `python -m benchmarks.group_rates [RUNS [SEED]]`.
"""

import sys

import numpy as np
import pandas as pd
from scipy import stats
from scipy.signal import lfilter

import gridscan_core as gs
from benchmarks.markdown import header, line

ALPHA = 0.05
RESAMPLES = 199


def textbook(values, labels, test=stats.mannwhitneyu):
    """The test on each variable, with Bonferroni's correction."""
    columns = values.reshape(len(values), -1).T
    groups = [[c[(labels == g) & ~np.isnan(c)] for g in np.unique(labels)] for c in columns]
    return min(test(*samples).pvalue for samples in groups) * len(columns)


def independent(sizes, draw, alter, test=stats.mannwhitneyu):
    def world(rng, effect):
        labels = np.repeat(np.arange(len(sizes)), sizes)
        values = draw(rng, len(labels))
        if effect:
            values[labels == 1] = alter(values[labels == 1])
        return (values, labels), textbook(values, labels, test)

    return world


def normal(variables=1, missing=0.0):
    def draw(rng, rows):
        return np.where(rng.random((rows, variables)) < missing, np.nan, rng.normal(size=(rows, variables)))

    return draw


def paired(rng, effect):
    values = 3 * rng.normal(size=15) + rng.normal(size=(2, 15)) + [[0], [1.1 * effect]]
    return (values.ravel(), np.repeat([0, 1], 15), np.tile(np.arange(15), 2)), stats.wilcoxon(*values).pvalue


def memory(rng, rows, weight):
    return lfilter([np.sqrt(1 - weight**2)], [1, -weight], rng.normal(size=rows + 100))[100:]


def before_and_after(weight, shift):
    def world(rng, effect):
        labels = np.arange(200) >= 100
        values = memory(rng, 200, weight) + shift * effect * labels
        return (pd.Series(values, pd.date_range("2024", periods=200)), labels), textbook(values, labels)

    return world


def two_sites(rng, effect):
    days, labels = pd.date_range("2024", periods=100), np.repeat(["a", "b"], 100)
    season = 2 * np.sin(np.arange(100) / 10)
    values = np.r_[season + memory(rng, 100, 0.6), season + memory(rng, 100, 0.6) + 0.9 * effect]
    table = pd.DataFrame({"date": days.append(days), "site": labels, "value": values})
    return (gs.read_stream(table), "site"), stats.wilcoxon(values[:100], values[100:]).pvalue


WORLDS = {
    "30 + 30 rows, shift of 0.8": independent((30, 30), normal(), lambda v: v + 0.8),
    "30 + 30 Cauchy rows, shift of 1.5": independent(
        (30, 30), lambda rng, rows: rng.standard_cauchy(rows), lambda v: v + 1.5
    ),
    "50 + 50 rows, spread doubled": independent((50, 50), normal(), lambda v: 2 * v),
    "20 + 5,000 rows, shift of 0.7": independent((5000, 20), normal(), lambda v: v + 0.7),
    "40 + 40 rows, 5 variables, 30% gaps, one shifts by 1": independent(
        (40, 40), normal(5, 0.3), lambda v: v + np.eye(5)[0]
    ),
    "40 + 40 rows, 10 variables, all shift by 0.3": independent((40, 40), normal(10), lambda v: v + 0.3),
    "5 groups of 15, one shifts by 1.1": independent((15,) * 5, normal(), lambda v: v + 1.1, stats.kruskal),
    "15 pairs, shift of 1.1": paired,
    "100 days before and after, memory 0.5, shift of 0.8": before_and_after(0.5, 0.8),
    "100 days before and after, memory 0.9, shift of 2": before_and_after(0.9, 2.0),
    "2 sites on 100 days, a shared season, memory 0.6, shift of 0.9": two_sites,
}


def rates(world, effect, runs, seed):
    rejected = []
    for run in range(runs):
        arguments, theirs = world(np.random.default_rng([seed, effect, run]), effect)
        ours = gs.compare_groups(*arguments, n_resamples=RESAMPLES, rng=run).pvalue
        rejected.append([ours <= ALPHA, theirs <= ALPHA])
    return np.mean(rejected, axis=0)


def main(runs=400, seed=2027):
    header("Data", "False alarms", "Power", "Textbook: false alarms", "Textbook: power")
    for k, (name, world) in enumerate(WORLDS.items()):
        null, shifted = (rates(world, effect, runs, seed + k) for effect in (0, 1))
        line(name, f"{null[0]:.3f}", shifted[0], f"{null[1]:.3f}", shifted[1])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
