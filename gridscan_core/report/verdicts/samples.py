"""A comparison of two groups, in words."""

from gridscan_core.checks import number
from gridscan_core.differences import differences
from gridscan_core.published.two_samples import TwoSampleResult
from gridscan_core.report.verdicts.changes import dependence_text
from gridscan_core.report.verdicts.words import Verdict, differences_text, listed, p_text, surprise


def samples_verdict(result: TwoSampleResult, alpha: float = 0.05) -> Verdict:
    number("alpha", alpha, 0, 1)
    first, second = (f"“{name}”" for name in result.names)
    p, data = p_text(result.pvalue), result.data
    links = _links(result, "the two groups")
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


def links_summary(result: TwoSampleResult) -> str:
    """The count and its p-value with no verdict, to stand beside that of `compare_groups`."""
    sample, groups = result.data.sample, "“{}” and “{}”".format(*result.names)
    sparse = f" Left out for too many gaps: {listed(sample.sparse)}." * bool(sample.sparse)
    return (
        f"{_links(result, groups).removesuffix('.')} ({p_text(result.pvalue)}, on {len(sample.rows):,} "
        f"rows). This test can see a difference of any kind, but only a fairly large one.{sparse}"
    )


def _links(result: TwoSampleResult, groups: str) -> str:
    joining = {0: "none joins", 1: "one joins"}.get(int(result.statistic), f"{result.statistic:,.0f} join")
    return (
        f"Of {len(result.subgraph.edges):,} links between similar rows, {joining} {groups}; about "
        f"{result.expected:,.0f} would if the groups were alike."
    )


def _how(result: TwoSampleResult) -> list[str]:
    data, (first, second) = result.data, result.names
    if not data.has_variables:
        return []
    values, inflation = data.sample.values, data.model.inflation if data.unfiltered else 1.0
    apart = differences(values[~result.second], values[result.second], data.sample.names, inflation=inflation)
    if not apart:
        return ["No one level, spread or correlation accounts for it."]
    return [f"In “{second}”, {differences_text(apart, f'in “{first}”', '')}."]
