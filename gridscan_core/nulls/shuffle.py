"""The null model of exchangeable observations."""

from dataclasses import dataclass

import numpy as np

from gridscan_core.compiled import kernel


@dataclass(frozen=True)
class Shuffle:
    """Every order is equally likely. With `block` above 1, runs of that many neighbours stay together."""

    size: int
    block: int = 1

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        blocks = -(-self.size // self.block)
        orders = _fisher_yates(rng.random((count, blocks)))
        if self.block == 1:
            return orders
        items = orders[:, :, None] * self.block + np.arange(self.block)
        items = items[items < self.size].reshape(count, self.size)
        # Cutting the circle anywhere gives every pair of neighbours the same chance to stay together.
        return ((items + rng.integers(self.size, size=(count, 1))) % self.size).astype(np.int32)


@kernel
def _fisher_yates(uniforms: np.ndarray) -> np.ndarray:
    orders = np.empty(uniforms.shape, np.int32)
    for row in range(len(orders)):
        order, uniform = orders[row], uniforms[row]
        for i in range(len(order)):
            j = np.uint64(int(uniform[i] * (i + 1)))  # the direct conversion is slower
            order[i] = order[j]
            order[j] = i
    return orders
