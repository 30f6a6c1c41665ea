"""A lattice scan in words."""

from gridscan_core.data import Axis
from gridscan_core.lattice.probe import ProbeResult
from gridscan_core.lattice.region import Region
from gridscan_core.lattice.scan import ScanResult
from gridscan_core.report.verdicts.words import (
    Verdict,
    amount,
    differences_text,
    disagreement,
    p_text,
    spelled,
    surprise,
)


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
    where = f"{best.size:,} cells around {place(best)}"
    cause = "neighbouring cells resemble each other"
    dependence = disagreement(scan.pvalue, scan.pvalue_independent, scan.alpha, cause) if scan.noise else ""
    if is_found(scan):
        details = f"There, {how(best)}.", *_fringe(best), chance, *_method(scan)
        return Verdict("found", f"{_how_many(scan)} {where} ({p}).", details, dependence)
    if scan.decisive:
        caution = "A faint or small anomaly could still be there."
        details = chance, f"The best candidate is {where}.", caution, *_method(scan)
        return Verdict("no evidence", f"No evidence of an anomaly ({p}).", details, dependence)
    headline = (
        "These data cannot decide: the grid is so smooth that an anomaly and an ordinary hill look alike."
    )
    worth = max(round(scan.effective_cells), 2)
    details = (
        f"Its {len(scan.cells):,} cells are worth only about {worth} independent ones, too few to trust a "
        "p-value, large or small.",
        f"The best candidate is {where} ({p}), where {how(best, sure=False)}.",
        *_method(scan),
    )
    return Verdict("undecided", headline, details, dependence)


def _how_many(scan: ScanResult) -> str:
    count = len(scan.regions)
    number = f"At least {spelled(count)}" if scan.more_regions else spelled(count).capitalize()
    return f"{number} region stands out:" if count == 1 else f"{number} regions stand out. The strongest is"


def _fringe(region: Region) -> list[str]:
    cells = int(region.fringe.sum())
    return [f"The anomaly reaches beyond its outline: {cells:,} cells beside it differ too."] if cells else []


def _method(scan: ScanResult) -> list[str]:
    if scan.step == 1:
        return []
    return [
        f"Because the grid is smooth, the search used one row and one column in {spelled(scan.step)}, so it "
        "can miss a speck."
    ]


def probe_text(probe: ProbeResult, alpha: float = 0.05) -> str:
    region = probe.region
    opening = f"The {region.size:,} cells around {place(region)} have {p_text(probe.pvalue)}"
    if probe.pvalue > alpha:
        return f"{opening}: no evidence that they differ from the rest."
    return (
        f"{opening}: {how(region)}. That p-value holds only for a place chosen before looking; one picked "
        "for looking odd often has a small one."
    )
