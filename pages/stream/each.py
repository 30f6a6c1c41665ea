"""Many series, each on its own: which of them changed, and when."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

import gridscan_core as gs
from gridscan_core.inputs.rows import MAX_COLUMNS, as_stream
from gridscan_core.report.exports.contents.screen import screen_contents
from gridscan_core.report.exports.recipe import Step, settings, snippet
from gridscan_core.report.exports.report import files
from gridscan_core.report.figures.screen import sparklines
from pages.common import view
from pages.common.charts import show
from pages.common.controls import choose, switch
from pages.common.messages import show_verdict
from pages.common.running import run
from pages.common.share import download
from pages.common.sources import Source

WAYS = "Together: does the system as a whole change? Each on its own: which shops or sensors changed?"
TABLE_ROWS, ROW_HEIGHT = 8, 35  # in view at once, and in pixels


def is_each_on_its_own(stream: gs.Stream) -> bool:
    """Draws the switch, where there is a choice."""
    if not 1 < len(stream.columns) <= MAX_COLUMNS:
        return len(stream.columns) > 1
    ways = {"Together": False, "Each on its own": True}
    return switch("Take the series", "take", ways, help=WAYS, width="stretch")


def show_each(source: Source, stream: gs.Stream, alpha: float, options: dict[str, Any]) -> Source:
    """Returns the series that is open, for the rest of the page."""
    shared = {name: options[name] for name in ("dependence", "n_resamples", "rng")}
    step = Step("screened", gs.screen_series, (source.data,), shared | {"alpha": alpha})
    screened = run(step, f"Searching {len(stream.columns):,} series")
    rows = Step("stream", as_stream, (source.data,))
    parts = run(Step("contents", screen_contents, (step, rows, alpha)))
    show_verdict(parts.verdict, key="verdict_of_all")
    for picture in parts.pictures():
        show(picture, "timing")
    _table(parts.findings, run(Step("sketches", sparklines, (rows,))))
    tested = parts.findings["series"][screened["pvalue"].notna()]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = choose("Open a series", "open", {name: name for name in tested}, width=320, of_data=True)
        code = snippet(step, "screened.to_string()")
        for file in files(parts, source.title, about=source.about, settings=settings(step), code=code):
            download(replace(file, label=f"{file.label} of all"))
    st.caption("Below, that series is analysed as if it were the only one, so its p-value is not adjusted.")
    return replace(source, data=Step("series", gs.select_series, (source.data, name)))


def _table(findings: pd.DataFrame, sketches: list[list[float]]) -> None:
    def open_clicked() -> None:
        for row, _ in st.session_state["each_table"].selection.cells:
            view.put("open", findings["series"].iloc[row])

    shown = findings.drop(columns="p-value")
    shown.insert(1, "sketch", [sketches[j] for j in findings.index])
    about = "The lowest false discovery rate at which this series is found (its q-value)."
    st.dataframe(
        shown,
        height=ROW_HEIGHT * (min(len(shown), TABLE_ROWS) + 1) + 3,
        hide_index=True,
        column_config={
            "sketch": st.column_config.LineChartColumn("over time", width="medium", color="blue"),
            "adjusted p-value": st.column_config.NumberColumn(format="%.2g", help=about),
        },
        key="each_table",
        on_select=open_clicked,
        selection_mode="single-cell",
    )
    st.caption("Click a heading to sort, and a row to open that series.")
