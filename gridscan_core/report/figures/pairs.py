"""Subgraphs as pictures: in the space of the data, and as arcs over time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gridscan_core.checks import choice
from gridscan_core.published.prepared import PreparedStream
from gridscan_core.published.results import GraphResult
from gridscan_core.published.two_samples import TwoSampleResult
from gridscan_core.report.figures.distributions import overlaid
from gridscan_core.report.figures.style import (
    CHANCE,
    DATA,
    FOUND,
    RIVAL,
    TIME,
    Trace,
    axis,
    bundle,
    faded,
    figure,
    scale,
    short,
)
from gridscan_core.report.verdicts.words import when
from gridscan_core.scaling import principal_axes
from gridscan_core.subgraphs.structure import EnsembleStructure

MOST_EDGES = 4_000


@dataclass(frozen=True, eq=False)
class Plane:
    """The tested rows as points on a page."""

    data: PreparedStream
    points: np.ndarray  # (rows, 2)
    x: dict[str, Any]
    y: dict[str, Any]

    @classmethod
    def of(cls, data: PreparedStream, columns: tuple[int, int] | None = None) -> Plane:
        """Two of the user's `columns`; by default the only ones, or the first two principal components."""
        sample, values = data.sample, data.coordinates
        if not data.has_variables or (columns is None and values.shape[1] > 2):
            centred = values - values.mean(axis=0)
            points = np.pad(centred @ principal_axes(centred, 2)[1], ((0, 0), (0, 1)))[:, :2]
            return cls(data, points, axis("Direction of most variation"), axis("Second direction"))
        chosen = np.array(columns) if columns else np.sort(sample.columns)
        names = [axis(short(sample.stream.columns[j]) + ", filtered" * bool(data.unfiltered)) for j in chosen]
        if data.unfiltered:
            points = values[:, [sample.columns.tolist().index(j) for j in chosen]]
        else:
            points = sample.stream.values[np.ix_(data.rows, chosen)]
        if len(chosen) == 1:
            return cls(data, np.column_stack([data.rows, points]), row_axis(data), names[0])
        return cls(data, points, *names)

    @classmethod
    def named(cls, data: PreparedStream, names: Sequence[str]) -> Plane:
        """The plane of two tested variables. With any other number of `names`, the default one."""
        if len(names) != 2:
            return cls.of(data)
        first, second = (
            data.sample.stream.columns.index(choice("axes", n, data.sample.names)) for n in names
        )
        return cls.of(data, (first, second))

    def edges(self, pairs: np.ndarray, colour: str, name: str = "", **style: Any) -> Trace:
        ends = self.points[np.searchsorted(self.data.rows, pairs[:: len(pairs) // MOST_EDGES + 1])]
        # Full precision: a variable may vary little around a huge value.
        x, y = (
            np.pad(ends[..., k].astype(float), ((0, 0), (0, 1)), constant_values=np.nan).ravel()
            for k in (0, 1)
        )
        return bundle(ends[:0, :, 0], ends[:0, :, 1], colour, name, **style) | {"x": x, "y": y}

    def markers(self, among: Any, name: str = "", **marker: Any) -> Trace:
        index = self.data.sample.stream.index
        return {
            "type": "scatter",
            "mode": "markers",
            "x": self.points[among, 0],
            "y": self.points[among, 1],
            "text": [short(when(label)) for label in index[self.data.rows[among]]],
            "hoverinfo": "text",
            "name": name,
            "showlegend": bool(name),
            "marker": {"size": 8 if len(self.points) <= 400 else 5, **marker},
        }

    def by_time(self) -> Trace:
        rows = self.data.rows
        bar = {
            "tickvals": rows[[0, -1]],
            "ticktext": ["early", "late"],
            "thickness": 10,
            "len": 0.7,
            "outlinewidth": 0,
        }
        return self.markers(slice(None), color=rows, colorscale=scale(TIME), colorbar=bar)


def row_axis(data: PreparedStream) -> dict[str, Any]:
    """An axis of row numbers that shows the user's labels."""
    index = data.sample.stream.index
    shown = np.unique(np.linspace(data.rows[0], data.rows[-1], 5).round().astype(int))
    labels = [short(when(index[k]), 16) for k in shown]
    return axis(short(index.name or "row"), tickvals=shown, ticktext=labels, showgrid=False)


def level_edges(result: GraphResult, level: int) -> tuple[np.ndarray, np.ndarray]:
    """What the `level`-th matching, counted from 1, adds: whole edges, and half-edges."""
    edges, weights = result.subgraph.between(level - 1, level)
    return edges[weights >= 1], edges[weights == 0.5]


def pairs_chart(result: GraphResult, plane: Plane, level: int = 1, *, height: int = 400) -> go.Figure:
    whole, half = level_edges(result, level)
    traces = [plane.edges(whole, faded(FOUND, 0.75), "Matched pair", width=1.4)]
    if len(half):
        traces.append(plane.edges(half, RIVAL, "Half a pair", dash="dot", width=1.6))
    return figure([*traces, plane.by_time()], plane.x, plane.y, height=height, showlegend=True)


def arcs(pairs: np.ndarray, colour: str, name: str = "", **style: Any) -> Trace:
    """Half-ellipses, each as high as its two rows are far apart."""
    pairs, angles = pairs[:: len(pairs) // 1_000 + 1], np.linspace(0, np.pi, 25)
    middles, gaps = pairs.mean(axis=1, keepdims=True), np.abs(np.diff(pairs))
    return bundle(middles + gaps / 2 * np.cos(angles), gaps * np.sin(angles), colour, name, **style)


def arcs_chart(result: GraphResult, level: int = 1, *, height: int = 240) -> go.Figure:
    whole, half = level_edges(result, level)
    rows = result.data.rows
    traces = [arcs(whole, faded(FOUND, 0.55)), arcs(half, RIVAL, dash="dot"), time_dots(rows)]
    # No numbers: of a long stream only some rows are paired, and the heights would count just those.
    y = axis("Rows apart", range=[-0.04 * rows[-1], 1.02 * rows[-1]], showticklabels=False, showgrid=False)
    return figure(traces, row_axis(result.data), y, height=height, margin={"l": 8, "r": 8, "t": 8, "b": 8})


def time_dots(rows: np.ndarray) -> Trace:
    marker = {"color": rows, "colorscale": scale(TIME), "size": 6}
    return {
        "type": "scatter",
        "mode": "markers",
        "x": rows,
        "y": 0 * rows,
        "marker": marker,
        "showlegend": False,
        "hoverinfo": "skip",
    }


def groups_chart(result: TwoSampleResult, plane: Plane, *, height: int = 500) -> go.Figure:
    edges = result.subgraph.edges
    second = result.second[np.searchsorted(result.data.rows, edges)]
    crossing = second[:, 0] != second[:, 1]
    traces = [
        plane.edges(edges[~crossing], faded(CHANCE, 0.7), "Link within a group"),
        plane.edges(edges[crossing], FOUND, "Link between the groups", width=2),
        plane.markers(~result.second, short(result.names[0]), color=DATA),
        plane.markers(result.second, short(result.names[1]), color=RIVAL, symbol="diamond"),
    ]
    return figure(traces, plane.x, plane.y, height=height)


def cycles_chart(result: GraphResult, plane: Plane, structure: EnsembleStructure) -> go.Figure:
    """The first two matchings, which together close into even cycles, with the longest one picked out."""
    traces = [
        plane.edges(level_edges(result, 1)[0], FOUND, "First matching", width=1.6),
        plane.edges(level_edges(result, 2)[0], RIVAL, "Second", width=1.6),
        plane.markers(slice(None), color=DATA, size=5),
    ]
    if structure.cycles:
        longest = np.isin(result.data.rows, structure.cycles[0])
        traces.append(
            plane.markers(longest, "On the longest cycle", color=DATA, symbol="circle-open", size=11)
        )
    return figure(traces, plane.x, plane.y, height=420)


def distances_chart(result: TwoSampleResult) -> go.Figure:
    names = [f"Within {short(name)}" for name in result.names] + ["Between the groups"]
    samples = zip(names, (DATA, RIVAL, FOUND), result.distance_samples(), strict=True)
    return overlaid(list(samples), "Distance between two rows")
