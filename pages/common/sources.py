"""Where a page's data come from: an example, a generator or the visitor's own file."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

import gridscan_core as gs
from gridscan_core.report.exports.recipe import Part, Step
from pages.common import view
from pages.common.controls import choose, noise_seed, slider, steps, switch, toggle
from pages.common.running import reading
from pages.common.text import plain
from pages.common.upload.panel import upload_lattice, upload_stream
from pages.common.whatif import patch_choice

# What the visitor reads: the core's name for it, the largest effect, the first one, and what it means.
LATTICE_CHANGES = {
    "Higher": ("mean", 3.0, 1.0, "Added to each cell in the patch, in units of the noise."),
    "More spread out": ("spread", 2.0, 0.7, "0.5 means half as much again as outside."),
    "Two humps": ("shape", 1.0, 0.95, "How far apart the humps are. Mean and spread stay as outside."),
    "Heavier tails": ("tails", 2.0, 1.5, "The larger, the commoner are extreme values."),
    "More events": ("rate", 3.0, 0.7, "Cells hold counts. 1 means twice as many as outside."),
}
BACKGROUNDS = {"Bell-shaped": "normal", "Skewed": "skewed", "Wild outliers": "cauchy", "Counts": "counts"}
STREAM_CHANGES = {
    "Level": ("mean", 3.0, 1.2, "How far the mean moves, in units of the noise."),
    "Spread": ("spread", 2.0, 0.5, "0.5 means half as much again as before."),
    "Correlation": (
        "correlation",
        0.95,
        0.6,
        "The correlation between variables afterwards. It is 0 before.",
    ),
}
NOISES = {"Bell-shaped": "normal", "Some wild rows": "mixture", "Heavy tails": "heavy"}


@dataclass(frozen=True, eq=False)
class Source:
    title: str
    data: Step | Part
    about: str = ""
    simulation: Step | None = None  # which knows the truth
    is_upload: bool = False
    calm_rows: int | None = None  # as in `Example`


def lattice_source() -> Source | None:
    """Draws its controls where it is called. None while an upload is awaited."""
    return data_source("grid", "lattice", _generated_lattice, upload_lattice, gs.read_lattice)


def stream_source(example: str = "nile", *, key: str = "series") -> Source | None:
    return data_source(key, "stream", _generated_stream, upload_stream, gs.read_stream, example)


def await_upload() -> None:
    st.info(
        "Upload a file in the sidebar (» opens it), or paste cells there from a spreadsheet.",
        icon=":material/upload:",
    )
    st.caption(
        "Came here by a link? It was made from an uploaded file. A link holds the settings but never the "
        "data, so upload the same file to see the same view."
    )


def data_source(
    key: str,
    kind: str,
    generated: Callable[[], Source],
    upload: Callable[[], Any],
    reader: Any,
    first: str = "",
) -> Source | None:
    """The Data control. `kind` is that of the examples and uploads, and `first` names an example."""
    current = view.current()
    # A visitor who is at work on a file finds it on each page that takes its kind.
    if current.from_menu and key not in current.settings and st.session_state.get(f"{kind}_is_upload"):
        view.put(key, "Upload")
        view.write_address()
    current.from_menu = False
    origin = switch("Data", key, {name: name for name in ("Example", "Generate", "Upload")}, width="stretch")
    st.session_state[f"{kind}_is_upload"] = origin == "Upload"
    if origin == "Generate":
        view.show_data("generated")
        return generated()
    if origin == "Upload":
        if (held := upload()) is None:
            return None
        view.show_data(held.identity)
        return Source(held.name, reading("data", reader, held), is_upload=True)
    names = {example.title: name for name, example in gs.EXAMPLES.items() if example.kind == kind}
    name = choose(
        "Example",
        f"{key}_example",
        names,
        gs.EXAMPLES[first].title if first else "",
        label_visibility="collapsed",
    )
    view.show_data(name)
    example = gs.EXAMPLES[name]
    st.caption(plain(example.about), help=plain(example.credit))
    data, about = Step("data", gs.load_example, (name,)), f"{example.about} {example.credit}"
    return Source(example.title, data, about, calm_rows=example.calm_rows)


def _effect(prefix: str, label: str, changes: dict[str, tuple[str, float, float, str]]) -> dict[str, Any]:
    change, most, first, about = choose(label, f"{prefix}_change", changes)
    return {
        "change": change,
        "effect": slider("Effect", f"{prefix}_{change}", (0.0, most), first, 0.05, help=about),
    }


def _generated_lattice() -> Source:
    options = _effect("grid", "Inside the patch", LATTICE_CHANGES)
    options["patch"] = patch_choice("grid_patch")
    radius = slider("Radius, in cells", "grid_radius", (1, 24), 8, 1)
    about = "The distance, in cells, over which neighbours resemble each other. At 0 they are independent."
    options["correlation_range"] = slider("Smoothness", "grid_smooth", (0.0, 4.0), 0.0, 0.25, help=about)
    options["rng"] = noise_seed()
    with st.expander("More about the grid"):
        side = steps("Cells a side", "grid_side", [8, 12, 16, 24, 32, 48, 64, 128, 256, 512, 1024, 2048], 48)
        options["bands"] = slider("Values in each cell", "grid_bands", (1, 5), 1, 1)
        if options["change"] in ("mean", "spread"):
            options["background"] = choose("Noise", "grid_noise", BACKGROUNDS)
    simulation = Step("simulated", gs.simulate_lattice, ((side, side),), {"radius": radius, **options})
    return Source("A generated grid", simulation["values"], simulation=simulation)


def _generated_stream() -> Source:
    options = _effect("series", "What changes", STREAM_CHANGES)
    share = slider("When", "series_start", (5, 95), 50, 5, format="%d%%", help="How far into the series.")
    options["drift"] = toggle("Drift, not a jump", "series_drift")
    about = "How much each row resembles the one before (its autocorrelation). At 0 rows are independent."
    options["autocorrelation"] = slider("Memory", "series_memory", (0.0, 0.95), 0.0, 0.05, help=about)
    options["rng"] = noise_seed()
    with st.expander("More about the series"):
        rows = steps(
            "Rows", "series_rows", [20, 50, 100, 200, 500, 1000, 2000, 20_000, 200_000, 1_000_000], 200
        )
        variables = steps("Variables", "series_variables", [1, 2, 3, 5, 10, 20], 3)
        options["noise"] = choose("Noise", "series_noise", NOISES)
    simulation = Step(
        "simulated", gs.simulate_stream, (rows, variables), {"start": rows * share // 100, **options}
    )
    return Source("A generated series", simulation["values"], simulation=simulation)
