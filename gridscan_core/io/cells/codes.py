"""Numbers that stand for "missing", such as -9999."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gridscan_core.io.cells.numbers import number_named
from gridscan_core.io.log import ReadingLog, counted

_NINES = [float("9" * whole + "." + "9" * decimals) for whole in range(2, 11) for decimals in range(4)]
# Formats with several reasons for a gap number them so: 888, 9997, 7999.
_NEAR_NINES = [
    float(digits)
    for length in range(2, 6)
    for other in "678"
    for digits in (other * (length + 1), "9" * length + other, other + "9" * length)
]
_TYPE_LIMITS = [-(2**31), 1 - 2**31, -32768, -32767, 32767, 65535, 2**31 - 1, 2**32 - 1]
# No measurement comes to these by chance and far from the rest. A few can, so the user is asked.
_SURE = np.array([*_NINES[4:], *np.negative([*_NINES, *_NEAR_NINES]), *_TYPE_LIMITS, -999.25])
_DOUBTFUL = np.array([*_NINES[:4], *_NEAR_NINES, 255, -9.99, -9.9, -9, -1])
_CODES = np.concatenate([_SURE, _DOUBTFUL]).astype(np.float32)
_HUGE = 1e20  # the fill values of floats start here


@dataclass
class MissingCodes:
    """Blanks the codes in one variable after another, and then gives one account of them all."""

    missing: str | float | None  # a value that the user named
    codes: bool | None  # whether values that look like codes are; None to ask if in doubt
    log: ReadingLog
    asks: bool = True  # if not, a value in doubt stays
    _counts: Counter[tuple[str, bool]] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.log.offer("missing", self.missing)
        self._named = number_named(self.missing)

    def blank(self, values: Any, name: str, *, guess: bool = True, ask: bool = True) -> np.ndarray:
        """A copy with NaN for infinities, for the value that the user named and, with `guess`, for codes."""
        values = np.array(values, float)
        self._remove(values, np.isinf(values), "an infinite value", matters=True)
        if not np.isnan(self._named):
            with np.errstate(over="ignore"):  # -999.9 in 32 bits is not -999.9 in 64
                chosen = np.isin(values, [self._named, float(np.float32(self._named))])
            self._remove(values, chosen, str(self.missing), matters=False)
        for code, is_sure in _suspects(values) if guess else ():
            if not is_sure and self.codes is None:
                if not (ask and self.asks):
                    continue
                question = f"In “{name}”, {code:.7g} can be a code for “missing” or a value."
                self.log.ask("codes", (True, False), f"{question} Choose which (codes).")
            if self.log.choose("codes", self.codes, True, (True, False)):
                self._remove(
                    values, values == code, f"{code:.10g}" if code % 1 == 0 else f"{code:.7g}", matters=True
                )
        return values

    def report(self) -> None:
        for (what, matters), count in self._counts.items():
            self.log.note(f"Read {what} as missing, in {counted(count, 'cell')}.", matters=matters)

    def _remove(self, values: np.ndarray, cells: np.ndarray, what: str, *, matters: bool) -> None:
        if cells.any():
            self._counts[what, matters] += int(cells.sum())
            values[cells] = np.nan


def _looks_like_code(values: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return np.isin(values.astype(np.float32), _CODES) | (np.abs(values) >= _HUGE)


def _suspects(values: np.ndarray) -> list[tuple[float, bool]]:
    """The usual codes that stand apart from the other values, each with whether it surely is one."""
    if (
        not values.size
        or not _looks_like_code(np.array([np.fmin.reduce(values, None), np.fmax.reduce(values, None)])).any()
    ):
        return []
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    suspect = _looks_like_code(distinct)
    rest, found = distinct[~suspect], []
    if (np.abs(distinct) > _HUGE / 1e3).sum() > 3:  # data of that size
        return []
    for code, count in zip(distinct[suspect].tolist(), counts[suspect], strict=True):
        is_sure = np.float32(np.clip(code, -_HUGE, _HUGE)) not in _DOUBTFUL.astype(np.float32)
        if not len(rest):
            apart = is_sure and code < 0
        else:
            low, high = float(rest[0]), float(rest[-1])
            far = max(low - code, code - high) > high - low and (len(rest) > 2 or (is_sure and code < 0))
            # Among many values that are never negative, a negative one need not be far to be a code.
            apart = far or (
                code < 0 <= low
                and len(rest) >= 10
                and (is_sure or _is_pile(count, counts[~suspect], low, high))
            )
            if (
                not apart
                and not low <= code <= high
                and len(rest) >= 10
                and count > 3 * counts[~suspect].max()
            ):
                # A heap at the very end of values that seldom repeat. At the top it can be a gauge's limit.
                apart, is_sure = True, is_sure and code < 0
        if apart and (is_sure or count >= 3):
            found.append((code, is_sure))
    return found


def _is_pile(count: int, others: np.ndarray, low: float, high: float) -> bool:
    """Whether a small negative number is more than the tail of the values just above it."""
    return bool(count > others[0] or low > (high - low) / 10)
