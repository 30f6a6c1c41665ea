"""Controls that the stream pages share, and those that alter a stream before it is tested."""

from typing import Any

import numpy as np
import streamlit as st

import gridscan_core as gs
from gridscan_core.data import Stream
from gridscan_core.published.prepared import PreparedStream
from gridscan_core.report.exports.recipe import Part, Step
from gridscan_core.report.figures.pairs import Plane
from pages.common.controls import choose, slider, switch, toggle
from pages.lattice.whatif import whatif_effect

METRICS = {
    "Euclidean (straight line)": "euclidean",
    "Manhattan (sum of gaps)": "cityblock",
    "Mahalanobis (decorrelated)": "mahalanobis",
    "Chebyshev (largest gap)": "chebyshev",
    "Cosine (angle)": "cosine",
    "Bray–Curtis (counts)": "braycurtis",
    "Hamming (mismatches)": "hamming",
    "Jaccard (yes or no)": "jaccard",
    "The file is a distance matrix": "precomputed",
}


def distance_options() -> dict[str, Any]:
    about = "Otherwise the variable with the largest numbers decides which rows are similar."
    return {
        "metric": choose("Distance between rows", "metric", METRICS),
        "standardize": toggle("Put variables on one scale", "standardize", True, help=about),
    }


def point_out_distances(stream: Stream, options: dict[str, Any]) -> None:
    """Read as variables, a distance matrix gives a verdict too, so nothing else would tell of the setting."""
    values = stream.values
    if options["metric"] != "precomputed" and np.array_equal(values, values.T) and not values.trace():
        st.info(
            "This looks like a table of distances between rows, but its columns are being tested as "
            "variables. Under **Expert settings**, set **Distance between rows** to "
            "**The file is a distance matrix**."
        )


def injection(data: Step | Part, stream: Stream) -> Step | None:
    """The step that puts a change into the data, if the visitor asks for one."""
    st.subheader("What if?", help="Put a change into these data, and see whether it would have been found.")
    kind = switch("Inject", "inject", {"Nothing": "", "A jump": "jump", "A drift": "drift"}, width="stretch")
    if not kind:
        return None
    share = slider("From", "inject_start", (5, 95), 75, 1, format="%d%%", help="How far into the series.")
    start = max(len(stream.values) * share // 100, 1)
    return Step(
        "data",
        gs.inject_change,
        (data,),
        {"start": start, "drift": kind == "drift", **whatif_effect("inject")},
    )


def removal(data: Step | Part) -> Step | None:
    """The step that takes out a trend or a cycle, if the visitor asks for that."""
    with st.expander("Remove a trend or a cycle"):
        trend = toggle("A straight-line trend", "detrend")
        about = "Such as 12 for monthly rows with a yearly cycle, or 7 for daily rows with a weekly one."
        period = st.number_input(
            "A cycle of so many rows",
            2.0,
            None,
            None,
            1.0,
            "%g",
            key="period",
            help=about,
            bind="query-params",
        )
    return (
        Step("removal", gs.remove_pattern, (data,), {"trend": trend, "period": period})
        if trend or period
        else None
    )


def plane_choice(data: PreparedStream) -> Plane:
    """Which two directions to draw the rows in."""
    sample = data.sample
    if not data.has_variables or len(sample.columns) < 3:
        return Plane.of(data)
    names = {sample.stream.columns[j]: int(j) for j in sorted(sample.columns)}
    chosen = st.multiselect(
        "Axes",
        list(names),
        max_selections=2,
        key="axes",
        bind="query-params",
        placeholder="The two main directions",
        help=(
            "Pick two variables. Otherwise the picture shows the two blends of them that vary most "
            "(principal components)."
        ),
    )
    return Plane.of(data, (names[chosen[0]], names[chosen[1]]) if len(chosen) == 2 else None)
