"""A monitor's replay: the stream above, and the evidence against its limit below, on the same times."""

from dataclasses import replace

import numpy as np
import plotly.graph_objects as go

from gridscan_core.monitor import Replay
from gridscan_core.report.figures.series import MOST_STRIPS, series_chart, thinned, time_axis, times
from gridscan_core.report.figures.style import CHANCE, DATA, FOUND, RIVAL, TRUTH, axis, faded, figure, line

MOST_ALARMS = 300  # that get a mark
MARGINS = {"l": 72, "r": 12, "b": 8}  # the same for both pictures, so that their times line up


def shown_columns(replay: Replay) -> list[int]:
    """As many columns as can be drawn, first those that raised alarms or died; in the user's order."""
    names = replay.stream.columns
    ranked = dict.fromkeys([*(alarm.variable for alarm in replay.alarms), *replay.dead, *names])
    return sorted(names.index(name) for name in list(ranked)[: MOST_STRIPS - 2])


def watched_chart(replay: Replay, columns: list[int], *, start: int | None = None) -> go.Figure:
    """The rows seen so far. `start` is the row of a known change."""
    stream, seen = replay.stream, len(replay.level)
    if seen < len(stream.values):  # the rest is there, unseen, to hold the axes still
        values = np.where(np.arange(len(stream.values))[:, None] < seen, stream.values, np.nan)
        others = [("", faded(DATA, 0), stream.values)]
        picture = series_chart(replace(stream, values=values), columns, others=others)
    else:
        picture = series_chart(stream, columns)
    picture.update_layout(
        height=max(200, 40 + 58 * len(columns)),
        showlegend=False,
        margin=MARGINS | {"t": 28},
        xaxis={"title": None, "showticklabels": False},
    )
    return _marked(picture, replay, start, labelled=True)


def evidence_chart(replay: Replay, *, start: int | None = None, height: int = 240) -> go.Figure:
    when = times(replay.stream)
    traces = []
    for name, colour, shares in (("Level", DATA, replay.level), ("Spread", RIVAL, replay.spread)):
        kept = replay.baseline + thinned(shares[replay.baseline :])
        traces.append(
            line(
                when[kept],
                shares[kept],
                colour,
                name,
                width=2 if len(when) <= 400 else 1.2,
                yhoverformat=".2f",
            )
        )
    traces.append(line(when[[replay.baseline, -1]], [1, 1], FOUND, "Limit", dash="dot", hoverinfo="skip"))
    rows = np.array([alarm.index for alarm in replay.alarms], int)
    rows = rows[:: len(rows) // MOST_ALARMS + 1]
    peaks = np.maximum(replay.level[rows], replay.spread[rows])
    traces.append(
        line(
            when[rows],
            peaks,
            FOUND,
            "Alarm",
            mode="markers",
            marker={"size": 11},
            cliponaxis=False,
            yhoverformat=".2f",
        )
    )
    top = max(1.25, 1.08 * peaks.max(initial=0))
    picture = figure(
        traces,
        time_axis(replay.stream) | {"range": when[[0, -1]]},
        axis("Evidence (the limit is 1)", range=[0, top], dtick=0.5 if top < 3 else None),
        height=height,
        margin=MARGINS | {"t": 32},
    )
    return _marked(picture, replay, start, labelled=False)


def _marked(picture: go.Figure, replay: Replay, start: int | None, *, labelled: bool) -> go.Figure:
    """Shade the baseline, and draw lines at the known change and at the first alarm after it."""
    when, upright = times(replay.stream), {"yref": "paper", "y0": 0, "y1": 1}
    at = when.astype("datetime64[us]").item if when.dtype.kind == "M" else when.item
    shade = {"fillcolor": faded(CHANCE, 0.16), "line_width": 0, "layer": "below"}
    picture.add_shape(type="rect", x0=at(0), x1=at(replay.baseline - 1), **upright, **shade)
    labels = [(0, "Baseline", CHANCE, "left")]
    if start is not None and start < len(replay.level):
        picture.add_shape(
            type="line", x0=at(start), x1=at(start), line={"color": TRUTH, "dash": "dash"}, **upright
        )
        labels.append((start, "Change", TRUTH, "right"))
    if alarm := replay.first_alarm(start or 0):
        picture.add_shape(type="line", x0=at(alarm.index), x1=at(alarm.index), line_color=FOUND, **upright)
        labels.append((alarm.index, "Alarm", FOUND, "left"))
    for row, label, colour, side in labels if labelled else ():
        font = {"color": colour, "size": 14}
        picture.add_annotation(
            x=at(row),
            y=1,
            yref="paper",
            yanchor="bottom",
            xanchor=side,
            text=label,
            font=font,
            showarrow=False,
        )
    return picture
