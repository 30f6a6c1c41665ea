"""Pictures that only the lessons use."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gridscan_core.lessons import Searching
from gridscan_core.published.espm import EspmResult
from gridscan_core.report.figures.distributions import outlines
from gridscan_core.report.figures.pairs import arcs, level_edges, time_dots
from gridscan_core.report.figures.paths import PATH_AXES, level_line, path_bundle, path_line
from gridscan_core.report.figures.style import (
    CHANCE,
    DATA,
    FOUND,
    RIVAL,
    Trace,
    axis,
    bars,
    faded,
    figure,
    line,
)
from gridscan_core.scores.witness import witness

WITNESS_BANDWIDTH = 0.5  # narrow enough to tell two humps from one


def searching_chart(result: Searching) -> go.Figure:
    traces = outlines(
        [("A disk chosen beforehand", RIVAL, result.fixed), ("The best disk", FOUND, result.best)]
    )
    top = 1.05 * max(trace["y"].max() for trace in traces)
    traces.append(line([result.naive_line] * 2, [0, top], CHANCE, "5% line for one disk", dash="dot"))
    return figure(traces, "Mean of the disk", axis("Share of noise grids", tickformat=".0%"), height=350)


def witness_chart(inside: np.ndarray, outside: np.ndarray) -> go.Figure:
    """The two histograms, over the function that tells them apart best."""
    traces = outlines([("Outside", DATA, outside), ("Inside", FOUND, inside)])
    grid, heights = witness(inside, outside, bandwidth=WITNESS_BANDWIDTH)
    traces.append(line(grid, heights, RIVAL, "Witness", width=3, yaxis="y2"))
    x = axis("Value", range=[-3, 3], anchor="y2")
    lower = axis("Witness", domain=[0, 0.36], range=[-0.45, 0.45], zeroline=True)
    return figure(traces, x, axis("Share", domain=[0.44, 1], tickformat=".0%"), height=340, yaxis2=lower)


def sizes_chart(needed: pd.Series) -> go.Figure:
    labels = [f"{side} × {side}" for side in needed.index]
    trace = line(
        needed.index, needed, FOUND, width=3, hoverinfo="y", mode="lines+markers", marker={"size": 11}
    )
    x = axis(
        "Grid (each has four times the cells of the last)", type="log", tickvals=needed.index, ticktext=labels
    )
    return figure(
        [trace], x, axis("Cells that the disk needs", range=[0, max(100, 1.1 * needed.max())]), height=350
    )


def ensemble_film(result: EspmResult) -> go.Figure:
    """Matchings appear one after another while the path draws itself. The browser plays it."""
    levels, right = len(result.path), {"xaxis": "x2", "yaxis": "y2"}

    def moving(level: int) -> list[Trace]:
        return [arcs(level_edges(result, level)[0], FOUND, width=1.6), path_line(result.path[:level]) | right]

    still = [
        time_dots(result.data.rows),
        path_bundle(result.null_paths[:40], CHANCE, "By chance") | right,
        level_line(result.critical_value(), levels) | right,
    ]
    heights = np.r_[result.path, result.null_paths[:40].ravel(), result.critical_value()]
    film = figure(
        [*still, *moving(1)],
        axis("Time", domain=[0, 0.46], showgrid=False),
        axis("Rows apart", range=[-2, len(result.data)]),
        height=350,
        xaxis2=axis(PATH_AXES[0], domain=[0.56, 1], range=[0, levels], anchor="y2"),
        yaxis2=axis(PATH_AXES[1], range=[heights.min() - 0.1, heights.max() + 0.2], anchor="x2"),
        **_player(levels),
    )
    film.frames = [{"name": str(k), "data": moving(k), "traces": [3, 4]} for k in range(1, levels + 1)]
    return film.update_layout(legend={"x": 1, "xanchor": "right"})


def _player(levels: int) -> dict[str, Any]:
    def show(frames: list[str], milliseconds: int) -> dict[str, Any]:
        timing = {
            "frame": {"duration": milliseconds, "redraw": False},
            "transition": {"duration": 0},
            "mode": "immediate",
        }
        return {"method": "animate", "args": [frames, timing]}

    names, below = [str(k) for k in range(1, levels + 1)], {"y": -0.26, "yanchor": "top", "xanchor": "left"}
    button = {"label": "▶ Play", **show(names, 260)}
    look = {"bgcolor": "#dbe9f6", "font": {"color": "#1b2430", "size": 15}, "showactive": False}
    steps = [{"label": name, **show([name], 0)} for name in names]
    return {
        "updatemenus": [{"type": "buttons", "buttons": [button], "x": 0, **below, **look}],
        "sliders": [
            {
                "steps": steps,
                "x": 0.2,
                "len": 0.8,
                "currentvalue": {"visible": False},
                "bgcolor": FOUND,
                **below,
            }
        ],
    }


def alarms_chart(labels: list[str], rates: dict[str, Any], promised: float, title: str) -> go.Figure:
    """False-alarm rates, ours in orange and the rival's in purple, against the rate that both promise."""
    traces = [
        bars(
            np.arange(len(labels)),
            rate,
            colour,
            name,
            texttemplate="%{y:.1%}",
            textposition="inside",
            insidetextanchor="start",
            textfont={"color": "white"},
            cliponaxis=False,
        )
        for (name, rate), colour in zip(rates.items(), (RIVAL, faded(FOUND, 0.9)), strict=False)
    ]
    traces.append(line([-0.5, len(labels) - 0.5], [promised] * 2, CHANCE, "Promised", dash="dot", width=2.5))
    x = axis(title, tickvals=np.arange(len(labels)), ticktext=labels)
    return figure(traces, x, axis("False alarms", tickformat=".1~%"), height=250)
