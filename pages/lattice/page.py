"""Is there an anomalous region in a grid?"""

from typing import Any

import streamlit as st

import gridscan_core as gs
from gridscan_core.inputs.cells import as_lattice
from gridscan_core.report.exports.recipe import Step
from gridscan_core.report.figures.lattice import (
    Outline,
    band_values,
    colour_limits,
    found_outlines,
    inside_outside,
    planted_outline,
    value_map,
)
from gridscan_core.report.figures.style import RIVAL
from gridscan_core.report.verdicts.regions import probe_text
from pages.common.charts import chart, open_tab
from pages.common.controls import choose, false_alarm_rate, resampling, switch, toggle
from pages.common.messages import refusals, show_verdict
from pages.common.pin import pin_button
from pages.common.running import run
from pages.common.sources import await_upload, lattice_source
from pages.common.text import plain
from pages.lattice import tabs
from pages.lattice.paper import paper_tab
from pages.lattice.whatif import click_controls, take_click

TABS = {
    "Regions": tabs.regions_tab,
    "Score map": tabs.scores_tab,
    "Resamples": tabs.chance_tab,
    "The paper's test": paper_tab,
    "Share": tabs.share_tab,
}

with st.sidebar:
    origin = st.container()
    whatif = st.container()
    with st.expander("Expert settings"):
        about = "How two values are compared. The Laplacian kernel heeds fine detail more."
        options = {
            "shape": switch("Look for", "shape", {"Disks": "disk", "Rectangles": "rectangle"}),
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
with whatif:
    click = click_controls(original)

data = click.applied(source.data)
step = Step("scan", gs.scan_lattice, (data,), options)
scan = run(step, "Searching the grid, and its resamples")
lattice, outlines = scan.cells.lattice, found_outlines(scan)
show_verdict(gs.verdict(scan))

note, picture = st.empty(), st.container()
with st.container(horizontal=True, vertical_alignment="center"):
    pinned = pin_button("grid", scan)
    if source.simulation and toggle("Show the truth", "truth") and source.simulation.options["effect"]:
        truth = run(source.simulation)
        outlines.append(planted_outline(lattice, truth.center, truth.radius))
    compact: dict[str, Any] = {"width": 180, "label_visibility": "collapsed"}
    bands = {name: band for band, name in enumerate(lattice.bands)}
    band = choose("Band shown", "band", bands, **compact) if len(bands) > 1 else 0
    regions = {f"Region {k}": region for k, region in enumerate(scan.regions, 1)}
    region = choose("Region shown", "region", regions, **compact) if len(regions) > 1 else scan.best
view = tabs.View(source, data, step, scan, band, region)

if click.center and click.plants:
    outlines.append(planted_outline(lattice, click.center, click.radius))
    note.markdown(":green-badge[What if] The verdict is of your data **with the planted disk**.")
elif click.center:
    with note, refusals():
        settings = view.options("dependence", "n_resamples", "rng")
        probe = run(Step("probe", gs.probe_disk, (data, click.center, click.radius), settings), "Probing")
        outlines.append(Outline(probe.region.outline, "Probe", RIVAL))
        st.markdown(f":violet-badge[Probe] {plain(probe_text(probe))}")

with picture:
    grids = [band_values(lattice, band)]
    if pinned:
        before, kept = pinned.cells.lattice, min(band, len(pinned.cells.lattice.bands) - 1)
        grids.append(band_values(before, kept))
    limits, (left, right) = colour_limits(*grids), st.columns(2 if pinned else [3, 2], gap="medium")
    with left:
        figure = value_map(lattice, outlines, band=band, limits=limits, clickable=True)
        chart(figure, "map", "Now" * bool(pinned), on_select=take_click, selection_mode="points")
    with right:
        if pinned:
            figure = value_map(before, found_outlines(pinned), band=kept, limits=limits)
            chart(figure, "pinned", "Pinned", plain(gs.verdict(pinned).headline))
        else:
            chart(inside_outside(region, band, height=210), "inside")
            chart(tabs.null_chart(scan, 210), "null", caption=tabs.NULL)

name, tab = open_tab(list(TABS), "grid_tab")
with tab, refusals():
    TABS[name](view)
