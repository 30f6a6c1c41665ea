"""How far the features' sum over a stretch of rows stands out, for many orders of the rows at once."""

from itertools import pairwise

import numpy as np

from gridscan_core.compiled import vector_kernel

LANES = 32  # orders that go through the scan side by side
ORDER = 6  # of the mean over the splits
SECOND_EDGE = 0.6  # of what a stretch in the middle explains, the part that counts against a plain split
DOUBTFUL = 40.0  # in deviance: this much of the best stretch could be memory, and so counts as memory


def peaks(
    features: np.ndarray, bounds: np.ndarray, stretches: np.ndarray, widths: np.ndarray, orders: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The scan statistic of each channel in each order, and the variance ratios that studentise it.

    `features` is (features, rows), centred, and `bounds` divides it into channels.

    Returns
    -------
    statistics : (orders, channels, groups)
        The largest sum of squares that a stretch of the group explains. For the splits it is the mean of
        order 6 and not the largest, because a real change lifts a whole run of splits.
    ratios : (orders, channels, widths)
        The Allan variance at each width over the plain variance, once a plain change is taken out. It grows
        with memory.
    """
    parts = [_scan(features[first:last], stretches, widths, orders) for first, last in pairwise(bounds)]
    statistics, ratios = (np.stack(each).transpose(2, 0, 1) for each in zip(*parts, strict=True))
    return statistics, ratios


@vector_kernel
def _scan(
    features: np.ndarray, stretches: np.ndarray, widths: np.ndarray, orders: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    n, count = features.shape[1], len(orders)
    statistics, ratios = np.zeros((stretches[-1, 2] + 1, count)), np.zeros((len(widths), count))
    sums, variance = np.zeros((len(features), n + 1, LANES), np.float32), np.float32(1e-30)
    for value in features.flat:
        variance += value * value / n
    for first in range(0, count, LANES):
        lanes = min(LANES, count - first)
        _running_sums(features, orders[first : first + lanes], sums)
        found, best, highest = _peaks(sums, stretches)
        allan = _allan(
            sums, stretches, best, 1 - np.sqrt(DOUBTFUL * variance / len(features) / highest), widths
        )
        for lane in range(lanes):
            for group in range(len(found)):
                statistics[group, first + lane] = found[group, lane]
            for k in range(len(widths)):
                ratios[k, first + lane] = allan[k, lane] / variance
    return statistics, ratios


@vector_kernel
def _running_sums(features: np.ndarray, orders: np.ndarray, sums: np.ndarray) -> None:
    items = np.zeros((features.shape[1], LANES), np.uint32)
    for lane in range(len(orders)):
        for t in range(len(items)):
            items[t, lane] = orders[lane, t]
    for f in range(len(features)):
        for t in range(len(items)):
            for lane in range(LANES):
                sums[f, t + 1, lane] = sums[f, t, lane] + features[f, items[t, lane]]


@vector_kernel
def _peaks(sums: np.ndarray, stretches: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each group's statistic, and the number and the value of the best stretch of all."""
    n, splits = sums.shape[1] - 1, 0
    found, squares = np.zeros((stretches[-1, 2] + 1, LANES)), np.empty(LANES, np.float32)
    best, highest = np.zeros(LANES, np.int64), np.full(LANES, 1e-300)
    for s in range(len(stretches)):
        start, stop, group = stretches[s, 0], stretches[s, 1], stretches[s, 2]
        squares[:] = 0
        for f in range(len(sums)):
            for lane in range(LANES):
                squares[lane] += (sums[f, stop, lane] - sums[f, start, lane]) ** 2
        weight, favour = n / ((stop - start) * (n - stop + start)), SECOND_EDGE if group else 1.0
        splits += group == 0
        for lane in range(LANES):
            value = weight * squares[lane]
            found[group, lane] = max(found[group, lane], value) if group else found[0, lane] + value**ORDER
            if favour * value > highest[lane]:
                best[lane], highest[lane] = s, favour * value
    for lane in range(LANES):
        found[0, lane] = (found[0, lane] / splits) ** (1 / ORDER)
    return found, best, highest


@vector_kernel
def _allan(
    sums: np.ndarray, stretches: np.ndarray, best: np.ndarray, shares: np.ndarray, widths: np.ndarray
) -> np.ndarray:
    """Summed over the features. `shares` of the best stretches are first taken out of `sums`."""
    n, out = sums.shape[1] - 1, np.zeros((len(widths), LANES), np.float32)
    starts, stops, heights = (
        np.empty(LANES, np.float32),
        np.empty(LANES, np.float32),
        np.empty(LANES, np.float32),
    )
    for running in sums:
        for lane in range(LANES):
            start, stop = stretches[best[lane], 0], stretches[best[lane], 1]
            starts[lane], stops[lane] = start, stop
            heights[lane] = (
                max(shares[lane], 0)
                * (running[stop, lane] - running[start, lane])
                * n
                / ((stop - start) * (n - stop + start))
            )
        # Differences of neighbouring sums do not see a common level, so only the stretch's height goes.
        for t in range(n + 1):
            for lane in range(LANES):
                running[t, lane] -= heights[lane] * min(max(np.float32(t), starts[lane]), stops[lane])
        for k, w in enumerate(widths):
            places = range(0, n - 2 * w + 1, max(w // 3, 1))
            share = np.float32(1 / (2 * w * len(places)))
            for t in places:
                for lane in range(LANES):
                    middle = running[t + w, lane]
                    out[k, lane] += (
                        share * (running[t + 2 * w, lane] - middle - middle + running[t, lane]) ** 2
                    )
        running[0, :] = 0
    return out
