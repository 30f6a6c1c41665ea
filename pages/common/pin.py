"""Keeping one run in view beside the next."""

from typing import Any

import streamlit as st

from pages.common import view


def pinned_run() -> Any:
    """The pinned result, if any. It lasts while the page shows the same file or example."""
    return view.current().pinned


def pin_button(result: Any) -> None:
    is_pinned = pinned_run() is not None
    st.button(
        "Unpin" if is_pinned else "Pin this run",
        "pin",
        help="Keep this run in view, on the same axes, while you change the controls.",
        on_click=setattr,
        args=(view.current(), "pinned", None if is_pinned else result),
        icon=":material/keep_off:" if is_pinned else ":material/keep:",
    )
