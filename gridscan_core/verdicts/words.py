"""The phrases that all verdicts share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from gridscan_core.differences import Difference

MOST_NAMED = 2


@dataclass(frozen=True)
class Verdict:
    """Plain text, which may hold names from the user's file."""

    status: Literal["found", "no evidence", "undecided"]
    headline: str
    details: tuple[str, ...]
    dependence: str = ""  # why the textbook p-value differs, where it does

    def __str__(self) -> str:
        return " ".join(filter(None, (self.headline, *self.details, self.dependence)))


def p_text(pvalue: float) -> str:
    if pvalue < 1e-4:
        return "p < 0.0001"
    # A p-value just above a usual level must not be rounded onto it.
    digits = 3 if float(f"{pvalue:.2g}") in (0.001, 0.01, 0.05, 0.1) else 2
    return f"p = {pvalue:.{digits}g}"


def surprise(pvalue: float, what: str, resamples: int | None = None) -> str:
    """How often chance gives `what`. Pass `resamples` if the p-value was counted from them."""
    if resamples and pvalue * (resamples + 1) < 1.5:
        return f"Chance alone gave {what} in none of {resamples:,} tries."
    if pvalue < 1e-4:
        return f"Chance alone gives {what} less than once in 10,000 tries."
    if pvalue > 0.1:
        return f"Chance alone gives {what} about {pvalue:.0%} of the time."
    return f"Chance alone gives {what} about once in {float(f'{1 / pvalue:.2g}'):,.0f} tries."


def amount(value: float, precision: float) -> str:
    """`value` with just enough digits to show a difference of `precision`."""
    if not precision or not 1e-6 < abs(precision) < 1e12:
        return f"{value:.6g}"
    decimals = max(1 - int(np.floor(np.log10(abs(precision)))), 0)
    return f"{round(value, decimals) + 0:,.{decimals}f}".replace("-", "−")


def when(label: Any) -> str:
    """A row's label as a person would write it."""
    if isinstance(label, pd.Timestamp):
        return str(label.date()) if label == label.normalize() else str(label)
    return f"{label:.10g}" if isinstance(label, float) else str(label)


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def difference_text(difference: Difference, against: str) -> str:
    """Such as "the level of flow is lower (mean 850 against 1,098 before)"."""
    d, gap = difference, difference.value - difference.reference
    if d.aspect == "share":
        subject, sizes = (
            f" of “{d.variables[1]}” in {d.variables[0]}",
            f"{d.value:.0%} against {d.reference:.0%}",
        )
    else:
        subject = "" if d.variables == ("value",) else f" of {listed(d.variables)}"
        sizes = f"{d.measure} {amount(d.value, gap)} against {amount(d.reference, gap)}"
    direction = ("narrower", "wider") if d.aspect == "spread" else ("lower", "higher")
    return f"the {d.aspect}{subject} is {direction[gap > 0]} ({sizes} {against})"


def differences_text(differences: Sequence[Difference], against: str, otherwise: str) -> str:
    if not differences:
        return otherwise
    more = len(differences) - MOST_NAMED
    named = [difference_text(each, against) for each in differences[:MOST_NAMED]]
    return listed(named) + f", with {more} smaller difference{'s' * (more > 1)}" * (more > 0)


def disagreement(pvalue: float, independent: float, alpha: float, cause: str) -> str:
    """Why the textbook test says otherwise, if it does; else what was allowed for."""
    if independent <= alpha < pvalue:
        return (
            f"A textbook test would sound the alarm here ({p_text(independent)}), but only because it "
            f"takes the values to be independent. In fact {cause}, which makes patterns like this one by "
            "itself."
        )
    if pvalue <= alpha < independent:
        return (
            f"A textbook test misses this ({p_text(independent)}): {cause}, which hides it until allowed for."
        )
    return f"The p-value allows for the fact that {cause}."
