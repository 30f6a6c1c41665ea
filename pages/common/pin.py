"""Keeping one run in view beside the next."""

from typing import Any

import streamlit as st


def pin_button(key: str, result: Any) -> Any:
    """The pinned result, if any. It stays in this visitor's session."""
    name = f"pinned_{key}"
    pinned = st.session_state.get(name)
    st.button(
        "Pin this run" if pinned is None else "Unpin",
        f"pin_{key}",
        help="Keep this run in view, on the same axes, while you change the controls.",
        on_click=st.session_state.update,
        args=({name: result if pinned is None else None},),
        icon=":material/keep:" if pinned is None else ":material/keep_off:",
    )
    return pinned
