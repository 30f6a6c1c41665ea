"""The detail under a stream's pictures. Each function fills one tab."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

import gridscan_core as gs
from gridscan_core.analyses.series import ChangesResult
from gridscan_core.errors import InputError
from gridscan_core.published.surrogate import surrogate
from gridscan_core.report.exports import tables
from gridscan_core.report.exports.contents import series
from gridscan_core.report.exports.recipe import Step
from gridscan_core.report.figures import paths, theory
from gridscan_core.report.figures.distributions import chance_chart
from gridscan_core.report.figures.pairs import Plane, cycles_chart
from gridscan_core.report.figures.series import series_chart, telling_columns
from gridscan_core.report.figures.style import CHANCE
from gridscan_core.report.verdicts.words import listed, p_text
from pages.common.charts import chart, table
from pages.common.controls import slider, toggle
from pages.common.running import run, watched
from pages.common.share import share
from pages.common.sources import Source
from pages.common.text import plain

TESTS: dict[str, tuple[Any, dict[str, str], str]] = {
    "ESPM": (gs.espm_test, {"subgraph": "matching"}, "Are partners close in time, over many matchings?"),
    "Relaxed ESPM": (
        gs.espm_test,
        {"subgraph": "relaxed"},
        "The same, where a row may have two half partners",
    ),
    "SPM": (gs.spm_test, {}, "Are partners close in time, in one matching? (sum of pair maxima)"),
    "Relaxed SPM": (gs.spm_test, {"subgraph": "relaxed"}, "The same, with half partners"),
    "SCM": (gs.scm_test, {}, "Do too few pairs cross some split? (simultaneous cross-match)"),
    "JJS": (gs.jjs_test, {}, "Does the mean jump? Assumes normal data (James, James and Siegmund)"),
}


@dataclass(frozen=True, eq=False)
class SeriesView:
    source: Source
    step: Step
    found: ChangesResult
    matched: Step  # the prepared rows that the matching tests use
    shown: dict[str, Any]  # what the page draws, as `gs.save_report` takes it


def changes_tab(view: SeriesView) -> None:
    table(tables.changes_table(view.found))
    served = listed(view.found.statistics)
    st.caption(
        "“Earliest” to “latest” is a 95% interval for the place. The p-values allow for all that was "
        f"tried: {served}."
    )
    if view.found.spikes:
        table(tables.spikes_table(view.found))
        st.caption("A spike is a row or two, far out even for this series. It is no part of the p-value.")


def chance_tab(view: SeriesView) -> None:
    found, data = view.found, view.found.data
    chart(chance_chart(found, series.SCORE), "null", "The data against chance", series.CHANCE)
    if data.has_variables:
        other = [("One resample", CHANCE, watched(lambda _: surrogate(data), "Drawing a resample"))]
        about = "The same rows in another order" + (
            ", with the data's memory and cycles kept." if data.unfiltered else "."
        )
        chart(
            series_chart(data.sample.stream, telling_columns(found)[:3], others=other, behind=True),
            "surrogate",
            "What a resample looks like",
            about,
        )


def tests_tab(view: SeriesView) -> None:
    results, rows, alpha = {}, [], view.found.alpha
    for name, (test, options, question) in TESTS.items():
        try:
            results[name] = result = run(Step("espm", test, (view.matched,), options), f"Running {name}")
            rows.append((name, result.pvalue, result.pvalue_independent, question))
        except InputError as error:
            rows.append((name, None, None, str(error)))
    table(pd.DataFrame(rows, columns=["test", "p-value", "p-value if rows were independent", "what it asks"]))
    st.caption(
        "Picking the smallest of several p-values overstates the evidence. The verdict has one p-value "
        "for all that it tries."
    )
    left, right = st.columns(2)
    if "SCM" in results:
        with left:
            chart(
                paths.crossings_chart(results["SCM"], alpha),
                "scm",
                "SCM",
                "A change shows as a dip to the dotted line.",
            )
    if "JJS" in results:
        with right:
            about = "Hotelling's T² compares the means before and after each split. Outliers can fool it."
            chart(paths.hotelling_chart(results["JJS"], alpha), "jjs", "JJS", about)
    if "ESPM" in results and "Relaxed ESPM" in results:
        figure = paths.path_chart(
            results["ESPM"], alpha, beside=[("Relaxed", results["Relaxed ESPM"].path)], height=340
        )
        chart(figure, "relaxed", "The exact and the relaxed path")


def variables_tab(view: SeriesView) -> None:
    alpha, count = view.found.alpha, len(run(view.matched).sample.columns)
    left, right = st.columns(2)
    with right:
        about = "Spearman's correlation: 1 is a steady rise, −1 a steady fall."
        trends = run(Step("trends", gs.spearman_trends, (view.matched,)))
        chart(paths.trends_chart(trends, alpha), "trends", "Rise or fall of each variable", about)
    with left:
        picture = st.container()
        keep = slider("Variables to keep", "keep", (1, min(count - 1, 5)), 1, 1) if count > 2 else 1
        chosen = run(
            Step("chosen", gs.select_variables, (view.matched,), {"n_keep": keep}), "Trying sets of variables"
        )
        evidence = chosen.evidence
        about = (
            "Similar rows lie closest in time in "
            f"{plain(listed(list(evidence.variable[evidence.selected])))} ({p_text(chosen.pvalue)}, "
            "allowing for the choice). A chosen variable with a short bar may be noise."
        )
        with picture:
            figure = paths.evidence_chart(evidence, evidence.selected, ("Chosen", "Not chosen"), alpha)
            chart(figure, "evidence", "Which variables carry the change", about)


def ensemble_tab(view: SeriesView) -> None:
    espm = run(Step("espm", gs.espm_test, (view.matched,), {"subgraph": "matching"}), "Matching the rows")
    structure = gs.ensemble_structure(espm.subgraph)
    about = (
        f"Two matchings close into cycles of even length: here {len(structure.cycles)}. A third can close "
        f"triangles: here {structure.triangles}."
    )
    chart(cycles_chart(espm, Plane.of(espm.data), structure), "cycles", "The first two matchings", about)
    if not toggle("Simulate how the path behaves on generated data", "theory"):
        return
    size = min(len(espm.data), 200) // 2 * 2
    quiet, changed = (
        run(Step("paths", gs.espm_paths, (size,), {"effect": effect}), "Simulating paths")
        for effect in (0.0, 1.0)
    )
    about = (
        "With no change the paths resemble a Brownian bridge, a random walk tied down at both ends. Its "
        "line is for 5% false alarms."
    )
    chart(
        theory.paths_chart(quiet, changed),
        "paths",
        f"100 series of {size} rows, with and without a jump",
        about,
    )
    null = run(Step("table", gs.espm_null_table, ((size,),), {"runs": 10}), "Simulating with no change")
    left, right = st.columns(2)
    with left:
        about = "Where the height needed is above the bridge's line, that line gives too many false alarms."
        chart(theory.critical_values_chart(null), "critical", "How high the path must climb", about)
    with right:
        chart(
            theory.triangles_chart(null),
            "triangles",
            "Triangles by dimension",
            "With more variables, partners share fewer partners.",
        )


def share_tab(view: SeriesView) -> None:
    share(view.source, view.step, **view.shown)
