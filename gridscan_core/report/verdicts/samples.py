"""A comparison of two groups, in words."""

from gridscan_core.checks import number
from gridscan_core.differences import differences
from gridscan_core.published.two_samples import TwoSampleResult
from gridscan_core.report.verdicts.changes import dependence_text
from gridscan_core.report.verdicts.words import Verdict, differences_text, p_text, surprise


def samples_verdict(result: TwoSampleResult, alpha: float = 0.05) -> Verdict:
    number("alpha", alpha, 0, 1)
    first, second = (f"“{name}”" for name in result.names)
    p, data = p_text(result.pvalue), result.data
    joining = {0: "none joins", 1: "one joins"}.get(int(result.statistic), f"{result.statistic:,.0f} join")
    links = (
        f"Of {len(result.subgraph.edges):,} links between similar rows, {joining} the two groups; about "
        f"{result.expected:,.0f} would if the groups were alike."
    )
    chance = surprise(result.pvalue, "this few, or fewer,", len(result.null_distribution))
    dependence = dependence_text(data, result.pvalue, result.pvalue_independent, alpha)
    details: tuple[str, ...]
    if result.pvalue > alpha:
        details = links, chance, "A small difference could still be there."
        return Verdict(
            "no evidence", f"No evidence that {first} and {second} differ ({p}).", details, dependence
        )
    details = links, chance, *_how(result)
    return Verdict("found", f"{first} and {second} differ ({p}).", details, dependence)


def _how(result: TwoSampleResult) -> list[str]:
    data, (first, second) = result.data, result.names
    if not data.has_variables:
        return []
    values, inflation = data.sample.values, data.model.inflation if data.unfiltered else 1.0
    apart = differences(values[~result.second], values[result.second], data.sample.names, inflation=inflation)
    if not apart:
        return ["No one level, spread or correlation accounts for it."]
    return [f"In “{second}”, {differences_text(apart, f'in “{first}”', '')}."]
