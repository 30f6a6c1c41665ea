"""The evidence that the stream tests gather, beside what chance would give."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gridscan_core.engine.calibrate import critical_value
from gridscan_core.published.espm import EspmResult
from gridscan_core.published.jjs import JjsResult
from gridscan_core.published.scm import ScmResult
from gridscan_core.report.figures.pairs import row_axis
from gridscan_core.report.figures.style import (
    CHANCE,
    DATA,
    FOUND,
    RIVAL,
    Trace,
    axis,
    bars,
    bundle,
    faded,
    figure,
    line,
    short,
)

PATH_AXES = "Matchings added up", "Closeness in time"


def path_bundle(paths: np.ndarray, colour: str, name: str) -> Trace:
    """Paths from the origin, each drawn through at most about 100 points."""
    steps = np.unique(np.linspace(0, paths.shape[1], 101).round().astype(int))
    return bundle(steps[None], np.pad(paths, ((0, 0), (1, 0)))[:, steps], faded(colour, 0.3), name)


def path_line(path: np.ndarray, colour: str = FOUND, name: str = "The data") -> Trace:
    return line(np.arange(len(path) + 1), np.r_[0, path], colour, name, width=3)


def level_line(height: float, length: float, name: str = "Needed", colour: str = CHANCE) -> Trace:
    return line([0, length], [height] * 2, colour, name, dash="dot", width=2.5)


def path_chart(
    result: EspmResult,
    alpha: float = 0.05,
    *,
    level: int | None = None,
    beside: Sequence[tuple[str, np.ndarray]] = (),
    height: int = 400,
) -> go.Figure:
    """The ESPM path over those of resamples, with a dot after `level` matchings."""
    traces = [
        path_bundle(result.null_paths[:60], CHANCE, "By chance"),
        level_line(result.critical_value(alpha), len(result.path)),
        *(path_line(path, RIVAL, name) for name, path in beside),
        path_line(result.path),
    ]
    if level:
        dot = {
            "mode": "markers",
            "marker": {"size": 13, "color": FOUND, "line": {"color": "white", "width": 2}},
        }
        traces.append(line([level], [result.path[level - 1]], FOUND) | dot)
    return figure(traces, *PATH_AXES, height=height)


def crossings_chart(result: ScmResult, alpha: float = 0.05) -> go.Figure:
    boundary = result.boundary(alpha)
    traces = [
        line(result.splits, result.expected, CHANCE, "Expected"),
        line(
            result.splits,
            np.where(boundary < 0, np.nan, boundary),
            CHANCE,
            "Significant at or below",
            dash="dot",
        ),
        line(result.splits, result.counts, FOUND, "The data"),
    ]
    return figure(traces, row_axis(result.data), "Pairs that cross the split")


def hotelling_chart(result: JjsResult, alpha: float = 0.05) -> go.Figure:
    rows, needed = result.data.rows, critical_value(result.null_distribution, alpha)
    traces = [
        line(rows[[1, -1]], [needed] * 2, CHANCE, "Needed, for normal data", dash="dot"),
        line(rows[1:], result.profile, FOUND, "The data"),
    ]
    return figure(traces, row_axis(result.data), "Gap between the means (T²)")


def evidence_chart(table: pd.DataFrame, marked: pd.Series, names: tuple[str, str], alpha: float) -> go.Figure:
    """A bar for each `variable` of the table, as long as its `pvalue` is small."""
    table = table.sort_values("pvalue", kind="stable").head(20)[::-1]
    places, lengths, marked = (
        np.arange(len(table)),
        -np.log10(table.pvalue.to_numpy()),
        marked[table.index].to_numpy(),
    )
    traces = [
        bars(
            lengths[among],
            places[among],
            colour,
            name * bool(among.any()),
            orientation="h",
            width=0.7,
            hoverinfo="skip",
        )
        for among, colour, name in ((marked, FOUND, names[0]), (~marked, DATA, names[1]))
    ]
    traces.append(line([-np.log10(alpha)] * 2, [-0.5, len(table) - 0.5], CHANCE, "Needed", dash="dot"))
    x = axis(
        "p-value (longer is stronger)",
        tickvals=[0, 1, 2, 3, 4],
        ticktext=["1", "0.1", "0.01", "0.001", "0.0001"],
        rangemode="tozero",
    )
    y = axis("", tickvals=places, ticktext=[short(name) for name in table.variable], showgrid=False)
    return figure(traces, x, y, height=130 + 28 * len(table), barmode="overlay")


def trends_chart(table: pd.DataFrame, alpha: float) -> go.Figure:
    """Spearman's correlation with time, for the twenty variables in which it is largest."""
    table = table.sort_values("correlation", key=np.abs).tail(20)
    places, strong = np.arange(len(table)), (table.pvalue <= alpha).to_numpy()
    traces = [
        bars(
            table.correlation[among],
            places[among],
            colour,
            name * bool(among.any()),
            orientation="h",
            width=0.7,
            hoverinfo="x",
        )
        for among, colour, name in ((strong, FOUND, "Significant"), (~strong, DATA, "Could be chance"))
    ]
    y = axis("", tickvals=places, ticktext=[short(name) for name in table.variable], showgrid=False)
    x = axis("Rank correlation with time", range=[-1, 1], zeroline=True)
    return figure(traces, x, y, height=130 + 28 * len(table), barmode="overlay", showlegend=True)
