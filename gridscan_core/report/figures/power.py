"""The table of a power study: curves with their intervals, and the false alarms that bought them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gridscan_core.report.figures.style import CHANCE, Trace, axis, faded, figure, line, text

Colours = Mapping[str, str]  # of each test
HOVER = "%{customdata[0]:.0%} (%{customdata[1]:.0%} to %{customdata[2]:.0%}) of %{customdata[3]} runs"


def sweep_axis(title: str, values: Any, *, log: bool = False) -> dict[str, Any]:
    """An axis with a tick at each setting, and a range that does not move while the curves fill in."""
    ticks = np.unique(values)
    low, high = np.log10(ticks[[0, -1]]) if log else ticks[[0, -1]]
    room = 0.03 * (high - low)
    return axis(
        title,
        type="log" if log else "linear",
        tickvals=ticks,
        tickformat=".2~r" if log else ".3~r",
        range=[low - room, high + room],
    )


def power_chart(
    table: pd.DataFrame,
    along: str,
    x: dict[str, Any],
    colours: Colours,
    *,
    goal: float,
    height: int = 380,
) -> go.Figure:
    """A curve for each test in a table that has one setting for each value of `along`."""
    picture = figure(_curves(table, along, colours), x, _share_axis("Changes caught", 1), height=height)
    return _with_rule(picture, goal)


def published_chart(table: pd.DataFrame, x: dict[str, Any], colours: Colours) -> go.Figure:
    """Curves along the effect, with a ring at each figure in the column `published`."""
    rings = [
        _rings(
            rows["effect"],
            rows["published"],
            colours[test],
            hovertemplate=f"{text(test)}, published: %{{y:.0%}}<extra></extra>",
        )
        for test, rows in table.groupby("test", sort=False)
    ]
    key = _rings([None], [None], CHANCE, name="Slides", showlegend=True)
    return figure([*_curves(table, "effect", colours), *rings, key], x, _share_axis("Alarms", 1), height=320)


def false_alarm_chart(
    table: pd.DataFrame, along: str, x: dict[str, Any], colours: Colours, *, alpha: float, height: int = 380
) -> go.Figure:
    """The rows with no effect: a bar for each test, or a curve if there are several values of `along`."""
    if table[along].nunique() > 1:
        traces = _curves(table, along, colours)
    else:
        traces, x = [_bars(table, colours)], axis("")
    # Few heights, so that the axis seldom moves while the intervals shrink.
    top = next(top for top in (0.2, 0.5, 1) if top == 1 or not (table["high"] > top).any())
    y = _share_axis("False alarms", top)
    picture = figure(traces, x, y, height=height, showlegend=False, bargap=0.45)
    return _with_rule(picture, alpha)


def _share_axis(title: str, top: float) -> dict[str, Any]:
    return axis(
        title, range=[-0.03 * top, 1.04 * top], tickformat=".0%", dtick=top / (4 if top == 0.2 else 5)
    )


def _with_rule(picture: go.Figure, height: float) -> go.Figure:
    rule = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": height, "y1": height}
    place = {"xref": "paper", "x": 1, "xanchor": "left", "xshift": 9, "y": height}
    return picture.update_layout(
        shapes=[rule | {"line": {"color": CHANCE, "dash": "dash", "width": 1.5}}],
        annotations=[place | {"text": f"{height:.0%}", "showarrow": False}],
        margin_r=44,
    )


def _hover(rows: pd.DataFrame) -> Trace:
    return {"customdata": rows[["power", "low", "high", "runs"]].to_numpy(), "hovertemplate": HOVER}


def _curves(table: pd.DataFrame, along: str, colours: Colours) -> list[Trace]:
    bands, curves = [], []
    for test, rows in table.groupby("test", sort=False):
        rows, colour = rows[rows["runs"] > 0].sort_values(along), colours[test]
        x, edge = rows[along].to_numpy(), np.r_[rows["low"], rows["high"][::-1]]
        fill = {"fill": "toself", "fillcolor": faded(colour, 0.13), "legendgroup": test}
        bands.append(line(np.r_[x, x[::-1]], edge, colour, width=0, **fill))
        dots = {"mode": "lines+markers", "marker": {"size": 7}, "legendgroup": test}
        curves.append(line(x, rows["power"], colour, text(test), width=3, **dots, **_hover(rows)))
    return [*bands, *curves]


def _bars(table: pd.DataFrame, colours: Colours) -> Trace:
    share = table["power"].fillna(0)
    return {
        "type": "bar",
        "name": "",
        "x": [text(test) for test in table["test"]],
        "y": share,
        "marker": {"color": [colours[test] for test in table["test"]]},
        "error_y": {"array": table["high"] - share, "arrayminus": share - table["low"], "color": CHANCE},
        **_hover(table),
    }


def _rings(x: Any, y: Any, colour: str, **more: Any) -> Trace:
    marker = {"symbol": "circle-open", "size": 15, "color": colour, "line": {"width": 2}}
    return {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "marker": marker,
        "showlegend": False,
        **more,
    }
