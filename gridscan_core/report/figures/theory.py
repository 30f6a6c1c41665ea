"""What the sources prove or simulate: the scan's risk, and how ESPM behaves with nothing to find."""

from itertools import cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gridscan_core.published.bridge import bridge_critical_value
from gridscan_core.report.figures.paths import PATH_AXES, level_line, path_bundle
from gridscan_core.report.figures.style import CHANCE, DATA, FOUND, RIVAL, SERIES, axis, figure, line

DOTS = {"mode": "lines+markers"}


def risk_chart(
    table: pd.DataFrame, *, over_log_n: bool = True, bounds: bool = True, height: int = 380
) -> go.Figure:
    """The table of `simulate_risk`: a curve for each lattice size, and its bound, cut off at 1."""
    column, traces = "size_over_log_n" if over_log_n else "min_size", []
    for (n, rows), colour in zip(table.groupby("n"), cycle(SERIES)):
        traces.append(line(rows[column], rows.risk, colour, f"{n} × {n} cells", width=2.5, **DOTS))
        if bounds:
            bound = (rows.false_alarm_bound + rows.miss_bound).clip(upper=1)
            name = "The paper's bound" if n == table.n.max() else ""
            traces.append(line(rows[column], bound, CHANCE, name, dash="dot"))
    x = "Cells in the smallest disk" + ", over log(side of the grid)" * over_log_n
    return figure(traces, x, axis("False alarms + misses", rangemode="tozero"), height=height)


def paths_chart(
    quiet: np.ndarray, changed: np.ndarray, alpha: float = 0.05, *, height: int = 380
) -> go.Figure:
    traces = [
        path_bundle(quiet, CHANCE, "No change"),
        path_bundle(changed, FOUND, "With a jump"),
        level_line(bridge_critical_value(alpha), quiet.shape[1], "The bridge's line", RIVAL),
    ]
    return figure(traces, *PATH_AXES, height=height)


def critical_values_chart(table: pd.DataFrame, *, height: int = 380) -> go.Figure:
    """The table of `espm_null_table`: what each level needs, against what the Brownian bridge says."""
    traces = []
    for ((n, alpha), rows), colour in zip(
        table.groupby(["n_rows", "alpha"]), cycle([FOUND, DATA, *SERIES[3:]])
    ):
        name = f"Needed for {alpha:.0%}" + f", {n} rows" * (table.n_rows.nunique() > 1)
        traces.append(line(rows.n_variables, rows.critical_value, colour, name, width=2.5, **DOTS))
        traces.append(
            line(
                rows.n_variables,
                rows.bridge_value,
                RIVAL,
                "The bridge's lines" * (len(traces) == 1),
                dash="dot",
            )
        )
    return figure(traces, _variables_axis(table), "Height of the path", height=height)


def triangles_chart(table: pd.DataFrame) -> go.Figure:
    rows = table.drop_duplicates(["n_rows", "n_variables"])
    trace = line(rows.n_variables, rows.triangles, DATA, hoverinfo="x+y", width=2.5, **DOTS)
    return figure(
        [trace], _variables_axis(table), axis("Triangles in three matchings", rangemode="tozero"), height=380
    )


def _variables_axis(table: pd.DataFrame) -> dict[str, object]:
    return axis("Variables", type="log", tickvals=table.n_variables.unique())
