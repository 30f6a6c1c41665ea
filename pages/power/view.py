"""A study on the page: its answer in a sentence, its curves, and the false alarms beside them."""

from math import isfinite

import pandas as pd
import streamlit as st

import gridscan_core as gs
from gridscan_core.report.figures.power import false_alarm_chart, power_chart, sweep_axis
from gridscan_core.report.verdicts.words import amount, listed
from pages.common.charts import chart
from pages.common.text import plain
from pages.power.methods import Contender, glossary
from pages.power.plans import StudyPlan

AXES = {
    "effect": "Effect: the size of the change",
    "n_rows": "Rows in the series",
    "n_variables": "Variables",
    "radius": "Radius of the disk, in cells",
    "bands": "Values in each cell",
}
# Where more of something makes a change easier to catch: how to name an amount of it.
AMOUNTS = {
    "effect": ("an effect of {}", ".2f"),
    "n_rows": ("{} rows", ",.0f"),
    "radius": ("a radius of {} cells", ".1f"),
}
FEWEST, ROUGH = 4, 30  # runs a point: from which there is an answer, and up to which it is called rough
MOST_UNITS = 3


def show_study(plan: StudyPlan, alpha: float, goal: float, results: pd.DataFrame) -> None:
    quiet = results[results["effect"] == 0]
    curves = results if plan.along == "effect" and not plan.log_axis else results.drop(quiet.index)
    runs = int(results["runs"].min())
    details: list[str]
    if runs < FEWEST:
        headline, details = "The first runs are coming in.", []
    elif plan.along in AMOUNTS:
        headline, details = _smallest(plan, curves, goal)
    else:
        headline, details = _ends(plan, curves), []
    with st.container(border=True, key="verdict", gap="xsmall"):
        st.subheader(plain(headline), anchor=False)
        rough = ["This is still rough."] * (FEWEST <= runs < ROUGH)
        st.markdown(plain(" ".join([*rough, *details, _false_alarms(quiet, alpha)])))

    colours = {name: each.colour for name, each in plan.tests.items()}
    x = sweep_axis(AXES[plan.along], curves[plan.along], log=plan.log_axis)
    left, right = st.columns([2, 1], gap="medium")
    with left:
        about = f"{plan.scene} The bands hold the true share with 95% confidence. **Effect:** {plan.meaning}"
        picture = power_chart(curves, plan.along, x, colours, goal=goal)
        chart(picture, "power", "Power: how often the change is caught", about)
    with right:
        about = (
            f"A fair test stays at the dashed {alpha:.0%} or below. Above it, a test's power is not "
            "to be trusted."
        )
        picture = false_alarm_chart(quiet, plan.along, x, colours, alpha=alpha)
        chart(picture, "false_alarms", "Alarms when nothing is there", about)
    show_tests(plan.tests, results)


def show_tests(tests: dict[str, Contender], results: pd.DataFrame) -> None:
    st.markdown(glossary(tests))
    st.download_button(
        "Download the numbers",
        results.to_csv(index=False),
        "gridscan-power.csv",
        "text/csv",
        key="power_csv",
        on_click="ignore",
        icon=":material/download:",
    )


def _smallest(plan: StudyPlan, curves: pd.DataFrame, goal: float) -> tuple[str, list[str]]:
    first, *others = gs.smallest_detectable(curves, plan.along, power=goal).itertuples()
    (phrase, digits), least, most = AMOUNTS[plan.along], curves[plan.along].min(), curves[plan.along].max()

    def needs(size: float) -> str:
        if not isfinite(size):
            return f"more than {most:{digits}}"
        return f"{'at most' if size == least else 'about'} {size:{digits}}"

    if not first.smallest:
        return f"{first.test} sounds the alarm even when nothing changes.", []
    details = []
    if not isfinite(first.smallest):
        details.append(f"Try {'larger effects' if plan.along == 'effect' else 'a larger effect'}.")
    elif first.smallest > least:
        upper = f"to {first.high:{digits}}" if isfinite(first.high) else "upwards"
        details.append(f"From these runs, it could be anywhere from {first.low:{digits}} {upper}.")
        if plan.units and plan.along == "effect":
            details.append(_in_units(first.smallest, plan.units))
    details += [f"{other.test} needs {needs(other.smallest)}." for other in others if other.smallest]
    needed = phrase.format(needs(first.smallest))
    return f"To catch the change {goal:.0%} of the time, {first.test} needs {needed}.", details


def _in_units(effect: float, units: dict[str, float]) -> str:
    moves = [f"{amount(effect * unit, effect * unit)} in {name}" for name, unit in units.items()]
    named = moves[:MOST_UNITS] + ["likewise in the rest"] * (len(moves) > MOST_UNITS)
    return f"In the data's own units, {effect:.2f} is {listed(named)}{', all at once' * (len(moves) > 1)}."


def _ends(plan: StudyPlan, curves: pd.DataFrame) -> str:
    name = next(iter(plan.tests))
    few, *_, many = curves[curves["test"] == name].to_dict("records")
    noun = "variables" if plan.along == "n_variables" else "value in each cell"
    return (
        f"With {few[plan.along]} {noun}, {name} catches {few['power']:.0%} of these changes; "
        f"with {many[plan.along]}, it catches {many['power']:.0%}."
    )


def _false_alarms(quiet: pd.DataFrame, alpha: float) -> str:
    """Of many intervals one may clear `alpha` by luck, so a test is named only if it does so with room."""
    worst = quiet[(quiet["low"] > 1.5 * alpha) & (quiet["detections"] >= 5)].groupby("test")["power"].max()
    return " ".join(
        f"{name} raises false alarms in as many as {share:.0%} of runs, so its curve flatters it."
        for name, share in worst.items()
    )
