"""The changes in a stream, in words."""

from collections import Counter

from gridscan_core.analyses.series import Change, ChangesResult
from gridscan_core.data import Stream
from gridscan_core.published.prepared import PreparedStream
from gridscan_core.report.verdicts.words import (
    Verdict,
    amount,
    differences_text,
    disagreement,
    listed,
    of,
    p_text,
    spelled,
    surprise,
    when,
)

MOST_LISTED = 4
VERBS = {"step": "changes", "drift": "drifts", "bend": "bends", "incident": "departs from its course"}
NOUNS = {"step": "a jump", "drift": "a drift", "bend": "a bend", "incident": "an incident"}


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
    text = differences_text(
        change.differences, "before", _subtle(change, found.data, sure=bool(found.changes))
    )
    apart = ["the cycle"] * found.allowed.has_cycles + ["the known causes"] * bool(found.allowed.causes)
    return f"{text}, with {listed(apart)} taken out" if apart and change.differences else text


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
    """What was allowed for, in one sentence."""
    if not (data.unfiltered or data.causes):
        return ""
    allowed = data.allowed
    cycles = [f"every {name}" for name in allowed.calendar]
    cycles += [f"about every {round(rows, 1 if rows < 20 else None):,g} rows" for rows in allowed.periods[:3]]
    facts = [
        *[f"the series follows {listed(allowed.causes)}"] * bool(allowed.causes),
        *[f"{'it' if allowed.causes else 'the series'} repeats {listed(cycles)}"] * bool(cycles),
        *["each row depends on those before it"] * allowed.memory,
        *["the spread varies with the level"] * bool(allowed.logarithm),
        *["the spread varies in spells"] * allowed.spells,
    ]
    return disagreement(pvalue, independent, alpha, _clauses(facts or ["the spread may follow the cycle"]))


def changes_verdict(found: ChangesResult) -> Verdict:
    p = p_text(found.pvalue)
    chance = surprise(
        found.pvalue, "a pattern this strong, anywhere in the series,", len(found.null_distribution)
    )
    dependence = dependence_text(found.data, found.pvalue, found.pvalue_independent, found.alpha)
    rest = *_spikes(found), *_limits(found)
    if found.changes:
        details = *_clearest(found), chance, *rest
        return Verdict("found", f"The series {_what_happens(found)} ({p}).", details, dependence)
    candidate = f"The best candidate is {NOUNS[found.best.kind]} {_place(found.best, found)}"
    if not found.decisive:
        headline = (
            "These data cannot decide: the series wanders so slowly that a change and chance look alike."
        )
        details = f"{candidate} ({p}).", "A longer record would help.", *rest
        return Verdict("undecided", headline, details, dependence)
    details = chance, f"{candidate}.", "A small or brief change could still be there.", *rest
    but = f", apart from {'a spike' if len(found.spikes) == 1 else 'spikes'}" * bool(found.spikes)
    return Verdict("no evidence", f"No evidence of a change ({p}){but}.", details, dependence)


def _is_from_start(change: Change, found: ChangesResult) -> bool:
    return bool(change.index == found.data.sample.rows[0])


def _place(change: Change, found: ChangesResult) -> str:
    stream = found.data.sample.stream
    if _is_from_start(change, found):
        return "from the start"
    if change.end is not None:
        return f"from {moment(stream, change.index)} to {moment(stream, change.end)}"
    return f"{'from' if change.kind == 'drift' else 'at'} {moment(stream, change.index)}"


def _what_happens(found: ChangesResult) -> str:
    changes, kinds = found.changes, Counter(each.kind for each in found.changes)
    if len(changes) > MOST_LISTED:
        return "has " + listed(
            [f"{spelled(count)} {kind}{'s' * (count > 1)}" for kind, count in kinds.items()]
        )
    clauses = [
        f"{VERBS[kind]} {listed([_place(each, found) for each in changes if each.kind == kind])}"
        for kind in kinds
    ]
    return _clauses(clauses)


def _clauses(clauses: list[str]) -> str:
    """Each may hold an "and" of its own."""
    return ", and ".join(filter(None, [", ".join(clauses[:-1]), clauses[-1]]))


def _clearest(found: ChangesResult) -> list[str]:
    """Where the clearest change lies, and what differs after it."""
    change = found.best
    unsure = ["A sudden step and a gradual drift fit about equally well, and that span holds both."]
    return [
        _span(change, found),
        *unsure * change.ambiguous,
        f"{_afterwards(change, found)}, {how(change, found)}.",
    ]


def _span(change: Change, found: ChangesResult) -> str:
    low, high = (moment(found.data.sample.stream, row) for row in change.interval)
    noun = "change" if change.kind == "step" else change.kind
    verb = "starts" if change.kind in ("drift", "incident") else "lies"
    subject = f"The {noun}" if len(found.changes) == 1 else f"The clearest, {_place(change, found)},"
    if _is_from_start(change, found):
        return f"{subject} is under way by {high}, with 95% confidence."
    if change.interval[0] == change.interval[1]:
        return f"{subject} can be placed to the very row."
    span = f"among the rows of {low}" if low == high else f"between {low} and {high}"
    return f"{subject} {verb} {span}, with 95% confidence."


def _afterwards(change: Change, found: ChangesResult) -> str:
    """The stretch of rows that the change's differences describe."""
    if change.end is not None:
        return "While it lasts"
    if change.drift_end is None:
        is_last = all(each.end is not None for each in found.changes if each.index > change.index)
        return "From then on" if is_last else "From then until the next change"
    end = moment(found.data.sample.stream, change.drift_end)
    if change.kind == "step":
        return f"The series then drifts until {end}. Just after the jump"
    return f"{'Until' if change.aspect == 'level' else 'Towards'} {end}"


def _spikes(found: ChangesResult) -> list[str]:
    stream, spikes = found.data.sample.stream, found.spikes
    if len(spikes) != 1:
        places = listed([moment(stream, each.index) for each in spikes])
        return [f"Spikes stand out at {places}; they are no part of the p-value."] * bool(spikes)
    (spike,) = spikes
    value, expected = (amount(each, spike.value - spike.expected) for each in (spike.value, spike.expected))
    return [
        f"A spike{of([spike.variable])} stands out at {moment(stream, spike.index)} ({value} where "
        f"{expected} was expected); it is no part of the p-value."
    ]


def _limits(found: ChangesResult) -> list[str]:
    sparse = found.data.sample.sparse
    return [f"Not tested, for too many gaps: {listed(sparse)}."] * bool(sparse)
