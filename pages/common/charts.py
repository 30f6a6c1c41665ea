"""Figures and tables on a page."""

import re
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from pages.common.text import plain

CONFIG = {"displaylogo": False, "modeBarButtons": [["zoom2d", "pan2d", "resetScale2d", "toImage"]]}


def chart(figure: go.Figure, key: str, title: str = "", caption: str = "", **options: Any) -> None:
    """The key keeps a chart in place while its data change. The caption says how to read it."""
    if title:
        st.markdown(f"**{title}**")
    key, alt = "chart_" + re.sub(r"\W", "_", key), title or caption or key
    if figure.layout.meta:
        st.html(_fitted(key, figure.layout.height, **figure.layout.meta))
        options["height"] = "stretch"
    with st.container(key=f"around_{key}"):
        st.plotly_chart(figure, key=key, config=CONFIG, alt=alt, **options)
    if caption:
        st.caption(caption)


def _fitted(key: str, most: int, tallness: float, frame: tuple[int, int]) -> str:
    """A map keeps its shape, so its height must follow its width and the window, which only CSS knows."""
    by_width = f"(100cqw - {frame[0]}px) * {tallness:.3f} + {frame[1]}px"
    height = f"min({most}px, max({frame[1] + 100}px, {by_width}), max(360px, 100vh - 290px))"
    return f"""<style>
    .st-key-around_{key} {{ container-type: inline-size; }}
    .st-key-{key} {{ height: {height} !important; flex: none !important; }}
    </style>"""


def table(frame: pd.DataFrame) -> None:
    """A short table whose sentences wrap."""
    shown = frame.astype(object).map(_cell).rename(columns=plain)
    st.table(shown, hide_index=True, border="horizontal", height=420 if len(frame) > 8 else "content")


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        value = "" if pd.isna(value) else f"{value:.3g}" if abs(value) < 10 else f"{round(value, 4):.12g}"
    return plain(value)


def open_tab(names: list[str], key: str) -> tuple[str, Any]:
    """The name and container of the open tab. Only that one is filled, so the others compute nothing."""
    tabs = st.tabs(names, key=key, on_change="rerun", bind="query-params")
    return next((name, tab) for name, tab in zip(names, tabs, strict=True) if tab.open)
