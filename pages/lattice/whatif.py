"""A click on the map: probe a disk there, or plant one."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

import gridscan_core as gs
from gridscan_core.data import Lattice
from gridscan_core.report.exports.recipe import Part, Step
from pages.common.controls import slider, switch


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
    st.subheader("What if?", help="Click a cell on the map, or type its row and column, counted from 0.")
    plants = switch(
        "A click on the map", "click", {"Probes a disk": False, "Plants a disk": True}, width="stretch"
    )
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        row, col = (
            st.number_input(name.title(), 0, None, None, key=f"click_{name}", bind="query-params")
            for name in ("row", "column")
        )
        st.button(
            "Clear", on_click=_put, args=(None, None), disabled=row is None and col is None, type="tertiary"
        )
    if row is None or col is None or row >= rows or col >= cols:
        return Click(plants, None, 0, {})
    most = max(max(rows, cols) // 3, 2)
    radius = slider("Its radius, in cells", "click_radius", (1, most), max(most // 3, 1), 1)
    change = whatif_effect("click") if plants else {}
    return Click(plants, (int(row), int(col)), radius, change)


def whatif_effect(prefix: str) -> dict[str, Any]:
    change = switch(
        "It changes the", f"{prefix}_change", {"Level": "mean", "Spread": "spread"}, width="stretch"
    )
    about = "Level: in standard deviations of your data. Spread: 0.5 means half as much again."
    return {"change": change, "effect": slider("By", f"{prefix}_effect", (0.0, 4.0), 1.5, 0.1, help=about)}


def take_click() -> None:
    if points := st.session_state["chart_map"].selection.points:
        cell = points[0]["customdata"]
        row, col = (cell["0"], cell["1"]) if isinstance(cell, dict) else cell[:2]
        _put(int(row), int(col))


def _put(row: int | None, col: int | None) -> None:
    st.session_state.update(click_row=row, click_column=col)
