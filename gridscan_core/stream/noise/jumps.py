"""Moves of one variable that dwarf all its others, and last.

A filter for slowly wandering noise turns such a move into a lone spike, which is no change. So jumps are
found first, by a rule that asks nothing of the correlation, and go past the filter.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter

WIDTHS = (1, 4)  # the rows that a jump may take
HOLD = 8  # the rows on each side that must keep to their level
EDGE = 5  # nearer an end than this, nobody can say whether a move lasts
MOST_JUMPS = 200
TAIL = 3  # the noise's moves may have a tail as heavy as Student's with this many degrees of freedom
CHANCE = 0.004  # that such noise shows a jump


@dataclass(frozen=True, eq=False)
class Jumps:
    places: tuple[int, ...]  # the first row that is nearer the new level
    stairs: np.ndarray  # the sum of the jumps so far, for each row
    rest: np.ndarray  # the variable without them


def find_jumps(column: np.ndarray) -> Jumps:
    smooth = median_filter(column, 5, mode="mirror")
    width, starts = max(((w, _outstanding(column, smooth, w)) for w in WIDTHS), key=lambda pair: len(pair[1]))
    heights, rest, places = np.zeros(len(column)), column.copy(), []
    for start in sorted(starts):
        before, after = (np.median(side) for side in _sides(smooth, start, width))
        passage = slice(max(start - 1, 1), min(start + width + 2, len(column) - 1))
        late = np.abs(smooth[passage] - after) < np.abs(smooth[passage] - before)
        places.append(passage.stop - int(late.sum()))
        heights[places[-1]] = after - before
        # Rows caught halfway belong to neither level, and would pass for wild noise.
        halfway = np.minimum(*(np.abs(column[passage] - level) for level in (before, after)))
        levels = np.where(np.arange(passage.start, passage.stop) < places[-1], before, after)
        rest[passage] = np.where(halfway > 0.1 * abs(after - before), levels, column[passage])
    stairs = np.cumsum(heights)
    return Jumps(tuple(places), stairs, rest - stairs)


def _outstanding(column: np.ndarray, smooth: np.ndarray, width: int) -> list[int]:
    """The last row before each of the k largest moves, if most last and the next largest is far smaller.

    In a tail that falls as a power, the k-th largest is r times the next with chance r^(-k × power) (Rényi).
    """
    moves = np.abs(smooth[width:] - smooth[:-width])
    raw = np.abs(column[width:] - column[:-width])
    usual = np.quantile(raw, 0.75)
    peaks = np.flatnonzero((moves == maximum_filter1d(moves, 2 * width + 3)) & (moves > 3 * usual))
    starts: list[int] = []
    count, fleeting, left = 0, 0, np.zeros(len(moves), bool)
    left[EDGE - 1 : 1 - EDGE] = True
    for start in peaks[np.argsort(-moves[peaks], kind="stable")[:MOST_JUMPS]]:
        if not left[start]:
            continue
        if _lasts(smooth, start, width):
            starts.append(int(start))
        elif (fleeting := fleeting + 1) > 2:
            break
        left[max(start - width - 1, 0) : start + width + 2] = False
        rival = max(moves[left].max(initial=0), 2 * usual, 0.5 * raw[left].max(initial=0))
        k = len(starts)
        if k > 3 * fleeting and rival < moves[start] * min((CHANCE / k**2) ** (1 / (TAIL * k)), 0.7):
            count = k
    return starts[:count]


def _sides(smooth: np.ndarray, start: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    return smooth[max(start + 1 - HOLD, 0) : start + 1], smooth[start + width : start + width + HOLD]


def _lasts(smooth: np.ndarray, start: int, width: int) -> bool:
    before, after = _sides(smooth, start, width)
    gap = max(after.min() - before.max(), before.min() - after.max())
    return bool(gap > max(np.ptp(before), np.ptp(after)))
