"""A comparison of any number of groups, in words."""

from gridscan_core.analyses.groups import Contrast, GroupPair, GroupsResult
from gridscan_core.io.log import counted
from gridscan_core.report.verdicts.words import (
    Verdict,
    amount,
    disagreement,
    listed,
    of,
    p_text,
    spelled,
    surprise,
)

MOST_DESCRIBED = 2  # contrasts, which still make a sentence
MOST_NAMED = 4  # variables in a headline


def groups_verdict(result: GroupsResult) -> Verdict:
    p, lead, many = p_text(result.pvalue), result.pairs[0], len(result.groups) > 2
    who = f"the {spelled(len(result.groups))} groups" if many else _both(lead)
    what = f"a difference this large, in anything that was compared{' in any two groups' * many},"
    chance = surprise(result.pvalue, what, len(result.null_distribution))
    cause = (
        "rows close in time resemble each other" if result.data.has_dates else "neighbouring rows are alike"
    )
    dependence = disagreement(result.pvalue, result.pvalue_independent, result.alpha, cause) * result.serial
    if not result.decisive:
        advice = f"With so few rows, not even the plainest difference could reach p = {result.alpha:g}."
        return Verdict(
            "undecided", f"Too few rows to tell whether {who} differ ({p}).", (advice,), dependence
        )
    if result.pvalue > result.alpha:
        closest = [
            f"The nearest to one: in “{lead.second}”, {contrast_text(each, lead, sure=False)}."
            for each in lead.contrasts[:1]
        ]
        details = chance, "A difference could still be there.", *closest
        return Verdict("no evidence", f"No evidence that {who} differ ({p}).", details, dependence)
    differing = sum(pair.significant for pair in result.pairs)
    count = f"{differing:,} of the {len(result.pairs):,} pairs differ{'s' * (differing == 1)}"
    details = (*[f"{count}, most plainly {_both(lead)}."] * many, _how(lead), chance)
    return Verdict("found", f"{who[0].upper()}{who[1:]} differ{_where(result)} ({p}).", details, dependence)


def differing_variables(result: GroupsResult) -> list[str]:
    """The strongest first."""
    found = (each for pair in result.pairs for each in pair.contrasts if each.significant)
    return list(dict.fromkeys(name for each in found for name in each.variables))


def _both(pair: GroupPair) -> str:
    return f"“{pair.first}” and “{pair.second}”"


def _where(result: GroupsResult) -> str:
    names = differing_variables(result)
    if len(names) > MOST_NAMED:
        return f" in {counted(len(names), 'variable')}"
    return f" in {listed(names)}" if names and names != ["value"] else ""


def _how(pair: GroupPair) -> str:
    found = [each for each in pair.contrasts if each.significant]
    if not found:
        return "No one variable accounts for it: several levels each differ a little."
    more = len(found) - MOST_DESCRIBED
    rest = f", with {spelled(more)} more difference{'s' * (more > 1)}" if more > 0 else ""
    return (
        f"In “{pair.second}”, {listed([contrast_text(each, pair) for each in found[:MOST_DESCRIBED]])}{rest}."
    )


def sizes_text(contrast: Contrast) -> list[str]:
    """The first group's, the second's, the difference and its interval's ends, to the digits that count."""
    low, high = contrast.interval
    precision = (high - low) / 2 or contrast.difference
    return [
        amount(each, precision) for each in (contrast.first, contrast.second, contrast.difference, low, high)
    ]


def contrast_text(contrast: Contrast, pair: GroupPair, *, sure: bool = True) -> str:
    """Such as "the mean of bp is 128.1 against 139.0 in “control” (difference -10.9, 95% interval ...)"."""
    names = contrast.variables
    if contrast.aspect == "shape":
        return f"the distribution{of(names)} has another shape than in “{pair.first}”"
    first, second, difference, low, high = sizes_text(contrast)
    subject = f" between {listed(names)}" if contrast.aspect == "correlation" else of(names)
    direction = f"{'higher' if contrast.difference > 0 else 'lower'}, " * (sure and contrast.difference != 0)
    return (
        f"the {contrast.measure}{subject} is {direction}{second} against {first} in “{pair.first}” "
        f"(difference {difference}, 95% interval {low} to {high})"
    )
