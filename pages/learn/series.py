"""Lessons on finding change by pairing rows."""

import streamlit as st

import gridscan_core as gs
from gridscan_core import lessons
from gridscan_core.report.exports.recipe import Step
from gridscan_core.report.figures.lessons import alarms_chart, ensemble_film
from gridscan_core.report.verdicts.words import p_text
from pages.common.charts import chart
from pages.common.controls import slider, switch
from pages.common.running import run
from pages.common.sources import NOISES
from pages.learn.frame import ask, conclude, new_noise


def pairs() -> None:
    setting = (
        "Fifty rows jump halfway. Each arc joins two rows with similar values. Press Play to pair them "
        "again and again, never repeating a pair."
    )
    with ask("How can pairs reveal a change?", setting):
        effect = slider("Size of the jump", "pairs_effect", (0.0, 3.0), 1.5, 0.05, width=280)
        seed = new_noise()
    rows = Step("simulated", gs.simulate_stream, (50, 2), {"effect": effect, "rng": seed})["values"]
    espm = run(Step("espm", gs.espm_test, (rows,), {"dependence": "none"}), "Matching the rows")
    one = run(Step("spm", gs.spm_test, (rows,), {"dependence": "none"}))
    # A new key each time: a chart that is kept in place would keep its old frames.
    chart(ensemble_film(espm), f"film_{effect}_{seed}")
    now = (
        f"The first pairing alone gives {p_text(one.pvalue)}, and all {len(espm.path)} together give "
        f"{p_text(espm.pvalue)}."
    )
    takeaway = (
        "After a change, similar rows lie close in time. One pairing holds a little evidence; the ESPM "
        "(ensemble sum of pair maxima) path adds up many."
    )
    conclude(
        now,
        takeaway,
        "stream",
        series="Generate",
        series_rows=50,
        series_variables=2,
        series_mean=effect,
        noise=seed,
    )


def promises() -> None:
    setting = (
        "None of these series changes, so every alarm is false. A test promises how rare those are, on "
        "the strength of an assumption."
    )
    with ask("Can a test break its promise?", setting):
        alpha = switch("The bridge's promise", "bridge_alpha", {"1%": 0.01, "5%": 0.05})
    table = run(
        Step("table", gs.espm_null_table, ((100,), (1, 2, 5, 20))), "Simulating with no change"
    ).query(f"alpha == {alpha}")
    rates = (
        run(Step("rates", lessons.false_alarms_by_noise), "Simulating with no change")
        .set_index(["test", "noise"])
        .power
    )
    left, right = st.columns(2, gap="large")
    with left:
        figure = alarms_chart(
            [str(count) for count in table.n_variables],
            {"The bridge's line": table.bridge_level},
            alpha,
            "Variables",
        )
        about = (
            "A Brownian bridge is a random walk tied down at both ends. Real ESPM paths stray upwards "
            "more often than it does: with few variables, a row's partners are partners of each other, so "
            "the matchings err together."
        )
        chart(figure, "bridge", "Assuming that the path is a Brownian bridge", about)
    with right:
        shown = {"JJS": rates["JJS"][list(NOISES.values())], "ESPM": rates["ESPM"][list(NOISES.values())]}
        about = (
            "JJS (James, James and Siegmund) tests for a jump in the mean, and takes one wild row for "
            "one. 200 series a bar."
        )
        chart(alarms_chart(list(NOISES), shown, 0.05, "Noise"), "jjs", "Assuming bell-shaped noise", about)
    now = (
        f"The bridge's line gives up to {table.bridge_level.max():.1%} false alarms for a promised "
        f"{alpha:.0%}, and JJS up to {rates['JJS'].max():.0%} for a promised 5%."
    )
    takeaway = (
        "A line from a formula is only as good as its assumptions. gridscan draws its lines by reordering "
        "your own rows."
    )
    conclude(
        now,
        takeaway,
        "stream",
        series="Generate",
        series_mean=0.0,
        series_noise="Heavy tails",
        series_tab="Other tests",
    )
