"""Many series at a glance: when their changes fall, and a sketch of each."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gridscan_core.data import Stream
from gridscan_core.report.figures.style import CHANCE, DATA, FOUND, axis, bars, figure, short
from gridscan_core.report.verdicts.words import when

MOST_BARS = 60
SPARK_POINTS = 48  # as many as a table's cell can show
TICKS = 5


def timing_chart(table: pd.DataFrame, stream: Stream, *, height: int = 240) -> go.Figure:
    """How many of the series that were found have their strongest change at each time."""
    rows, found = len(stream.values), table.dropna(subset="index")
    width = -(-rows // MOST_BARS)
    starts, step = np.arange(0, rows, width), found["after"] - found["before"]
    labels = [short(when(stream.index[start])) for start in starts]
    is_level = found["aspect"].isin(["level", "slope"])
    kinds = {
        "Up": (FOUND, is_level & (step > 0)),
        "Down": (DATA, is_level & (step < 0)),
        "Another change": (CHANCE, ~(is_level & (step.abs() > 0))),
    }
    counts = {
        name: np.bincount(found["index"][chosen].to_numpy(int) // width, minlength=len(starts))
        for name, (_, chosen) in kinds.items()
    }
    hover = {"customdata": labels, "hovertemplate": "%{y} from %{customdata}"}
    traces = [
        bars(starts, counts[name], kinds[name][0], name, **hover) for name in kinds if counts[name].any()
    ]
    ticks = np.unique(np.linspace(0, len(starts) - 1, TICKS).round().astype(int))
    x = axis(
        short(stream.index.name or "row"),
        tickvals=starts[ticks],
        ticktext=[labels[k] for k in ticks],
        range=[-width, rows],
    )
    tallest = int(np.max(sum(counts.values())))
    y = axis("Series", rangemode="tozero", dtick=1 if tallest < TICKS else None)
    return figure(traces, x, y, height=height, barmode="stack", showlegend=True)


def sparklines(stream: Stream) -> list[list[float]]:
    """For each series, its means over a few dozen equal stretches, without those in which it has no value."""
    rows = len(stream.values)
    means = pd.DataFrame(stream.values).groupby(np.arange(rows) * min(SPARK_POINTS, rows) // rows).mean()
    return [column[~np.isnan(column)].tolist() for column in means.to_numpy().T]
