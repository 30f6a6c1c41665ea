"""Every public function. A case takes a size and a Generator, and returns the work to be timed."""

import os
import tempfile
from functools import partial
from inspect import isfunction

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

import gridscan_core as gs
from benchmarks.markdown import header, line
from benchmarks.speed.measure import apart, seconds, shown, small_and_large
from gridscan_core.io import stream_from_frame

GRID, SERIES, LONG = (48, 48), (200, 5), (200_000, 10)
MAP, WIDE_MAP, LONG_MAP = (100, 1), (20_000, 1), (300, 52)  # places and periods
# A formula, which takes microseconds; and the readers and exports, which have a table of their own.
UNTIMED = {"bridge_pvalue", "read_lattice", "read_stream", "findings", "save_report"}


def lattice(shape, rng, **options):
    """With a plain anomaly, so that a scan cannot stop early."""
    return gs.simulate_lattice(shape, effect=1.5, radius=max(shape[0] // 10, 6), rng=rng, **options).values


def stream(shape, rng, **options):
    return gs.simulate_stream(*shape, rng=rng, **options).values


def steps(count, rng):
    levels = np.repeat(
        rng.permutation(count) % 3 * 4 + np.arange(count) % 2 * 14, rng.integers(40, 160, count)
    )
    return levels + rng.normal(size=len(levels))


def hourly(count, rng):
    """With a daily and a weekly cycle."""
    times = pd.date_range("2001", periods=count, freq="h")
    cycles = 3 * np.sin(times.hour.to_numpy() / 24 * 2 * np.pi) - 2 * (times.day_of_week > 4)
    return pd.Series(cycles + stream((count, 1), rng, autocorrelation=0.5)[:, 0], times)


def on(make, function, *arguments, **options):
    return lambda size, rng: partial(function, make(size, rng), *arguments, **options)


def of_size(function):
    return lambda size, rng: partial(function, size, rng=rng)


def distances(draw):
    return lambda size, rng: cdist(*[draw(size, rng)] * 2)


def halves(test):
    return lambda rows: test(rows, np.arange(len(rows)) < len(rows) // 2)


def grouped(shape, rng):
    frame = pd.DataFrame(stream(shape, rng)).assign(site=rng.choice(list("abc"), shape[0]))
    return stream_from_frame(frame)


def watch(rows):
    monitor = gs.StreamMonitor(rows[: len(rows) // 4])
    return [monitor.update(row) for row in rows[len(rows) // 4 :]]


def study(runs, rng, function=gs.power_study):
    return function(gs.simulate_stream, gs.espm_test, {"effect": [0, 1], "n_rows": 100}, runs=runs, rng=rng)


def lattice_cases():
    smooth = partial(lattice, correlation_range=1.5)
    return {
        "`scan_lattice`": (on(lattice, gs.scan_lattice), GRID, (512, 512)),
        "`scan_lattice`, correlated": (on(smooth, gs.scan_lattice), GRID, (512, 512)),
        "`scan_lattice`, 5 bands": (on(partial(lattice, bands=5), gs.scan_lattice), GRID, (256, 256)),
        "`scan_lattice`, rectangles": (on(lattice, gs.scan_lattice, shape="rectangle"), GRID, (256, 256)),
        "`max_mmd_test`": (on(lattice, gs.max_mmd_test), GRID, (128, 128)),
        "`gaussian_scan_test`": (on(lattice, gs.gaussian_scan_test), GRID, (256, 256)),
        "`mmd_map`": (on(lattice, gs.mmd_map, radius=8), GRID, (1024, 1024)),
        "`probe_disk`": (on(lattice, gs.probe_disk, (20, 20), 6), GRID, (512, 512)),
        "`witness`": (on(lattice, lambda v: gs.witness(v[:9].ravel(), v[9:].ravel())), GRID, (1024, 1024)),
        "`plant_disk`": (on(lattice, gs.plant_disk, center=(20, 20), radius=6), GRID, (2048, 2048)),
        "`lattice_noise`": (on(smooth, gs.lattice_noise), GRID, (256, 256)),
        "`simulate_lattice`": (of_size(gs.simulate_lattice), GRID, (2048, 2048)),
        "`simulate_risk`, by runs": (of_size(lambda n, rng: gs.simulate_risk(runs=n, rng=rng)), 10, 100),
        "`error_bounds`": (
            lambda n, _: partial(gs.error_bounds, n, threshold=0.1, mmd2=0.2, min_size=13),
            48,
            2048,
        ),
        "`population_mmd2`, by effect": (lambda effect, _: partial(gs.population_mmd2, effect=effect), 1, 9),
    }


def stream_cases():
    smooth, matrix = partial(stream, autocorrelation=0.7), distances(stream)
    ensemble = lambda size, rng: gs.espm_test(stream(size, rng)).subgraph  # noqa: E731
    found = lambda size, rng: gs.detect_changes(stream(size, rng))  # noqa: E731
    return {
        "`detect_changes`": (on(stream, gs.detect_changes), SERIES, LONG),
        "`detect_changes`, correlated": (on(smooth, gs.detect_changes), SERIES, LONG),
        "`detect_changes`, 1 variable": (on(stream, gs.detect_changes), (200, 1), (200_000, 1)),
        "`detect_changes`, by steps": (on(steps, gs.detect_changes), 40, 400),
        "`detect_changes`, hourly": (on(hourly, gs.detect_changes), 2000, 200_000),
        "`detect_changes`, wide": (on(stream, gs.detect_changes), (200, 50), (2000, 500)),
        "`prepare_stream`": (on(smooth, gs.prepare_stream), SERIES, LONG),
        "`matching_ensemble`": (on(matrix, gs.matching_ensemble), SERIES, (1000, 5)),
        "`espm_test`": (on(stream, gs.espm_test), SERIES, (1000, 5)),
        "`relaxed_espm_test`": (on(stream, gs.relaxed_espm_test), SERIES, (1000, 5)),
        "`spm_test`": (on(stream, gs.spm_test), SERIES, (4000, 5)),
        "`scm_test`": (on(stream, gs.scm_test), SERIES, (4000, 5)),
        "`mst_test`": (on(stream, halves(gs.mst_test)), SERIES, (4000, 5)),
        "`crossmatch_test`": (on(stream, halves(gs.crossmatch_test)), SERIES, (4000, 5)),
        "`jjs_test`": (on(stream, gs.jjs_test), SERIES, (20_000, 10)),
        "`spearman_trends`": (on(stream, gs.spearman_trends), SERIES, (20_000, 10)),
        "`select_variables`": (on(stream, gs.select_variables), SERIES, (500, 30)),
        "`ensemble_structure`": (on(ensemble, gs.ensemble_structure), SERIES, (1000, 5)),
        "`espm_paths`": (of_size(gs.espm_paths), 50, 200),
        "`espm_null_table`": (of_size(lambda n, rng: gs.espm_null_table([n], rng=rng)), 50, 200),
        "`bridge_critical_value`, by 1 / level": (
            lambda n, _: partial(gs.bridge_critical_value, 1 / n),
            20,
            1000,
        ),
        "`StreamMonitor`, row by row": (on(stream, watch), SERIES, (20_000, 10)),
        "`replay_stream`": (on(stream, lambda v: gs.replay_stream(v, baseline=len(v) // 4)), SERIES, LONG),
        "`stream_noise`": (on(smooth, gs.stream_noise), SERIES, LONG),
        "`remove_pattern`": (on(stream, gs.remove_pattern, trend=True, period=12), SERIES, LONG),
        "`inject_change`": (on(stream, gs.inject_change, start=100), SERIES, LONG),
        "`every_nth`": (on(stream, gs.every_nth, 3), SERIES, LONG),
        "`split_groups`": (on(stream, gs.split_groups, 100), SERIES, LONG),
        "`column_groups`": (on(grouped, gs.column_groups, "site", "a", "b"), SERIES, LONG),
        "`simulate_stream`": (of_size(lambda size, rng: gs.simulate_stream(*size, rng=rng)), SERIES, LONG),
        "`verdict`": (on(found, gs.verdict), SERIES, LONG),
    }


def group_cases():
    def paired(rows):
        halves, subjects = np.divmod(np.arange(len(rows)), len(rows) // 2)
        return gs.compare_groups(rows, halves, subjects)

    def shops(shape, rng):
        """One series in twenty steps."""
        rows = rng.normal(size=shape)
        rows[shape[0] // 2 :, ::20] += 2
        return rows

    return {
        "`compare_groups`": (on(grouped, gs.compare_groups, "site"), SERIES, LONG),
        "`compare_groups`, paired": (on(stream, paired), SERIES, LONG),
        "`screen_series`": (on(shops, gs.screen_series), (150, 200), (150, 2000)),
        "`select_series`": (on(grouped, gs.select_series, "0"), SERIES, LONG),
    }


def map_cases():
    def table(size, rng):
        return gs.simulate_map(*size, rng=rng).table

    def places(size, rng):
        return gs.read_map(table(size, rng))

    published = {"dependence": "none", "shape": "disk"}
    return {
        "`read_map`": (on(table, gs.read_map), MAP, LONG_MAP),
        "`scan_map`": (on(places, gs.scan_map), MAP, WIDE_MAP),
        "`scan_map`, with time": (on(places, gs.scan_map), (100, 12), LONG_MAP),
        "`scan_map`, as published": (on(places, gs.scan_map, **published), MAP, WIDE_MAP),
        "`scan_map`, as published, with time": (on(places, gs.scan_map, **published), (100, 12), LONG_MAP),
        "`simulate_map`": (of_size(table), MAP, WIDE_MAP),
        "`plant_cluster`": (on(places, gs.plant_cluster, center=0, size=10), MAP, WIDE_MAP),
    }


def all_cases():
    return {
        **lattice_cases(),
        **map_cases(),
        **stream_cases(),
        **group_cases(),
        "`power_study`, by runs": (of_size(study), 10, 200),
        "`growing_power_study`, first table": (
            of_size(lambda runs, rng: next(study(runs, rng, gs.growing_power_study))),
            10,
            1000,
        ),
        "`smallest_detectable`, by runs": (on(study, gs.smallest_detectable), 10, 50),
        "`load_example`, by number": (lambda n, _: lambda: [*map(gs.load_example, [*gs.EXAMPLES][:n])], 1, 6),
    }


def every_function(seed, only):
    timed = {name.split("`")[1] for name in all_cases()}
    forgotten = {name for name in gs.__all__ if isfunction(getattr(gs, name))} - timed - UNTIMED
    assert not forgotten, f"These need a case: {forgotten}"
    small_and_large(all_cases, seed, only)


AWKWARD_ROWS = {
    "5 variables": lambda n, rng: rng.normal(size=(n, 5)),
    "1 variable": lambda n, rng: rng.normal(size=(n, 1)),
    "7 tight clusters": lambda n, rng: (
        rng.normal(size=(n, 5)) + 50 * rng.normal(size=(7, 5))[rng.integers(7, size=n)]
    ),
    "3 yes/no variables": lambda n, rng: rng.integers(2, size=(n, 3)),
    "2 counts": lambda n, rng: rng.poisson(2, (n, 2)),
    "Cauchy": lambda n, rng: rng.standard_cauchy((n, 5)),
}


def scale_cases():
    smooth = partial(lattice, correlation_range=1.5)
    return {
        "exact ensemble": (on(distances(stream), gs.matching_ensemble), (1000, 5), (2000, 5)),
        **{
            f"exact ensemble, {name}": (on(distances(draw), gs.matching_ensemble), 200, 500)
            for name, draw in AWKWARD_ROWS.items()
        },
        "`detect_changes`": (on(stream, gs.detect_changes), (100_000, 10), (1_000_000, 10)),
        "`detect_changes`, correlated": (
            on(partial(stream, autocorrelation=0.7), gs.detect_changes),
            (100_000, 10),
            (1_000_000, 10),
        ),
        "`scan_lattice`": (on(lattice, gs.scan_lattice), (256, 256), (2048, 2048)),
        "`scan_lattice`, correlated": (on(smooth, gs.scan_lattice), (256, 256), (2048, 2048)),
    }


def at_scale(seed, only):
    small_and_large(scale_cases, seed, only)


def compiling(seed, _):
    header("first call, with nothing compiled", "seconds")
    with tempfile.TemporaryDirectory() as os.environ["NUMBA_CACHE_DIR"]:
        times = apart(_first_calls, seed)
    del os.environ["NUMBA_CACHE_DIR"]
    for name, time in times.items():
        line(name, shown(time))
    line("in all", shown(sum(times.values())))


def _first_calls(seed):
    rng, cases = np.random.default_rng(seed), all_cases()
    times = {name: seconds(case(small, rng)) for name, (case, small, _) in cases.items() if "`, " not in name}
    slow = {name: time for name, time in times.items() if time > 1}
    return slow | {"the others": sum(times.values()) - sum(slow.values())}
