"""Watching a process: how soon would an alarm have come?"""

from dataclasses import replace
from math import ceil

import streamlit as st

import gridscan_core as gs
from gridscan_core.inputs.rows import as_stream
from gridscan_core.monitor.online import FEWEST_ROWS
from gridscan_core.report.exports.recipe import Part, Step
from pages.common.controls import slider, steps
from pages.common.running import run
from pages.common.sources import await_upload, stream_source
from pages.common.stream_controls import injection
from pages.monitor.view import show_details, show_replay

AUTOMATIC = 0  # in place of a run length

with st.sidebar:
    source = stream_source()
if source is None:
    await_upload()
    st.stop()
original = as_stream(run(source.data))
rows = len(original.values)

with st.sidebar:
    st.subheader("The monitor")
    about = "The first rows, from which it learns what is normal. They should hold no change. More is better."
    key, first = ("baseline_generated", 35) if source.simulation else ("baseline", 25)
    first = ceil(100 * source.calm_rows / rows) if source.calm_rows else first
    share = slider("Baseline", key, (5, 90), first, 1, format="%d%%", help=about, of_data=True)
    about = (
        "On average, while nothing changes. The rarer the false alarms, the later the true ones. On "
        "Automatic, a series as long as yours raises a false alarm about one time in twenty."
    )
    run_length = steps(
        "Rows between false alarms",
        "run_length",
        [20, 50, 100, 200, 500, 1000, 2000, 10_000, 100_000, AUTOMATIC],
        AUTOMATIC,
        format_func=lambda length: f"{length:,}" if length else "Automatic",
        help=about,
    )
    injected = None if source.simulation else injection(source.data, original)

options = {"baseline": max(rows * share // 100, FEWEST_ROWS), "run_length": run_length or None}
step = Step("replay", gs.replay_stream, (injected or source.data,), options)
replay = run(step, "Learning from the baseline")

start, unchanged = injected.options["start"] if injected else None, None
calm: Step | Part = source.data
if simulation := source.simulation:
    start, calm = (
        run(simulation).index,
        replace(simulation, options=simulation.options | {"effect": 0.0})["values"],
    )
if start is not None:
    unchanged = run(replace(step, arguments=(calm,)), "Watching the rows without the change")
show_replay(replay, step.key, start, unchanged)
show_details(replay, step, source)
