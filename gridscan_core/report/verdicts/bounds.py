"""Theorem 1 of Zou, Liang and Poor in words."""

from gridscan_core.published.disks.bounds import ErrorBounds

RAREST = 1e-6  # a smaller bound would only be a row of zeros


def bounds_text(bounds: ErrorBounds) -> str:
    """A bound on a chance can exceed 1. It then says nothing, and its size would only puzzle."""
    chances = {"a false alarm": bounds.false_alarm, "a miss": bounds.miss}
    if bounds.empty:
        promise = (
            "promises nothing here: its limits on false alarms and misses are no better than a coin toss"
        )
    else:
        limits = [f"{error} has a chance of at most {_chance(bound)}" for error, bound in chances.items()]
        promise = f"promises that {' and that '.join(limits)}"
    reach = (
        "which is more than the whole grid" if bounds.least_size > bounds.cells else f"of {bounds.cells:,}"
    )
    return (
        f"For a square grid of this size, Theorem 1 {promise}. Its guarantee starts at disks of "
        f"{bounds.least_size:,.0f} cells, {reach}."
    )


def _chance(bound: float) -> str:
    return f"{bound:.0%}" if bound > 0.1 else f"1 in {int(1 / max(bound, RAREST)):,}"
