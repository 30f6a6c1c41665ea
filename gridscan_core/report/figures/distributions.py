"""Histograms: what chance gives against what the data gave, and one set of values against another."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gridscan_core.engine.calibrate import critical_value
from gridscan_core.report.figures.style import CHANCE, FOUND, Trace, axis, bars, faded, figure, line, short

Sample = tuple[str, str, np.ndarray]  # a name, a colour and the values

FINEST = 1e-12  # the narrowest range that is drawn, as a share of its values: 40 bins of 100 floats each


def chance_chart(result: Any, title: str, *, height: int = 320) -> go.Figure:
    """The statistic of a search against those of its resamples, and what its `alpha` needs."""
    needed = critical_value(result.null_distribution, result.alpha)
    return null_histogram(result.null_distribution, result.statistic, title, critical=needed, height=height)


def null_histogram(
    null: np.ndarray,
    observed: float,
    title: str,
    *,
    critical: float = np.inf,
    span: tuple[float, ...] = (),
    height: int = 320,
) -> go.Figure:
    """The resamples' statistics, the data's, and the `critical` value. The bins cover at least `span`."""
    covered = np.r_[null, span]
    ends = np.r_[covered.min(), covered.max(), observed, [critical] * bool(np.isfinite(critical))]
    bins = int(np.clip(120 * np.ptp(covered) / (np.ptp(ends) or 1), 3, 30))
    counts, edges = np.histogram(null, _edges(covered, bins))
    top, width = [0, max(1.1 * counts.max(), 4)], edges[1] - edges[0]
    traces = [bars(edges[:-1] + width / 2, counts, CHANCE, "By chance", width=0.92 * width)]
    if np.isfinite(critical):
        traces.append(line([critical] * 2, top, CHANCE, "Needed", dash="dot"))
    traces.append(line([observed] * 2, top, FOUND, "The data", width=3))
    margin = 0.03 * np.ptp(ends) + width / 2
    x = axis(title, range=[ends.min() - margin, ends.max() + margin])
    return figure(traces, x, axis("Resamples", range=top), height=height)


def law_chart(law: np.ndarray, observed: int, title: str) -> go.Figure:
    """The chance of each count, with those as low as the data's marked."""
    counts = np.flatnonzero(law > 1e-5 * law.max())
    low = counts <= observed
    traces = [
        bars(counts[~low], law[counts[~low]], CHANCE, "By chance"),
        bars(counts[low], law[counts[low]], faded(FOUND, 0.6), "As few or fewer" * bool(low.any())),
        line([observed] * 2, [0, 1.1 * law.max()], FOUND, "The data", width=3),
    ]
    ends = np.array([min(counts[0], observed), max(counts[-1], observed)])
    x = axis(title, range=ends + np.array([-1, 1]) * (0.6 + 0.02 * np.ptp(ends)))
    return figure(traces, x, "Probability", barmode="overlay")


def overlaid(samples: Sequence[Sample], title: str, *, height: int = 320) -> go.Figure:
    """Histograms on shared bins. Far outliers are counted in the end bins."""
    return figure(
        outlines(samples), title, axis("Share of values", tickformat=".0%", rangemode="tozero"), height=height
    )


def outlines(samples: Sequence[Sample]) -> list[Trace]:
    ends = np.array([np.quantile(values, [0.01, 0.99], method="nearest") for *_, values in samples])
    reach = np.ptp(ends) / 2 or np.inf
    reach = np.ceil(reach) if (ends == np.round(ends)).all() else reach  # so that whole numbers stay whole
    low, high = ends.min() - reach, ends.max() + reach
    clipped = [np.clip(values, low, high) for *_, values in samples]
    bins = int(np.clip(2 * np.sqrt(min(map(len, clipped))), 12, 40))
    edges = _edges(np.concatenate(clipped), bins)
    return [
        line(
            np.repeat(edges, 2),
            np.r_[0, np.repeat(np.histogram(values, edges)[0] / len(values), 2), 0],
            colour,
            name,
            fill="tozeroy",
            fillcolor=faded(colour, 0.22),
        )
        for (name, colour, _), values in zip(samples, clipped, strict=True)
    ]


def class_shares(
    samples: Sequence[Sample], classes: dict[int, str], title: str, *, height: int = 320
) -> go.Figure:
    names = [short(name) for name in classes.values()]
    traces = [
        bars(names, [np.mean(values == code) for code in classes], colour, name)
        for name, colour, values in samples
    ]
    return figure(
        traces, axis(title, type="category"), axis("Share of cells", tickformat=".0%"), height=height
    )


def rounding_margin(low: float, high: float) -> float:
    """How far to widen a range whose ends differ by rounding alone, as 0.3 and 0.1 + 0.2 do; else 0."""
    size = max(abs(low), abs(high))
    return size / 100 if 0 < high - low < FINEST * size else 0.0


def _edges(values: np.ndarray, bins: int) -> np.ndarray:
    """Whole numbers get whole bins; otherwise some bins would hold two of them and others none."""
    low, high = values.min(), values.max()
    if margin := rounding_margin(low, high):
        return low + margin * np.arange(-1.5, 2)
    if high - low < 1e9 and (values == np.round(values)).all():
        step = np.ceil((high - low + 1) / bins)
        return np.arange(low - 0.5, high + step, step)
    return np.histogram_bin_edges(values, bins)
