"""A monitor's replay on the page: what it said, its two pictures, and a button that plays it row by row."""

import pandas as pd
import streamlit as st

from gridscan_core.io.log import counted
from gridscan_core.monitor import Alarm, Replay
from gridscan_core.monitor.online import FEWEST_ROWS
from gridscan_core.report.exports.recipe import Step, snippet
from gridscan_core.report.figures.monitor import evidence_chart, shown_columns, watched_chart
from gridscan_core.report.verdicts.changes import moment
from pages.common.charts import chart, table
from pages.common.controls import open_tab
from pages.common.text import plain

FRAMES = 36
SECONDS_A_FRAME = 0.35
MOST_LISTED = 200
EVIDENCE = (
    "Evidence is how far recent rows have strayed from the baseline, in level or in spread (how much they "
    "scatter). At the limit the alarm sounds and the evidence starts afresh, so a lasting change rings again."
)


def show_replay(replay: Replay, key: str, start: int | None, *, generated: bool) -> None:
    """`start` is the row of a known change. Only in `generated` rows is every other alarm surely false."""
    playing = st.session_state.get("monitor_playing") == key
    if start is not None and start < replay.baseline:
        st.warning("The change lies inside the baseline, and is learnt as normal. Shorten the baseline.")
        start, generated = None, False
    elif replay.baseline_changes:
        st.warning(_unsteady(replay))

    @st.fragment(run_every=SECONDS_A_FRAME if playing else None)
    def frame() -> None:
        now = replay
        if playing:
            st.session_state["monitor_frame"] += 1
            if (shown := st.session_state["monitor_frame"]) >= FRAMES:
                _play(None)
            now = replay.until(replay.baseline + -(-replay.watched * shown // FRAMES))
        with st.container(border=True, key="verdict", gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.subheader(plain(_headline(now, start)), anchor=False, width="stretch")
                label, icon = ("Skip to the end", "skip_next") if playing else ("Replay", "play_arrow")
                if st.button(label, "play", icon=f":material/{icon}:", type="primary"):
                    _play(None if playing else key)
            st.markdown(plain(_details(now, start, generated)))
        chart(watched_chart(now, shown_columns(replay), start=start), "watched")
        chart(evidence_chart(now, start=start), "evidence", caption=EVIDENCE)

    frame()


def _play(key: str | None) -> None:
    st.session_state.update(monitor_playing=key, monitor_frame=0)
    st.rerun()  # the whole page, to start or stop the timer


def _unsteady(replay: Replay) -> str:
    row = replay.baseline_changes[0]
    where = f"at {plain(moment(replay.stream, row))}" if row >= FEWEST_ROWS else "from its first rows"
    remedy = "End it before then." if row >= FEWEST_ROWS else "Use a calmer stretch, if there is one."
    return f"The baseline itself seems to change, {where}. That makes alarms late or wrong. {remedy}"


def _finding(alarm: Alarm) -> str:
    return f"the {alarm.aspect} of {alarm.variable} had {'risen' if alarm.rising else 'fallen'}"


def _headline(replay: Replay, start: int | None) -> str:
    if start is not None and start < len(replay.level):
        if delay := replay.delay(start):
            return f"The alarm came {counted(delay, 'row')} into the change."
        return f"No alarm in the {counted(len(replay.level) - start, 'row')} since the change."
    if alarm := replay.first_alarm():
        return f"First alarm at {moment(replay.stream, alarm.index)}."
    return f"No alarm in {counted(replay.watched, 'row')}."


def _details(replay: Replay, start: int | None, generated: bool) -> str:
    sentences = []
    if alarm := replay.first_alarm(start or 0):
        sentences.append(f"The plainest sign was that {_finding(alarm)}.")
    if early := sum(each.index < (start or len(replay.level)) for each in replay.alarms):
        if generated:
            sentences.append(f"There {'was' if early == 1 else 'were'} {counted(early, 'false alarm')}.")
        elif start is not None:
            sentences.append(
                f"Before the injected change, the data raised {counted(early, 'alarm')} of their own."
            )
    chance = replay.expected_alarms
    sentences.append(
        f"In all, {counted(len(replay.alarms), 'alarm')} in {counted(replay.watched, 'row')} watched. "
        "With no change, chance alone would give about "
        f"{f'{chance:.2g}' if chance < 10 else f'{chance:,.0f}'}."
    )
    return " ".join(sentences)


def show_details(replay: Replay, step: Step) -> None:
    name, tab = open_tab(["How it watches", "Alarms", "Python"], "monitor_tab")
    with tab:
        if name == "How it watches":
            _method(replay)
        elif name == "Alarms":
            _alarms(replay)
        else:
            st.markdown("This gives the very same alarms.")
            st.code(snippet(step, "replay.alarms"), "python")
            st.markdown("To watch rows as they arrive:")
            live = f"monitor = gs.StreamMonitor(baseline_rows, run_length={replay.run_length})"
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
    points = [
        f"It learnt what is normal from the first {replay.baseline:,} rows, without assuming a bell "
        f"curve. {memory}",
        "It never looks ahead. One wild row is seldom enough for an alarm: a change has to last a few rows.",
        "The limit comes from rehearsals on reshuffled baselines, so that false alarms are on "
        f"average at least {replay.run_length:,} rows apart. A short baseline makes for a cautious "
        "limit, and so for late alarms.",
        *replay.notes,
    ]
    if len(shown := shown_columns(replay)) < len(replay.stream.columns):
        points.append(f"The picture shows {len(shown)} of the {len(replay.stream.columns)} variables.")
    st.markdown("\n".join(f"- {plain(point)}" for point in points))


def _alarms(replay: Replay) -> None:
    if not replay.alarms:
        st.markdown("There were none.")
        return
    rows = [(moment(replay.stream, alarm.index), _finding(alarm)) for alarm in replay.alarms[:MOST_LISTED]]
    table(pd.DataFrame(rows, columns=["When", "The plainest sign"]))
    if len(rows) < len(replay.alarms):
        st.caption(f"The first {len(rows)} of {len(replay.alarms):,}.")
