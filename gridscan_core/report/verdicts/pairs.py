"""The matched pairs and the ESPM path in words, and why the path may say otherwise than the verdict."""

from gridscan_core.analyses.series import ChangesResult
from gridscan_core.published.espm import EspmResult
from gridscan_core.report.verdicts.words import p_text

SUBGRAPHS = {
    "Best matchings": "matching",
    "Relaxed (half pairs allowed)": "relaxed",
    "Greedy (closest pair first)": "greedy",
    "Nearest neighbours": "neighbours",
    "Spanning trees": "trees",
}


def pairs_text(found: ChangesResult, espm: EspmResult, subgraph: str, level: int) -> str:
    name = next(name for name, family in SUBGRAPHS.items() if family == subgraph)
    sentences = [
        f"{name}, number {level} of {len(espm.path)}.",
        "Rows are paired by their values alone. After a change, early rows pair with early ones and late "
        "with late.",
    ]
    if espm.data.unfiltered:
        sentences.append("What each row owes to earlier rows has been filtered out first.")
    if fewer := _fewer(found, espm):
        sentences.append(f"The pairs use {fewer}.")
    return " ".join(sentences)


def path_text(found: ChangesResult, espm: EspmResult, subgraph: str) -> str:
    reading = (
        "The path climbs while partners are closer in time than chance would put them. Its peak is the ESPM "
        f"(ensemble sum of pair maxima) test, which on its own gives {p_text(espm.pvalue)}."
    )
    passes = espm.pvalue <= found.alpha
    if passes == bool(found.changes):
        return reading
    why = _why_it_passes(found, espm, subgraph) if passes else _why_it_stays_low(found, espm)
    return f"{reading} {why} Go by the verdict."


def _why_it_passes(found: ChangesResult, espm: EspmResult, subgraph: str) -> str:
    opening = "It passes “Needed”, yet the verdict names no change:"
    if not found.decisive:
        return f"{opening} in a series that wanders so slowly, similar rows lie close in time anyway."
    if fewer := _fewer(found, espm):
        return f"{opening} the path sees only {fewer}, and so judges the series' memory less well."
    if subgraph != "matching":
        return f"{opening} this way of linking rows is one more try, and each try may pass by chance."
    return f"{opening} the verdict tries several tests and pays for each try, so it asks more of each."


def _why_it_stays_low(found: ChangesResult, espm: EspmResult) -> str:
    fewer = _fewer(found, espm)
    return (
        "It stays under “Needed”, yet the verdict finds a change. The path adds up likeness over the whole "
        "series, so it can miss a change that is small, brief, near an end or in one variable of many, which "
        "the verdict's scans look for one by one." + f" It also sees only {fewer}." * bool(fewer)
    )


def _fewer(found: ChangesResult, espm: EspmResult) -> str:
    """Empty if the pairs are of all the rows."""
    rows, paired = len(found.data.sample.rows), len(espm.data.sample.rows)
    return f"{paired:,} evenly spaced rows of the {rows:,}" if paired < rows else ""
