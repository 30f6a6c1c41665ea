"""Groups side by side: their distributions, and their differences with intervals."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from gridscan_core.analyses.groups import GroupsResult
from gridscan_core.report.figures.style import (
    CHANCE,
    DATA,
    FOUND,
    RIVAL,
    Trace,
    axis,
    faded,
    figure,
    line,
    short,
)
from gridscan_core.scaling import thinned

COLOURS = [DATA, RIVAL, "#e6b000", "#56b4e9", "#8f6fd0", "#2aa6a0"]  # none is the orange of a finding
MOST_DOTS = 200  # of a group; more would hide the box
MOST_INTERVALS = 28  # the pairs of eight groups
GOLDEN = (5**0.5 - 1) / 2  # its multiples scatter dots evenly, and alike each time
ROW = 44  # pixels for a group, where there are few
AXIS = 62  # pixels under a panel


def distributions_chart(result: GroupsResult, variables: Sequence[str]) -> go.Figure:
    """A panel for each variable, with a box and dots for each group."""
    data, count = result.data, len(result.groups)
    panel = max(min(ROW, 130 * (3 - min(len(variables), 2)) // count), 22) * count + 12
    height = len(variables) * (panel + AXIS)
    names = [short(name, 18) for name in result.groups]
    traces, layout = [], {}
    for k, variable in enumerate(variables):
        suffix, top = str(k + 1) * bool(k), 1 - k * (panel + AXIS) / (height - AXIS)
        for group in range(count):
            sample = data.sample(group, data.variables.index(variable))
            parts = _box_and_dots(sample, group, COLOURS[group % len(COLOURS)]) if len(sample) else []
            traces += [part | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for part in parts]
        layout[f"xaxis{suffix}"] = axis(short(variable, 40), anchor=f"y{suffix}", showgrid=True)
        layout[f"yaxis{suffix}"] = _rows_axis(names) | {
            "domain": [max(top - panel / (height - AXIS), 0), top],
            "anchor": f"x{suffix}",
        }
    return figure(traces, height=height + 8, margin={"l": 8, "r": 8, "t": 8, "b": AXIS}, **layout)


def _rows_axis(names: list[str]) -> dict:
    rows = list(range(len(names)))
    return axis("", tickvals=rows, ticktext=names, range=[len(names) - 0.4, -0.6], showgrid=False)


def _box_and_dots(sample: np.ndarray, row: int, colour: str) -> list[Trace]:
    """The box is given as its five numbers, so that the figure of a million rows is small."""
    quantiles = np.quantile(sample, [0.05, 0.25, 0.5, 0.75, 0.95])[:, None]
    box = dict(zip(("lowerfence", "q1", "median", "q3", "upperfence"), quantiles, strict=True))
    dots = thinned(sample, MOST_DOTS)
    shared = {"showlegend": False, "hoverinfo": "x"}
    return [
        {
            "type": "scatter",
            "mode": "markers",
            "x": dots,
            "y": row + 0.5 * (GOLDEN * np.arange(len(dots)) % 1 - 0.5),
            "marker": {"color": faded(colour, 0.75 if len(dots) < 50 else 0.4), "size": 5},
            **shared,
        },
        {
            "type": "box",
            "orientation": "h",
            "y": [row],
            "width": 0.7,
            "line": {"color": colour, "width": 2},
            "fillcolor": faded(colour, 0.15),
            **box,
            **shared,
        },
    ]


def intervals_chart(result: GroupsResult, variable: str) -> go.Figure:
    """The difference in one variable's level between each two groups, the strongest at the top."""
    rows = [
        (pair, each)
        for pair in result.pairs
        for each in pair.contrasts
        if each.aspect == "level" and each.variables == (variable,)
    ]
    rows = sorted(rows, key=lambda row: -abs(row[1].z))[:MOST_INTERVALS]
    traces = [line([0, 0], [-1, len(rows)], CHANCE, width=1, dash="dot")]
    for is_found, colour, name in ((True, FOUND, "Differs"), (False, CHANCE, "Could be chance")):
        own = {k: each for k, (_, each) in enumerate(rows) if each.significant == is_found}
        reach = [each.interval[1] - each.difference for each in own.values()]
        bar = {"array": reach, "color": colour, "thickness": 2, "width": 0}
        differences = [each.difference for each in own.values()]
        dots: Trace = {"mode": "markers", "marker": {"color": colour, "size": 9}, "hoverinfo": "x"}
        traces += [line(differences, list(own), colour, name, error_x=bar, **dots)] * bool(own)
    names = [f"{short(pair.second, 14)} − {short(pair.first, 14)}" for pair, _ in rows]
    title = f"Difference in {short(variable)}"
    return figure(traces, title, _rows_axis(names), height=130 + 26 * len(rows), showlegend=True)
