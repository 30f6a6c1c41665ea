"""The rows whose pairs are drawn beside a verdict: all, or of a long stream an even selection."""

from gridscan_core.inputs.subsets import every_nth
from gridscan_core.published.prepared import PreparedStream, prepare_stream

THINNED_ROWS = 300  # which are matched while a slider moves
MOST_MATCHED = 600  # rows up to which ESPM joins the scans; it costs time in N³
MOST_MATCHED_ALONE = 200  # for one variable, whose matchings are all but tied and far slower


def most_matched(data: PreparedStream) -> int:
    """The rows up to which ESPM joins the scans."""
    return MOST_MATCHED if data.coordinates.shape[1] > 1 else MOST_MATCHED_ALONE


def matching_step(data: PreparedStream) -> int:
    """One row in so many is matched. A matrix of distances cannot be thinned by rows alone."""
    rows, quick = len(data.published), most_matched(data)
    if rows <= quick or data.published.metric == "precomputed":
        return 1
    return -(-rows // min(quick, THINNED_ROWS))


def matched_rows(data: PreparedStream) -> PreparedStream:
    if (step := matching_step(data)) == 1:
        return data
    return prepare_stream(every_nth(data.with_causes or data.sample.stream, step), **data.options)
