"""The places where a series may break: steps in its level, and kinks in its slope.

These are only proposals. They are generous and assume nothing of the noise; the fit keeps the few that pay.
"""

from dataclasses import dataclass, field

import numpy as np

from gridscan_core.compiled import dot, vector_kernel
from gridscan_core.scaling import thinned

SHORTEST = 3  # rows between two steps; anything briefer is a spike
BLOCKS = 64  # into which the rows are pooled, to see the series as a whole
MOST_BROAD = 8
BROAD_PRICE = 8.0  # of a term on the blocks, in deviance
MOST_STEPS = 1500  # proposed at once; the fit takes time in their cube


@dataclass(frozen=True, eq=False)
class Breaks:
    """Sorted rows. A step's is the first at the new level; a kink's the first on the new slope, or 0."""

    steps: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    kinks: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))

    def __len__(self) -> int:
        return len(self.steps) + len(self.kinks)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Breaks) and all(
            map(np.array_equal, vars(self).values(), vars(other).values(), strict=True)
        )

    def only(self, kept: np.ndarray) -> Breaks:
        """`kept` has a yes or no for each step, and then for each kink."""
        return Breaks(self.steps[kept[: len(self.steps)]], self.kinks[kept[len(self.steps) :]])

    def joined(self, other: Breaks, apart: int = SHORTEST) -> Breaks:
        """With those of `other` that lie at least `apart` rows from all of their kind."""
        return Breaks(_joined(self.steps, other.steps, apart), _joined(self.kinks, other.kinks, apart))


def _joined(rows: np.ndarray, others: np.ndarray, apart: int) -> np.ndarray:
    others = others[np.diff(others, prepend=-apart) >= min(apart, SHORTEST)]
    crowded = np.searchsorted(rows, others + apart) > np.searchsorted(rows, others - apart, "right")
    return np.sort(np.concatenate([rows, others[~crowded]]))


def propose(values: np.ndarray, times: np.ndarray, least: float) -> Breaks:
    """Sharp steps at every scale, then the broad outline. `least` is the least standard deviation."""
    found, apart = _sharp(values, least), max(len(values) // BLOCKS, SHORTEST)
    return found.joined(_broad(values, times), apart)


def _sharp(values: np.ndarray, least: float) -> Breaks:
    """Rows where the means to both sides differ far more than they do elsewhere, for each width of mean."""
    n, found, width = len(values), Breaks(), 1
    sums, bar = np.r_[0, np.cumsum(values)], np.sqrt(2 * np.log(n) + 3)
    while width <= n // 8:
        stride = max(width // 4, 1)
        contrasts = sums[2 * width :: stride] - 2 * sums[width:-width:stride] + sums[: -2 * width : stride]
        sample = np.sort(thinned(contrasts, 512))
        low, middle, high = sample[np.array([0.1, 0.5, 0.9]).dot(len(sample)).astype(int)]
        spread = max((high - low) / 2.563, least * np.sqrt(2 * width))  # a normal's deciles lie so far apart
        sizes = np.abs(contrasts - middle)
        peaks = _peaks(sizes, bar * spread, max(width // stride - 1, 1))
        rows = width + stride * np.sort(peaks[np.argsort(-sizes[peaks])[: MOST_STEPS - len(found)]])
        if len(rows):
            found = found.joined(
                Breaks(rows[(rows >= SHORTEST) & (rows <= n - SHORTEST)]), max(width, SHORTEST)
            )
        width = max(2 * width, SHORTEST)
    return found


@vector_kernel
def _peaks(sizes: np.ndarray, bar: float, reach: int) -> np.ndarray:
    peaks, count = np.empty(len(sizes), np.int64), 0
    for t in range(len(sizes)):
        if sizes[t] > bar:
            highest = True
            for other in range(max(t - reach, 0), min(t + reach + 1, len(sizes))):
                highest &= sizes[other] <= sizes[t]
            peaks[count] = t
            count += highest
    return peaks[:count]


def _on_blocks(values: np.ndarray, times: np.ndarray) -> tuple[Breaks, np.ndarray]:
    """Every step and kink between blocks of rows, and a design: a row for each, then the blocks' means."""
    n, count = len(values), min(len(values), BLOCKS)
    starts = np.arange(count) * n // count
    sizes = np.diff(starts, append=n)
    means, middles = np.add.reduceat(values, starts) / sizes, np.add.reduceat(times, starts) / sizes
    places = np.flatnonzero((starts >= SHORTEST) & (starts <= n - SHORTEST))
    kinks = np.r_[0, starts[places]]
    ramps = np.maximum(middles - times[np.maximum(kinks - 1, 0), None], 0) / times[-1]
    design = np.vstack([np.arange(count) >= places[:, None], ramps, means])
    return Breaks(starts[places], kinks), design - design.mean(axis=1, keepdims=True)


def _broad(values: np.ndarray, times: np.ndarray) -> Breaks:
    """By stepwise least squares on the blocks."""
    breaks, design = _on_blocks(values, times)
    chosen, steps = np.zeros(len(breaks), bool), len(breaks.steps)
    # Steps and kinks can stand in for each other, and whichever comes first would shut the other out.
    for offered in slice(steps), slice(steps, None), slice(None):
        chosen[offered][_stepwise(np.vstack([design[:-1][offered], design[-1]]))] = True
    chosen[steps] |= chosen[steps:].any()  # a kink may bend a slope that was there all along
    return breaks.only(chosen)


def best_pair(values: np.ndarray, times: np.ndarray) -> Breaks:
    """The two breaks that fit the blocks best together. A stepwise search often misses them."""
    breaks, design = _on_blocks(values, times)
    unit = design[:-1] / (np.linalg.norm(design[:-1], axis=1, keepdims=True) + 1e-300)
    overlap, own = unit @ unit.T, unit @ design[-1]
    gains = own**2 + (own[:, None] - overlap * own) ** 2 / np.maximum(1 - overlap**2, 1e-6)
    return breaks.only(np.isin(np.arange(len(breaks)), np.unravel_index(gains.argmax(), gains.shape)))


@vector_kernel
def _stepwise(design: np.ndarray) -> np.ndarray:
    """Which rows of `design` explain its last one. They are orthogonalised in place."""
    count, chosen, kept, total, best_total = design.shape[1], np.empty(MOST_BROAD, np.int64), 0, 0.0, 0.0
    target = design[-1]
    for k in range(min(MOST_BROAD, count // 4)):
        best, best_gain, left = 0, 0.0, dot(target, target)
        for j in range(len(design) - 1):
            norm = dot(design[j], design[j])
            gain = dot(design[j], target) ** 2 / norm if norm > 1e-12 else 0.0
            if gain > best_gain:
                best, best_gain = j, gain
        if k > kept + 1 or best_gain <= 1e-12 * left or left < 1e-20:
            break
        chosen[k], pivot = best, design[best].copy()
        for row in design:
            share = dot(row, pivot) / dot(pivot, pivot)
            for t in range(count):
                row[t] -= share * pivot[t]
        total -= (count - 2 * k) * np.log(max(1 - best_gain / left, 1e-12)) + BROAD_PRICE
        if total > best_total:
            kept, best_total = k + 1, total
    return chosen[:kept]
