"""Timing a piece of work, in a process of its own so that the peak memory is its own too."""

import re
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.markdown import header, line


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def typical(case, size, seed, repeats=3):
    """The median time of `case(size, rng)()`, on new data each time so that no cache can answer."""
    return statistics.median(seconds(case(size, np.random.default_rng([seed, k]))) for k in range(repeats))


def apart(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def shown(seconds):
    return f"{seconds:.1f}" if seconds >= 1 else f"{seconds:.2f}" if seconds >= 0.1 else f"{seconds:.3f}"


def small_and_large(cases, seed, only):
    """`cases()` maps each name to a case, a small size and a large one."""
    header("work", "small", "seconds", "large", "seconds", "peak MB")
    for name, (_, small, large) in cases().items():
        if only in name:
            quick, slow, peak = apart(_both_sizes, cases, name, seed)
            line(name, _size(small), shown(quick), _size(large), shown(slow), f"{peak:,.0f}")


def _both_sizes(cases, name, seed):
    case, small, large = cases()[name]
    typical(case, small, seed + 1, 1)  # loads the compiled code
    times = typical(case, small, seed), typical(case, large, seed, 1)
    # Unlike getrusage, Linux's own record leaves out the process that started this one.
    return *times, int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def _size(size):
    return " × ".join(f"{part:,}" for part in np.atleast_1d(size))
