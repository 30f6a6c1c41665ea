"""Naming the findings, and saying what differs at each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gridscan_core.analyses.series.findings import Finding
from gridscan_core.analyses.series.results import Change
from gridscan_core.analyses.series.story import SHARED, Fitted
from gridscan_core.differences import Difference, differences
from gridscan_core.piecewise.places import WORTH_OF_A_WALK

MOST_EDGES = 4  # of one incident, which may deepen or ease before it ends
RARER = 2.5  # the level that an incident leaves is at least this many times as common as its own
NEARBY = 10  # rows to each side of a step, which describe it where the level wanders
RETURNED = 0.5  # of an incident's depth: how near to the old level it must end


@dataclass(frozen=True)
class _Event:
    opening: Finding
    closing: Finding | None = None  # of an incident
    then_slopes: bool = False  # whether a step starts a new slope too


def name_changes(fitted: Fitted) -> list[tuple[Change, Finding]]:
    """In time order, each with the finding that opens it."""
    n, events = len(fitted.data), _events(fitted.findings, len(fitted.data))
    named = []
    for k, event in enumerate(events):
        before = next(
            (events[j].opening.place.at for j in reversed(range(k)) if _bounds(events[j], event)), 0
        )
        after = next((each.opening.place.at for each in events[k + 1 :] if _bounds(each, event)), n)
        named.append((_change(fitted, event, before, after), event.opening))
    return named


def _bounds(other: _Event, event: _Event) -> bool:
    """Whether `other` starts a new regime for the variables of `event`. An incident only interrupts one."""
    ours, theirs = event.opening.sizes.keys(), other.opening.sizes.keys()
    return not other.closing and (not (ours and theirs) or bool(ours & theirs) or min(ours) < 0)


def _events(findings: Sequence[Finding], n: int) -> list[_Event]:
    steps, kinks = ([each for each in findings if each.place.kink == kink] for kink in (False, True))
    steps.sort(key=lambda each: each.place.at)
    lengths, events, k = np.diff([0, *(each.place.at for each in steps), n]), [], 0
    keys = sorted({key for each in steps for key in each.sizes})
    sizes = np.array([[each.sizes.get(key, 0) for key in keys] for each in steps])
    while k < len(steps):
        last = k + _returns_after(steps[k : k + MOST_EDGES])
        if last > k and not _is_unusual(sizes, lengths, k):
            last = k
        events.append(_Event(steps[k], steps[last] if last > k else None))
        k = last + 1
    for kink in kinks:  # a line that breaks and turns at one place is one finding
        low, high = kink.place.interval
        shared = [
            k
            for k, each in enumerate(events)
            if kink.place.at and not (each.closing or each.then_slopes or each.opening.place.kink)
            if low - 1 <= each.opening.place.at <= high + 1 and kink.sizes.keys() & each.opening.sizes.keys()
        ]
        if shared:
            events[shared[0]] = replace(events[shared[0]], then_slopes=True)
        else:
            events.append(_Event(kink))
    return sorted(events, key=lambda event: event.opening.place.at)


def _is_unusual(sizes: np.ndarray, lengths: np.ndarray, k: int) -> bool:
    """Whether the series spends far less time at the level after step `k` than at the one before it."""
    levels = np.r_[0, np.cumsum(sizes @ sizes[k])]
    before, after = (
        lengths[np.abs(levels - levels[at]) < RETURNED * (levels[k + 1] - levels[k])].sum()
        for at in (k, k + 1)
    )
    return bool(before >= RARER * after)


def _returns_after(steps: Sequence[Finding]) -> int:
    """How many further steps bring the level back to where it was before the first; 0 if none do."""
    total: Counter[int] = Counter()
    depth = 0.0
    for count, step in enumerate(steps):
        total.update(step.sizes)
        away = float(np.linalg.norm(list(total.values())))
        if away < RETURNED * depth:
            return count
        if not step.sizes or sum(size * total[key] for key, size in steps[0].sizes.items()) < 0:
            break
        depth = max(depth, away)
    return 0


def _change(fitted: Fitted, event: _Event, before: int, after: int) -> Change:
    """`before` and `after` are the rows at which the neighbouring regimes start."""
    rows, found = fitted.data.rows, event.opening
    (low, high), at, kink = found.place.interval, found.place.at, found.place.kink
    kind = "incident" if event.closing else ("bend" if found.sloping else "drift") if kink else "step"
    stop = event.closing.place.at if event.closing else max(after, at + 1)
    described = _differences(fitted, found, min(before, max(at - 2, 0)), stop)
    measured = [each.aspect for each in described]
    return Change(
        index=int(rows[at]),
        label=fitted.data.sample.stream.label(int(rows[at])),
        # The new regime may have begun in a gap, just after the last row that is surely of the old one.
        interval=(int(rows[low - 1]) + 1 if low else int(rows[0]), int(rows[high])),
        pvalue=float(found.pvalue),
        kind=kind,
        # A large change excites the scans for other aspects too. What can be measured gives the true name.
        aspect=measured[0] if measured and found.aspect not in [*measured, "level"] else found.aspect,
        end=int(rows[stop - 1]) if event.closing else None,
        drift_end=int(rows[stop - 1]) if kink or event.then_slopes else None,
        ambiguous=found.place.unsure and not event.closing,
        differences=described,
    )


def _differences(fitted: Fitted, found: Finding, start: int, stop: int) -> tuple[Difference, ...]:
    """Between the rows from `start` up to the finding and those from it up to `stop`, without the cycles."""
    data, at = fitted.data, found.place.at
    if not data.has_variables:
        return ()
    if found.place.kink and found.aspect == "level":
        return _slopes(fitted, at, start, stop)
    sample, third = data.sample, max((stop - at) // 3, 2)
    sides = slice(start, at), slice(at, stop)
    if found.place.kink:
        sides = slice(start, at) if at > start else slice(at, at + third), slice(stop - third, stop)
    order = np.argsort(sample.columns)
    values = [_levelled(fitted, order, side, at) for side in sides]
    inflation = data.model.inflation[order].clip(max=max(len(data) / WORTH_OF_A_WALK, 1))
    names = [sample.names[j] for j in order]
    described = differences(values[0], values[1], names, inflation=inflation)
    # Under strong memory an edge can be plain while the means to both sides prove nothing.
    means = values[0][-NEARBY:].mean(axis=0), values[1][:NEARBY].mean(axis=0)
    stated = {each.variables[0] for each in described if each.aspect == "level"}
    return described + tuple(
        Difference("level", (name,), "nearby mean", float(means[0][k]), float(means[1][k]), found.sizes[j])
        for k, (j, name) in enumerate(zip(order, names, strict=True))
        if j in found.sizes and name not in stated
    )


def _levelled(fitted: Fitted, variables: np.ndarray, side: slice, at: int) -> np.ndarray:
    """The adjusted rows of one side of a step, with any slope held still where it meets the step."""
    sample, story = fitted.data.sample, fitted.story
    cells = np.ix_(sample.rows[side], sample.columns[variables])
    values, sloping = story.adjusted[cells], [len(fitted.fits[j].breaks.kinks) > 0 for j in variables]
    if any(sloping):
        level = story.level[cells]
        values -= (level - level[0 if side.start >= at else -1]) * sloping
    return values


def _slopes(fitted: Fitted, at: int, start: int, stop: int) -> tuple[Difference, ...]:
    """The story's mean slope to either side, in the user's units for each unit of time."""
    sample, clock, found = fitted.data.sample, fitted.data.clock, []
    unit, steps = clock.unit
    for j, fit in enumerate(fitted.fits):
        if at in fit.breaks.kinks:
            z = float(fit.z[len(fit.breaks.steps) + np.searchsorted(fit.breaks.kinks, at)])
            rises = np.diff(fitted.in_units(j, fitted.drawn[j].story[start:stop]))
            rises[np.isin(np.arange(start + 1, stop), fit.breaks.steps)] = 0
            lasted, split = np.diff(clock.times[start:stop]) / steps, max(at - start - 1, 0)
            slopes = [
                float(rises[part].sum() / (lasted[part].sum() + 1e-300))
                for part in (slice(split), slice(split, None))
            ]
            if abs(z) > SHARED or len(fitted.fits) == 1:
                found.append(
                    Difference("slope", (sample.names[j],), f"change per {unit}", slopes[0], slopes[1], z)
                )
    return tuple(sorted(found, key=lambda each: -abs(each.z)))
