"""A click on the map plants a cluster there."""

from typing import Any

import streamlit as st

import gridscan_core as gs
from gridscan_core.report.verdicts.words import when
from gridscan_core.simulate.whatif import USUAL_SPREAD
from pages.common import view
from pages.common.controls import bound, presetting, slider, span

MOST_PLANTED = 100  # places, to keep the slider fine enough


def planting(places: gs.Places) -> dict[str, Any]:
    """The options of `plant_cluster`; none until a place is chosen."""
    st.subheader("What if?", help="Would a cluster be found here? Click a place on the map, or choose one.")
    center = _center(places)
    if center is None:
        return {}
    most = max(min(len(places) // 3, MOST_PLANTED), 2)
    size = slider("Its places", "plant_size", (1, most), max(most // 6, 1), 1, of_data=True)
    options: dict[str, Any] = {"center": center, "size": size}
    if places.model == "values":
        about = f"In units of the {USUAL_SPREAD}."
        options["effect"] = slider("Added", "plant_effect", (-4.0, 4.0), 1.5, 0.1, help=about, of_data=True)
    else:
        options["risk"] = slider("Its relative risk", "plant_risk", (1.0, 6.0), 3.0, 0.1, of_data=True)
    if (periods := places.periods) is not None:
        count = len(periods)
        first, last = span(
            "Its periods",
            "plant_periods",
            list(range(count)),
            (count - max(count // 4, 1), count - 1),
            format_func=lambda k: when(periods[k]),
            of_data=True,
        )
        options["run"] = (first, last + 1)
    return options


def _center(places: gs.Places) -> int | None:
    names = places.names or [
        f"Place {k + 1}, at ({x:g}, {y:g})" for k, (x, y) in enumerate(zip(places.x, places.y, strict=True))
    ]
    positions = sorted(range(len(places)), key=names.__getitem__) if places.names else range(len(places))

    def box(**more: Any) -> None:
        st.selectbox("Plant a cluster at", positions, None, names.__getitem__, placeholder="Nowhere", **more)

    def read(words: list[str]) -> int | None:
        return range(len(places)).index(int(words[-1]))

    return bound(presetting(box), "plant", None, read, of_data=True)


def take_click() -> None:
    for point in st.session_state["chart_map"].selection.points:
        if "customdata" in point:  # an outline has none
            view.put("plant", int(point["customdata"]))
