"""A lattice scan in words."""

from gridscan_core.analyses.grids.probe import ProbeResult
from gridscan_core.analyses.grids.region import Region
from gridscan_core.analyses.grids.result import ScanResult, Stripe
from gridscan_core.data import Axis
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
)

PATTERNS = {
    "gradient": "a gradient",
    "vignette": "a vignette (a smooth bowl or dome)",
    "rows": "differences between rows",
    "columns": "differences between columns",
    "weave": "a weave (a small pattern that repeats)",
}
THIN = "line", "curved line", "ring"  # the maximising disk may lie on these, and not at their middle


def coordinate(along: Axis, index: float) -> str:
    if along.labels:
        return along.labels[round(index)]
    position = along.position(index)
    whole = abs(position - round(position)) < 1e-6 * abs(along.step)
    # Commas would run together with the one between the two coordinates.
    return (f"{round(position)}" if whole else amount(position, along.step)).replace(",", "")


def place(region: Region) -> str:
    lattice, (row, col) = region.among.lattice, region.center
    down, across = coordinate(lattice.y, row), coordinate(lattice.x, col)
    if lattice.y.name.lower() == "row":
        return f"row {down}, {lattice.x.name} {across}"
    return f"{lattice.x.name} = {across}, {lattice.y.name} = {down}"


def located(region: Region) -> str:
    """Such as "a line of 40 cells through row 3, column 9"."""
    article = "an" if region.shape[0] in "aeiou" else "a"
    row, col = region.center
    preposition = "through" if region.shape in THIN and region.mask[int(row), int(col)] else "around"
    return f"{article} {region.shape} of {region.size:,} cells {preposition} {place(region)}"


def how(region: Region, *, sure: bool = True) -> str:
    """What differs inside the region, or what may where it is only a candidate."""
    if not sure:
        subtle = "no one difference stands out"
    elif region.among.is_class.all():
        subtle = "the mix of classes differs, though no single class shows it clearly"
    else:
        subtle = "the values are distributed differently, though neither level nor spread shows it clearly"
    # Of two classes, that one is rarer says no more than that the other is commoner.
    twofold = {band for band, names in region.among.lattice.classes.items() if len(names) == 2}
    told = [d for d in region.differences if d.variables[0] not in twofold or d.value > d.reference]
    return differences_text(told, "outside", subtle)


def is_found(scan: ScanResult) -> bool:
    """A small p-value is not enough on a lattice that is too smooth to decide."""
    return bool(scan.regions) and scan.decisive


def scan_verdict(scan: ScanResult) -> Verdict:
    best, p = scan.best, p_text(scan.pvalue)
    chance = surprise(scan.pvalue, "a patch this unusual, anywhere on the grid,", len(scan.null_distribution))
    cause = _cause(scan)
    dependence = cause and disagreement(scan.pvalue, scan.pvalue_independent, scan.alpha, cause)
    if is_found(scan):
        there = "There, with the background taken out," if scan.has_background else "There,"
        details = f"{there} {how(best)}.", *_fringe(best), chance, *_allowed_for(scan)
        headline = f"{_how_many(scan)} {located(best)} ({p}).{_odd_stripes(scan)}"
        return Verdict("found", headline, details, dependence)
    if scan.decisive:
        caution = "A faint or small anomaly could still be there."
        details = chance, f"The best candidate is {located(best)}.", caution, *_allowed_for(scan)
        what = "an anomalous patch" if _odd_stripes(scan) else "an anomaly"
        return Verdict(
            "no evidence", f"No evidence of {what} ({p}).{_odd_stripes(scan)}", details, dependence
        )
    headline = "These data cannot decide: the cells are too few to tell an anomaly from an ordinary hill."
    details = (
        f"Neighbours resemble each other, and {len(scan.cells):,} cells cannot show how much. So no p-value "
        "can be trusted, large or small.",
        f"The best candidate is {located(best)} ({p}), where {how(best, sure=False)}.",
        *_allowed_for(scan),
    )
    return Verdict("undecided", headline, details, dependence)


def _cause(scan: ScanResult) -> str:
    """What a textbook test overlooks, if anything."""
    if scan.correlated:
        return "neighbouring cells resemble each other"
    if scan.patterns:
        return "the grid has a background pattern"
    return "the spread varies from place to place" * scan.patchy


def _how_many(scan: ScanResult) -> str:
    count = len(scan.regions)
    number = f"At least {spelled(count)}" if scan.more_regions else spelled(count).capitalize()
    return f"{number} region stands out:" if count == 1 else f"{number} regions stand out. The strongest is"


def _fringe(region: Region) -> list[str]:
    cells = int(region.fringe.sum())
    return [f"The anomaly reaches beyond its outline: {cells:,} cells beside it differ too."] if cells else []


def _allowed_for(scan: ScanResult) -> list[str]:
    parts = ["the baseline"] * scan.baseline + [f"“{name}”" for name in scan.causes]
    parts += [PATTERNS[name] for name in scan.patterns] + [
        "spread that varies from place to place"
    ] * scan.patchy
    sentences = [f"The search allowed for {listed(parts)}."] * bool(parts)
    sentences += [_stripe_text(scan, stripe) for stripe in _distinct(scan)]
    if border := int(scan.border.sum()):
        sentences.append(f"A border of {border:,} cells of one value was left out.")
    return sentences


def _distinct(scan: ScanResult) -> list[Stripe]:
    """Those of one band, or a colour picture would name each row three times."""
    return [stripe for stripe in scan.stripes if stripe.band == scan.stripes[0].band]


def _stripe_name(scan: ScanResult, stripe: Stripe) -> str:
    along = scan.cells.lattice.y if stripe.axis == "rows" else scan.cells.lattice.x
    noun, name = stripe.axis.removesuffix("s"), coordinate(along, stripe.index)
    is_plain = along.labels or noun.startswith(along.name.lower())
    return f"{noun} {name}" if is_plain else f"the {noun} at {along.name} = {name}"


def _stripe_text(scan: ScanResult, stripe: Stripe) -> str:
    name, side = _stripe_name(scan, stripe), "above" if stripe.shift > 0 else "below"
    gap = f"{amount(abs(stripe.shift), stripe.shift)} {side} the usual {stripe.axis.removesuffix('s')}"
    if stripe.is_outlier:
        return f"The level{of([stripe.band])} in {name} is {gap}."
    return f"The furthest out is {name}, {gap}."


def _odd_stripes(scan: ScanResult) -> str:
    """Such as " Row A reads low.": a pattern to the search, and a fault to the owner of a plate."""
    odd = [stripe for stripe in _distinct(scan) if stripe.is_outlier]
    told = listed([f"{_stripe_name(scan, s)} reads {'high' if s.shift > 0 else 'low'}" for s in odd])
    return told and f" {told[0].upper()}{told[1:]}."


def probe_text(probe: ProbeResult, alpha: float = 0.05) -> str:
    region = probe.region
    opening = f"The {region.size:,} cells around {place(region)} have {p_text(probe.pvalue)}"
    if probe.pvalue > alpha:
        return f"{opening}: no evidence that they differ from the rest."
    return (
        f"{opening}: {how(region)}. That p-value holds only for a place chosen before looking; one picked "
        "for looking odd often has a small one."
    )
