"""The report and the files of a search for changes."""

from collections.abc import Sequence
from functools import cache

from gridscan_core.analyses.series import ChangesResult
from gridscan_core.checks import whole_number
from gridscan_core.errors import InputError
from gridscan_core.published.espm import EspmResult, espm_test
from gridscan_core.published.matched import matched_rows
from gridscan_core.report.exports import shapes, tables
from gridscan_core.report.exports.contents.parts import Contents, File, Picture
from gridscan_core.report.figures.distributions import chance_chart
from gridscan_core.report.figures.pairs import Plane, arcs_chart, pairs_chart
from gridscan_core.report.figures.paths import path_chart
from gridscan_core.report.figures.series import story_chart
from gridscan_core.report.verdicts import pairs, verdict

SCORE = "Score of the strongest pattern"
CHANCE = (
    "Each resample reorders the rows and is searched just as the data were. The p-value is the share that "
    "score as high as the data."
)


def series_contents(
    found: ChangesResult,
    *,
    subgraph: str = "matching",
    espm: EspmResult | None = None,
    level: int = 1,
    axes: Sequence[str] = (),
    planted: int | None = None,
    layer: str = "data",
) -> Contents:
    stream = found.data.sample.stream

    @cache
    def paired() -> EspmResult:
        return espm or espm_test(matched_rows(found.data), subgraph=subgraph)

    def pictures() -> list[Picture]:
        drawn = [Picture("When", story_chart(found, layer, planted=planted))]
        try:
            result = paired()
        except InputError:  # rows that cannot be paired still have a verdict
            pass
        else:
            drawn += pair_pictures(found, result, subgraph, level, axes)
        return [*drawn, Picture("The data against chance", chance_chart(found, SCORE), CHANCE)]

    label = f"Pairs of matchings 1 to {level}" if level > 1 else "Pairs"
    return Contents(
        verdict=verdict(found),
        pictures=pictures,
        findings=tables.changes_table(found),
        findings_name="changes.csv",
        notes=(*stream.notes, *found.data.sample.notes),
        files=[
            File("Data", "series.csv", lambda: tables.to_csv(tables.stream_table(stream))),
            *[File("Spikes", "spikes.csv", lambda: tables.to_csv(tables.spikes_table(found)))]
            * bool(found.spikes),
            File(label, "pairs.graphml", lambda: shapes.graphml(paired(), level)),
        ],
    )


def pair_pictures(
    found: ChangesResult,
    espm: EspmResult,
    subgraph: str,
    level: int,
    axes: Sequence[str],
    pinned: EspmResult | None = None,
) -> tuple[Picture, Picture, Picture]:
    """The pairs, their path and their arcs, for the page and the report alike."""
    whole_number("level", level, 1, len(espm.path))
    path = path_chart(espm, found.alpha, level=level, beside=[("Pinned", pinned.path)] if pinned else [])
    return (
        Picture(
            "Similar rows, paired",
            pairs_chart(espm, Plane.named(espm.data, axes), level),
            pairs.pairs_text(found, espm, subgraph, level),
        ),
        Picture("The ESPM path", path, pairs.path_text(found, espm, subgraph)),
        Picture("The same pairs over time", arcs_chart(espm, level), "Few arcs cross the place of a change."),
    )
