"""The plain findings: the breaks of each variable's own story, joined where several variables share one."""

from dataclasses import dataclass, replace

import numpy as np

from gridscan_core.analyses.series.findings import Finding, Place, in_noise_units, place
from gridscan_core.analyses.series.spreads import spread_findings
from gridscan_core.candidates.breaks import SHORTEST
from gridscan_core.piecewise.model import Model
from gridscan_core.piecewise.places import kink_profiles, lasting_deviation, step_profiles
from gridscan_core.piecewise.search import LEVEL

SHARP = 4  # rows in the interval of an edge, at most
HIGH = 3.0  # standard deviations of the innovations in its height, at least
WIDE_BAR = 14.0  # in deviance: within this, two variables' breaks may be one
INVOLVED = 4.0  # in deviance: a variable that gains this much at a break helps to place it


@dataclass(frozen=True)
class _Term:
    variable: int
    place: Place
    reach: tuple[int, int]  # all the rows at which it could be
    size: float
    margin: float  # no more than all the variable's breaks gain together
    strength: float  # the margin without that cap
    window: slice  # between the variable's neighbouring breaks of its kind
    sloping: bool
    alone: bool  # the variable's only break


def plain_findings(model: Model) -> list[Finding]:
    """The strongest first. Each p-value is the Bonferroni bound of the variable that shows it best."""
    terms = [term for j in range(len(model.variables)) for term in _terms(model, j)]
    groups: list[list[_Term]] = []
    for term in sorted(terms, key=lambda term: (-term.margin, -term.strength)):
        group = next((group for group in groups if _may_join(term, group)), None)
        if group is None:
            groups.append([term])
        else:
            group.append(term)
    levels = [_finding(model, group) for group in groups]
    return sorted(levels + spread_findings(model, levels), key=lambda each: each.pvalue)


def _terms(model: Model, j: int) -> list[_Term]:
    variable, times = model.variables[j], model.clock.times
    fit, terms = variable.fit, []
    if not len(fit.breaks):
        return []
    evidence = variable.search.evidence(fit)
    numbers = iter(zip(fit.sizes, variable.search.margins(fit), strict=True))
    for kink, rows, profiles in (
        (False, fit.breaks.steps, step_profiles(fit)),
        (True, fit.breaks.kinks, kink_profiles(fit, times)),
    ):
        edges = [0, *rows.tolist(), len(times)]
        for before, at, after, profile in zip(edges, edges[1:], edges[2:], profiles, strict=False):
            (size, margin), (low, high), (first, last) = (
                next(numbers),
                profile.interval(),
                profile.interval(WIDE_BAR),
            )
            own = Place(kink=kink, at=at, interval=(min(low, at), max(high, at)))
            sloping = bool((fit.breaks.kinks < at).any())
            term = _Term(
                j,
                own,
                (min(first, at), max(last, at)),
                size,
                min(margin, evidence),
                margin,
                slice(before, after),
                sloping,
                len(fit.breaks) == 1,
            )
            terms.append(_with_other_kind(model, term) if term.alone and not _is_edge(model, term) else term)
    return terms


def _is_edge(model: Model, term: _Term) -> bool:
    """Whether it is a step so sharp that no ramp can imitate it."""
    low, high = term.place.interval
    is_high = abs(term.size) > HIGH * model.variables[term.variable].fit.noise.scale
    return high - low < SHARP and (is_high or term.place.kink)


def _with_other_kind(model: Model, term: _Term) -> _Term:
    """Widened, if a ramp would do about as well as this step, or a step as this ramp."""
    values = _restored(model, term)[:, None]
    own, other = (
        place(values, model.clock.times, 0, SHORTEST, sloping=False, kink=kink)
        for kink in (term.place.kink, not term.place.kink)
    )
    if own.gain - other.gain > WIDE_BAR:
        return term
    reach = min(term.reach[0], other.interval[0]), max(term.reach[1], other.interval[1])
    return replace(term, place=replace(term.place, unsure=True), reach=reach)


def _restored(model: Model, term: _Term) -> np.ndarray:
    """The variable's residuals with this term put back, in units of the noise's lasting part."""
    fit, times, at = model.variables[term.variable].fit, model.clock.times, term.place.at
    shape = np.maximum(times - times[max(at - 1, 0)], 0) if term.place.kink else np.arange(len(times)) >= at
    return (fit.residuals + term.size * shape) / lasting_deviation(fit)


def _may_join(term: _Term, group: list[_Term]) -> bool:
    lead = group[0]
    return (
        term.reach[0] <= lead.reach[1] + 1
        and lead.reach[0] <= term.reach[1] + 1
        and (term.place.kink == lead.place.kink or term.place.unsure or lead.place.unsure)
        and all(term.variable != other.variable for other in group)
    )


def _finding(model: Model, group: list[_Term]) -> Finding:
    lead, found = group[0], group[0].place
    if not _is_edge(model, lead) and (found.unsure or len(model.variables) > 1):
        found = _placed_jointly(model, group)
    if not found.kink:
        edges = model.variables[lead.variable].search.regression.edges
        found = replace(found, interval=edges.widened(found.at, found.interval))
    return Finding(
        place=found,
        pvalue=LEVEL * np.exp(-max(lead.margin, 0) / 2),
        sizes={term.variable: term.size / model.variables[term.variable].fit.noise.scale for term in group},
        sloping=lead.sloping,
        strength=lead.strength,
    )


def _placed_jointly(model: Model, group: list[_Term]) -> Place:
    """With every variable that takes part, though some may show too little of it to be found alone."""
    lead, times = group[0], model.clock.times[group[0].window]
    members = {term.variable: _restored(model, term) for term in group}
    after = np.arange(len(times)) >= lead.place.at - lead.window.start
    shape = (times - times[max(after.argmax() - 1, 0)]) * after if lead.place.kink else after * 1.0
    shape = (shape - shape.mean()) / (np.linalg.norm(shape - shape.mean()) + 1e-300)
    columns, bar = (
        [each[lead.window] for each in members.values()],
        INVOLVED + 2 * np.log(len(model.variables) / len(group)),
    )
    for j, each in enumerate(model.variables):
        if j not in members:
            rest = in_noise_units(each.fit.residuals[lead.window, None], memory=model.has_memory)[:, 0]
            columns += [rest] * bool((shape @ rest) ** 2 > bar)
    if len(columns) == 1 and not lead.place.unsure:
        return lead.place
    kink = None if lead.place.unsure else lead.place.kink
    found = place(np.array(columns).T, times, lead.window.start, SHORTEST, sloping=lead.sloping, kink=kink)
    return replace(found, at=0) if found.kink and lead.place.at == 0 and len(columns) == 1 else found
