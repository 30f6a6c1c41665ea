"""An autoregression on the means of the last 1, 2, 3, 4, 6, 8, 12, 16, 32, 64, ... rows.

Means reach far back with few weights, so one family fits quick swings, slow wander under noise and long
memory. They cost one difference of running sums, whatever their span.
"""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from gridscan_core.compiled import vector_kernel

SPANS = np.array([1, 2, 3, 4, 6, 8, 12, *2 ** np.arange(4, 24)])
ROWS_PER_SPAN = 8  # a mean over more of the series than this would follow its changes, not its noise
MOST_ROWS = 2**15  # that enter the regression, evenly spread
PRICE = 5.0  # of a weight, in deviance
# A negative weight on a long mean makes a series look steadier than it is, and a fitted story suggests one:
# around the level of each piece, what goes up must come down. So it costs more for each further level.
LONG_SPAN, REBOUND_PRICE, REBOUND_PER_LEVEL = 6, 14.0, 3.0


@dataclass(frozen=True, eq=False)
class Memory:
    """Each row is predicted by the sum over k of weights[k] times the mean of the last spans[k] rows."""

    spans: np.ndarray = field(default_factory=lambda: SPANS[:1])
    weights: np.ndarray = field(default_factory=lambda: np.zeros(1))
    price: float = 0.0  # of the weights that were chosen, in deviance

    @property
    def is_slow(self) -> bool:
        """Whether a row takes after more of its past than the last row."""
        return bool(self.weights[1:].sum() > 0)

    def whiten(self, values: np.ndarray) -> np.ndarray:
        """The innovations: what the past does not predict of each row. Before the first row, all is 0."""
        return whiten(np.ascontiguousarray(values), self.spans, self.weights, len(values))

    def transposed(self, values: np.ndarray) -> np.ndarray:
        """The transpose of `whiten`. Plain sums of this score any stretch of rows as the filter sees it."""
        return self.whiten(values[::-1])[::-1]

    def colour(self, innovations: np.ndarray) -> np.ndarray:
        """The inverse of `whiten`."""
        return _colour(np.ascontiguousarray(innovations), self.spans, self.weights)

    @cached_property
    def carried(self) -> np.ndarray:
        """The weight that lies on rows before a given one, when predicting 0, 1, 2, ... rows after it."""
        lags = np.arange(self.spans[-1] + 1)
        return self.weights @ np.maximum(1 - lags / self.spans[:, None], 0)

    def spectrum(self, frequencies: np.ndarray) -> np.ndarray:
        """The noise's power at `frequencies`, in cycles per row, over that of its innovations."""
        turn = np.exp(-2j * np.pi * frequencies)
        means = turn * (1 - turn ** self.spans[:, None]) / (1 - turn) / self.spans[:, None]
        return 1 / np.abs(1 - self.weights @ means) ** 2


def fit_memory(values: np.ndarray, trust: np.ndarray, fitted: float) -> Memory:
    """Add the most useful mean while it pays its price. The last row is always in.

    `values` are residuals around `fitted` levels or slopes, and `trust` weighs each row.
    """
    spans = SPANS[max(len(values) // ROWS_PER_SPAN, 2) >= SPANS]
    stride = -(-len(values) // MOST_ROWS) | 1  # odd, so that it seldom keeps time with a cycle
    design = _design(values, np.sqrt(trust[::stride]), spans, stride)
    mixes, rows = _mixes(len(spans)), design.shape[1]
    gram = mixes @ (design @ design.T) @ mixes.T
    gram.flat[:: len(gram) + 1] += 1e-12 * gram[-1, -1] + 1e-300
    rebound = REBOUND_PRICE + REBOUND_PER_LEVEL * max(fitted - 1, 0) * rows / len(values)
    chosen, left, price = _forward(
        gram.copy(), rows, np.where(np.r_[spans >= LONG_SPAN, True], rebound, PRICE)
    )
    inverse = np.linalg.inv(gram[np.ix_(chosen, chosen)])
    weights = _unbiased(inverse @ gram[chosen, -1], inverse * left / rows, fitted, len(values))
    weights = weights @ mixes[chosen, :-1]
    used = np.flatnonzero((weights != 0) | (spans == 1))
    return Memory(spans[used], weights[used], price)


@lru_cache
def _mixes(count: int) -> np.ndarray:
    """The regressors, in terms of the means and the row itself.

    Besides each mean there is their average over the octaves. Its weights fall off as 1 / lag, as those of
    long memory do, and it costs one weight.
    """
    octaves = np.r_[np.log2(SPANS[:count]) % 1 == 0, False]
    return np.insert(np.eye(count + 1), count, octaves / octaves.sum(), axis=0)


def _forward(gram: np.ndarray, rows: int, if_negative: np.ndarray) -> tuple[list[int], float, float]:
    """Forward selection for the last column of `gram`, the sum of squares that is left, and the price."""
    chosen, best, paid, least = [], 0, 0.0, 1e-9 * gram.diagonal()[:-1]
    while True:
        chosen.append(best)
        gram -= np.outer(gram[best], gram[best] / gram[best, best])
        own, left = gram.diagonal()[:-1], max(gram[-1, -1], 0)
        prices = np.where(gram[-1, :-1] < 0, if_negative, PRICE)
        gains = gram[-1, :-1] ** 2 / np.where(own > least, own, np.inf)
        gains += left * np.expm1(-prices / max(rows - 2 * len(chosen), 1))
        if gains[best := int(gains.argmax())] <= 0:
            return chosen, left, paid
        paid += prices[best]


def _unbiased(weights: np.ndarray, covariance: np.ndarray, fitted: float, rows: int) -> np.ndarray:
    """Raise the sum of the weights by what fitting levels took from it, and keep it short of 1.

    For one weight φ around one level, that is the known bias (1 + 3φ) / rows.
    """
    total, along = weights.sum(), covariance.sum(axis=1)
    variance = max(along.sum(), 1e-300)
    bias = (fitted + max(total, 0)) * variance / max(1 - total, 1 / rows) + 2 * max(total, 0) / rows
    return weights + along / variance * min(bias, 1 - 0.5 / rows - total)


@vector_kernel
def _running_sums(values: np.ndarray, before: int, length: int) -> np.ndarray:
    """sums[before + t] is the sum of the first t values, for t from -before to length."""
    sums, total = np.zeros(before + length + 1), 0.0
    for t in range(length):
        total += values[t] if t < len(values) else 0.0
        sums[before + t + 1] = total
    return sums


@vector_kernel
def whiten(values: np.ndarray, spans: np.ndarray, weights: np.ndarray, length: int) -> np.ndarray:
    """The first `length` innovations of `values`, which go on as zeros."""
    sums, out = _running_sums(values, spans[-1], length), np.zeros(length)
    for t in range(len(values)):
        out[t] = values[t]
    for k in range(len(spans)):
        now, then, weight = sums[spans[-1] :], sums[spans[-1] - spans[k] :], weights[k] / spans[k]
        for t in range(length):
            out[t] -= weight * (now[t] - then[t])
    return out


@vector_kernel
def _design(values: np.ndarray, scales: np.ndarray, spans: np.ndarray, stride: int) -> np.ndarray:
    """The means before every `stride`-th row, then the row itself, each times its scale."""
    sums, design = _running_sums(values, spans[-1], len(values)), np.empty((len(spans) + 1, len(scales)))
    for k in range(len(spans)):
        now, then, share = sums[spans[-1] :], sums[spans[-1] - spans[k] :], 1 / spans[k]
        for i in range(len(scales)):
            t = np.uint64(i * stride)
            design[k, i] = (now[t] - then[t]) * share * scales[i]
    for i in range(len(scales)):
        design[-1, i] = values[i * stride] * scales[i]
    return design


@vector_kernel
def _colour(innovations: np.ndarray, spans: np.ndarray, weights: np.ndarray) -> np.ndarray:
    values, sums = np.empty(len(innovations)), np.zeros(len(innovations) + 1)
    for t in range(len(values)):
        values[t] = innovations[t]
        for k in range(len(spans)):
            values[t] += weights[k] * (sums[t] - sums[max(t - spans[k], 0)]) / spans[k]
        sums[t + 1] = sums[t] + values[t]
    return values
