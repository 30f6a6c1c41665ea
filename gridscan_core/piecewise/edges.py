"""Steps that take a few rows, as they do when an instrument or a process needs time to respond."""

from dataclasses import dataclass, field

import numpy as np

from gridscan_core.nulls.series.noise import winsorized_scale

LONGEST = 8  # rows of an edge
STEEP = 2.5  # each move of an edge, in standard deviations of all the moves
HIGH = 10.0  # the whole edge, in the same unit


@dataclass(frozen=True, eq=False)
class Edges:
    """Runs of steep moves in one direction. Each lies between a row `before` and a row `after`."""

    before: np.ndarray = field(repr=False)
    after: np.ndarray = field(repr=False)

    @classmethod
    def of(cls, values: np.ndarray, least: float) -> Edges:
        moves = np.diff(values)
        moves -= np.median(moves)
        scale = winsorized_scale(moves, least)
        signs = np.sign(moves) * (np.abs(moves) > STEEP * scale)
        turns = np.flatnonzero(np.diff(signs, prepend=0, append=0))
        before, after = turns[:-1], turns[1:]
        kept = (signs[before] != 0) & (after - before > 1) & (after - before <= LONGEST)
        kept &= np.abs(values[after] - values[before]) > HIGH * scale
        return cls(before[kept], after[kept])

    def holding(self, steps: np.ndarray) -> np.ndarray:
        """The number of the edge in which each step lies, or -1."""
        k = np.searchsorted(self.after, steps)
        return np.where(np.append(self.before, np.inf)[k] < steps, k, -1)

    def widened(self, at: int, interval: tuple[int, int]) -> tuple[int, int]:
        """The interval of the step `at`, with every row that its edge moves on."""
        if (k := self.holding(np.array([at]))[0]) < 0:
            return interval
        return min(interval[0], int(self.before[k]) + 1), max(interval[1], int(self.after[k]))

    def moves(self, steps: np.ndarray) -> np.ndarray:
        """How many each step takes."""
        return np.append(self.after - self.before, 1)[self.holding(steps)]

    def sharpened(self, values: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """`values` as they would be if these steps had come at once."""
        edges = self.holding(steps)
        out = values.copy() if (edges >= 0).any() else values
        for at, k in zip(steps[edges >= 0], edges[edges >= 0], strict=True):
            out[self.before[k] : at], out[at : self.after[k]] = values[self.before[k]], values[self.after[k]]
        return out
