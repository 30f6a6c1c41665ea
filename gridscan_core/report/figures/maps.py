"""Places on plain ground, with clusters drawn on them, and a cluster's course in time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gridscan_core.analyses.maps.result import Cluster, MapResult
from gridscan_core.ground import Ground
from gridscan_core.nulls.maps.outcomes import Outcomes
from gridscan_core.places import Places
from gridscan_core.report.figures import distributions
from gridscan_core.report.figures.style import (
    CHANCE,
    DATA,
    FOUND,
    TRUTH,
    Trace,
    axis,
    bars,
    figure,
    line,
    scale,
    short,
    text,
)
from gridscan_core.report.verdicts.words import when
from gridscan_core.simulate.maps import nearest

LOW_TO_HIGH = ["#1f66ac", "#8fbfe0", "#dcdcdc", "#e58c96", "#b2123a"]  # leaves orange for what was found
WIDEST_RATIO = 3  # of observed to expected, either way; beyond it the colour stays the same
MOST_AS_SHAPES = 3_000  # places; more are drawn by the graphics card
MOST_SIZE, LEAST_SIZE, INK = 32, 4, 170  # pixels across a place; the usual one has INK / √places
FRAME = (150, 90)  # about the pixels, across and down, that axes, legend and colour bar take
WIDE, WIDE_FRAME = 0.6, (65, 140)  # a map that is flatter than this has its colour bar below
EDGE = "rgba(110, 116, 124, 0.8)"

PlantedCluster = tuple[int, int]  # the position of its centre among the places, and its size


def cluster_map(
    scan: MapResult,
    shown: Cluster | None = None,
    planted: Sequence[PlantedCluster] = (),
    *,
    height: int = 560,
) -> go.Figure:
    """The places coloured by observed over expected, during the period of the cluster that is `shown`."""
    places, clusters = scan.places, scan.shown
    run = slice(*shown.run) if shown else slice(None)
    observed, people, expected = (
        part[:, run].sum(axis=1)
        for part in (places.total(places.outcome), places.total(places.population), scan.expected)
    )
    colours, hovers = (
        _values(places, observed, people) if places.model == "values" else _ratios(observed, expected)
    )
    members = np.concatenate([np.zeros(0, int), *(cluster.indices for cluster in clusters)])
    rings = [*found_rings(scan), *(planted_ring(places, *each) for each in planted)]
    labels = [_label(cluster, str(k)) for k, cluster in enumerate(clusters, 1) if len(clusters) > 1]
    return _map(places, [_dots(places, colours, hovers, members), *rings], height, labels)


def rates_map(places: Places, rings: Sequence[Trace] = (), *, height: int = 560) -> go.Figure:
    """The places coloured by observed over expected, before any scan."""
    outcomes = Outcomes.of(places, trend=False)
    colours, hovers = _ratios(outcomes.observed[0].sum(axis=1), outcomes.expected.sum(axis=1))
    return _map(places, [_dots(places, colours, hovers, np.zeros(0, int)), *rings], height)


def counts_map(places: Places, rings: Sequence[Trace] = (), *, height: int = 560) -> go.Figure:
    """The places coloured by their cases alone, as a map that misleads has them."""
    cases = places.total(places.outcome).sum(axis=1)
    colours = {
        "color": cases,
        "colorscale": scale(LOW_TO_HIGH[2:]),
        "cmin": 0,
        "cmax": np.quantile(cases, 0.97),
    }
    colours |= {"colorbar": _bar("Cases")}
    hovers = [f"{count:,.0f} cases" for count in cases]
    return _map(places, [_dots(places, colours, hovers, np.zeros(0, int)), *rings], height)


def found_rings(scan: MapResult) -> list[Trace]:
    name, dash = ("Cluster", "solid") if scan.regions else ("Best candidate (not a finding)", "dot")
    if scan.uneven:
        name, dash = "By the published scan only", "dash"
    return [_ring(cluster.outline, FOUND, name * (k == 0), dash) for k, cluster in enumerate(scan.shown)]


def planted_ring(places: Places, center: int, size: int) -> Trace:
    ground = Ground(places.x, places.y, places.degrees)
    radius = ground.reach(center, 1, 0)[nearest(ground, center, size)].max()
    outline = ground.outline(center, radius, 1, 0)
    marks = {"mode": "markers", "marker": {"symbol": "x", "size": 12, "color": TRUTH}} if not radius else {}
    return _ring(outline, TRUTH, "Planted", "dash") | marks


def _ring(outline: np.ndarray, colour: str, name: str, dash: str) -> Trace:
    return line(outline[:, 0], outline[:, 1], colour, name, width=3, dash=dash, hoverinfo="skip")


def _ratios(observed: np.ndarray, expected: np.ndarray) -> tuple[dict[str, Any], list[str]]:
    ratios = np.divide(observed, expected, out=np.ones(len(observed)), where=expected > 0)
    ticks = {"⅓": 1 / 3, "½": 0.5, "1": 1, "2": 2, "3": 3}
    colours = {
        "color": np.log(ratios.clip(1 / WIDEST_RATIO, WIDEST_RATIO)),
        "colorscale": scale(LOW_TO_HIGH),
        "cmin": -np.log(WIDEST_RATIO),
        "cmax": np.log(WIDEST_RATIO),
        "colorbar": _bar("Observed ÷ expected", tickvals=np.log([*ticks.values()]), ticktext=[*ticks]),
    }
    return colours, [f"{o:,.0f} observed, {e:,.1f} expected" for o, e in zip(observed, expected, strict=True)]


def _values(places: Places, sums: np.ndarray, counts: np.ndarray) -> tuple[dict[str, Any], list[str]]:
    """The scale's grey is the median. A place with no value in the period is grey too."""
    low, middle, high = np.quantile(places.outcome, [0.02, 0.5, 0.98])
    means = np.divide(sums, counts, out=np.full(len(sums), middle), where=counts > 0)
    split = float(np.clip((middle - low) / (high - low), 0.05, 0.95)) if high > low else 0.5
    stops = [0, split / 2, split, (1 + split) / 2, 1]
    colours = {
        "color": means,
        "colorscale": list(zip(stops, LOW_TO_HIGH, strict=True)),
        "colorbar": _bar(short(places.columns["outcome"])),
        **({"cmin": low, "cmax": high} if high > low else {}),
    }
    return colours, [
        f"{mean:.5g}" if count else "no value" for mean, count in zip(means, counts, strict=True)
    ]


def is_wide(picture: go.Figure) -> bool:
    return bool(picture.layout.meta["tallness"] < WIDE)


def _bar(title: str, **more: Any) -> dict[str, Any]:
    return {"title": {"text": title, "side": "right"}, "thickness": 14, "outlinewidth": 0, **more}


def _dots(places: Places, colours: dict[str, Any], hovers: list[str], members: np.ndarray) -> Trace:
    """Areas go by population. Small places lie on top, and a click gives a place's position."""
    people = np.bincount(places.place, places.population, len(places))
    usual = min(INK / np.sqrt(len(places)), MOST_SIZE / 2)
    sizes = (usual * np.sqrt(people / people.mean())).clip(LEAST_SIZE, MOST_SIZE)
    order = np.argsort(-people, kind="stable")
    is_member = np.isin(order, members)
    titles = [f"<b>{text(name)}</b><br>" for name in places.names] if places.names else [""] * len(places)
    edge = {
        "color": is_member.astype(int),
        "colorscale": scale([EDGE, FOUND]),
        "cmin": 0,
        "cmax": 1,
        "width": np.where(is_member, np.minimum(sizes[order] / 4, 2.5), 0.6),
    }
    return {
        "type": "scatter" if len(places) <= MOST_AS_SHAPES else "scattergl",
        "mode": "markers",
        "x": places.x[order],
        "y": places.y[order],
        "customdata": order.tolist(),
        "text": [titles[k] + hovers[k] for k in order],
        "hoverinfo": "text",
        "showlegend": False,
        "marker": colours
        | {"color": colours["color"][order], "size": sizes[order], "opacity": 0.95, "line": edge},
        "unselected": {"marker": {"opacity": 0.95}},
    }


def _label(cluster: Cluster, label: str) -> dict[str, Any]:
    x, y = cluster.outline[cluster.outline[:, 1].argmax()]
    look = {"bgcolor": FOUND, "font": {"color": "white"}, "showarrow": False, "yanchor": "bottom"}
    return {"text": label, "x": x, "y": y, "yshift": 3 if cluster.radius else 10, **look}


def _map(
    places: Places, traces: list[Trace], height: int, labels: Sequence[dict[str, Any]] = ()
) -> go.Figure:
    """The frame holds the places, and as much of the outlines as lies near them."""
    stretch = 1 / max(np.cos(np.radians(np.median(places.y))), 0.2) if places.degrees else 1.0
    side = max(np.ptp(places.x), np.ptp(places.y) * stretch)
    ranges = []
    for name, along, unit in (("x", places.x, side), ("y", places.y, side / stretch)):
        drawn = np.concatenate([trace[name] for trace in traces]).clip(
            along.min() - unit / 8, along.max() + unit / 8
        )
        ranges.append([drawn.min() - unit / 25, drawn.max() + unit / 25])
    x, y = (
        axis(
            short(places.columns[name]),
            range=ends,
            constrain="domain",
            showgrid=False,
            showline=True,
            ticks="outside",
        )
        for name, ends in zip("xy", ranges, strict=True)
    )
    tallness = float(np.ptp(ranges[1]) * stretch / np.ptp(ranges[0]))
    if tallness < WIDE:  # the colour bar goes below, where it takes nothing from the map's width
        bar = traces[0]["marker"]["colorbar"]
        bar |= {
            "orientation": "h",
            "yref": "container",
            "y": 0,
            "yanchor": "bottom",
            "thickness": 10,
            "len": 0.95,
        }
    return figure(
        traces,
        x,
        y | {"scaleanchor": "x", "scaleratio": stretch},
        height=int(min(height, 200 + 1000 * tallness)),
        annotations=labels,
        showlegend=len(traces) > 1,
        hovermode="closest",
        meta={
            "tallness": max(tallness, 1 / 8),
            "frame": WIDE_FRAME if tallness < WIDE else FRAME,
        },  # so that a page can fit its height to its width
    )


def timeline(scan: MapResult, cluster: Cluster, *, height: int = 300) -> go.Figure:
    """What the cluster's places had in each period against what was expected, with its own periods marked."""
    places, held = scan.places, np.isin(np.arange(len(scan.places)), cluster.indices)
    periods = pd.Index(places.periods)
    at = periods if periods.dtype.kind in "Mif" else pd.Index([text(when(label)) for label in periods])
    sums, counts = places.total(places.outcome), places.total(places.population)
    during = np.isin(np.arange(len(periods)), range(*cluster.run))
    if places.model == "values":
        inside, outside = (
            sums[part].sum(axis=0) / np.where(counts[part].any(axis=0), counts[part].sum(axis=0), np.nan)
            for part in (held, ~held)
        )
        traces = [
            line(at, outside, CHANCE, "Elsewhere", dash="dot"),
            line(at, inside, DATA, "There", connectgaps=True),
            line(at[during], inside[during], FOUND, "Its period", width=3, mode="lines+markers"),
        ]
        title = f"Mean {short(places.columns['outcome'], 16)}"
    else:
        cases, title = sums[held].sum(axis=0), "Cases there"
        traces = [
            bars(at, cases, DATA) | {"marker": {"color": np.where(during, FOUND, DATA)}},
            line(at, scan.expected[held].sum(axis=0), CHANCE, "Expected", width=3),
        ]
    kind = {} if periods.dtype.kind in "Mif" else {"type": "category"}
    return figure(traces, axis(short(periods.name), **kind), title, height=height, showlegend=True)


def inside_outside(scan: MapResult, cluster: Cluster, *, height: int = 300) -> go.Figure:
    """The measured values, or the cases observed and expected."""
    places = scan.places
    if places.model != "values":
        amounts = [cluster.expected, cluster.observed]
        trace = bars(amounts, ["Expected", "Observed"], FOUND, orientation="h", hoverinfo="skip")
        trace |= {"marker": {"color": [CHANCE, FOUND]}, "text": [f"{amounts[0]:,.1f}", f"{amounts[1]:,}"]}
        return figure([trace], "Cases there", "", height=height * 2 // 3, margin=dict.fromkeys("lrtb", 8))
    start, stop = cluster.run
    held = np.isin(places.place, cluster.indices) & (start <= places.period) & (places.period < stop)
    samples = [("Outside", DATA, places.outcome[~held]), ("Inside", FOUND, places.outcome[held])]
    return distributions.overlaid(samples, short(places.columns["outcome"]), height=height)
