"""The changes in a stream, in words."""

from gridscan_core.data import Stream
from gridscan_core.published.prepared import PreparedStream
from gridscan_core.report.verdicts.words import (
    Verdict,
    differences_text,
    disagreement,
    listed,
    of,
    p_text,
    spelled,
    surprise,
    when,
)
from gridscan_core.stream.changes import Change, ChangesResult

MOST_LISTED = 4


def moment(stream: Stream, row: int) -> str:
    """Such as "1899", "2008-01-01" or "row 100"."""
    index, label = stream.index, when(stream.index[row])
    if not label:
        return f"row {row}"
    is_number = index.dtype.kind in "iuf"
    is_year = is_number and label.isdigit() and index.min() >= 1000 and index.max() <= 2200
    return f"{index.name or 'row'} {label}" if is_number and not is_year else label


def how(change: Change, found: ChangesResult) -> str:
    """What differs after the change, or what may where it is only a candidate."""
    data = found.data
    against = "earlier" if change.kind == "drift" else "before"
    if data.noise and data.noise.period:
        against += ", with the cycle taken out"
    return differences_text(change.differences, against, _subtle(change, data, sure=bool(found.changes)))


def _subtle(change: Change, data: PreparedStream, *, sure: bool) -> str:
    """For a change in which no one variable's level, spread or correlation stands out."""
    differs, names = "differs" if sure else "may differ", data.sample.names
    if not data.has_variables:
        return f"the pattern of distances between rows {differs}"
    aspect = "mix of high, middling and low values" if change.aspect == "shape" else change.aspect
    if len(names) > 1:
        return f"the {aspect} {differs}" + ", though no single variable shows it clearly" * sure
    unmeasured = sure and change.aspect != "shape"
    return (
        f"the {aspect}{of(names)} {differs}" + ", by an amount that these rows cannot pin down" * unmeasured
    )


def dependence_text(data: PreparedStream, pvalue: float, independent: float, alpha: float) -> str:
    if (noise := data.noise) is None:
        return ""
    causes = ["each row depends on those before it"] if len(noise.filter) else []
    if noise.period:
        rows = round(noise.period, 1 if noise.period < 20 else None)
        causes.append(f"the series repeats about every {rows:,g} rows")
    if noise.spells:
        causes.append("the spread varies in spells")
    return disagreement(pvalue, independent, alpha, listed(causes or ["the rows are not independent"]))


def changes_verdict(found: ChangesResult) -> Verdict:
    p = p_text(found.pvalue)
    chance = surprise(
        found.pvalue, "a pattern this strong, anywhere in the series,", len(found.null_distribution)
    )
    dependence = dependence_text(found.data, found.pvalue, found.pvalue_independent, found.alpha)
    if found.changes:
        details = *_clearest(found), chance, *_limits(found)
        return Verdict("found", f"The series {_what_happens(found)} ({p}).", details, dependence)
    best = found.best
    candidate = (
        f"The best candidate is {'a drift' if best.kind == 'drift' else 'a jump'} {_place(best, found)}"
    )
    if not found.decisive:
        headline = (
            "These data cannot decide: the series wanders so slowly that a change and chance look alike."
        )
        details = f"{candidate} ({p}).", "A longer record would help.", *_limits(found)
        return Verdict("undecided", headline, details, dependence)
    details = chance, f"{candidate}.", "A small or brief change could still be there.", *_limits(found)
    return Verdict("no evidence", f"No evidence of a change ({p}).", details, dependence)


def _is_from_start(change: Change, found: ChangesResult) -> bool:
    return change.index == found.data.sample.rows[0]


def _place(change: Change, found: ChangesResult) -> str:
    if _is_from_start(change, found):
        return "from the start"
    return f"{'from' if change.kind == 'drift' else 'at'} {moment(found.data.sample.stream, change.index)}"


def _what_happens(found: ChangesResult) -> str:
    changes, count = found.changes, len(found.changes)
    if count == 1:
        return f"{'drifts' if changes[0].kind == 'drift' else 'changes'} {_place(changes[0], found)}"
    times = f"changes {'twice' if count == 2 else f'{spelled(count)} times'}"
    places = [("gradually " if each.kind == "drift" else "") + _place(each, found) for each in changes]
    return f"{times}: {listed(places)}" if count <= MOST_LISTED else times


def _clearest(found: ChangesResult) -> tuple[str, str]:
    """Where the clearest change lies, and what differs after it."""
    # Resampled p-values often tie at their floor.
    change = min(found.changes, key=lambda c: (c.pvalue, -abs(c.differences[0].z) if c.differences else 0))
    return _span(change, found), f"{_afterwards(change, found)}, {how(change, found)}."


def _span(change: Change, found: ChangesResult) -> str:
    low, high = (moment(found.data.sample.stream, row) for row in change.interval)
    noun, verb = ("drift", "starts") if change.kind == "drift" else ("change", "lies")
    subject = f"The {noun}" if len(found.changes) == 1 else f"The clearest, {_place(change, found)},"
    if _is_from_start(change, found):
        return f"{subject} is under way by {high}, with 95% confidence."
    if change.interval[0] == change.interval[1]:
        return f"{subject} can be placed to the very row."
    span = f"among the rows of {low}" if low == high else f"between {low} and {high}"
    return f"{subject} {verb} {span}, with 95% confidence."


def _afterwards(change: Change, found: ChangesResult) -> str:
    """The stretch of rows that the change's differences describe."""
    if change.drift_end is None:
        return "From then on" if change is found.changes[-1] else "From then until the next change"
    end = moment(found.data.sample.stream, change.drift_end)
    return (
        f"Towards {end}"
        if change.kind == "drift"
        else f"The series then drifts until {end}. Just after the jump"
    )


def _limits(found: ChangesResult) -> list[str]:
    sparse = found.data.sample.sparse
    return ([f"Not tested, for too many gaps: {listed(sparse)}."] if sparse else []) + _method(found)


def _method(found: ChangesResult) -> list[str]:
    """What served, where the series was too long for all of the tests."""
    if "ESPM" in found.statistics:
        return []
    aspects = listed([name.removesuffix(" scan") for name in found.statistics])
    pooled = f", which start from blocks of {found.resolution:,} rows" if found.resolution > 1 else ""
    return [
        "The series is too long for the test that pairs off rows (ESPM), so the verdict rests on scans for "
        f"{aspects}{pooled}."
    ]
