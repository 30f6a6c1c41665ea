"""A monitor's replay on the page: what it said, its two pictures, and a button that plays it row by row."""

from functools import partial

import pandas as pd
import streamlit as st

from gridscan_core.monitor import Replay
from gridscan_core.monitor.online import FEWEST_ROWS
from gridscan_core.report.exports.recipe import Step, snippet
from gridscan_core.report.figures.monitor import evidence_chart, shown_columns, watched_chart
from gridscan_core.report.verdicts.alarms import replay_verdict, sign
from gridscan_core.report.verdicts.changes import moment
from gridscan_core.simulate.whatif import what_if
from pages.common.charts import chart, table
from pages.common.controls import open_tab
from pages.common.messages import show_what_if
from pages.common.share import offer_script
from pages.common.sources import Source
from pages.common.text import plain

FRAMES = 36
SECONDS_A_FRAME = 0.35
MOST_LISTED = 200
EVIDENCE = (
    "Evidence is how far recent rows have strayed from the baseline, in level or in spread (how much they "
    "scatter). At the limit the alarm sounds and the evidence starts afresh, so a lasting change rings again."
)


def show_replay(replay: Replay, key: str, start: int | None, unchanged: Replay | None) -> None:
    """`start` is the row of a known change, and `unchanged` the replay of the same rows without it."""
    playing = st.session_state.get("monitor_playing") == key
    if start is not None and start < replay.baseline:
        st.warning("The change lies inside the baseline, and is learnt as normal. Shorten the baseline.")
        start = None
    elif replay.baseline_changes:
        st.warning(_unsteady(replay))

    @st.fragment(run_every=SECONDS_A_FRAME if playing else None)
    def frame() -> None:
        st.session_state["monitor_frame"] = shown = st.session_state.get("monitor_frame", 0) + 1
        if playing and shown >= FRAMES:
            _play(None)
        if playing != (st.session_state.get("monitor_playing") == key):
            st.rerun()  # the whole page, to start or stop the timer
        now = replay.until(replay.baseline + -(-replay.watched * shown // FRAMES)) if playing else replay
        verdict = replay_verdict(now, start, unchanged and unchanged.until(len(now.level)))
        with st.container(border=True, key="verdict", gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.subheader(plain(verdict.headline), anchor=False, width="stretch")
                # Two buttons, so that a press of Skip can never be taken for one of Replay.
                label, icon = ("Skip to the end", "skip_next") if playing else ("Replay", "play_arrow")
                press = partial(_play, None if playing else key)
                st.button(label, icon, on_click=press, icon=f":material/{icon}:", type="primary")
            st.markdown(plain(" ".join(verdict.details)))
            show_what_if(what_if(replay.stream.notes))
        chart(watched_chart(now, shown_columns(replay), start=start), "watched")
        chart(evidence_chart(now, start=start), "evidence", caption=EVIDENCE)

    frame()


def _play(key: str | None) -> None:
    st.session_state.update(monitor_playing=key, monitor_frame=0)


def _unsteady(replay: Replay) -> str:
    row = replay.baseline_changes[0]
    where = f"at {plain(moment(replay.stream, row))}" if row >= FEWEST_ROWS else "from its first rows"
    remedy = "End it before then." if row >= FEWEST_ROWS else "Use a calmer stretch, if there is one."
    return f"The baseline itself seems to change, {where}. That makes alarms late or wrong. {remedy}"


def show_details(replay: Replay, step: Step, source: Source) -> None:
    name, tab = open_tab(["How it watches", "Alarms", "Python"], "monitor_tab")
    with tab:
        if name == "How it watches":
            _method(replay)
        elif name == "Alarms":
            _alarms(replay)
        else:
            planted = what_if(replay.stream.notes)
            offer_script(snippet(step, "replay.alarms", what_if=planted), source, planted)
            st.markdown("To watch rows as they arrive:")
            rate = f"run_length={replay.run_length}" if replay.run_length else f"horizon={replay.watched}"
            live = f"monitor = gs.StreamMonitor(baseline_rows, {rate})"
            st.code(
                f"{live}\nfor row in new_rows:\n    if monitor.update(row):\n        print(monitor.alarm)",
                "python",
            )


def _method(replay: Replay) -> None:
    memory = (
        "Successive rows of the baseline resemble each other, so only what earlier rows do not "
        "predict counts."
        if replay.correlated
        else "Successive rows of the baseline look unrelated, so each row counts in full."
    )
    promise = (
        f"false alarms are on average at least {replay.run_length:,} rows apart"
        if replay.run_length
        else f"{replay.watched:,} quiet rows raise an alarm about one time in twenty"
    )
    points = [
        f"It learnt what is normal from the first {replay.baseline:,} rows, without assuming a bell "
        f"curve. {memory}",
        "It never looks ahead. One wild row is seldom enough for an alarm: a change has to last a few rows.",
        f"The limit comes from rehearsals on reshuffled baselines, so that {promise}. A short baseline makes "
        "for a cautious limit, and so for late alarms.",
    ]
    if len(shown := shown_columns(replay)) < len(replay.stream.columns):
        points.append(f"The picture shows {len(shown)} of the {len(replay.stream.columns)} variables.")
    st.markdown("\n".join(f"- {plain(point)}" for point in points))


def _alarms(replay: Replay) -> None:
    if not replay.alarms:
        st.markdown("There were none.")
        return
    rows = [(moment(replay.stream, alarm.index), sign(alarm)) for alarm in replay.alarms[:MOST_LISTED]]
    table(pd.DataFrame(rows, columns=["When", "The plainest sign"]))
    if len(rows) < len(replay.alarms):
        st.caption(f"The first {len(rows)} of {len(replay.alarms):,}.")
