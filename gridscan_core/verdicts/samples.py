"""A comparison of two groups, in words."""

from gridscan_core.differences import differences
from gridscan_core.stream.two_samples import TwoSampleResult
from gridscan_core.verdicts.changes import dependence_text
from gridscan_core.verdicts.words import Verdict, differences_text, p_text, surprise


def samples_verdict(result: TwoSampleResult, alpha: float = 0.05) -> Verdict:
    first, second = (f"“{name}”" for name in result.names)
    p, data = p_text(result.pvalue), result.data
    links = (
        f"Of {len(result.subgraph.edges):,} links between similar rows, {result.statistic:,.0f} join the two "
        f"groups; about {result.expected:,.0f} would if the groups were alike."
    )
    chance = surprise(result.pvalue, "so few", len(result.null_distribution))
    dependence = dependence_text(data, result.pvalue, result.pvalue_independent, alpha)
    if result.pvalue > alpha:
        details = links, chance, "A small difference could still be there."
        return Verdict(
            "no evidence", f"No evidence that {first} and {second} differ ({p}).", details, dependence
        )
    values = data.sample.values[-len(data) :]
    inflation = data.noise.inflation if data.noise else 1.0
    apart = differences(values[~result.second], values[result.second], data.sample.names, inflation=inflation)
    how = differences_text(apart, f"in {first}", "no single variable stands out alone")
    details = (links, chance, *[f"In {second}, {how}."] * data.has_variables)
    return Verdict("found", f"{first} and {second} differ ({p}).", details, dependence)
