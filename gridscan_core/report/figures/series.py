"""A stream over time, one strip for each variable, with its changes marked."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gridscan_core.analyses.series import ChangesResult
from gridscan_core.analyses.series.patterns import Removal
from gridscan_core.checks import choice
from gridscan_core.data import Stream
from gridscan_core.report.figures.style import (
    CHANCE,
    DATA,
    FOUND,
    RIVAL,
    TRUTH,
    Trace,
    axis,
    faded,
    figure,
    line,
    short,
)
from gridscan_core.report.verdicts import words

MOST_STRIPS = 6
FITTED = "Fitted level"
CROWDED = 20  # changes, from which their lines are drawn thin
LAYERS = ("data", "expected", "adjusted")
MOST_POINTS = 2_000  # of one line; a longer one keeps the extremes of each stretch


def times(stream: Stream) -> np.ndarray:
    """Where each row goes on the time axis: at its time if times are in order, and else at its number."""
    index = stream.index
    if not _is_timed(index):
        return np.arange(len(index))
    return (index.tz_localize(None) if isinstance(index, pd.DatetimeIndex) else index).to_numpy()


def time_axis(stream: Stream) -> dict[str, Any]:
    index = stream.index
    zone = f" ({index.tz})" if getattr(index, "tz", None) else ""  # the times are on that zone's clock
    settings = axis(short(index.name or "row") + zone, showgrid=False, exponentformat="none")
    if not _is_timed(index):
        shown = np.unique(np.linspace(0, len(index) - 1, 7).astype(int))
        settings |= {"tickvals": shown, "ticktext": [short(words.when(index[k]), 19) for k in shown]}
    return settings


def _is_timed(index: pd.Index) -> bool:
    return index.dtype.kind in "iufM" and index.is_monotonic_increasing


def telling_columns(found: ChangesResult) -> list[int]:
    """As many columns as can be drawn, those that changed first; in the user's order."""
    stream = found.data.sample.stream
    named = [name for change in found.changes for each in change.differences for name in each.variables]
    ranked = [*map(stream.columns.index, named), *np.sort(found.data.sample.columns).tolist()]
    return sorted(list(dict.fromkeys(ranked))[:MOST_STRIPS])


def series_chart(
    stream: Stream,
    columns: Sequence[int],
    *,
    found: ChangesResult | None = None,
    planted: int | None = None,
    others: Sequence[tuple[str, str, np.ndarray]] = (),
    behind: bool = False,
    height: int | None = None,
) -> go.Figure:
    """`others` are more lines on the same axes: each a name, a colour, and values like the stream's.

    They lie over the data, or `behind` them, for lines that would otherwise hide the data.
    """
    when, strips = times(stream), len(columns)
    layers = [("Data" if others else "", DATA, stream.values), *others]
    if behind:
        layers.reverse()
    if found and found.story and any(each.aspect == "level" for each in found.changes):
        layers.append((FITTED, FOUND, found.story.level))
    traces, axes, notes = [], {}, []
    for k, column in enumerate(columns):
        top, y_id = 1 - k / strips, f"y{k + 2}"
        axes[f"yaxis{k + 2}"] = axis(
            "",
            domain=[top - 1 / strips + 1e-9, top - 0.22 / strips * (strips > 1)],
            nticks=4 if strips > 1 else 7,
        )
        if strips == 1:
            axes["yaxis2"] |= axis(short(stream.columns[column]))
        else:
            place = {
                "xref": "paper",
                "yref": "paper",
                "x": 0,
                "y": top,
                "xanchor": "left",
                "yanchor": "top",
                "yshift": 4,
            }
            notes.append(
                {"text": short(stream.columns[column], 48), "showarrow": False, "font": {"size": 12}, **place}
            )
        for name, colour, values in layers:
            if column < values.shape[1] and len(values) == len(when):
                style = {"yaxis": y_id, "hoverinfo": "x+y", "legendgroup": name}
                traces += gappy_line(
                    when, values[:, column], colour, name, width=2.6 if name == FITTED else 1.4, **style
                )
        traces += _spike_marks(found, stream, column, yaxis=y_id) if found else []
    named: set[str] = set()
    for trace in traces:  # each name is in the legend once
        trace["showlegend"] = bool(trace["name"]) and trace["name"] not in named
        named.add(trace["name"])
    marks = _found_marks(found, when) if found else []
    if planted is not None:
        marks.append(
            line(when[[planted] * 2], [0, 1], TRUTH, "Planted", width=2.5, dash="dash", hoverinfo="x+name")
        )
    return figure(
        [*marks, *traces],
        time_axis(stream) | {"range": when[[0, -1]], "anchor": "free", "position": 0},
        {"range": [0, 1], "visible": False, "fixedrange": True},
        height=height or min(260 + 50 * strips, 500),
        annotations=notes,
        showlegend=True,
        plot_bgcolor="rgba(0, 0, 0, 0)",
        **axes,
    )


def story_chart(
    found: ChangesResult, layer: str = "data", *, planted: int | None = None, pinned: Stream | None = None
) -> go.Figure:
    """The fitted story over the data.

    The `layer` "expected" adds the cycles and known causes as fitted, and "adjusted" takes them out.
    """
    stream, story = found.data.sample.stream, found.story
    others = [("Pinned", RIVAL, pinned.values)] if pinned else []
    if choice("layer", layer, LAYERS) == "adjusted" and story:
        stream = replace(stream, values=story.adjusted)
    if layer == "expected" and story:
        others.append(("Expected", CHANCE, story.expected))
    columns = telling_columns(found)
    return series_chart(
        stream, columns, found=found, planted=planted, others=others, behind=layer != "expected"
    )


def removal_chart(removal: Removal, columns: Sequence[int]) -> go.Figure:
    """The stream as it was, with the trend or cycle that was taken out laid over it."""
    before = replace(removal.stream, values=removal.stream.values + removal.removed)
    pattern = removal.removed + np.ma.masked_invalid(before.values).mean(axis=0).filled(0)
    return series_chart(before, columns, others=[("Removed", RIVAL, pattern)])


def gappy_line(when: np.ndarray, column: np.ndarray, colour: str, name: str, **style: Any) -> list[Trace]:
    """A line that breaks at each gap, and dots for the values between two gaps, which no line would show."""
    kept = thinned(column)
    when, column = when[kept], column[kept]
    gaps = np.pad(np.isnan(column), 1, constant_values=True)
    alone = gaps[:-2] & ~gaps[1:-1] & gaps[2:]
    traces = [line(when, column, colour, name, **style)]
    if alone.any():
        marker = {"color": colour, "size": 5}
        traces.append(line(when[alone], column[alone], colour, mode="markers", marker=marker, **style))
    return traces


def thinned(column: np.ndarray) -> np.ndarray:
    """The rows to draw: all, or the lowest and highest of each stretch, so that no spike is lost."""
    if len(column) <= MOST_POINTS:
        return np.arange(len(column))
    width = -(-2 * len(column) // MOST_POINTS)
    stretches = np.pad(column, (0, -len(column) % width), constant_values=np.nan).reshape(-1, width)
    gaps, starts = np.isnan(stretches), np.arange(0, len(column), width)
    lowest, highest = (
        np.where(gaps, np.inf, stretches).argmin(axis=1),
        np.where(gaps, -np.inf, stretches).argmax(axis=1),
    )
    return np.union1d(starts + lowest, starts + highest)


def _spans(
    when: np.ndarray, rows: list[Sequence[int]], heights: Sequence[float]
) -> tuple[list[Any], list[Any]]:
    """Many outlines as one trace: browsers are slow with hundreds."""
    places = when.astype("datetime64[us]") if when.dtype.kind == "M" else when
    return [x for each in rows for x in (*places[list(each)].tolist(), None)], [*heights, None] * len(rows)


def _found_marks(found: ChangesResult, when: np.ndarray) -> list[Trace]:
    if not found.changes:
        return [
            line(when[[found.best.index] * 2], [0, 1], FOUND, "Best candidate (not a finding)", dash="dot")
        ]

    def band(name: str, spans: list[tuple[int, int]], opacity: float) -> Trace:
        x, y = _spans(when, [(low, high, high, low) for low, high in spans], [0, 0, 1, 1])
        fill = faded(FOUND, opacity)
        return line(x, y, fill, name, width=2, fill="toself", fillcolor=fill, hoverinfo="skip")

    # A slope from the first row has no place to mark.
    lasting = [each for each in found.changes if each.end is None and each.index > found.data.rows[0]]
    incidents = [(each.index, each.end) for each in found.changes if each.end is not None]
    marks = [band("Incident", incidents, 0.28)] if incidents else []
    if lasting:
        x, y = _spans(when, [[each.index] * 2 for each in lasting], [0, 1])
        marks.append(
            line(x, y, FOUND, "Change", width=1.5 if len(lasting) < CROWDED else 0.5, hoverinfo="x+name")
        )
        marks.append(band("95% interval", [each.interval for each in lasting], 0.11))
    return marks


def _spike_marks(found: ChangesResult, stream: Stream, column: int, **style: Any) -> list[Trace]:
    rows = [each.index for each in found.spikes if each.variable == stream.columns[column]]
    marker = {"color": FOUND, "size": 11, "symbol": "circle-open", "line": {"width": 2}}
    marks = line(
        times(stream)[rows], stream.values[rows, column], FOUND, "Spike", mode="markers", marker=marker
    )
    return [marks | {"legendgroup": "Spike", **style}] if rows else []
