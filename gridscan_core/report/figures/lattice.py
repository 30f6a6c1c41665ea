"""Maps of a lattice, in the user's own coordinates, with regions drawn on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import plotly.graph_objects as go
from scipy.ndimage import binary_fill_holes

from gridscan_core.analyses.grids.probe import ProbeResult
from gridscan_core.analyses.grids.region import Region, circle
from gridscan_core.analyses.grids.result import ScanResult
from gridscan_core.candidates.outlines import bounds, traced, widened
from gridscan_core.data import Axis, Lattice
from gridscan_core.report.figures import distributions
from gridscan_core.report.figures.bands import is_grey_picture, png_address
from gridscan_core.report.figures.style import (
    DATA,
    DISK,
    EVIDENCE,
    FOUND,
    GREYS,
    MISSING,
    RIVAL,
    TRUTH,
    VALUES,
    Trace,
    axis,
    figure,
    line,
    scale,
    short,
    text,
)
from gridscan_core.report.verdicts.regions import is_found
from gridscan_core.simulate.lattices import patch_mask

MOST_DRAWN = 200_000  # cells; more are averaged in blocks for the picture
MOST_CLICKABLE = 4_096
FRAME = (135, 90)  # about the pixels, across and down, that axes, legend and colour bar take

LAYERS = "Data", "Background", "What is left"
CLOSEST = 24  # cells a side that a close-up shows at least

# A planted patch: its centre, as (row, column), its radius, and its shape unless that is a disk.
Planted = tuple[tuple[int, int], float] | tuple[tuple[int, int], float, str]


@dataclass(frozen=True, eq=False)
class Outline:
    points: np.ndarray  # rows of (row, column)
    name: str
    colour: str
    dash: str = "solid"
    label: str = ""  # written above it
    thin: bool = False


def found_outlines(scan: ScanResult) -> list[Outline]:
    """The regions' outlines, and the maximising disk of the strongest."""
    best, several = scan.best, len(scan.regions) > 1
    if is_found(scan):
        name = "Found: the maximising disk" if best.is_disk and not several else "Found"
        outlines = [
            Outline(region.outline, name * (k == 1), FOUND, label=str(k) * several)
            for k, region in enumerate(scan.regions, 1)
        ]
        if best.fringe.any():  # the one that the verdict speaks of. Its outer edge is enough
            reach = binary_fill_holes(widened(best.mask | best.fringe, 1))
            outlines.append(Outline(traced(reach), "Differs too", FOUND, thin=True))
    else:
        outlines = [Outline(best.outline, "Best candidate (not a finding)", FOUND, "dot")]
    disk = Outline(best.disk, "Maximising disk", DISK, thin=True)
    return outlines if best.is_disk else [*outlines, disk]


def shown_outlines(
    scan: ScanResult, planted: Sequence[Planted] = (), probe: ProbeResult | None = None
) -> list[Outline]:
    """What was found, with what was planted or probed."""
    outlines = [*found_outlines(scan), *(planted_outline(scan.cells.lattice, *each) for each in planted)]
    return [*outlines, Outline(probe.region.outline, "Probe", RIVAL)] if probe else outlines


def disk_outline(lattice: Lattice, center: tuple[int, int], radius: float, colour: str) -> Outline:
    return Outline(circle(center, radius, lattice.aspect), "", colour)


def planted_outline(lattice: Lattice, center: tuple[int, int], radius: float, patch: str = "disk") -> Outline:
    mask = patch_mask(lattice.values.shape, center, radius, lattice.aspect, patch)
    points = traced(mask) if patch != "disk" and mask.any() else circle(center, radius, lattice.aspect)
    return Outline(points, "Planted", TRUTH, "dash")


def layer_names(scan: ScanResult) -> tuple[str, ...]:
    return LAYERS if scan.has_background else LAYERS[:1]


def scan_picture(
    scan: ScanResult,
    outlines: Sequence[Outline],
    *,
    layer: str = "Data",
    focus: Region | None = None,
    band: int = 0,
    in_colour: bool = False,
    limits: tuple[float, float] | None = None,
    clickable: bool = False,
    height: int = 540,
) -> go.Figure:
    """One of `LAYERS`, whole or close to the `focus`. The background shares the data's colours."""
    lattice = scan.cells.lattice
    limits = limits or colour_limits(band_values(lattice, band))
    if layer != "Data":
        lattice = replace(lattice, values=scan.background if layer == "Background" else scan.remainder)
    if layer == "What is left":
        limits, in_colour = colour_limits(band_values(lattice, band)), False
    if focus:
        lattice, outlines = _close_up(lattice, outlines, focus)
    drawn: dict[str, Any] = {"band": band, "in_colour": in_colour, "limits": limits, "height": height}
    return value_map(lattice, outlines, clickable=clickable and not focus, **drawn)


def _close_up(lattice: Lattice, outlines: Sequence[Outline], region: Region) -> tuple[Lattice, list[Outline]]:
    """The part of the lattice round a region, and the outlines moved to suit it."""
    box = bounds(region.mask)
    half = max(*(side.stop - side.start for side in box), CLOSEST // 2)
    rows, cols = (slice(max((at := (side.start + side.stop) // 2) - half, 0), at + half + 1) for side in box)
    y, x = (
        replace(along, start=along.position(span.start), labels=along.labels[span])
        for along, span in ((lattice.y, rows), (lattice.x, cols))
    )
    moved = [replace(each, points=each.points - (rows.start, cols.start), label="") for each in outlines]
    return replace(lattice, values=lattice.values[rows, cols], y=y, x=x), moved


def band_values(lattice: Lattice, band: int) -> np.ndarray:
    return np.atleast_3d(lattice.values)[..., band]


def colour_limits(*grids: np.ndarray) -> tuple[float, float]:
    """Nearly the whole range: a few wild cells must not wash out the rest."""
    values = np.concatenate([grid.ravel()[:: grid.size // MOST_DRAWN + 1] for grid in grids]).astype(float)
    values = values[np.isfinite(values)]
    if not values.size:
        return 0.0, 1.0
    low, high = np.quantile(values, [0.005, 0.995], method="nearest")
    low, high = (low, high) if low < high else (values.min(), values.max())
    margin = distributions.rounding_margin(low, high)
    return float(low - margin), float(high + margin)


def value_map(
    lattice: Lattice,
    outlines: Sequence[Outline] = (),
    *,
    band: int = 0,
    in_colour: bool = False,
    values: np.ndarray | None = None,
    limits: tuple[float, float] | None = None,
    clickable: bool = False,
    height: int = 540,
) -> go.Figure:
    """One band of the lattice, or of other `values` on the same cells, such as a resample.

    With `in_colour`, its three bands are drawn as the picture that they are.
    """
    cells = np.atleast_3d(lattice.values if values is None else values)
    grid, name = cells[..., band], lattice.bands[band]
    if in_colour:
        heat = _picture(lattice, cells)
    else:
        blend = name not in lattice.classes
        colours = GREYS if is_grey_picture(lattice) else VALUES
        heat = _heatmap(lattice, grid, name, colours, limits or colour_limits(grid), blend=blend)
        if classes := lattice.classes.get(name):
            heat |= _class_colours(classes, heat["colorbar"])
    targets = [_click_targets(lattice, grid, name)] if clickable else []
    gaps = _gaps_key("Missing", cells if in_colour else grid)
    return _map(lattice, heat, outlines, [*targets, *gaps], height)


def evidence_map(
    lattice: Lattice, scores: np.ndarray, name: str, outlines: Sequence[Outline] = (), *, height: int = 420
) -> go.Figure:
    limits = (
        float(np.fmin.reduce(scores, None, initial=0)),
        float(np.fmax.reduce(scores, None, initial=1e-12)),
    )
    heat = _heatmap(lattice, scores, name, EVIDENCE, limits, blend=True)
    return _map(lattice, heat, outlines, _gaps_key("No value", scores), height)


def _gaps_key(name: str, grid: np.ndarray) -> list[Trace]:
    """A gap shows the grey ground that `_map` lays under the cells. This puts it in the legend."""
    marker = {"symbol": "square", "size": 13, "color": MISSING}
    key = line([None], [None], MISSING, name, mode="markers", marker=marker, legendgroup="gaps")
    return [key] if np.isnan(grid).any() else []


def inside_outside(region: Region, band: int = 0, *, height: int = 320) -> go.Figure:
    lattice = region.among.lattice
    grid, name = band_values(lattice, band), lattice.bands[band]
    if region.adjusted is not None and band in region.among.bands:  # as the verdict quotes them
        grid = region.among.on_grid(region.adjusted[:, region.among.bands.tolist().index(band)])
    samples = [
        ("Outside", DATA, grid[region.among.valid & ~region.mask]),
        ("Inside", FOUND, grid[region.mask]),
    ]
    if name in lattice.classes:
        return distributions.class_shares(samples, lattice.classes[name], short(name), height=height)
    return distributions.overlaid(samples, short(name), height=height)


def _map(
    lattice: Lattice, heat: Trace, outlines: Sequence[Outline], top: list[Trace], height: int
) -> go.Figure:
    rows, cols = lattice.values.shape[:2]
    traces, notes = [heat], []
    for outline in sorted(outlines, key=lambda each: each.dash != "solid"):  # dashes go on top
        x, y = _place(lattice.x, outline.points[:, 1]), _place(lattice.y, outline.points[:, 0])
        # The white edge keeps the line visible on any cell.
        width, edged = (1.75, 3) if outline.thin else (3, 5)
        traces.insert(1, line(x, y, "rgba(255, 255, 255, 0.85)", width=edged))
        traces.append(
            line(x, y, outline.colour, outline.name, width=width, dash=outline.dash, hoverinfo="skip")
        )
        if outline.label:
            row, col = outline.points[np.nanargmin(outline.points[:, 0])].clip(0, (rows - 1, cols - 1))
            place = {"x": lattice.x.position(col), "y": lattice.y.position(row), "showarrow": False}
            side = {"yanchor": "bottom" if row > 0.08 * rows else "top"}  # clear of a small region
            notes.append(
                {
                    "text": outline.label,
                    "bgcolor": outline.colour,
                    "font": {"color": "white"},
                    **place,
                    **side,
                }
            )
    x_axis, y_axis = _axis(lattice.x, -0.5, cols - 0.5), _axis(lattice.y, rows - 0.5, -0.5)
    tallness = rows * lattice.aspect / cols
    if 1 / 8 < tallness < 8:  # a thin strip is stretched, or nothing of it would show
        y_axis |= {"scaleanchor": "x", "scaleratio": lattice.aspect * abs(lattice.x.step / lattice.y.step)}
    else:
        y_axis["scaleanchor"] = False  # or a picture would keep its pixels square
    height = int(min(height, 160 + 900 * tallness))
    return figure(
        [*traces, *top],
        x_axis,
        y_axis,
        height=height,
        annotations=notes,
        showlegend=any(trace.get("showlegend") for trace in (*traces, *top)),
        shapes=[_ground(x_axis["range"], y_axis["range"])]
        if any(trace.get("legendgroup") == "gaps" for trace in top)
        else [],
        hovermode="closest",
        meta={
            "tallness": max(tallness, 1 / 8),
            "frame": FRAME,
        },  # so that a page can fit its height to its width
    )


def _ground(x: Sequence[float], y: Sequence[float]) -> dict[str, Any]:
    corners = {"x0": x[0], "x1": x[1], "y0": y[0], "y1": y[1]}
    return {"type": "rect", "layer": "below", "fillcolor": MISSING, "line": {"width": 0}, **corners}


def _place(along: Axis, indices: np.ndarray) -> np.ndarray:
    return along.start + along.step * indices


def _axis(along: Axis, first: float, last: float) -> dict[str, Any]:
    ends = [along.position(first), along.position(last)]
    settings = axis(short(along.name), range=ends, showgrid=False, constrain="domain", exponentformat="none")
    if along.labels:
        shown = np.arange(0, len(along.labels), len(along.labels) // 24 + 1)
        settings |= {
            "tickvals": _place(along, shown),
            "ticktext": [short(along.labels[k], 14) for k in shown],
        }
    return settings


def _heatmap(
    lattice: Lattice,
    grid: np.ndarray,
    name: str,
    colours: list[str],
    limits: tuple[float, float],
    *,
    blend: bool,
) -> Trace:
    drawn, placing = _reduced(lattice, grid, blend=blend)
    return {
        "type": "heatmap",
        "z": drawn.astype(np.float32 if grid.size > 20_000 else float),
        **placing,
        "zmin": limits[0],
        "zmax": limits[1],
        "colorscale": scale(colours),
        "colorbar": {
            "title": {"text": short(name), "side": "right", "font": {"size": 14}},
            "thickness": 12,
            "len": 0.8,
            "outlinewidth": 0,
        },
        "hoverongaps": False,
        "hovertemplate": _hover(lattice, name, "z"),
    }


def _picture(lattice: Lattice, cells: np.ndarray) -> Trace:
    channels, placings = zip(*(_reduced(lattice, cells[..., k], blend=True) for k in range(3)), strict=True)
    return {"type": "image", "source": png_address(np.dstack(channels)), "hoverinfo": "skip", **placings[0]}


def _reduced(lattice: Lattice, grid: np.ndarray, *, blend: bool) -> tuple[np.ndarray, dict[str, float]]:
    """At most about `MOST_DRAWN` cells, and where Plotly is to put them."""
    block = int(np.ceil(np.sqrt(grid.size / MOST_DRAWN)))
    down, across = min(block, grid.shape[0]), min(block, grid.shape[1])
    drawn = _block_means(grid, down, across) if blend and block > 1 else grid[::down, ::across]
    return drawn, {
        "x0": lattice.x.position((across - 1) / 2),
        "dx": lattice.x.step * across,
        "y0": lattice.y.position((down - 1) / 2),
        "dy": lattice.y.step * down,
    }


def _hover(lattice: Lattice, name: str, value: str) -> str:
    place = f"{text(lattice.x.name)} %{{x}}, {text(lattice.y.name)} %{{y}}"
    return f"{place}<br>{text(name)}: %{{{value}:.4~g}}<extra></extra>"


def _block_means(grid: np.ndarray, down: int, across: int) -> np.ndarray:
    def sums(values: np.ndarray) -> np.ndarray:
        rows = np.add.reduceat(values, np.arange(0, grid.shape[0], down), dtype=float)
        return np.add.reduceat(rows, np.arange(0, grid.shape[1], across), axis=1)

    counts = sums(~np.isnan(grid))
    return sums(np.nan_to_num(grid)) / np.where(counts, counts, np.nan)


def _class_colours(classes: dict[int, str], colorbar: dict[str, Any]) -> Trace:
    ticks = {"tickvals": list(classes), "ticktext": [short(name, 14) for name in classes.values()]}
    return {"zmin": min(classes), "zmax": max(classes), "colorbar": colorbar | ticks}


def _click_targets(lattice: Lattice, grid: np.ndarray, name: str) -> Trace:
    """A heatmap reports no clicks, so unseen markers lie above it. Each carries its row and column."""
    stride = int(np.ceil(np.sqrt(grid.size / MOST_CLICKABLE)))
    rows, cols = np.nonzero(~np.isnan(grid[::stride, ::stride]))
    rows, cols = rows * stride, cols * stride
    unseen = {"marker": {"opacity": 0}}
    return {
        "type": "scatter",
        "mode": "markers",
        "x": _place(lattice.x, cols),
        "y": _place(lattice.y, rows),
        "customdata": np.column_stack([rows, cols, grid[rows, cols]]),
        # Markers that are left out of the page can still be clicked, and drawing them all takes a second.
        "marker": {"opacity": 0, "size": 12, "color": DATA, "maxdisplayed": 1},
        "selected": unseen,
        "unselected": unseen,
        "showlegend": False,
        "hovertemplate": _hover(lattice, name, "customdata[2]"),
    }
