"""Runs of consecutive periods, as rows of (start, stop). With a window of places, a run makes a cylinder."""

import numpy as np

# In the net, a run's length grows by this factor, and it starts at steps of a quarter of that length.
GROWTH, STARTS_PER_LENGTH = 1.35, 4
NEARBY = 9  # starts, and as many stops, that are tried round a run that was found


def every_run(periods: int, longest: int, ongoing: bool) -> np.ndarray:
    """All runs of up to `longest` periods; if `ongoing`, only those that reach the last period."""
    start, stop = np.triu_indices(periods + 1, 1)
    return in_order(np.column_stack([start, stop])[(stop - start <= longest) & (stop >= periods * ongoing)])


def in_order(runs: np.ndarray) -> np.ndarray:
    """Each run once, the shortest first."""
    runs = np.unique(runs, axis=0)
    return runs[np.argsort(runs[:, 1] - runs[:, 0], kind="stable")]


def net_of_runs(periods: int, longest: int, ongoing: bool) -> np.ndarray:
    """Enough of those runs that any other is much like one of them."""
    runs = every_run(periods, longest, ongoing)
    lengths = runs[:, 1] - runs[:, 0]
    kept = np.isin(lengths, [*np.rint(GROWTH ** np.arange(np.log(periods) / np.log(GROWTH))), longest])
    aligned = (periods - runs[:, 1]) % np.maximum(lengths // STARTS_PER_LENGTH, 1) == 0
    return runs[kept & (aligned | (runs[:, 0] == 0))]


def runs_near(run: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """Those of `runs` that start and stop about where `run` does, and that run itself."""
    offsets = (np.arange(NEARBY) - NEARBY // 2) * max((run[1] - run[0]) // (2 * NEARBY), 1)
    near = np.isin(runs[:, 0], run[0] + offsets) & np.isin(runs[:, 1], run[1] + offsets)
    return in_order(np.vstack([run, runs[near]]))
