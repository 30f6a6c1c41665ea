"""False alarms and power of the scan of a map, beside the published scan's.

python -m benchmarks.map_rates [--runs 200] [--seed 0] [--only words]
"""

import argparse
from functools import partial

import numpy as np

import gridscan_core as gs
from benchmarks.markdown import header, line

SIZE, RESAMPLES = 10, 99


def counts(rng, risk, periods=1, **options):
    truth = gs.simulate_map(150, periods, risk=risk, size=SIZE, rng=rng, **{"cases": 15.0, **options})
    return truth.table, truth.members


def recounted(rng, risk, factors, periods=1, cases=15.0):
    """The same country, with each row's rate times what `factors` gives."""
    truth = gs.simulate_map(150, periods, size=SIZE, rng=rng)
    table = truth.table
    inside = table.place.isin(truth.members) & (periods == 1 or table.week.between(*truth.period))
    rates = factors(rng, table) * np.where(inside, risk, 1) * cases / periods / table.population.mean()
    return table.assign(cases=rng.poisson(rates * table.population)), truth.members


def wandering(rng, table):
    """Each place's rate is an autoregression of its own."""
    steps = rng.normal(0, 0.2, (150, len(table) // 150))
    for week in range(1, steps.shape[1]):
        steps[:, week] = 0.7 * steps[:, week - 1] + 0.71 * steps[:, week]
    return np.exp(steps.ravel())


def trials(rng, risk):
    table, members = counts(rng, 1.0)
    tested = table.population // 40 + 1
    odds = 0.2 * rng.lognormal(0, 0.25, len(table)) * np.where(table.place.isin(members), risk, 1)
    return table[["place", "x", "y"]].assign(
        tested=tested, cases=rng.binomial(tested, odds / (1 + odds))
    ), members


def values(rng, risk, reach=None):
    """Skewed measurements, whose logarithm is 1.5 standard deviations higher in the district."""
    table, members = counts(rng, 1.0)
    level = rng.normal(size=len(table))
    if reach:
        apart = np.hypot(*(table[[axis]].to_numpy() - table[axis].to_numpy() for axis in "xy"))
        level = np.linalg.cholesky(0.7 * np.exp(-apart / reach) + 0.3 * np.eye(len(table))) @ level
    level += 1.5 * (risk > 1) * table.place.isin(members)
    return table[["place", "x", "y"]].assign(zinc=np.exp(level)), members


WORLDS = {
    "chance alone": counts,
    "one case a place": partial(counts, cases=1.0),
    "rates vary by 20%": partial(counts, variation=0.2),
    "the same, 500 cases a place": partial(counts, variation=0.2, cases=500.0),
    "the same, shared over a tenth of the map": partial(counts, variation=0.2, correlation_range=10.0),
    "gamma rates, by 30%": partial(recounted, factors=lambda rng, table: rng.gamma(11, 1 / 11, len(table))),
    "rates double from west to east": partial(recounted, factors=lambda _, table: 2 ** (table.x / 100 - 0.5)),
    "cases and controls, odds vary by 25%": trials,
    "12 weeks, all rates treble": partial(counts, periods=12, cases=60.0, trend=3.0),
    "12 weeks, each rate wanders by 20%": partial(recounted, factors=wandering, periods=12, cases=60.0),
    "values, independent": values,
    "values, correlated": partial(values, reach=10.0),
}


def rates(world, runs, seed):
    def scans(risk, count):
        for run in range(count):
            table, members = world(np.random.default_rng([seed, int(risk), run]), risk)
            yield gs.scan_map(table, n_resamples=RESAMPLES), set(members)

    alarms = [(scan.pvalue_independent <= scan.alpha, bool(scan.regions)) for scan, _ in scans(1.0, runs)]
    hits = [any(truth & set(each.members) for each in scan.regions) for scan, truth in scans(2.0, runs // 2)]
    return *np.mean(alarms, axis=0).tolist(), float(np.mean(hits))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    header("World", "False alarms, published", "False alarms, default", "Power, default")
    for name, world in WORLDS.items():
        if options.only in name:
            line(name, *rates(world, options.runs, options.seed))


if __name__ == "__main__":
    main()
