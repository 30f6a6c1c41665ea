"""The tab that runs the test of Zou, Liang and Poor as they published it."""

from typing import Any

import streamlit as st

import gridscan_core as gs
from gridscan_core.report.exports.recipe import Step
from gridscan_core.report.figures.lattice import Outline, found_outlines, value_map
from gridscan_core.report.figures.style import RIVAL
from gridscan_core.report.figures.theory import risk_chart
from gridscan_core.report.verdicts.bounds import bounds_text
from gridscan_core.report.verdicts.regions import place
from gridscan_core.report.verdicts.words import p_text
from pages.common.charts import chart
from pages.common.controls import choose, slider, span, toggle
from pages.common.running import run
from pages.common.text import plain
from pages.lattice.tabs import MMD, GridView

THRESHOLDS = {
    "From resamples": "permutation",
    "A fixed number": "fixed",
    "Half a known MMD² (Corollary 1)": "corollary1",
    "Shrinking with the grid (Corollary 2)": "corollary2",
}


def paper_tab(view: GridView) -> None:
    st.caption(
        "Zou, Liang and Poor sound the alarm when the largest MMD² of any disk passes a threshold. "
        f"{MMD} Small disks are noisy and tend to win, which is why the verdict above works otherwise."
    )
    left, right = st.columns([2, 3], gap="large")
    with left:
        options = _options(view)
        result = run(Step("paper", gs.max_mmd_test, (view.data,), options), "Trying every disk")
        p = f" ({p_text(result.pvalue)})" if options["n_resamples"] else ""
        st.markdown(
            f"**{'Alarm' if result.detected else 'No alarm'}{p}.** The largest MMD² is "
            f"{result.statistic:.3g}, against a threshold of {result.threshold:.3g}, in "
            f"{result.best.size:,} cells around {plain(place(result.best))}."
        )
        _bounds(view, options, result)
    with right:
        outlines = [*found_outlines(view.scan), Outline(result.best.outline, "The paper's disk", RIVAL)]
        chart(value_map(view.scan.cells.lattice, outlines, **view.drawn, height=440), "paper")
    if toggle("Simulate how often the paper's test errs", "risk"):
        risk = run(Step("risk", gs.simulate_risk, (), {"runs": 60}), "Simulating")
        about = (
            "Generated grids with Corollary 1's threshold, 60 runs a point. Errors vanish once the "
            "smallest disk is a large enough multiple of the logarithm of the grid's side. The bound, cut "
            "off at 1, promises nothing here."
        )
        chart(risk_chart(risk), "risk", caption=about)


def _options(view: GridView) -> dict[str, Any]:
    threshold = choose("Threshold", "threshold", THRESHOLDS)
    options = view.options("kernel", "dependence", "alpha", "rng") | {
        "threshold": threshold,
        "n_resamples": 0,
    }
    if threshold == "permutation":
        options["n_resamples"] = 199
    elif threshold == "fixed":
        options["threshold"] = slider("Alarm from an MMD² of", "threshold_value", (0.01, 1.0), 0.2, 0.01)
    elif threshold == "corollary1":
        options["mmd2"] = slider("The anomaly's true MMD²", "known_mmd2", (0.01, 1.0), 0.3, 0.01)
    sizes = [5, 13, 29, 49, 113, 317, 1_009, 3_001, 10_029]
    least, most = span("Cells in a disk", "paper_sizes", sizes, (13, 1_009))
    return options | {"min_size": least, "max_size": most}


def _bounds(view: GridView, options: dict[str, Any], result: Any) -> None:
    side = int(len(view.scan.cells) ** 0.5)
    if result.threshold <= 0 or side**2 <= options["min_size"]:
        return
    bounds = gs.error_bounds(
        side,
        threshold=result.threshold,
        mmd2=options.get("mmd2", max(result.statistic, 0)),
        min_size=options["min_size"],
        max_size=min(options["max_size"], side**2 - 1),
    )
    st.caption(bounds_text(bounds))
