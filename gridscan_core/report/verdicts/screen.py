"""Many series, each on its own, in words."""

from dataclasses import replace
from typing import Any

import pandas as pd

from gridscan_core.data import Stream
from gridscan_core.io.log import counted
from gridscan_core.io.log import listed as first_few
from gridscan_core.report.verdicts.words import Verdict, amount, listed, when

MOST_NAMED = 3


def screen_verdict(table: pd.DataFrame, stream: Stream, alpha: float) -> Verdict:
    """For the `table` that `screen_series` made of `stream`."""
    tested, found = table["pvalue"].notna(), table[table["found"]].sort_values("pvalue", kind="stable")
    untested = [f"{row.series} ({row.note})" for row in table[~tested].itertuples()]
    scope = [f"Tested: {tested.sum():,} series, each on its own, over {counted(len(stream.values), 'row')}."]
    scope += [f"Not tested: {first_few(untested)}."] * bool(untested)
    verdict = _some(found, tested.sum(), alpha) if len(found) else _none(table[tested], alpha)
    if wandering := table["series"][tested & ~table["decisive"]].tolist():
        doubt = f"The data cannot decide for {first_few(wandering)}, where large moves may be mere wandering."
        status = "undecided" if len(wandering) == tested.sum() else verdict.status
        verdict = replace(verdict, status=status, details=(*verdict.details, doubt))
    return replace(verdict, scope=" ".join(filter(None, [*scope, stream.ordering, *stream.caveats])))


def _none(tested: pd.DataFrame, alpha: float) -> Verdict:
    alone = int((tested["pvalue"] <= alpha).sum())
    lucky = (
        f"Taken alone, {alone:,} would pass at p = {alpha:g}, but among so many, chance can give that."
    ) * bool(alone)
    details = tuple(filter(None, [lucky, "A small change could still be there."]))
    return Verdict("no evidence", f"No evidence that any of the {len(tested):,} series changed.", details)


def _some(found: pd.DataFrame, tested: int, alpha: float) -> Verdict:
    plainest = [
        f"{row.series} ({row.kind} at {moment_text(row)})" if pd.notna(row.kind) else row.series
        for row in found.head(MOST_NAMED).itertuples()
    ]
    lead = "The plainest are" if len(found) > MOST_NAMED else "They are" if len(found) > 1 else "It is"
    details = (
        f"{lead} {listed(plainest)}.",
        f"On average, at most {alpha * 100:g}% of the series on such a list are false alarms "
        "(the false discovery rate).",
    )
    return Verdict("found", f"{len(found):,} of the {tested:,} series changed.", details)


def moment_text(row: Any) -> str:
    """When the change in a row of the table falls; empty if it has none."""
    return "" if pd.isna(row.kind) else when(row.label) or f"row {row.index}"


def change_text(row: Any) -> str:
    """Such as "mean from 1,098 to 850"."""
    if pd.isna(row.measure):
        return "" if pd.isna(row.aspect) else row.aspect
    gap = row.after - row.before
    return f"{row.measure} from {amount(row.before, gap)} to {amount(row.after, gap)}"
