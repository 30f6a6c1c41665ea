"""Null models for groups: labels that are dealt out again, and pairs whose two rows change places."""

from dataclasses import dataclass

import numpy as np

from gridscan_core.nulls.shuffle import Shuffle


@dataclass(frozen=True)
class StratifiedShuffle:
    """Items lie in consecutive strata of these sizes, and every order within each is equally likely."""

    sizes: tuple[int, ...]

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        starts = np.cumsum([0, *self.sizes]).tolist()
        parts = zip(self.sizes, starts, strict=False)
        return np.hstack([Shuffle(size).draw(rng, count) + start for size, start in parts if size])


@dataclass(frozen=True)
class SignFlips:
    """Each of `size` differences is as likely to have had the other sign. A draw holds 1 or -1 for each."""

    size: int

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        return 2 * rng.integers(2, size=(count, self.size), dtype=np.int32) - 1
