"""Placing what the scan has found: a step, a ramp, or the two edges of a stretch."""

from bisect import bisect
from itertools import pairwise

import numpy as np

from gridscan_core.analyses.series.findings import Finding, Place, in_noise_units, place
from gridscan_core.analyses.series.scan import Scan
from gridscan_core.engine.calibrate import JointTest
from gridscan_core.scores.ranks import Channel

MOST_VALUES = 2_000_000  # of features for placing a change; a wider channel is reduced to its main direction


def faint_findings(scan: Scan, test: JointTest, pvalue: float) -> list[Finding]:
    """Empty if the best stretch leaves no room between the breaks that are known."""
    channel, start, stop = scan.strongest(test)
    edges = [0, *scan.breaks, len(scan.rows)]
    piece = bisect(edges, (start + stop) // 2 if start else stop)
    first, last = edges[piece - 1], edges[piece]
    if last - first < 2 * scan.margin:
        return []
    values, times = _features(scan, channel, first, last), scan.times[first:last]

    def within(low: int, high: int, kink: bool | None) -> Place:
        rows = slice(low - first, high - first)
        return place(values[rows], times[rows], low, scan.margin, sloping=scan.sloping, kink=kink)

    places = [within(first, last, None)]
    if first + scan.margin <= start and stop <= last - scan.margin:
        opening = within(first, stop, False)
        pair = [opening, within(opening.at, last, False)]
        # Both edges must be needed: one step and a run of luck can also make the best stretch.
        if within(first, last, False).gain + 2 * np.log(last - first) < _gain(
            values, pair[0].at - first, pair[1].at - first
        ):
            places = pair
    signs = [{-1 - start: 1.0}, {-1 - start: -1.0}] if len(places) == 2 else [{}]
    return [
        Finding(place=each, pvalue=pvalue, aspect=channel.aspect, sizes=sizes, sloping=scan.sloping)
        for each, sizes in zip(places, signs, strict=True)
    ]


def _gain(values: np.ndarray, start: int, stop: int) -> float:
    total = (values[start:stop] - values.mean(axis=0)).sum(axis=0)
    return float(total @ total / ((stop - start) * (1 - (stop - start) / len(values))))


def _features(scan: Scan, channel: Channel, first: int, last: int) -> np.ndarray:
    """The channel's features in these rows, in units of their noise's lasting part."""
    if channel.features(scan.ranks, slice(1)).size * (last - first) <= MOST_VALUES:
        values = channel.features(scan.ranks, slice(first, last))
    else:
        blocks = scan.features[scan.channels.index(channel)][
            slice(*np.searchsorted(scan.edges, [first, last]))
        ]
        direction = np.linalg.svd(np.cumsum(blocks, axis=0), full_matrices=False)[2][0]
        chunks = pairwise(np.linspace(first, last, 129).astype(int))
        values = np.concatenate([channel.features(scan.ranks, slice(*rows)) @ direction for rows in chunks])[
            :, None
        ]
    return in_noise_units(values, memory=scan.filtered)
