"""The changes in a stream, in words."""

from gridscan_core.data import Stream
from gridscan_core.stream.changes import Change, ChangesResult
from gridscan_core.stream.prepared import PreparedStream
from gridscan_core.verdicts.words import (
    Verdict,
    differences_text,
    disagreement,
    listed,
    p_text,
    surprise,
    when,
)

MOST_LISTED = 4


def moment(stream: Stream, row: int) -> str:
    """Such as "1899", "2008-01-01" or "row 100"."""
    index, label = stream.index, when(stream.index[row])
    is_year = index.dtype.kind in "iu" and index.min() >= 1000 and index.max() <= 2200
    return f"{index.name or 'row'} {label}" if index.dtype.kind in "iuf" and not is_year else label


def how(change: Change) -> str:
    subtle = f"the {change.aspect} is different, though no single variable shows it alone"
    return differences_text(change.differences, "before", subtle)


def dependence_text(data: PreparedStream, pvalue: float, independent: float, alpha: float) -> str:
    if data.noise is None:
        return ""
    causes = ["each row depends on those before it"] * bool(len(data.noise.filter))
    causes += [f"the series repeats every {data.noise.period or 0:.3g} rows"] * bool(data.noise.period)
    return disagreement(pvalue, independent, alpha, listed(causes or ["the rows are not independent"]))


def changes_verdict(found: ChangesResult) -> Verdict:
    stream, best, p = found.data.sample.stream, found.best, p_text(found.pvalue)
    at = moment(stream, best.index)
    chance = surprise(
        found.pvalue, "a pattern this strong, anywhere in the series,", len(found.null_distribution)
    )
    dependence = dependence_text(found.data, found.pvalue, found.pvalue_independent, found.alpha)
    if not found.decisive:
        headline = (
            "These data cannot decide: the series wanders so slowly that a change and chance look alike."
        )
        return Verdict(
            "undecided", headline, (f"The best candidate is at {at} ({p}), where {how(best)}.",), dependence
        )
    if not found.changes:
        details = chance, f"The best candidate is at {at}.", "A small or brief change could still be there."
        return Verdict("no evidence", f"No evidence of a change ({p}).", details, dependence)
    count, drifts = len(found.changes), best.kind == "drift"
    if count == 1:
        headline = f"The series {'drifts steadily from' if drifts else 'changes at'} {at} ({p})."
    else:
        places = f": at {listed([moment(stream, c.index) for c in found.changes])}" * (count <= MOST_LISTED)
        headline = f"The series changes {'twice' if count == 2 else f'{count} times'}{places} ({p})."
    low, high = (moment(stream, row) for row in best.interval)
    subject = "It" if count == 1 else f"The clearest, at {at},"
    span = f"{subject} {'starts' if drifts else 'lies'} between {low} and {high}, with 95% confidence."
    details = (
        span if low != high else f"{subject} can be placed to the very row.",
        f"{'By its end' if drifts else 'From then on'}, {how(best)}.",
        chance,
    )
    return Verdict("found", headline, details, dependence)
