"""One look for every figure. The colours follow Okabe and Ito, and read on white and on black."""

import html
from collections.abc import Iterable
from typing import Any

import numpy as np
import plotly.graph_objects as go

DATA = "#2f86c9"  # the observations
FOUND = "#e8620c"  # what a test found or measured in them
CHANCE = "#8a929c"  # resamples, and the lines that they set
DISK = "#e6b000"  # the maximising disk, where a region has another outline
TRUTH = "#00a878"  # what was planted; always dashed
RIVAL = "#cc79a7"  # whatever is set beside ours: a probe, a pinned run, another test or group
MISSING = "#a39e96"  # cells with no value: a grey that no scale of colours holds

VALUES = ["#0b2540", "#174f80", "#2f86c9", "#9ccbee", "#f1f7fc"]  # cell values, low to high
GREYS = ["#000000", "#ffffff"]  # the brightness of a picture
EVIDENCE = ["#2a1a10", "#8a3a08", FOUND, "#f9b97f", "#fff4e8"]  # scores, weak to strong
TIME = ["#6a3d9a", "#3b6fb6", "#2aa6a0", "#8fc744", "#e6c700"]  # early to late
SERIES = [FOUND, DATA, RIVAL, "#e6b000", "#56b4e9", "#8f6fd0", CHANCE]  # several tests on one pair of axes

Trace = dict[str, Any]


def text(value: object) -> str:
    """Users' text, made safe for Plotly, which reads tags in it, formulas between $ and fields after %."""
    return html.escape(str(value), quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


def short(value: object, most: int = 28) -> str:
    whole = str(value)
    return text(whole if len(whole) <= most else whole[: most - 1] + "…")


def faded(colour: str, opacity: float) -> str:
    return f"rgba({', '.join(str(part) for part in bytes.fromhex(colour[1:]))}, {opacity:.2f})"


def scale(colours: list[str]) -> list[list[Any]]:
    return [[k / (len(colours) - 1), colour] for k, colour in enumerate(colours)]


def axis(title: str, **settings: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "standoff": 8},
        "tickfont": {"size": 13},
        "automargin": True,
        "zeroline": False,
        **settings,
    }


def figure(
    traces: Iterable[Trace], x: Any = "", y: Any = "", *, height: int = 340, **layout: Any
) -> go.Figure:
    """`x` and `y` are the axes' titles, or what `axis` returns. The background is left to the theme."""
    base = {
        "template": {"layout": {"hoverlabel": {"namelength": -1}}},
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 36, "b": 8},
        "font": {"size": 14},
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom", "font": {"size": 13}},
        "xaxis": axis(x) if isinstance(x, str) else x,
        "yaxis": axis(y) if isinstance(y, str) else y,
    }
    return go.Figure(list(traces), base | layout)


def line(
    x: Any, y: Any, colour: str, name: str = "", *, width: float = 2, dash: str = "solid", **more: Any
) -> Trace:
    """A line with a name is in the legend."""
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": y,
        "name": name,
        "showlegend": bool(name),
        "hoverinfo": "x+y+name" if name else "skip",
        "line": {"color": colour, "width": width, "dash": dash},
        **more,
    }


def bundle(xs: np.ndarray, ys: np.ndarray, colour: str, name: str = "", **more: Any) -> Trace:
    """Many lines, a row of `xs` and `ys` each, as one trace: browsers are slow with hundreds."""
    x, y = (
        np.pad(np.asarray(part, np.float32), ((0, 0), (0, 1)), constant_values=np.nan).ravel()
        for part in np.broadcast_arrays(xs, ys)
    )
    return line(x, y, colour, name, **{"width": 1, "hoverinfo": "skip", **more})


def bars(x: Any, y: Any, colour: str, name: str = "", **more: Any) -> Trace:
    return {
        "type": "bar",
        "x": x,
        "y": y,
        "name": name,
        "showlegend": bool(name),
        "marker": {"color": colour},
        **more,
    }


def bare(picture: go.Figure, height: int) -> go.Figure:
    """The same picture without axes, legend or colour bar."""
    picture.update_layout(
        height=height,
        margin=dict.fromkeys("lrtb", 0),
        showlegend=False,
        xaxis_visible=False,
        yaxis_visible=False,
    )
    if picture.layout.meta:
        picture.layout.meta = picture.layout.meta | {"frame": (0, 0)}
    picture.update_traces(marker_showscale=False, selector={"mode": "markers"})
    return picture.update_traces(showscale=False, selector={"type": "heatmap"})
