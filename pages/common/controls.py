"""Controls whose values live in the page's address, so that a link restores the view."""

from collections.abc import Mapping
from typing import Any, TypeVar

import streamlit as st

Value = TypeVar("Value")
Number = TypeVar("Number", int, float)


def _follow_default(key: str, default: object) -> None:
    """Some defaults depend on the data. A control left at the old data's must not stay there for the new."""
    old = st.session_state.get(f"{key}_default", default)
    st.session_state[f"{key}_default"] = default
    if old != default and st.session_state.get(key) == old:
        st.session_state[key] = default


def slider(
    label: str, key: str, limits: tuple[Number, Number], value: Number, step: Number, **more: Any
) -> Number:
    _follow_default(key, value)
    return st.slider(label, *limits, value, step, key=key, bind="query-params", **more)


def steps(label: str, key: str, options: list[Value], value: Value, **more: Any) -> Value:
    return st.select_slider(label, options, value, key=key, bind="query-params", **more)


def choose(label: str, key: str, options: Mapping[str, Value], default: str = "", **more: Any) -> Value:
    """A drop-down list. `options` maps what the visitor reads to what the core takes."""
    names = list(options)
    _follow_default(key, default or names[0])
    return options[
        st.selectbox(label, names, names.index(default or names[0]), key=key, bind="query-params", **more)
    ]


def switch(label: str, key: str, options: Mapping[str, Value], **more: Any) -> Value:
    """A row of buttons, the first pressed."""
    names = list(options)
    return options[
        st.segmented_control(
            label, names, default=names[0], required=True, wrap=False, key=key, bind="query-params", **more
        )
    ]


def toggle(label: str, key: str, value: bool = False, **more: Any) -> bool:
    _follow_default(key, value)
    return st.toggle(label, value, key=key, bind="query-params", **more)


def noise_seed(key: str = "noise", first: int = 0) -> int:
    """Which noise is generated. It stays the same while other controls move."""

    def draw_again() -> None:
        st.session_state[key] += 1

    with st.container(horizontal=True, vertical_alignment="bottom"):
        about = "Each number gives other random data, and always the same ones."
        seed = st.number_input(
            "Noise number", 0, 10**9, first, key=key, bind="query-params", width=120, help=about
        )
        st.button("New noise", f"new_{key}", on_click=draw_again, icon=":material/casino:")
    return seed


def false_alarm_rate() -> float:
    about = "How often you accept an alarm when nothing is there. A p-value up to this counts as a finding."
    return steps(
        "False-alarm rate", "alpha", [0.01, 0.05, 0.1], 0.05, format_func="{:.0%}".format, help=about
    )


def resampling(*, dependence: bool = True) -> dict[str, Any]:
    """The options that every resampled test takes."""
    options: dict[str, Any] = {}
    if dependence:
        about = (
            "Neighbours in real data resemble each other. Off, the test is the published one, which "
            "ignores that."
        )
        options["dependence"] = (
            "auto" if toggle("Allow for correlation", "dependence", True, help=about) else "none"
        )
    about = "How many times the data are rearranged to see what chance gives. More makes the p-value finer."
    options["n_resamples"] = steps("Resamples", "resamples", [199, 999, 4999, 9999], 999, help=about)
    about = "The same seed gives the same resamples."
    options["rng"] = st.number_input("Seed", 0, 10**9, 0, key="seed", bind="query-params", help=about)
    return options
