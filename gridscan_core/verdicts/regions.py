"""A lattice scan in words."""

from gridscan_core.data import Axis
from gridscan_core.lattice.probe import ProbeResult
from gridscan_core.lattice.region import Region
from gridscan_core.lattice.scan import ScanResult
from gridscan_core.verdicts.words import Verdict, amount, differences_text, disagreement, p_text, surprise


def coordinate(along: Axis, index: float) -> str:
    if along.labels:
        return along.labels[round(index)]
    position = along.position(index)
    return (
        f"{position:.0f}".replace("-", "−")
        if position == round(position)
        else amount(position, along.step).replace(",", "")
    )


def place(region: Region) -> str:
    lattice, (row, col) = region.among.lattice, region.center
    down, across = coordinate(lattice.y, row), coordinate(lattice.x, col)
    if lattice.y.name.lower() == "row":
        return f"row {down}, {lattice.x.name} {across}"
    return f"{lattice.x.name} = {across}, {lattice.y.name} = {down}"


def how(region: Region) -> str:
    subtle = "the values are distributed differently, though neither level nor spread stands out alone"
    return differences_text(region.differences, "outside", subtle)


def scan_verdict(scan: ScanResult) -> Verdict:
    best, count = scan.best, len(scan.regions)
    chance = surprise(scan.pvalue, "a patch this unusual, anywhere on the grid,", len(scan.null_distribution))
    where = f"{best.size:,} cells around {place(best)}"
    cause = "neighbouring cells resemble each other"
    dependence = disagreement(scan.pvalue, scan.pvalue_independent, scan.alpha, cause) if scan.fields else ""
    if not scan.decisive:
        return Verdict(
            "undecided",
            "These data cannot decide: the grid is so smooth that an anomaly and an ordinary hill look "
            "alike.",
            (
                f"Its {len(scan.cells):,} cells are worth about {max(scan.effective_cells, 1):.0f} "
                "independent ones.",
                f"The best candidate is {where} ({p_text(scan.pvalue)}), where {how(best)}.",
            ),
            dependence,
        )
    if not count:
        details = chance, f"The best candidate is {where}.", "A faint or small anomaly could still be there."
        return Verdict(
            "no evidence", f"No evidence of an anomaly ({p_text(scan.pvalue)}).", details, dependence
        )
    several = f"{'At least ' * scan.more_regions}{count} regions stand out. The strongest is"
    opening = "One region stands out:" if count == 1 and not scan.more_regions else several
    return Verdict(
        "found", f"{opening} {where} ({p_text(scan.pvalue)}).", (f"There, {how(best)}.", chance), dependence
    )


def probe_text(probe: ProbeResult) -> str:
    region = probe.region
    found = f": {how(region)}" if region.differences else ""
    return (
        f"The {region.size:,} cells around {place(region)} have {p_text(probe.pvalue)}{found}. That "
        "p-value holds only for a place chosen before looking; one picked for looking odd often has a "
        "small one."
    )
