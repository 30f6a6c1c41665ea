"""Watching a process: how soon would an alarm have come?"""

import streamlit as st

import gridscan_core as gs
from gridscan_core.inputs.rows import as_stream
from gridscan_core.monitor.online import FEWEST_ROWS
from gridscan_core.report.exports.recipe import Step
from pages.common.controls import slider, steps
from pages.common.running import run
from pages.common.sources import await_upload, stream_source
from pages.common.stream_controls import injection
from pages.monitor.view import show_details, show_replay

with st.sidebar:
    source = stream_source()
if source is None:
    await_upload()
    st.stop()
original = as_stream(run(source.data))

with st.sidebar:
    st.subheader("The monitor")
    about = "The first rows, from which it learns what is normal. They should hold no change. More is better."
    key, first = ("baseline_generated", 35) if source.simulation else ("baseline", 25)
    share = slider("Baseline", key, (5, 90), first, 1, format="%d%%", help=about)
    run_length = steps(
        "Rows between false alarms",
        "run_length",
        [20, 50, 100, 200, 500, 1000, 2000, 10_000, 100_000],
        500,
        format_func="{:,}".format,
        help="On average, while nothing changes. The rarer the false alarms, the later the true ones.",
    )
    injected = None if source.simulation else injection(source.data, original)

baseline = max(len(original.values) * share // 100, FEWEST_ROWS)
step = Step(
    "replay", gs.replay_stream, (injected or source.data,), {"baseline": baseline, "run_length": run_length}
)
replay = run(step, "Learning from the baseline")
start = run(source.simulation).index if source.simulation else injected.options["start"] if injected else None
show_replay(replay, step.key, start, generated=source.simulation is not None)
show_details(replay, step)
