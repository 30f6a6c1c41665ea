"""Is there an anomalous region in a grid?"""

from typing import Any

import streamlit as st

import gridscan_core as gs
from gridscan_core.candidates.shapes import SHAPES
from gridscan_core.inputs.cells import as_lattice
from gridscan_core.report.exports.contents.grid import CHANCE, SCORE
from gridscan_core.report.exports.recipe import Step
from gridscan_core.report.figures.bands import band_choices, usual_band
from gridscan_core.report.figures.distributions import chance_chart
from gridscan_core.report.figures.lattice import (
    Planted,
    band_values,
    colour_limits,
    found_outlines,
    inside_outside,
    layer_names,
    scan_picture,
    shown_outlines,
    value_map,
)
from gridscan_core.report.verdicts.regions import probe_text
from pages.common.charts import chart
from pages.common.controls import choose, false_alarm_rate, open_tab, resampling, switch, toggle
from pages.common.messages import refusals, show_verdict
from pages.common.pin import pin_button, pinned_run
from pages.common.running import run
from pages.common.sources import await_upload, lattice_source
from pages.common.text import plain
from pages.lattice import tabs
from pages.lattice.baseline import baseline_control
from pages.lattice.first_look import scan_with_first_look
from pages.lattice.paper import paper_tab
from pages.lattice.whatif import click_controls, take_click

TABS = {
    "Regions": tabs.regions_tab,
    "Score map": tabs.scores_tab,
    "Resamples": tabs.chance_tab,
    "The paper's test": paper_tab,
    "Share": tabs.share_tab,
}
LOOK_FOR = {"Any shape": "any"} | {f"{name.capitalize()}s": name for name in SHAPES}

with st.sidebar:
    origin = st.container()
    whatif = st.container()
    with st.expander("Expert settings"):
        about = "How two values are compared. The Laplacian kernel heeds fine detail more."
        options: dict[str, Any] = {
            "shape": choose("Look for", "shape", LOOK_FOR),
            "kernel": switch(
                "Kernel", "kernel", {"Gaussian": "gaussian", "Laplacian": "laplacian"}, help=about
            ),
            "alpha": false_alarm_rate(),
            **resampling(),
        }
with origin:
    source = lattice_source()
if source is None:
    await_upload()
    st.stop()
original = as_lattice(run(source.data))
with origin:
    options |= baseline_control(source)
with whatif:
    click = click_controls(original)

data = click.applied(source.data)
step = Step("scan", gs.scan_lattice, (data,), options)
scan = scan_with_first_look(step, original)
lattice, pinned = scan.cells.lattice, pinned_run()
show_verdict(gs.verdict(scan))

planted: list[Planted] = []
probing, probe = None, None
if click.center and click.plants:
    planted.append((click.center, click.radius, click.change["patch"]))
with st.empty(), refusals():
    if click.center and not click.plants:
        shared = "dependence", "n_resamples", "rng", "baseline"
        settings = {name: value for name, value in options.items() if name in shared}
        probing = Step("probe", gs.probe_disk, (data, click.center, click.radius), settings)
        probe = run(probing, "Probing")
        st.markdown(f":violet-badge[Probe] {plain(probe_text(probe, scan.alpha))}")

picture = st.container()
with st.container(horizontal=True, vertical_alignment="center"):
    pin_button(scan)
    if source.simulation and toggle("Show the truth", "truth") and source.simulation.options["effect"]:
        truth = run(source.simulation)
        planted.append((truth.center, truth.radius, truth.patch))
    compact: dict[str, Any] = {"width": 180, "label_visibility": "collapsed", "of_data": True}
    numbers = {f"Region {k}": k for k in range(1, len(scan.regions) + 1)}
    number = choose("Region shown", "region", numbers, **compact) if len(numbers) > 1 else 1
    region = scan.regions[number - 1] if scan.regions else scan.best
    bands, band_name = band_choices(region), usual_band(region)
    if len(bands) > 1:
        band_name = choose("Band shown", "band", {name: name for name in bands}, band_name, **compact)
    names, layer = layer_names(scan), "Data"
    if len(names) > 1:
        layer = switch(
            "Shown", "layer", {name: name for name in names}, label_visibility="collapsed", of_data=True
        )
    zoom = bool(scan.regions) and toggle("Zoom in", "zoom", of_data=True)
band, in_colour = bands[band_name]
shown = {
    "band": band_name,
    "region": number,
    "layer": layer,
    "zoom": zoom,
    "planted": planted,
    "probe": probing if probe else None,
}
view = tabs.GridView(source, data, step, scan, {"band": band, "in_colour": in_colour}, region, shown)

with picture:
    grids = [band_values(lattice, band)]
    if pinned:
        before, kept = pinned.cells.lattice, min(band, len(pinned.cells.lattice.bands) - 1)
        grids.append(band_values(before, kept))
    limits, (left, right) = colour_limits(*grids), st.columns(2 if pinned else [3, 2], gap="medium")
    with left:
        outlines = shown_outlines(scan, planted, probe)
        focus = region if zoom else None
        figure = scan_picture(
            scan, outlines, layer=layer, focus=focus, **view.drawn, limits=limits, clickable=True
        )
        chart(figure, "map", "Now" * bool(pinned), on_select=take_click, selection_mode="points")
    with right:
        if pinned:
            in_colour &= before.bands == lattice.bands
            figure = value_map(before, found_outlines(pinned), band=kept, in_colour=in_colour, limits=limits)
            chart(figure, "pinned", "Pinned", plain(gs.verdict(pinned).headline))
        else:
            chart(inside_outside(region, band, height=210), "inside")
            chart(chance_chart(scan, SCORE, height=210), "null", caption=CHANCE)

name, tab = open_tab(list(TABS), "grid_tab")
with tab, refusals():
    TABS[name](view)
