"""A scan of a map in words."""

import math

from gridscan_core.analyses.maps.result import Cluster, MapResult
from gridscan_core.places import Places
from gridscan_core.report.verdicts.words import (
    Verdict,
    amount,
    differences_text,
    listed,
    p_text,
    spelled,
    surprise,
    when,
)

MOST_NAMES = 5
MOST_FURTHER = 3  # clusters after the first that are spelled out; the table has them all
SLIGHT = 0.05  # a standard deviation of the log rate that is not worth a sentence
_EXTREMES = {"high": "highest", "low": "lowest", "different": "most unusual"}


def map_verdict(scan: MapResult) -> Verdict:
    places, p = scan.places, p_text(scan.pvalue)
    chance = surprise(scan.pvalue, "a cluster this strong, anywhere on the map,", len(scan.null_distribution))
    if scan.regions:
        first, *others = scan.regions
        details = f"There, {evidence(first, places)}.", *_further(others, places), chance, *_adjusted(places)
        return Verdict(
            "found", f"{_how_many(scan)} {where(first, places)} ({p}).", details, _allowed_for(scan)
        )
    if scan.uneven:
        return _uneven(scan)
    candidate = [
        f"The best candidate is {where(best, places)}, where {evidence(best, places)}." for best in scan.shown
    ]
    details = chance, *candidate, "A faint or small cluster could still be there.", *_adjusted(places)
    return Verdict("no evidence", f"No evidence of a cluster ({p}).", details, _allowed_for(scan))


def _uneven(scan: MapResult) -> Verdict:
    (first, *others), places = scan.uneven, scan.places
    subject = "Values" if places.model == "values" else "Rates"
    test = (
        "A test that shuffles the values" if places.model == "values" else "The published scan (Kulldorff's)"
    )
    headline = (
        f"{subject} are uneven, and {_EXTREMES[first.direction]} in {where(first, places)}, "
        "but no area stands out as a distinct cluster."
    )
    if causes := _causes(scan):
        reason = f"In fact {listed(causes)}. Against that, this area is not unusual enough"
    else:
        reason = "The default scan also allows for other shapes and for ordinary variation, and falls short"
    why = (
        f"{test} calls this a cluster ({p_text(scan.pvalue_independent)}), but it assumes that "
        f"nothing but chance makes places differ. {reason} ({p_text(scan.pvalue)})."
    )
    details = f"There, {evidence(first, places)}.", *_further(others, places), *_adjusted(places)
    return Verdict("uneven", headline, details, why)


def where(cluster: Cluster, places: Places) -> str:
    """Such as "Robeson, Hoke and Bladen, from 1985 to 1989"."""
    return ", ".join(filter(None, [named_places(cluster, places), during(cluster, places)]))


def named_places(cluster: Cluster, places: Places) -> str:
    count = len(cluster.indices)
    if places.names is None:
        spot = ", ".join(
            f"{places.columns[axis]} = {_plain(at)}" for axis, at in zip("xy", cluster.center, strict=True)
        )
        text = f"the place at {spot}" if count == 1 else f"{count:,} places around {spot}"
    else:
        names = [str(name) for name in cluster.members]
        text = listed(
            names if count <= MOST_NAMES + 1 else [*names[:MOST_NAMES], f"{count - MOST_NAMES:,} more places"]
        )
    return text


def during(cluster: Cluster, places: Places) -> str:
    if cluster.period is None or places.periods is None:
        return ""
    if cluster.run == (0, len(places.periods)):
        return "throughout"
    # A bare 12 needs its name, as in "week 12". A year or a date does not.
    is_bare = isinstance(cluster.period[0], int | float) and cluster.period[0] < 1000
    first, last = (
        f"{places.periods.name} {when(label)}" if is_bare else when(label) for label in cluster.period
    )
    span = f"in {first}" if first == last else f"from {first} to {last}"
    return f"{span}, when the data end" if cluster.run[1] == len(places.periods) else span


def evidence(cluster: Cluster, places: Places) -> str:
    if places.model == "values":
        gap = cluster.observed - cluster.expected
        means = f"the mean is {amount(cluster.observed, gap)} against {amount(cluster.expected, gap)} outside"
        return differences_text(cluster.differences, "outside", means)
    cases = "1 case was" if cluster.observed == 1 else f"{cluster.observed:,} cases were"
    expected = amount(cluster.expected, min(cluster.expected, 1 if cluster.expected < 100 else 10))
    risk = cluster.relative_risk
    ratio = (
        f"a relative risk of {amount(risk, min(abs(risk - 1), risk, 0.5))}"
        if math.isfinite(risk)
        else "and none elsewhere"
    )
    return f"{cases} observed against {expected} expected, {ratio}"


def _plain(coordinate: float) -> str:
    return f"{coordinate:.{max(5, len(str(int(abs(coordinate)))))}g}"


def _how_many(scan: MapResult) -> str:
    count = len(scan.regions)
    number = f"At least {spelled(count)}" if scan.more_regions else spelled(count).capitalize()
    return f"{number} cluster stands out:" if count == 1 else f"{number} clusters stand out. The strongest is"


def _further(clusters: list[Cluster], places: Places) -> list[str]:
    return [
        f"{'Then comes' if rank else 'Next is'} {where(cluster, places)}, where {evidence(cluster, places)}."
        for rank, cluster in enumerate(clusters[:MOST_FURTHER])
    ]


def _adjusted(places: Places) -> list[str]:
    return [f"The comparison allows for {listed(places.adjusted_for)}."] if places.adjusted_for else []


def _causes(scan: MapResult) -> list[str]:
    """The ways in which the map varies with no cluster."""
    variation, places = scan.variation, scan.places
    if variation is None:
        return []
    causes = []
    if places.model == "values":
        if variation.range:
            causes.append("nearby values resemble each other all over the map")
        elif max(variation.lasting, variation.passing) > SLIGHT:
            causes.append("places differ from each other all over the map")
    else:
        what = "odds" if places.model == "bernoulli" else "rates"
        if variation.lasting > SLIGHT:
            causes.append(f"{what} vary all over the map, by about {variation.lasting:.0%} beyond chance")
        if variation.passing > SLIGHT:
            causes.append(f"each place's {what} rise and fall, by about {variation.passing:.0%}")
    return [*causes, *["all places share a trend in time"] * variation.trend]


def _allowed_for(scan: MapResult) -> str:
    if scan.pvalue <= scan.alpha < scan.pvalue_independent:
        return (
            f"A scan with disks that allows only for chance misses this ({p_text(scan.pvalue_independent)})."
        )
    if causes := _causes(scan):
        # They were measured with any cluster left in, so their size would mislead beside one.
        return (
            "The p-value allows for ordinary variation between places."
            if scan.regions
            else (f"The p-value allows for the fact that {listed(causes)}.")
        )
    return ""
