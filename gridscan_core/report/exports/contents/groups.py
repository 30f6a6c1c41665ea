"""The report and the files of `compare_groups`."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from gridscan_core.analyses.groups import GroupsResult
from gridscan_core.checks import choice
from gridscan_core.published.two_samples import TwoSampleResult
from gridscan_core.report.exports import shapes, tables
from gridscan_core.report.exports.contents.parts import Contents, File, Picture
from gridscan_core.report.exports.contents.samples import links_picture
from gridscan_core.report.figures.distributions import chance_chart
from gridscan_core.report.figures.groups import MOST_DOTS, distributions_chart, intervals_chart
from gridscan_core.report.verdicts import verdict
from gridscan_core.report.verdicts.groups import sizes_text
from gridscan_core.report.verdicts.samples import links_summary
from gridscan_core.report.verdicts.words import listed

MOST_PANELS = 3  # variables that are drawn unasked
MOST_BOXES = 12  # in all the panels, so that they fit on a screen


def groups_contents(
    result: GroupsResult, *, variables: Sequence[str] = (), links: TwoSampleResult | None = None
) -> Contents:
    shown = [choice("variables", name, result.data.variables) for name in variables] or telling(result)
    return Contents(
        verdict=verdict(result),
        pictures=lambda: [
            distributions_picture(result, shown),
            intervals_picture(result, shown[0]),
            chance_picture(result),
            *([_links_picture(links)] if links else []),
        ],
        findings=contrasts_table(result),
        findings_name="differences.csv",
        notes=(*result.data.stream.notes, *result.data.notes),
        files=[
            File("Data", "rows.csv", lambda: tables.to_csv(tables.stream_table(result.data.stream))),
            *([File("Links", "links.graphml", lambda: shapes.graphml(links))] if links else []),
        ],
    )


def _links_picture(links: TwoSampleResult) -> Picture:
    return replace(links_picture(links, ()), caption=links_summary(links))


def telling(result: GroupsResult) -> list[str]:
    """The variables that differ most, as many as fit."""
    names = [name for pair in result.pairs for each in pair.contrasts for name in each.variables]
    count = min(MOST_PANELS, max(MOST_BOXES // len(result.groups), 1))
    return list(dict.fromkeys([*names, *result.data.variables]))[:count]


def distributions_picture(result: GroupsResult, variables: Sequence[str]) -> Picture:
    about = (
        "A box holds the middle half of a group, with a line at the median. Its whiskers hold nine in ten."
    )
    about += f" Up to {MOST_DOTS} rows of a group are dots." * bool(result.data.sizes.max() > MOST_DOTS)
    return Picture("The groups", distributions_chart(result, variables), about)


def intervals_picture(result: GroupsResult, variable: str) -> Picture:
    about = (
        "Each bar is a 95% interval for that difference alone. The colour allows for all that was compared, "
        "so a grey bar may miss zero."
    )
    return Picture("By how much", intervals_chart(result, variable), about)


def chance_picture(result: GroupsResult) -> Picture:
    how = "the rows of each pair swapped" if result.data.paired_by else "the labels dealt out"
    about = f"Grey: the same comparison with {how} at random. A score past “Needed” is a finding."
    return Picture("The data against chance", chance_chart(result, "Score of the largest difference"), about)


def contrasts_table(result: GroupsResult) -> pd.DataFrame:
    """A row for each variable's level in each pair of groups, and for whatever else differs."""
    rows = [
        {
            "first group": pair.first,
            "second group": pair.second,
            "variable": listed(each.variables),
            "aspect": each.aspect,
            "measure": each.measure,
            "in first": each.first,
            "in second": each.second,
            "difference": each.difference,
            "95% from": each.interval[0],
            "95% to": each.interval[1],
            "p-value": each.pvalue,
            "significant": each.significant,
        }
        for pair in result.pairs
        for each in pair.contrasts
    ]
    return pd.DataFrame(rows)


def contrasts_summary(result: GroupsResult) -> pd.DataFrame:
    """The same rows to be read, with no more digits than their intervals warrant."""
    rows = [
        {
            "groups": f"{pair.second} − {pair.first}",
            "what": f"{'shape' if each.aspect == 'shape' else each.measure} of {listed(each.variables)}",
            "values": "" if each.aspect == "shape" else "{1} against {0}".format(*sizes_text(each)),
            "difference (95%)": ""
            if each.aspect == "shape"
            else "{2} ({3} to {4})".format(*sizes_text(each)),
            "p-value": each.pvalue,
            "differs": each.significant,
        }
        for pair in result.pairs
        for each in pair.contrasts
    ]
    return pd.DataFrame(rows)
