"""Is there a cluster of cases on a map?"""

from typing import Any

import streamlit as st

import gridscan_core as gs
from gridscan_core.report.exports import maps
from gridscan_core.report.exports.contents.map import (
    chance_picture,
    chosen_cluster,
    detail_picture,
    where_picture,
)
from gridscan_core.report.exports.recipe import Step
from gridscan_core.report.figures.maps import is_wide
from pages.common.charts import chart, show, table
from pages.common.controls import choose, open_tab, toggle
from pages.common.messages import refusals, show_verdict
from pages.common.pin import pin_button, pinned_run
from pages.common.running import run
from pages.common.share import share
from pages.common.sources import await_upload
from pages.common.text import plain
from pages.map.settings import expert_settings, map_source, search_settings
from pages.map.whatif import planting, take_click

with st.sidebar:
    source = map_source()
if source is None:
    await_upload()
    st.stop()
original = run(source.data)
with st.sidebar:
    options = search_settings(original)
    plant = planting(original)
    options |= expert_settings(original)

data = Step("data", gs.plant_cluster, (source.data,), plant) if plant else source.data
step = Step("scan", gs.scan_map, (data,), options)
scan, pinned = run(step, "Searching the map, and its resamples"), pinned_run()
show_verdict(gs.verdict(scan))

picture = st.container()
planted = [(plant["center"], plant["size"])] if plant else []
with st.container(horizontal=True, vertical_alignment="center"):
    pin_button(scan)
    if source.simulation and toggle("Show the truth", "truth") and source.simulation.options["risk"] != 1:
        truth = run(source.simulation)
        planted.append((truth.center, len(truth.members)))
    compact: dict[str, Any] = {"width": 180, "label_visibility": "collapsed", "of_data": True}
    numbers = {f"{'Cluster' if scan.regions else 'Area'} {k}": k for k in range(1, len(scan.shown) + 1)}
    number = choose("Cluster shown", "region", numbers, **compact) if len(numbers) > 1 else 1
close = chosen_cluster(scan, number)

with picture:
    where = where_picture(scan, close, planted)
    if is_wide(where.figure) and not pinned:
        left, beside = st.container(), list(st.columns(2, gap="medium"))
    else:
        left, right = st.columns(2 if pinned else [2, 1], gap="medium")
        beside = [right, right]
    with left:
        clicks: dict[str, Any] = {"on_select": take_click, "selection_mode": "points"}
        chart(where.figure, "map", "Now" * bool(pinned), plain(where.caption), **clicks)
    with beside[0]:
        if pinned:
            before = where_picture(pinned, chosen_cluster(pinned, 1))
            chart(before.figure, "pinned", "Pinned", plain(gs.verdict(pinned).headline))
        elif close:
            show(detail_picture(scan, close, 210), "inside", titled=False)
    if not pinned:
        with beside[1]:
            show(chance_picture(scan, 210), "null", titled=False)

name, tab = open_tab(["Clusters", "Places", "Share"], "map_tab")
with tab, refusals():
    if name == "Clusters":
        table(maps.clusters_table(scan))
    elif name == "Places":
        places = maps.places_table(scan)
        st.dataframe(
            places.sort_values(places.columns[-1], kind="stable"),
            hide_index=True,
            placeholder="",
            alt="Every place",
        )
    else:
        share(source, step, region=number, planted=planted)
