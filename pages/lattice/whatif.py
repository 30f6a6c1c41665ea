"""A click on the map: probe a disk there, or plant a patch."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

import gridscan_core as gs
from gridscan_core.data import Axis, Lattice
from gridscan_core.report.exports.recipe import Part, Step
from gridscan_core.report.exports.tables import coordinates
from pages.common import view
from pages.common.controls import bound, presetting, slider, switch
from pages.common.text import plain
from pages.common.whatif import patch_choice, whatif_effect


@dataclass(frozen=True)
class Click:
    plants: bool
    center: tuple[int, int] | None
    radius: int
    change: dict[str, Any]

    def applied(self, data: Step | Part) -> Step | Part:
        if not (self.plants and self.center):
            return data
        return Step(
            "data", gs.plant_disk, (data,), {"center": self.center, "radius": self.radius, **self.change}
        )


def click_controls(lattice: Lattice) -> Click:
    rows, cols = lattice.values.shape[:2]
    st.subheader("What if?", help="Click a cell on the map, or give its place as the map's axes show it.")
    actions = {"Probes a disk": False, "Plants a disk": True}
    plants = switch("A click on the map", "click", actions, width="stretch", of_data=True)
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        row, col = _place("click_row", lattice.y, rows), _place("click_column", lattice.x, cols)
        st.button(
            "Clear", on_click=_put, args=(None, None), disabled=row is None and col is None, type="tertiary"
        )
    if row is None or col is None:
        return Click(plants, None, 0, {})
    most = max(max(rows, cols) // 3, 2)
    radius = slider("Its radius, in cells", "click_radius", (1, most), max(most // 3, 1), 1, of_data=True)
    change = {"patch": patch_choice("click_patch", of_data=True), **whatif_effect("click")} if plants else {}
    return Click(plants, (row, col), radius, change)


def _place(key: str, along: Axis, count: int) -> int | None:
    """The box shows the map's own coordinate or label. The address and the core count cells from 0."""
    places, label = coordinates(along, range(count)).tolist(), plain(along.name)
    box: Any = partial(st.selectbox, label, places, None, placeholder="")
    if not along.labels:
        step = type(places[0])(abs(along.step))
        looks = {"format": "%.12g"} if isinstance(step, float) else {}
        box = partial(st.number_input, label, min(places), max(places), None, step, **looks)

    def nearest(place: Any) -> int:
        return places.index(place) if along.labels else round((place - along.start) / along.step)

    def read(words: list[str]) -> Any:
        return dict(enumerate(places))[int(words[-1])]

    place = bound(presetting(box), key, None, read, nearest, of_data=True)
    return None if place is None else nearest(place)


def take_click() -> None:
    if points := st.session_state["chart_map"].selection.points:
        cell = points[0]["customdata"]
        row, col = (cell["0"], cell["1"]) if isinstance(cell, dict) else cell[:2]
        _put(int(row), int(col))


def _put(row: int | None, col: int | None) -> None:
    view.put("click_row", row)
    view.put("click_column", col)
