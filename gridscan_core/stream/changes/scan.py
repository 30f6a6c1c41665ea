"""One p-value for a window of rows: every channel, at every split and on stretches of every length."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from gridscan_core.compiled import vector_kernel
from gridscan_core.engine.calibrate import JointTest, joint_test, resample
from gridscan_core.engine.progress import Progress
from gridscan_core.engine.seeds import Seed
from gridscan_core.nulls.shuffle import Shuffle
from gridscan_core.published.paths import path_scale, shortfalls
from gridscan_core.stream.changes.features import LEVEL, Channel, Scores, block_sums, channels
from gridscan_core.stream.pieces import Pieces
from gridscan_core.subgraphs.subgraph import Subgraph

SHORTEST = 5  # rows; anything briefer is a spike
LANES = 32  # resamples that go through the scan side by side
STRETCH_HANDICAP = 1.6  # of a stretch in the middle, against a single split
ENSEMBLE_HANDICAP = 0.5


def pooling(n: int) -> int:
    """How many rows are summed into one before the scan. Reordering whole blocks is still an exact test."""
    return max(int(min(n / 500, np.sqrt(n / 50))), 1)


def shortest_piece(n: int) -> int:
    return max(min(SHORTEST, n // 4), 2)


@dataclass(frozen=True, eq=False)
class WindowTest:
    joint: JointTest
    channel: Channel  # the one that accounts for the evidence


def scan_window(
    rows: np.ndarray,
    count: int,
    seed: Seed,
    *,
    block: int = 1,
    detrend: bool = False,
    level_only: bool = False,
    ensemble: Subgraph | None = None,
    give_up_above: float | None = None,
    progress: Progress = None,
) -> WindowTest:
    """Test `rows` by `count` reorderings of runs of `block` rows, jointly with ESPM on `ensemble`."""
    n, pooled = len(rows), pooling(len(rows))
    scores, watched = Scores(rows), [LEVEL] if level_only else channels(*rows.shape)
    size = n // pooled
    parts = [block_sums(channel, scores, np.arange(size + 1) * n // size) for channel in watched]
    features = np.hstack(parts)
    if detrend:
        features -= Pieces(features).fitted([], sloping=True)
    features = np.ascontiguousarray(features.T, np.float32)
    bounds = np.cumsum([0, *(part.shape[1] for part in parts)])
    stretches = _stretches(size, max(-(-shortest_piece(n) // pooled), 2))
    groups = stretches[-1, 2] + 1
    handicap = np.add.outer(
        [channel.handicap for channel in watched], STRETCH_HANDICAP * (np.arange(groups) > 0)
    ).ravel()

    def measure(orders: np.ndarray) -> np.ndarray:
        peaks = np.zeros((len(orders), len(watched), groups), np.float32)
        _scan(features, bounds, stretches, orders, peaks)
        peaks = np.sqrt(peaks.reshape(len(orders), -1))
        if ensemble is None:
            return peaks
        return np.column_stack(
            [peaks, shortfalls(ensemble, orders, by_gaps=False).max(axis=1) / path_scale(n)]
        )

    null, cost = Shuffle(size, max(round(block / pooled), 1)), 2 * features.size + 20 * size
    joint = joint_test(
        measure(np.arange(size, dtype=np.int32)[None])[0],
        lambda more, part, step: resample(measure, null, more, part, cost=cost, progress=step),
        count,
        seed,
        handicap=handicap if ensemble is None else np.r_[handicap, ENSEMBLE_HANDICAP],
        give_up_above=give_up_above,
        progress=progress,
    )
    surprise = (joint.scores[: len(handicap)] + handicap).reshape(len(watched), groups).max(axis=1)
    # A change in level also moves the squares, and one in spread the shape: the plainest account is taken.
    plain = surprise >= min(max(0.7 * surprise.max(), 3.5), surprise.max())
    return WindowTest(joint, watched[int(plain.argmax())])


@lru_cache(maxsize=64)
def _stretches(n: int, shortest: int) -> np.ndarray:
    """Rows of (start, stop, group). Group 0 holds the splits; the rest go by length, a factor 4 each."""
    near = np.geomspace(shortest, max(n // 2, shortest), 40).round().astype(np.int64)
    splits = np.unique(
        np.r_[near, n - near, np.linspace(shortest, n - shortest, 100).round().astype(np.int64)]
    )
    found = [np.column_stack([0 * splits, splits, 0 * splits])]
    length = shortest
    while length <= n // 2:
        starts = np.arange(0, n - length + 1, -(-length // 4))
        found.append(
            np.column_stack(
                [starts, starts + length, np.full(len(starts), 1 + int(np.log2(length / shortest) / 2))]
            )
        )
        length = -(-3 * length // 2)
    return np.concatenate(found)


@vector_kernel
def _scan(
    features: np.ndarray, bounds: np.ndarray, stretches: np.ndarray, orders: np.ndarray, peaks: np.ndarray
) -> None:
    """peaks[order, channel, group]: the largest sum of squares that a stretch of the group explains.

    For the splits it is the mean of order 6, not the largest: a real change lifts a whole run of splits.
    """
    n = features.shape[1]
    items = np.empty((n, LANES), np.uint32)
    running, squares = np.empty((n + 1, LANES), np.float32), np.empty((len(stretches), LANES), np.float32)
    best = np.empty((peaks.shape[2], LANES), np.float32)
    powers, splits = np.empty(LANES), 0
    running[0] = 0
    while splits < len(stretches) and stretches[splits, 2] == 0:
        splits += 1
    for first in range(0, len(orders), LANES):
        lanes = min(LANES, len(orders) - first)
        for lane in range(lanes):
            for t in range(n):
                items[t, lane] = orders[first + lane, t]
        for channel in range(len(bounds) - 1):
            squares[:] = 0
            best[:] = 0
            powers[:] = 0
            for f in range(bounds[channel], bounds[channel + 1]):
                for t in range(n):
                    for lane in range(lanes):
                        running[t + 1, lane] = running[t, lane] + features[f, items[t, lane]]
                for s in range(len(stretches)):
                    start, stop = stretches[s, 0], stretches[s, 1]
                    for lane in range(lanes):
                        total = running[stop, lane] - running[start, lane]
                        squares[s, lane] += total * total
            for s in range(len(stretches)):
                length, group = stretches[s, 1] - stretches[s, 0], stretches[s, 2]
                weight = np.float32(n / (length * (n - length)))
                for lane in range(lanes):
                    best[group, lane] = max(best[group, lane], weight * squares[s, lane])
                for lane in range(lanes if s < splits else 0):
                    powers[lane] += np.float64(weight * squares[s, lane]) ** 6
            for lane in range(lanes):
                best[0, lane] = (powers[lane] / splits) ** (1 / 6)
                for group in range(len(best)):
                    peaks[first + lane, channel, group] = best[group, lane]
