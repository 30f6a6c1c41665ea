"""Does a series change, and when?"""

import streamlit as st

import gridscan_core as gs
from gridscan_core.inputs.rows import as_stream
from gridscan_core.report.exports.recipe import Step
from gridscan_core.report.figures.series import removal_chart, story_chart, telling_columns
from gridscan_core.subgraphs.metrics import GEOMETRIC
from pages.common.charts import chart
from pages.common.controls import false_alarm_rate, open_tab, resampling, toggle
from pages.common.messages import refusals, show_verdict
from pages.common.pin import pin_button, pinned_run
from pages.common.running import run
from pages.common.sources import await_upload, stream_source
from pages.common.stream_controls import (
    distance_options,
    injection,
    known_causes,
    layer_choice,
    point_out_distances,
    removal,
)
from pages.common.text import plain
from pages.stream import tabs
from pages.stream.each import is_each_on_its_own, show_each
from pages.stream.pairs import matched_rows, show_pairs

TABS = {
    "Changes": tabs.changes_tab,
    "Against chance": tabs.chance_tab,
    "Other tests": tabs.tests_tab,
    "Variables": tabs.variables_tab,
    "The ensemble": tabs.ensemble_tab,
    "Share": tabs.share_tab,
}

with st.sidebar:
    origin = st.container()
    whatif = st.container()
    with st.expander("Expert settings"):
        alpha, options = false_alarm_rate(), distance_options() | resampling()
with origin:
    source = stream_source()
if source is None:
    await_upload()
    st.stop()
original = as_stream(run(source.data))
point_out_distances(original, options)
with origin:
    is_each = options["metric"] != "precomputed" and is_each_on_its_own(original)
if is_each:
    source = show_each(source, original, alpha, options)
    original = run(source.data)
with whatif:
    causes = known_causes(original) if options["metric"] in GEOMETRIC else ()
    options |= {"adjust_for": causes} if causes else {}
    injected = None if source.simulation else injection(source.data, original, causes)
    removed = removal(injected or source.data, original)

prepared = Step(
    "prepared", gs.prepare_stream, (removed["stream"] if removed else injected or source.data,), options
)
step = Step("found", gs.detect_changes, (prepared,), {"alpha": alpha})
found = run(step, "Searching the series, and its resamples")
columns = telling_columns(found)
show_verdict(gs.verdict(found))

picture = st.container()
bar = st.container(horizontal=True, vertical_alignment="center")
pinned, pinned_espm = pinned_run() or (None, None)
with bar:
    pin_place, planted = st.container(width="content"), injected.options["start"] if injected else None
    layer = layer_choice(found)
    if source.simulation and toggle("Show the truth", "truth"):
        planted = run(source.simulation).index
with picture:
    notes = list(found.data.sample.notes)
    notes += [
        f"Showing {len(columns)} of the {len(found.data.sample.columns)} variables that are tested."
    ] * (len(columns) < len(found.data.sample.columns))
    notes += [f"Pinned: {gs.verdict(pinned).headline}"] if pinned else []
    figure = story_chart(found, layer, planted=planted, pinned=pinned and pinned.data.sample.stream)
    chart(figure, "series", caption=plain(" ".join(notes)))
    if removed:
        chart(removal_chart(run(removed), columns[:3]), "removed", "What was removed")

st.subheader("Do similar rows lie close in time?", anchor=False)
matched, shown = matched_rows(prepared), {}
with refusals():
    shown = show_pairs(found, matched, pinned_espm)
with pin_place:
    pin_button((found, run(shown["espm"]) if shown else None))

name, tab = open_tab(list(TABS), "series_tab")
with tab, refusals():
    TABS[name](tabs.SeriesView(source, step, found, matched, shown | {"planted": planted, "layer": layer}))
