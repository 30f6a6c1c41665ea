"""The report and the files of a comparison of two groups."""

from collections.abc import Sequence

from gridscan_core.published.two_samples import TwoSampleResult
from gridscan_core.report.exports import shapes, tables
from gridscan_core.report.exports.contents.parts import Contents, File, Picture
from gridscan_core.report.figures.distributions import law_chart
from gridscan_core.report.figures.pairs import Plane, distances_chart, groups_chart
from gridscan_core.report.verdicts import verdict


def samples_contents(result: TwoSampleResult, *, alpha: float = 0.05, axes: Sequence[str] = ()) -> Contents:
    stream = result.data.sample.stream
    return Contents(
        verdict=verdict(result, alpha),
        pictures=lambda: [links_picture(result, axes), law_picture(result), distances_picture(result)],
        notes=(*stream.notes, *result.data.sample.notes),
        files=[
            File("Links", "links.graphml", lambda: shapes.graphml(result)),
            File("Data", "rows.csv", lambda: tables.to_csv(tables.stream_table(stream))),
        ],
    )


def links_picture(result: TwoSampleResult, axes: Sequence[str]) -> Picture:
    about = "Rows are linked by their values alone. If the groups differ, few links join one to the other."
    about += " What each row owes to earlier rows has been filtered out first." * bool(result.data.unfiltered)
    return Picture("The links", groups_chart(result, Plane.named(result.data, axes), height=420), about)


def law_picture(result: TwoSampleResult) -> Picture:
    about = "How many links would join the groups if the labels were dealt out at random."
    return Picture(
        "The links against chance",
        law_chart(result.law, int(result.statistic), "Links between the groups"),
        about,
    )


def distances_picture(result: TwoSampleResult) -> Picture:
    about = "The groups are alike just when these three curves agree (Maa, Pearl and Bartoszynski)."
    return Picture("Distances", distances_chart(result), about)
