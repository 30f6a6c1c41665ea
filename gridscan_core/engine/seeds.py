"""Named random streams, so that the order in which threads run cannot alter an answer."""

from dataclasses import dataclass

import numpy as np

from gridscan_core.checks import whole_number

Rng = int | np.random.Generator | None


@dataclass(frozen=True)
class Seed:
    """A source of independent, repeatable random streams, each with a name of its own."""

    entropy: int
    path: tuple[int, ...] = ()

    @classmethod
    def of(cls, rng: Rng) -> Seed:
        if rng is None or isinstance(rng, np.random.Generator):
            return cls(int(np.random.default_rng(rng).integers(2**63)))
        return cls(whole_number("rng, unless it is a numpy Generator,", rng, 0))

    def child(self, *names: int | str) -> Seed:
        keys = (int.from_bytes(name.encode()) if isinstance(name, str) else int(name) for name in names)
        return Seed(self.entropy, (*self.path, *keys))

    def generator(self) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self.entropy, spawn_key=self.path))
