"""Splitting a stream until no window is significant, then confirming each break between its neighbours."""

from bisect import insort
from dataclasses import replace
from itertools import pairwise

import numpy as np

from gridscan_core.stream.changes.shapes import Form, Shape
from gridscan_core.stream.changes.windows import Finding, Windows
from gridscan_core.stream.noise.levels import fit_level
from gridscan_core.stream.noise.model import FEWEST_ROWS
from gridscan_core.stream.pieces import polynomial


def find_breaks(windows: Windows) -> list[Finding]:
    """In time order. Empty if the stream holds nothing, or only one trend."""
    if windows.floor > windows.alpha:
        return []
    # Many changes in one window can mask each other, so the search starts from those that are plain.
    found = _confirmed(windows, _split(windows, windows.plain)) or _confirmed(windows, _split(windows, []))
    if not _slopes(windows, found):
        return found
    stairs = [] if windows.data.noise else _stairs(windows.series)
    windows.reconsider(windows.plain + stairs)
    return _confirmed(windows, _split(windows, stairs) if stairs else [each.shape.at for each in found])


def _slopes(windows: Windows, breaks: list[Finding]) -> bool:
    edges = [0, *(each.shape.at for each in breaks), windows.size]
    return any(each.shape.form in (Form.BROKEN, Form.BEND) for each in breaks) or any(
        windows.examine(start, stop) for start, stop in pairwise(edges)
    )


def _stairs(series: np.ndarray) -> list[int]:
    """The steps along the direction of the trend, if a flight of them fits far better than any slope."""
    if len(series) < FEWEST_ROWS:
        return []
    direction = np.diff(polynomial(series, 1)[[0, -1]], axis=0)[0]
    level = fit_level(series @ direction, series.shape[1])
    return list(level.breaks) if not level.slopes and len(level.breaks) > 1 else []


def _split(windows: Windows, seeds: list[int]) -> list[int]:
    edges = [0]
    for at in seeds:
        if edges[-1] + windows.shortest <= at <= windows.size - windows.shortest:
            edges.append(at)
    places, waiting = edges[1:], list(pairwise([*edges, windows.size]))
    while waiting:
        start, stop = waiting.pop()
        found = windows.examine(start, stop)
        if found and found.shape.form is not Form.TREND:
            places.append(found.shape.at)
            waiting += [(start, found.shape.at), (found.shape.at, stop)]
    return sorted(places)


def _confirmed(windows: Windows, places: list[int]) -> list[Finding]:
    """Move each break to where it fits best between its neighbours, and drop those that fail."""
    edges, moves, heard = [0, *places, windows.size], 3 * len(places), set(places)
    while True:
        found = [_between(windows, *edges[k : k + 3], heard=heard) for k in range(len(edges) - 2)]
        held = [each for each in found if each]
        if len(held) < len(found):
            weak = [k for k, each in enumerate(found) if not each]
            del edges[1 + min(weak, key=lambda k: edges[k + 2] - edges[k])]
            continue
        moved = [(k, each.shape.at) for k, each in enumerate(held, 1) if each.shape.at != edges[k]]
        if not moved or not moves:  # two breaks can chase each other for ever
            return [_kept_at(each, at) for each, at in zip(held, edges[1:-1], strict=True)]
        (k, at), moves = moved[0], moves - 1
        if _rivals(windows, edges[k], at):
            heard.add(at)
            insort(edges, at)
        else:
            edges[k] = at


def _rivals(windows: Windows, at: int, other: int) -> bool:
    """A plain step does not give way to another change in its window: both get a hearing."""
    return at in windows.plain and abs(other - at) >= windows.shortest


def _between(windows: Windows, start: int, at: int, stop: int, *, heard: set[int]) -> Finding | None:
    """The break that the window holds, looking past any rival that has had its hearing."""
    found = windows.examine(start, stop, alone=True)
    if not found or found.shape.form is Form.TREND:
        return None
    if (other := found.shape.at) in heard and _rivals(windows, at, other):
        start, stop = (other, stop) if other < at else (start, other)
        return _between(windows, start, at, stop, heard=heard)
    return found


def _kept_at(found: Finding, at: int) -> Finding:
    low, high = found.shape.interval
    return replace(found, shape=Shape(found.shape.form, at, (min(low, at), max(high, at))))
