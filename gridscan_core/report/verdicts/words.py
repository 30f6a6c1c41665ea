"""The phrases that all verdicts share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import time
from typing import Any, Literal

import pandas as pd

from gridscan_core.differences import Difference

MOST_NAMED = 2
USUAL_LEVELS = (0.001, 0.01, 0.05, 0.1)
NUMBER_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


@dataclass(frozen=True)
class Verdict:
    """Plain text, which may hold names from the user's file."""

    status: Literal["found", "no evidence", "undecided", "uneven"]
    headline: str
    details: tuple[str, ...]
    dependence: str = ""  # why the textbook p-value differs, where it does
    what_if: str = ""  # what was planted in the data, if anything
    scope: str = ""  # what of a file was tested, and what was left out that could change the answer

    def __str__(self) -> str:
        parts = (self.headline, self.what_if, *self.details, self.dependence, self.scope)
        return " ".join(filter(None, parts))


def p_text(pvalue: float) -> str:
    if pvalue < 1e-4:
        return "p < 0.0001"
    digits = 2
    # A p-value just above a usual level must not be rounded onto it.
    while (shown := float(f"{pvalue:.{digits}g}")) in USUAL_LEVELS and pvalue > shown * (1 + 1e-9):
        digits += 1
    return f"p = {pvalue:.{digits}g}"


def surprise(pvalue: float, what: str, resamples: int | None = None) -> str:
    """How often chance gives `what`. Pass `resamples` if the p-value may have been counted from them."""
    if resamples and math.isclose(pvalue * (resamples + 1), 1):
        return f"Chance alone gave {what} in none of {resamples:,} tries."
    if pvalue < 1e-4:
        return f"Chance alone gives {what} less than once in 10,000 tries."
    if pvalue >= 0.99:
        return f"Chance alone gives {what} nearly every time."
    if pvalue > 0.1:
        return f"Chance alone gives {what} about {pvalue:.0%} of the time."
    return f"Chance alone gives {what} about once in {float(f'{1 / pvalue:.2g}'):,.0f} tries."


def spelled(count: int) -> str:
    return NUMBER_WORDS[count] if count < len(NUMBER_WORDS) else f"{count:,}"


def amount(value: float, precision: float) -> str:
    """`value` with just enough digits to show a difference of `precision`.

    A Windows console cannot print the minus sign U+2212 or raised digits, so neither is used.
    """
    if not (precision and value and math.isfinite(precision) and math.isfinite(value)):
        return f"{value + 0:.6g}"
    last, first = _magnitude(precision) - 1, _magnitude(value)
    if first >= 12 or (last < -7 and first < -4):
        digits, power = f"{value:.{min(max(first - last, 1), 16)}e}".split("e")
        return f"{digits} × 10^{int(power)}"
    decimals = max(-last, 0)
    return f"{round(value, decimals) + 0:,.{decimals}f}"


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value)))


def percent(share: float, precision: float) -> str:
    """With decimals enough to show a difference of `precision`, and to tell rare from never."""
    finest = min((part for part in (abs(precision), share, 1 - share) if part > 0), default=1)
    return f"{share:.{max(-2 - _magnitude(finest), 0)}%}"


def when(label: Any) -> str:
    """A row's label as a person would write it; empty if it is missing."""
    if pd.isna(label):
        return ""
    if isinstance(label, pd.Timestamp):
        # Where the clocks change at midnight, a day can have no midnight to compare with.
        return str(label.date()) if label.time() == time.min else str(label)
    return f"{label:.15g}" if isinstance(label, float) else str(label)


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def of(names: Sequence[str]) -> str:
    """Such as " of flow". The name that unnamed cells get would add nothing."""
    return "" if tuple(names) == ("value",) else f" of {listed(names)}"


def difference_text(difference: Difference, against: str) -> str:
    """Such as "the level of flow is lower (mean 850 against 1,098 before)"."""
    d, gap = difference, difference.value - difference.reference
    if d.aspect == "share":
        band, label = d.variables
        subject = f" of “{label}”" + ("" if band == "value" else f" in {band}")
        sizes = f"{percent(d.value, gap)} against {percent(d.reference, gap)}"
    else:
        subject = f" between {listed(d.variables)}" if d.aspect == "correlation" else of(d.variables)
        sizes = f"{d.measure} {amount(d.value, gap)} against {amount(d.reference, gap)}"
    if d.aspect == "slope":
        rates = [
            amount(rate, min(filter(None, (abs(gap), abs(d.value))), default=0))
            for rate in (d.value, d.reference)
        ]
        earlier = f", against {rates[1]} {against}" if d.reference else ""
        return f"the slope{of(d.variables)} is {rates[0]} {d.measure.removeprefix('change ')}{earlier}"
    direction = ("narrower", "wider") if d.aspect == "spread" else ("lower", "higher")
    return f"the {d.aspect}{subject} is {direction[int(gap > 0)]} ({sizes} {against})"


def differences_text(differences: Sequence[Difference], against: str, otherwise: str) -> str:
    if not differences:
        return otherwise
    more = len(differences) - MOST_NAMED
    named = [difference_text(each, against) for each in differences[:MOST_NAMED]]
    rest = f", with {spelled(more)} smaller difference{'s' * (more > 1)}" if more > 0 else ""
    return listed(named) + rest


def disagreement(pvalue: float, independent: float, alpha: float, cause: str) -> str:
    """Why the textbook test says otherwise, if it does; else what was allowed for."""
    if independent <= alpha < pvalue:
        return (
            f"A textbook test would sound the alarm here ({p_text(independent)}), but it takes the values to "
            f"be independent. In fact {cause}. That alone can make a pattern like this one."
        )
    if pvalue <= alpha < independent:
        return (
            f"A textbook test misses this ({p_text(independent)}), because it does not allow for the fact "
            f"that {cause}."
        )
    return f"The p-value allows for the fact that {cause}."
