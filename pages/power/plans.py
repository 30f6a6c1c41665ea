"""From the controls of the power page to a study: its simulator, its tests and its settings."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

import gridscan_core as gs
from gridscan_core.io.log import counted
from gridscan_core.power.own_noise import LatticeNoise, StreamNoise
from gridscan_core.report.exports.recipe import Step
from gridscan_core.simulate.whatif import USUAL_SPREAD
from pages.common.controls import choose, slider, steps, switch
from pages.common.running import reading, run
from pages.common.sources import BACKGROUNDS, LATTICE_CHANGES, NOISES, STREAM_CHANGES
from pages.common.text import plain
from pages.common.upload.panel import upload_lattice, upload_stream
from pages.power.methods import GRID_TESTS, RESAMPLES, SERIES_TESTS, Contender, chosen_tests

OWN_FILE = "Like my own file"
# The effects at which the curves of the default sizes have about reached the top.
SERIES_REACH = {"mean": 1.2, "spread": 0.6, "correlation": 0.9}
GRID_REACH = {"mean": 0.6, "spread": 0.6, "shape": 1.0, "tails": 1.2, "rate": 0.6}
OWN_LIMITS = (4.0, 12.0)
# Some changes are defined in one background only. Counts cannot be shifted or stretched and stay counts.
GRID_CHANGES = {"normal": ("mean", "spread", "shape", "tails"), "counts": ("rate",)}
# What an effect of 1 is, for a change in level. It is the standard deviation only of bell-shaped noise.
UNITS = {
    "normal": "the noise's standard deviation: its typical distance from its mean",
    "mixture": "the standard deviation of the calm rows. With the wild ones, that of the noise is 1.6 units",
    "heavy": "the scale of the noise (Student's t), whose tails make its standard deviation 1.7 units",
    "skewed": "the median of the noise (lognormal), whose standard deviation is 2.2 units",
    "cauchy": "half the width of the middle half of the noise (Cauchy), which has no standard deviation",
}
SWEEPS = {
    "n_rows": [25, 50, 100, 200, 400],
    "n_variables": [2, 3, 5, 10, 20, 40],
    "radius": [1, 2, 3, 4, 6, 8, 11, 15],
    "bands": [1, 2, 3, 5, 8],
}


@dataclass(frozen=True, eq=False, kw_only=True)
class StudyPlan:
    simulate: Callable[..., Any]
    prepare: Callable[..., Any] | None = None
    tests: dict[str, Contender]
    along: str
    settings: list[dict[str, Any]]  # everything that the simulator is told
    meaning: str  # of the effect
    scene: str  # what one run is
    source: str = ""  # the key of the data that serve as noise
    units: dict[str, float] = field(default_factory=dict)  # of each of their variables, in an effect of 1

    @property
    def log_axis(self) -> bool:
        return self.along in ("n_rows", "n_variables") or (self.along == "effect" and bool(self.source))

    @property
    def key(self) -> str:
        return repr((self.source, list(self.tests), self.settings))


def series_plan() -> StudyPlan | None:
    """Draws its controls where it is called. None while an upload is awaited."""
    if (origin := _noise_choice("stream", NOISES)) is None:
        return None
    prepare = partial(gs.prepare_stream, n_resamples=RESAMPLES)
    if isinstance(origin, Step):
        noise: StreamNoise = run(step := Step("noise", gs.stream_noise, (origin,)), "Studying the noise")
        change, _, meaning = _change("own_series", "What changes", STREAM_CHANGES, origin)
        rows = len(noise.data.sample.rows)
        return StudyPlan(
            simulate=partial(_changed_series, noise),
            prepare=prepare,
            along="effect",
            settings=_settings("own_series", {"change": change}, "effect", OWN_LIMITS),
            tests=chosen_tests("series", SERIES_TESTS, rows),
            meaning=meaning,
            scene=_own_scene(f"{rows:,} rows", noise.removed, "change") + " The change comes halfway.",
            source=step.key,
            units=noise.units if change == "mean" else {},
        )
    change, most, meaning = _change("power_series", "What changes", STREAM_CHANGES, origin)
    axes = {"Effect": "effect", "Rows": "n_rows", "Variables": "n_variables"}
    along = switch("Plot against", "power_series_axis", axes, width="stretch")
    fixed: dict[str, Any] = {"change": change, "noise": origin}
    effects, more = st.container(), st.expander("More about the series")
    with more:
        if along != "n_rows":
            fixed["n_rows"] = steps("Rows", "power_rows", [50, 100, 200, 500, 1000, 2000], 200)
        if along != "n_variables":
            fixed["n_variables"] = steps("Variables", "power_variables", [1, 2, 3, 5, 10, 20], 5)
        about = "How much each row resembles the one before. At 0 rows are independent."
        fixed["autocorrelation"] = slider("Memory", "power_memory", (0.0, 0.9), 0.0, 0.1, help=about)
    with effects:
        settings = _settings("power_series", fixed, along, (SERIES_REACH[change], most))
        tests = chosen_tests("series", SERIES_TESTS, fixed.get("n_rows", SWEEPS["n_rows"][-1]))
    sizes = [counted(fixed[f"n_{what}s"], what) for what in ("row", "variable") if f"n_{what}s" in fixed]
    scene = f"Each run is a new series of {' and '.join(sizes)} that changes halfway."
    return StudyPlan(
        simulate=gs.simulate_stream,
        prepare=prepare,
        tests=tests,
        along=along,
        settings=settings,
        meaning=meaning,
        scene=scene,
    )


def grid_plan() -> StudyPlan | None:
    if (origin := _noise_choice("lattice", BACKGROUNDS)) is None:
        return None
    own = isinstance(origin, Step)
    prefix, axes = "own_grid" if own else "power_grid", {"Effect": "effect", "Radius": "radius"}
    offered = GRID_CHANGES.get(origin, ("mean", "spread"))
    changes = {name: each for name, each in LATTICE_CHANGES.items() if each[0] in offered}
    change, most, meaning = _change(prefix, "Inside the disk", changes, origin)
    along = switch(
        "Plot against", f"{prefix}_axis", axes if own else axes | {"Values": "bands"}, width="stretch"
    )
    fixed: dict[str, Any] = {"change": change}
    if along != "radius":
        fixed["radius"] = slider("Radius, in cells", "power_radius", (1, 24), 8, 1)
    if isinstance(origin, Step):
        noise: LatticeNoise = run(step := Step("noise", gs.lattice_noise, (origin,)), "Studying the noise")
        return StudyPlan(
            simulate=partial(_changed_grid, noise),
            along=along,
            settings=_settings(prefix, fixed, along, OWN_LIMITS, len(noise.cells)),
            tests=chosen_tests("grid", GRID_TESTS, len(noise.cells)),
            meaning=meaning,
            scene=_own_scene(f"{len(noise.cells):,} cells", noise.removed, "region")
            + " The disk falls anywhere, even on the border.",
            source=step.key,
            units=noise.units if change == "mean" else {},
        )
    effects, more = st.container(), st.expander("More about the grid")
    with more:
        side = steps("Cells a side", "power_side", [32, 48, 64, 128], 48)
        about = (
            "The distance, in cells, over which neighbours resemble each other. At 0 they are independent."
        )
        smooth = slider("Smoothness", "power_smooth", (0.0, 4.0), 0.0, 0.25, help=about)
    fixed |= {"shape": (side, side), "background": origin, "correlation_range": smooth}
    with effects:
        settings = _settings(prefix, fixed, along, (GRID_REACH[change], most), side**2)
        tests = chosen_tests("grid", GRID_TESTS, side**2)
    scene = f"Each run is a new grid of {side} × {side} cells, with a disk at a random place."
    return StudyPlan(
        simulate=gs.simulate_lattice,
        tests=tests,
        along=along,
        settings=settings,
        meaning=meaning,
        scene=scene,
    )


def _noise_choice(kind: str, generated: dict[str, str]) -> Any:
    """The name of a generated noise, the step that gives real data, or None while an upload is awaited."""
    examples = {f"Like: {each.title}": name for name, each in gs.EXAMPLES.items() if each.kind == kind}
    about = "What the data look like when nothing is there: generated, or copied from real data."
    noise = choose("Noise", f"power_{kind}_noise", generated | {OWN_FILE: OWN_FILE} | examples, help=about)
    if noise == OWN_FILE:
        held = upload_stream() if kind == "stream" else upload_lattice()
        return held and reading("data", gs.read_stream if kind == "stream" else gs.read_lattice, held)
    if noise in examples.values():
        st.caption(plain(gs.EXAMPLES[noise].about), help=plain(gs.EXAMPLES[noise].credit))
        return Step("data", gs.load_example, (noise,))
    return noise


def _change(prefix: str, label: str, changes: dict[str, Any], origin: Any) -> tuple[str, float, str]:
    """The core's name for the chosen change, its largest effect, and what the effect means."""
    own = isinstance(origin, Step)
    offered = {name: each for name, each in changes.items() if not own or each[0] in ("mean", "spread")}
    change, most, _, meaning = choose(label, f"{prefix}_change", offered)
    if change == "mean":
        meaning += f" One unit is {f'the {USUAL_SPREAD}' if own else UNITS[origin]}."
        meaning += " The move is shared among the variables." * ("series" in prefix)
    return change, most, meaning


def _settings(
    prefix: str, fixed: dict[str, Any], along: str, limits: tuple[float, float], cells: int = 0
) -> list[dict[str, Any]]:
    """The points of the curves, and those with no effect, which give the false alarms.

    `limits` are the first and the largest reach of the effect.
    """
    key, (reach, most), own = f"{prefix}_{fixed['change']}", limits, limits is OWN_LIMITS
    if along == "effect":
        reach = slider("Effects up to", f"{key}_reach", (0.15, most), reach, 0.05)
        # What real data need is not known beforehand, so their effects cover a wide range.
        effects = np.geomspace(reach / 40, reach, 10) if own else np.linspace(0, reach, 7)[1:]
        return [fixed | {"effect": effect} for effect in [0.0, *effects.round(4).tolist()]]
    effect = slider("Effect", f"{key}_effect", (0.05, most), 1.0 if own else round(reach * 13) / 20, 0.05)
    quiet = sweep = SWEEPS[along]
    if along == "radius":  # a disk with no effect has no size, and one of half the grid is no anomaly
        quiet, sweep = sweep[:1], sweep[:2] + [r for r in sweep[2:] if np.pi * r**2 < 0.4 * cells]
    return [fixed | {along: x, "effect": size} for size, xs in ((0.0, quiet), (effect, sweep)) for x in xs]


def _own_scene(size: str, removed: int, finding: str) -> str:
    without = f", without the {counted(removed, finding)} found in them" if removed else ""
    return f"Each run rearranges these data's {size}{without}, keeping the likeness of neighbours."


def _changed_series(noise: StreamNoise, *, rng: np.random.Generator, **change: Any) -> gs.Stream:
    quiet = noise.draw(rng)
    return noise.as_recorded(gs.inject_change(quiet, start=len(quiet.values) // 2, **change), rng)


def _changed_grid(noise: LatticeNoise, *, rng: np.random.Generator, **change: Any) -> gs.Lattice:
    return noise.as_recorded(gs.plant_disk(noise.draw(rng), center=noise.place(rng), **change), rng)
