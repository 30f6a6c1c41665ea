"""The rows whose pairs are drawn beside a verdict: all, or of a long stream an even selection."""

from gridscan_core.inputs.subsets import every_nth
from gridscan_core.published.prepared import PreparedStream, prepare_stream
from gridscan_core.stream.changes.detect import most_matched

THINNED_ROWS = 300  # which are matched while a slider moves


def matching_step(data: PreparedStream) -> int:
    """One row in so many is matched. A matrix of distances cannot be thinned by rows alone."""
    rows, quick = len(data.published), most_matched(data)
    if rows <= quick or data.published.metric == "precomputed":
        return 1
    return -(-rows // min(quick, THINNED_ROWS))


def matched_rows(data: PreparedStream) -> PreparedStream:
    if (step := matching_step(data)) == 1:
        return data
    fewer = every_nth(data.sample.stream, step)
    return prepare_stream(fewer, metric=data.published.metric, n_resamples=data.n_resamples)
