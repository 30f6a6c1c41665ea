"""Figures and tables on a page."""

import re
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from gridscan_core.report.exports.contents import Picture
from gridscan_core.report.exports.tables import as_shown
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


def show(picture: Picture, key: str, *, titled: bool = True) -> None:
    """A picture that the report has too."""
    chart(picture.figure, key, picture.heading if titled else "", plain(picture.caption))


def table(frame: pd.DataFrame) -> None:
    """A short table whose sentences wrap."""
    shown = as_shown(frame).map(plain).rename(columns=plain)
    st.table(shown, hide_index=True, border="horizontal", height=420 if len(frame) > 8 else "content")
