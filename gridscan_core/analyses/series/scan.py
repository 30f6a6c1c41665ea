"""One p-value for all that is faint: every aspect of the rows, at every split and stretch, and ESPM."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from gridscan_core.candidates.stretches import stretches
from gridscan_core.engine.calibrate import JointTest, joint_test, resample
from gridscan_core.engine.progress import Progress
from gridscan_core.engine.seeds import Seed
from gridscan_core.nulls.shuffle import Shuffle
from gridscan_core.published.paths import path_scale, shortfalls
from gridscan_core.scores.ranks import Channel, Ranks, block_sums, channels
from gridscan_core.scores.stretches import peaks
from gridscan_core.subgraphs.subgraph import Subgraph

SHORTEST = 5  # rows of a faint change
LONG = 16  # a faint change also lasts at least this part of the rows; anything briefer is plain or is noise
MOST_BLOCKS = 301  # neighbouring rows are summed down to between this many and twice as many; ESPM takes 600
# Penalties are in null standard deviations: a rarer kind of change gets less of the false-alarm rate.
STRETCH_PENALTY = 2.0  # of a stretch in the middle, against a single split
ENSEMBLE_PENALTY = 0.8
# A fitted filter is never quite right, and it leaves the memory of squares and products alone.
FILTER_MARGIN = 0.6  # off the data's score
SUPPORTED = 2.0  # null standard deviations, from which an aspect may name a change
PLAINER = 0.8  # of the strongest aspect's evidence, with which a plainer one names it
WIDTHS = np.array([24, 12, 8])  # parts of the rows, over which the memory that is left is measured


@dataclass(frozen=True, eq=False)
class Scan:
    """The level, or with `sloping` the line, of each piece between `breaks` is taken out first."""

    rows: np.ndarray = field(repr=False)
    times: np.ndarray = field(repr=False)
    filtered: bool = False  # or else the rows are exchangeable, and the p-value is exact
    breaks: tuple[int, ...] = ()
    sloping: bool = False

    @cached_property
    def ranks(self) -> Ranks:
        return Ranks(self.rows)

    @property
    def channels(self) -> list[Channel]:
        return channels(*self.rows.shape)

    @property
    def margin(self) -> int:
        """The fewest rows to either side of a change."""
        return max(min(SHORTEST, len(self.rows) // 4), 2)

    @cached_property
    def edges(self) -> np.ndarray:
        """Of the blocks. Reordering whole blocks is still an exact test."""
        n = len(self.rows)
        size = n // max(n // MOST_BLOCKS, 1)
        return np.union1d(np.arange(size + 1) * n // size, np.array(self.breaks, int))

    @cached_property
    def features(self) -> list[np.ndarray]:
        """(blocks, features) for each channel."""
        roots = np.sqrt(np.diff(self.edges))
        middles = np.add.reduceat(self.times, self.edges[:-1]) / roots**2
        parts = [block_sums(channel, self.ranks, self.edges) for channel in self.channels]
        for start, stop in pairwise(np.searchsorted(self.edges, [0, *self.breaks, len(self.rows)])):
            weights, times = roots[start:stop], middles[start:stop]
            line = weights * (times - np.average(times, weights=weights**2))
            for basis in (weights, line)[: 1 + self.sloping]:
                for part in parts:
                    part[start:stop] -= np.outer(basis, basis @ part[start:stop] / (basis @ basis + 1e-9))
        return [part * (np.abs(part) > 1e-6) for part in parts]  # rounding error is no pattern

    @cached_property
    def stretches(self) -> np.ndarray:
        size = len(self.edges) - 1
        return stretches(size, max(-(-self.margin * size // len(self.rows)), 2, size // LONG))

    @property
    def penalties(self) -> np.ndarray:
        """(channels, groups)"""
        groups = np.arange(self.stretches[-1, 2] + 1)
        return np.add.outer([each.penalty for each in self.channels], STRETCH_PENALTY * (groups > 0))

    def statistics(self, orders: np.ndarray) -> np.ndarray:
        """(orders, channels, groups). After a filter, they are studentised by the memory that is left."""
        widths = np.maximum(orders.shape[1] // WIDTHS, 1) if self.filtered else WIDTHS[:0]
        found, ratios = peaks(*self._stacked, self.stretches, widths, orders)
        return np.sqrt(found / np.maximum(ratios, 1).prod(axis=2, keepdims=True))

    @cached_property
    def _stacked(self) -> tuple[np.ndarray, np.ndarray]:
        bounds = np.cumsum([0, *(part.shape[1] for part in self.features)])
        return np.ascontiguousarray(np.hstack(self.features).T, np.float32), bounds

    def test(
        self,
        ensemble: Subgraph | None,
        count: int,
        seed: Seed,
        give_up_above: float | None,
        progress: Progress,
    ) -> JointTest:
        size, cost = len(self.edges) - 1, 3 * self._stacked[0].size

        def measure(orders: np.ndarray) -> np.ndarray:
            found = self.statistics(orders).reshape(len(orders), -1)
            if ensemble is None:
                return found
            espm = shortfalls(ensemble, orders, by_gaps=False).max(axis=1) / path_scale(size)
            return np.column_stack([found, espm])

        def draw(more: int, part: Seed, step: Progress) -> np.ndarray:
            return resample(measure, Shuffle(size), more, part, cost=cost + 20 * size, progress=step)

        observed = measure(np.arange(size, dtype=np.int32)[None])[0]
        matched = [ENSEMBLE_PENALTY] * (ensemble is not None)
        penalties = np.r_[self.penalties.ravel(), matched]
        test = joint_test(
            observed, draw, count, seed, penalty=penalties, give_up_above=give_up_above, progress=progress
        )
        return replace(test, scores=test.scores - FILTER_MARGIN * self.filtered)

    def strongest(self, test: JointTest) -> tuple[Channel, int, int]:
        """The channel that accounts for `test`, and the rows at which its best stretch starts and stops."""
        scores = test.scores[: self.penalties.size].reshape(self.penalties.shape)
        surprise = (scores + self.penalties).max(axis=1)
        found = peaks(
            *self._stacked, self.stretches, WIDTHS[:0], np.arange(len(self.edges) - 1, dtype=np.int32)[None]
        )[0]
        excess = np.array(
            [
                np.sqrt(best / (part.var() + 1e-300)) - np.sqrt(part.shape[1])
                for best, part in zip(found[0].max(axis=1), self.features, strict=True)
            ]
        )
        excess[surprise < min(SUPPORTED, surprise.max())] = -np.inf
        # A change in level also moves the squares, and one in spread the shape. The plainest account wins.
        channel = int((excess >= min(PLAINER * excess.max(), excess.max())).argmax())
        starts, stops, _ = self.stretches[self.stretches[:, 2] == scores[channel].argmax()].T
        sums = np.cumsum(np.pad(self.features[channel], ((1, 0), (0, 0))), axis=0)
        lengths = stops - starts
        best = (
            ((sums[stops] - sums[starts]) ** 2).sum(axis=1) / (lengths * (len(sums) - 1 - lengths))
        ).argmax()
        return self.channels[channel], int(self.edges[starts[best]]), int(self.edges[stops[best]])
