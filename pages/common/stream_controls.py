"""Controls that the stream pages share, and those that alter a stream before it is tested."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

import gridscan_core as gs
from gridscan_core.data import Stream
from gridscan_core.inputs.regressors import possible_causes
from gridscan_core.nulls.series.clock import Clock
from gridscan_core.published.prepared import PreparedStream
from gridscan_core.report.exports.recipe import Part, Step
from pages.common.controls import choose, number, several, slider, switch, toggle
from pages.common.whatif import whatif_effect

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


def injection(data: Step | Part, stream: Stream, causes: tuple[str, ...] = ()) -> Step | None:
    """The step that puts a change into the data, if the visitor asks for one."""
    st.subheader("What if?", help="Put a change into these data, and see whether it would have been found.")
    kinds = {"Nothing": "", "A jump": "jump", "A drift": "drift"}
    kind = switch("Inject", "inject", kinds, width="stretch", of_data=True)
    if not kind:
        return None
    about = "How far into the series."
    share = slider("From", "inject_start", (5, 95), 75, 1, format="%d%%", help=about, of_data=True)
    start = max(len(stream.values) * share // 100, 1)
    change = {"start": start, "drift": kind == "drift", **whatif_effect("inject")}
    change |= {"leave": causes} if causes else {}
    return Step("data", gs.inject_change, (data,), change) if change["effect"] else None


def known_causes(stream: Stream) -> tuple[str, ...]:
    """The columns that the visitor names for `adjust_for`."""
    names = possible_causes(stream)
    if not names:
        return ()
    about = (
        "Columns that are known to move the others, such as the temperature or the distance driven. What "
        "they explain is no finding, and they are not tested."
    )
    widget = partial(st.multiselect, "Allow for known causes", placeholder="None")
    return tuple(several(widget, "adjust_for", names, [], help=about, of_data=True))


def removal(data: Step | Part, stream: Stream) -> Step | None:
    """The step that takes out a trend or a cycle, if the visitor asks for that."""
    with st.expander("Remove a trend or a cycle"):
        st.caption("Clear cycles are allowed for without this.")
        trend, period = toggle("A straight-line trend", "detrend", of_data=True), None
        if calendar := Clock.of(stream.index, np.arange(len(stream.index))).calendar:
            cycles = {"None": None} | {name.title(): name for name in calendar}
            period = switch("A cycle of the calendar", "calendar", cycles, width="stretch", of_data=True)
        about = "Such as 12 for monthly rows with a yearly cycle, or 7 for daily rows with a weekly one."
        more: dict[str, Any] = {"step": 1.0, "format": "%g", "help": about, "of_data": True}
        period = period or number("A cycle of so many rows", "period", (2.0, 1e6), None, **more)
    return (
        Step("removal", gs.remove_pattern, (data,), {"trend": trend, "period": period})
        if trend or period
        else None
    )


def layer_choice(found: gs.ChangesResult) -> str:
    """What the chart does with the cycles and the known causes, where there are any."""
    allowed = found.allowed
    what = " and ".join(["cycle"] * allowed.has_cycles + ["causes"] * bool(allowed.causes))
    if not (what and found.story):
        return "data"
    layers = {"As recorded": "data", f"With the {what}": "expected", f"Without the {what}": "adjusted"}
    return switch("Show the series", "layer", layers, label_visibility="collapsed", of_data=True)


def axes_choice(data: PreparedStream) -> list[str]:
    """The two variables to draw the rows by. With fewer, the figure chooses."""
    sample = data.sample
    if not data.has_variables or len(sample.columns) < 3:
        return []
    about = (
        "Pick two variables. Otherwise the picture shows the two blends of them that vary most "
        "(principal components)."
    )
    widget = partial(st.multiselect, "Axes", max_selections=2, placeholder="The two main directions")
    names = [sample.stream.columns[j] for j in sorted(sample.columns)]
    return several(widget, "axes", names, [], most=2, help=about, of_data=True)
