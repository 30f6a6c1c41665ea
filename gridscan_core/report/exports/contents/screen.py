"""The report and the files of `screen_series`."""

import pandas as pd

from gridscan_core.data import Stream
from gridscan_core.report.exports.contents.parts import Contents, Picture
from gridscan_core.report.figures.screen import timing_chart
from gridscan_core.report.verdicts.screen import change_text, moment_text, screen_verdict


def screen_contents(table: pd.DataFrame, stream: Stream, alpha: float) -> Contents:
    """For the `table` that `screen_series` made of `stream`."""
    about = (
        "Each series that changed counts once, at its strongest change. A tall bar suggests a common cause."
    )
    return Contents(
        verdict=screen_verdict(table, stream, alpha),
        pictures=lambda: (
            [Picture("When the changes fall", timing_chart(table, stream), about)]
            if table["found"].any()
            else []
        ),
        findings=series_table(table),
        findings_name="series-screened.csv",
        notes=stream.notes,
    )


def series_table(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each series, the strongest first. The index is the series' position in the stream."""
    rows = list(table.itertuples())
    shown = {
        "series": table["series"],
        "changed": table["found"],
        "at": [moment_text(row) for row in rows],
        "kind": table["kind"].fillna(""),
        "what changed": [
            change_text(row) or row.note or "cannot decide" * (not row.decisive) for row in rows
        ],
        "p-value": table["pvalue"],
        "adjusted p-value": table["qvalue"],
    }
    return pd.DataFrame(shown).sort_values("p-value", kind="stable")
