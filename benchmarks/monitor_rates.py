"""`StreamMonitor`'s rows to a false alarm, and its delays, on many kinds of noise. Prints Markdown.

    python -m benchmarks.monitor_rates --baselines 100

Each baseline is new, and is followed by a quiet stream of 20 run lengths. Its own run length is that stream's
rows over its alarms; with no alarm it counts as the whole stream, so the means err on the low side.

With --replays it prints instead how often a quiet file raises an alarm at the defaults of the Monitor page.
"""

from argparse import ArgumentParser
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

import gridscan_core as gs

Noise = Callable[[np.random.Generator, int, int], np.ndarray]
QUIET_RUN_LENGTHS = 20
CHANGED_ROWS = 500
REPLAYED = ["normal, 1 variable", "normal", "Cauchy", "autocorrelated .9, 1 variable", "Poisson, mean 0.3"]
REPLAYED_ROWS = (100, 1000)


def simulated(noise: str = "normal", phi: float = 0.0) -> Noise:
    return lambda rng, n, p: (
        gs.simulate_stream(n, p, effect=0, noise=noise, autocorrelation=phi, rng=rng).values
    )


def alike(rng: np.random.Generator, n: int, p: int) -> np.ndarray:
    return np.sqrt(0.1) * rng.normal(size=(n, p)) + np.sqrt(0.9) * rng.normal(size=(n, 1))


def factor(rng: np.random.Generator, n: int, p: int) -> np.ndarray:
    return rng.normal(size=(n, p)) + 0.7 * simulated(phi=0.9)(rng, n, 1)


def bursts(rng: np.random.Generator, n: int, p: int) -> np.ndarray:
    return rng.normal(size=(n, p)) * np.exp(0.5 * simulated(phi=0.9)(rng, n, 1))


def weekly(rng: np.random.Generator, n: int, p: int) -> np.ndarray:
    return rng.normal(size=(n, p)) + 3.0 * (np.arange(n) % 7 < 2)[:, None]


def moving_average(rng: np.random.Generator, n: int, p: int) -> np.ndarray:
    return lfilter(np.ones(5), 1, rng.normal(size=(n + 5, p)), axis=0)[5:]


def gappy(noise: Noise, rows: slice = slice(None)) -> Noise:
    def draw(rng: np.random.Generator, n: int, p: int) -> np.ndarray:
        values = noise(rng, n, p)
        values[rows][rng.random(values[rows].shape) < 0.2] = np.nan
        return values

    return draw


@dataclass(frozen=True)
class Case:
    noise: Noise
    variables: int = 5
    baseline: int = 500
    run_length: int = 500


CASES = {
    "normal": Case(simulated()),
    "normal, 1 variable": Case(simulated(), 1),
    "normal, 30 variables": Case(simulated(), 30, 200),
    "normal, short baseline": Case(simulated(), baseline=50),
    "normal, frequent alarms": Case(simulated(), run_length=50),
    "normal, rare alarms": Case(simulated(), 2, 2000, 20_000),
    "variables correlated .9": Case(alike),
    "Student's t, 3 degrees": Case(simulated("heavy")),
    "Cauchy": Case(lambda rng, n, p: rng.standard_cauchy((n, p))),
    "lognormal": Case(lambda rng, n, p: rng.lognormal(size=(n, p))),
    "Poisson, mean 0.3": Case(lambda rng, n, p: rng.poisson(0.3, (n, p)).astype(float)),
    "yes/no, 2% yes": Case(lambda rng, n, p: 1.0 * (rng.random((n, p)) < 0.02)),
    "autocorrelated .5": Case(simulated(phi=0.5)),
    "autocorrelated .9": Case(simulated(phi=0.9)),
    "autocorrelated .9, 1 variable": Case(simulated(phi=0.9), 1, 200),
    "autocorrelated .7, lognormal": Case(lambda rng, n, p: np.exp(simulated(phi=0.7)(rng, n, p))),
    "autocorrelated .7, yes/no": Case(lambda rng, n, p: 1.0 * (simulated(phi=0.7)(rng, n, p) > 0.5)),
    "moving average of 5": Case(moving_average),
    "slow common factor": Case(factor),
    "bursts of spread": Case(bursts),
    "weekly cycle": Case(weekly, 2),
    "autocorrelated .7, 20% missing": Case(gappy(simulated(phi=0.7))),
    "correlated .9, gaps in baseline only": Case(gappy(alike, slice(500))),
    "autocorrelated .7, gaps in stream only": Case(gappy(simulated(phi=0.7), slice(500, None))),
}


def trial(case: Case, rng: np.random.Generator) -> tuple[float, int, int]:
    """One baseline's run length, and its delays after a jump in level and in spread."""
    rows = case.noise(rng, case.baseline + QUIET_RUN_LENGTHS * case.run_length, case.variables)
    monitor = gs.StreamMonitor(rows[: case.baseline], case.run_length, rng=rng)
    quiet = rows[case.baseline :]
    own = len(quiet) / max(len(deepcopy(monitor).replay(quiet).alarms), 1)
    monitor.replay(quiet[:50])
    low, middle, high = np.nanquantile(rows, [0.1587, 0.5, 0.8413], axis=0)
    spread = np.where(high > low, (high - low) / 2, np.nanstd(rows, axis=0))
    after, delays = quiet[50 : 50 + CHANGED_ROWS], []
    for changed in (after + 1.5 * spread / np.sqrt(case.variables), middle + 1.5 * (after - middle)):
        alarms = deepcopy(monitor).replay(changed).alarms
        delays.append(alarms[0].index - 49 if alarms else CHANGED_ROWS)
    return own, delays[0], delays[1]


def print_replays(files: int, seed: int) -> None:
    print("| noise | variables | " + " | ".join(f"{rows:,} rows" for rows in REPLAYED_ROWS) + " |")
    print("|---" * (2 + len(REPLAYED_ROWS)) + "|")
    for name in REPLAYED:
        case, shares = CASES[name], []
        for rows in REPLAYED_ROWS:
            seeds = (np.random.default_rng([seed, REPLAYED.index(name), rows, i]) for i in range(files))
            quiet = (case.noise(rng, rows, case.variables) for rng in seeds)
            shares.append(
                np.mean([bool(gs.replay_stream(each, baseline=rows // 4).alarms) for each in quiet])
            )
        print(
            f"| {name} | {case.variables} | " + " | ".join(f"{each:.2f}" for each in shares) + " |",
            flush=True,
        )


def main() -> None:
    parser = ArgumentParser(description="Measure the monitor's run lengths and delays.")
    parser.add_argument("--baselines", type=int, default=100, help="for each kind of noise")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", default=[""], help="parts of the names of the kinds to run")
    parser.add_argument("--replays", action="store_true", help="of as many quiet files as --baselines")
    options = parser.parse_args()
    if options.replays:
        print_replays(options.baselines, options.seed)
        return
    print("| noise | variables | baseline | asked | mean | median | unluckiest tenth | level | spread |")
    print("|---" * 9 + "|")
    for k, (name, case) in enumerate(CASES.items()):
        if any(part in name for part in options.only):
            seeds = (np.random.default_rng([options.seed, k, i]) for i in range(options.baselines))
            own, level, spread = np.transpose([trial(case, rng) for rng in seeds])
            figures = [
                case.variables,
                case.baseline,
                case.run_length,
                own.mean(),
                *np.quantile(own, [0.5, 0.1]),
            ]
            figures += [np.median(level), np.median(spread)]
            print(f"| {name} | " + " | ".join(f"{figure:,.0f}" for figure in figures) + " |", flush=True)


if __name__ == "__main__":
    main()
