"""What is the smallest change that I would catch?"""

from functools import partial

import streamlit as st

import gridscan_core as gs
from pages.common.controls import choose, false_alarm_rate, seed, steps
from pages.common.sources import await_upload
from pages.power.plans import grid_plan, series_plan
from pages.power.presets import risk_curves, slides_tables
from pages.power.runner import follow, study_for
from pages.power.view import show_study

PLANS = {"A change in a series": series_plan, "A disk in a grid": grid_plan}
PRESETS = {"The slides' power tables": slides_tables, "The paper's risk curves": risk_curves}

with st.sidebar:
    name = choose("Study", "study", {name: name for name in (*PLANS, *PRESETS)}, widget=st.radio)
    controls = st.container()
    about = "How many data sets are made and tested for each point. More narrows the bands, and takes longer."
    runs = steps("Runs a point", "runs", [10, 30, 100, 300, 1000], 100, help=about)
if name in PRESETS:
    PRESETS[name](runs)
    st.stop()

with st.sidebar, st.expander("Expert settings"):
    alpha = false_alarm_rate()
    about = "How often a change must be caught to count as within reach. 80% is the custom."
    goal = steps("Wanted power", "goal", [0.5, 0.8, 0.9, 0.95], 0.8, format_func="{:.0%}".format, help=about)
    rng = seed("The same seed gives the same runs.")
with controls:
    plan = PLANS[name]()
if plan is None:
    await_upload()
    st.stop()

tests = {name: each.test for name, each in plan.tests.items()}
tables = partial(
    gs.growing_power_study, plan.simulate, tests, plan.settings, prepare=plan.prepare, alpha=alpha, rng=rng
)
follow(study_for(f"{plan.key} {alpha} {rng}"), tables, runs, partial(show_study, plan, alpha, goal))
