"""Controls whose values live in the page's address, so that a link restores the view.

Each takes Streamlit's own options too, and `of_data=True` if its value means nothing for other data.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from pages.common import view

MOST_SEED = 10**9


def bound[Value](
    draw: Callable[..., Any],
    key: str,
    default: Value,
    read: Callable[[list[str]], Value],
    write: Callable[[Any], object] = lambda value: value,
    *,
    of_data: bool = False,
    **more: Any,
) -> Value:
    """Call `draw(value, ...)` with the view's value for `key`, and keep a change of it in the view.

    `read` makes the value from the address's words, and `write` gives what they are made from. Where a link
    holds something that the control does not offer, `read` raises, and the default is used.
    """
    current = view.current()
    if of_data:
        current.of_data.add(key)
    try:
        value = read(current.settings[key])
    except LookupError, ValueError:
        value = default

    def keep() -> None:
        chosen = st.session_state[key]
        view.put(key, None if chosen == default else write(chosen))

    # Only if it differs: a value that is sent needlessly would undo a move that the visitor has made since.
    if st.session_state.get(key, value) != value:
        st.session_state[key] = value
    draw(value, key=key, on_change=keep, **more)
    # A tab that outlasts its session, as when a laptop sleeps, brings newer values than its first address.
    if st.session_state.get("is_first_run") and st.session_state[key] != value:
        keep()
        view.write_address()
        return st.session_state[key]
    return value


def presetting(widget: Callable[..., Any]) -> Callable[..., Any]:
    """A `draw` for a widget that would become another widget, or lose its × button, with another default."""

    def draw(value: Any, key: str, **more: Any) -> None:
        st.session_state.setdefault(key, value)
        widget(key=key, **more)

    return draw


def _within[Number: (int, float)](limits: tuple[Number, Number], words: list[str]) -> Number:
    if not limits[0] <= (value := float(words[-1])) <= limits[1]:
        raise ValueError(value)
    return type(limits[0])(value)


def _among[Value](
    options: Sequence[Value], name: Callable[[Value], str] = str
) -> Callable[[list[str]], Value]:
    return lambda words: {name(option): option for option in options}[words[-1]]


def slider[Number: (int, float)](
    label: str, key: str, limits: tuple[Number, Number], value: Number, step: Number, **more: Any
) -> Number:
    draw = partial(st.slider, label, *limits)
    return bound(draw, key, value, partial(_within, limits), step=step, **more)


def steps[Value](label: str, key: str, options: list[Value], value: Value, **more: Any) -> Value:
    name = more.get("format_func", str)
    return bound(partial(st.select_slider, label, options), key, value, _among(options, name), name, **more)


def span(label: str, key: str, options: list[int], value: tuple[int, int], **more: Any) -> tuple[int, int]:
    """The two ends of a range."""

    def read(words: list[str]) -> tuple[int, int]:
        low, high = sorted(_among(options)([word]) for word in words)
        return low, high

    return bound(partial(st.select_slider, label, options), key, value, read, **more)


def number[Number: (int, float)](
    label: str, key: str, limits: tuple[Number, Number], value: Number | None, **more: Any
) -> Any:
    """A box to type in. If `value` is None, it starts empty and can be emptied."""
    box = partial(st.number_input, label, *limits)
    draw = presetting(partial(box, None)) if value is None else box
    return bound(draw, key, value, partial(_within, limits), **more)


def choose[Value](
    label: str,
    key: str,
    options: Mapping[str, Value],
    default: str = "",
    widget: Callable[..., Any] = st.selectbox,
    **more: Any,
) -> Value:
    """A drop-down list. `options` maps what the visitor reads to what the core takes."""
    names = list(options)

    def draw(name: str, **rest: Any) -> None:
        widget(label, names, names.index(name), **rest)

    return options[bound(draw, key, default or names[0], _among(names), **more)]


def switch[Value](label: str, key: str, options: Mapping[str, Value], **more: Any) -> Value:
    """A row of buttons, the first pressed."""
    names = list(options)

    def draw(name: str, **rest: Any) -> None:
        st.segmented_control(label, names, default=name, required=True, wrap=False, **rest)

    return options[bound(draw, key, names[0], _among(names), **more)]


def several(
    widget: Callable[..., Any], key: str, names: list[str], default: list[str], most: int = 0, **more: Any
) -> list[str]:
    """Any of `names`, or up to `most` of them. `widget` takes them as its `options`."""

    def draw(chosen: list[str], **rest: Any) -> None:
        widget(options=names, default=chosen, **rest)

    def read(words: list[str]) -> list[str]:
        return [word for word in dict.fromkeys(words) if word in names][: most or None]

    return bound(draw, key, default, read, **more)


def toggle(label: str, key: str, value: bool = False, **more: Any) -> bool:
    def read(words: list[str]) -> bool:
        return {"true": True, "false": False}[words[-1].lower()]

    return bound(partial(st.toggle, label), key, value, read, **more)


def open_tab(names: list[str], key: str) -> tuple[str, Any]:
    """The name and container of the open tab. Only that one is filled, so the others compute nothing."""
    tabs: list[Any] = []
    name = bound(presetting(lambda **more: tabs.extend(st.tabs(names, **more))), key, names[0], _among(names))
    return name, tabs[names.index(name)]


def noise_seed(key: str = "noise", first: int = 0) -> int:
    """Which noise is generated. It stays the same while other controls move."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        about = "Each number gives other random data, and always the same ones."
        seed = number("Noise number", key, (0, MOST_SEED), first, width=120, help=about)
        st.button(
            "New noise", f"new_{key}", on_click=view.put, args=(key, seed + 1), icon=":material/casino:"
        )
    return seed


def false_alarm_rate() -> float:
    about = "How often you accept an alarm when nothing is there. A p-value up to this counts as a finding."
    return steps(
        "False-alarm rate", "alpha", [0.01, 0.05, 0.1], 0.05, format_func="{:.0%}".format, help=about
    )


def seed(about: str) -> int:
    return number("Seed", "seed", (0, MOST_SEED), 0, help=about)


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
    options["rng"] = seed("The same seed gives the same resamples.")
    return options
