"""Independent pieces of work, on all cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

lazy from joblib import cpu_count  # knows of container limits, unlike os.cpu_count

from gridscan_core.engine.progress import Progress, report

THREADED_ROWS = 5000  # of a column; with fewer, Python's share of the work is too large


@cache
def _cores() -> int:

    return int(cpu_count())


def each_of[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], *, threaded: bool, progress: Progress = None
) -> list[Result]:
    """`work` for each item, in order. Threads pay only where it is long and spent outside Python."""
    pool, results = ThreadPoolExecutor(_cores()), []
    try:
        for result in (pool.map if threaded else map)(work, items):
            results.append(result)
            report(progress, len(results) / len(items))
    finally:
        pool.shutdown(cancel_futures=True)
    return results
