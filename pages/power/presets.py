"""The two sources' own experiments, run again."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

import gridscan_core as gs
from gridscan_core.power import slides
from gridscan_core.report.exports.recipe import Step
from gridscan_core.report.figures.power import published_chart, sweep_axis
from gridscan_core.report.figures.theory import risk_chart
from pages.common.charts import chart, table
from pages.common.running import run
from pages.power.methods import CLASSICAL, SERIES_TESTS
from pages.power.runner import follow, study_for
from pages.power.view import show_tests

SLIDES_TESTS = {
    name: replace(SERIES_TESTS[CLASSICAL if name == "JJS" else name], test=test)
    for name, test in slides.TESTS.items()
}
SLIDES_AXES = [
    "Move of the mean, in standard deviations",
    "Move of the mean, in standard deviations",
    "Growth of the spread (1 doubles it)",
    "Move of the mean, in standard deviations of the calm rows",
]


def slides_tables(runs: int) -> None:
    tables = partial(
        gs.growing_power_study, slides.simulate, slides.TESTS, slides.GRID, prepare=slides.prepare
    )
    follow(study_for("slides"), tables, runs, _show_slides)


def _show_slides(results: pd.DataFrame) -> None:
    results = slides.beside_published(results)
    with st.container(border=True, key="verdict", gap="xsmall"):
        st.subheader("Do the published figures hold up?", anchor=False)
        st.markdown(
            "Koyak's slides give how often four tests catch a jump halfway through 200 rows. Rings "
            "are his figures; dots are our runs, and bands hold our true share with 95% confidence. "
            f"At 0 nothing changes, so every alarm there is false. So far **{results['agrees'].sum()} "
            f"of the {len(results)} rings** lie in their band. Under each picture is its table: "
            "our share for a change of Δ, then his in brackets, with ≠ where his is outside our band."
        )
    cells = slides.comparison(results, 2, "{} ≠").rename(columns={"effect": "Δ"})
    colours = {name: each.colour for name, each in SLIDES_TESTS.items()}
    places = [*st.columns(2, gap="medium"), *st.columns(2, gap="medium")]
    for k, (name, rows) in enumerate(results.groupby("table", sort=False)):
        with places[k]:
            chart(
                published_chart(rows, sweep_axis(SLIDES_AXES[k], slides.EFFECTS), colours),
                f"slides_{k}",
                name,
            )
            table(cells[cells["table"] == name].drop(columns="table"))
    show_tests(SLIDES_TESTS, results)


def risk_curves(runs: int) -> None:
    with st.container(border=True, key="verdict", gap="xsmall"):
        st.subheader("How small a disk can the paper's test find?", anchor=False)
        st.markdown(
            "Zou, Liang and Poor prove that errors die out once the smallest disk holds enough "
            "cells, and that “enough” grows only as the logarithm of the grid's side: doubling the "
            "side adds a fixed few cells."
        )
    risk = run(
        Step("risk", gs.simulate_risk, (), {"radii": (1, 2, 3, 4, 5), "runs": runs}),
        "Simulating grids with and without a disk",
    )
    left, right = st.columns(2, gap="medium")
    with left:
        about = "A larger grid has more places for a false alarm, so it needs a larger disk."
        chart(
            risk_chart(risk, over_log_n=False, bounds=False, height=420),
            "risk_cells",
            "By the disk's size",
            about,
        )
    with right:
        about = (
            "The dotted line is the most that the paper's theorem allows, cut off at 1, where it "
            "promises nothing."
        )
        chart(risk_chart(risk, height=420), "risk_log", "By its size over the logarithm of the side", about)
    st.caption(
        f"Each point adds two shares, each of {runs:,} runs: empty grids that raised an alarm, and "
        "grids with a disk that raised none. 0 is perfect, and tossing a coin gives 1. The alarm "
        "sounds at half the disk's true difference from the rest, as in the paper's Corollary 1."
    )
