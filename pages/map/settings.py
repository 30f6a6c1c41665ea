"""Where the map comes from, and what is looked for on it."""

from functools import partial
from typing import Any

import streamlit as st

import gridscan_core as gs
from gridscan_core.report.exports.recipe import Step
from pages.common.controls import false_alarm_rate, noise_seed, resampling, slider, steps, switch, toggle
from pages.common.sources import Source, data_source
from pages.common.upload.panel import upload

SHARES = [0.01, 0.02, 0.05, 0.1, 0.25, 0.5]


def map_source() -> Source | None:
    return data_source("map", "map", _generated, partial(upload, "map"), gs.read_map)


def _generated() -> Source:
    about = "How many times the usual risk the people of one district run. At 1 there is no cluster."
    options: dict[str, Any] = {"risk": slider("Relative risk", "map_risk", (0.0, 4.0), 2.0, 0.1, help=about)}
    options["size"] = slider("Places in the district", "map_size", (1, 30), 12, 1)
    about = "How much rates differ between places with no cluster. 0.2 means by about 20%."
    options["variation"] = slider("Ordinary variation", "map_variation", (0.0, 0.6), 0.0, 0.05, help=about)
    options["rng"] = noise_seed()
    with st.expander("More about the map"):
        places = steps("Places", "map_places", [50, 100, 200, 500, 1000, 3000], 200)
        weeks = steps("Weeks", "map_weeks", [1, 4, 12, 26, 52], 1)
        options["cases"] = steps("Cases in an average place", "map_cases", [1, 3, 10, 30, 100], 10)
        about = "The distance over which neighbours share the ordinary variation. The map is 100 across."
        options["correlation_range"] = slider("Smoothness", "map_smooth", (0, 20), 0, 1, help=about)
        if weeks > 1:
            about = "The rate in the last week over that in the first, everywhere."
            options["trend"] = slider("Trend", "map_trend", (0.25, 4.0), 1.0, 0.25, help=about)
    simulation = Step("simulated", gs.simulate_map, (places, weeks), options)
    return Source("A generated map", Step("data", gs.read_map, (simulation["table"],)), simulation=simulation)


def search_settings(places: gs.Places) -> dict[str, Any]:
    """The choices that depend on the visitor's question."""
    if places.model == "values":
        directions = {"Any difference": "both", "High": "high", "Low": "low"}
    else:
        directions = {"High rates": "high", "Low rates": "low", "Both": "both"}
    options: dict[str, Any] = {"direction": switch("Look for", "direction", directions, width="stretch")}
    if places.periods is not None:
        about = "Try only clusters that reach the last period, as when watching for an outbreak."
        options["ongoing"] = toggle("Still going on", "ongoing", help=about)
    return options


def expert_settings(places: gs.Places) -> dict[str, Any]:
    share = partial(steps, options=SHARES, value=0.5, format_func="{:.0%}".format)
    with st.expander("Expert settings"):
        shapes = {"Any": "any", "Disks": "disk", "Ellipses": "ellipse"}
        options = {
            "shape": switch("Shape", "shape", shapes),
            "max_population": share("Largest share of the population", "max_population"),
        }
        if places.periods is not None:
            options["max_duration"] = share("Largest share of the time", "max_duration")
        about = "Real rates differ with no cluster at all. Off, and with disks, this is SaTScan's scan."
        varies = toggle("Allow for ordinary variation", "dependence", True, help=about)
        options["dependence"] = "auto" if varies else "none"
        return options | {"alpha": false_alarm_rate(), **resampling(dependence=False)}
