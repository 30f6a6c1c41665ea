"""Regions for a map program, and subgraphs for a graph program."""

import io
import json
import re
from itertools import pairwise
from typing import Any

import numpy as np

from gridscan_core.data import Lattice
from gridscan_core.errors import InputError
from gridscan_core.lattice.scan import ScanResult
from gridscan_core.published.results import GraphResult
from gridscan_core.published.two_samples import TwoSampleResult
from gridscan_core.report.verdicts.regions import how, is_found
from gridscan_core.report.verdicts.words import when
from gridscan_core.simulate.whatif import what_if

LONGITUDE_LATITUDE = "EPSG:4326"
DECIMALS = 9  # of a degree: a tenth of a millimetre
_NOT_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def regions_geojson(scan: ScanResult) -> str:
    """The regions' cells as polygons, in longitude and latitude, as RFC 7946 prescribes."""
    if not has_place_on_earth(scan):
        raise InputError(
            "This lattice has no reference system that places it on the Earth. Read it from a GeoTIFF that "
            "has one, or take the regions as a mask."
        )
    found = is_found(scan)
    features = [
        {
            "type": "Feature",
            "geometry": _geometry(region.mask, scan.cells.lattice),
            "properties": {
                "region": k,
                "cells": region.size,
                "pvalue": region.pvalue,
                "significant": found,
                "difference": how(region, sure=found),
                **_what_if(scan.cells.lattice.notes),
            },
        }
        for k, region in enumerate(scan.regions, 1)
    ]
    return json.dumps({"type": "FeatureCollection", "features": features})


def _what_if(notes: tuple[str, ...]) -> dict[str, str]:
    return {"what_if": planted} if (planted := what_if(notes)) else {}


def has_place_on_earth(scan: ScanResult) -> bool:
    """A plan of a site or a map of Mars has a reference system too, but none that leads to a longitude."""
    lattice = scan.cells.lattice
    if not lattice.crs:
        return False
    from rasterio import Env
    from rasterio.crs import CRS
    from rasterio.warp import transform

    (row, col), system = scan.best.center, CRS.from_wkt(lattice.crs)
    if not (system.is_geographic or system.is_projected):
        return False
    try:
        with Env():
            x, y = transform(system, LONGITUDE_LATITUDE, [lattice.x.position(col)], [lattice.y.position(row)])
    except Exception:  # rasterio keeps the classes of GDAL's errors private
        return False
    return bool(np.isfinite(x[0]) and abs(y[0]) <= 90)


def _geometry(mask: np.ndarray, lattice: Lattice) -> dict[str, Any]:
    from rasterio.crs import CRS
    from rasterio.warp import transform_geom

    system = CRS.from_wkt(lattice.crs)
    if system.is_geographic:
        pieces = _wrapped(mask, lattice, half_turn=round(np.pi / system.units_factor[1], 6))
    else:
        pieces = _polygons(mask, lattice)
    parts = [[ring.tolist() for ring in rings] for rings in pieces]
    on_map = {"type": "MultiPolygon", "coordinates": parts}
    moved = transform_geom(system, LONGITUDE_LATITUDE, on_map, precision=DECIMALS)  # and cut at 180°
    polygons = [moved["coordinates"]] if moved["type"] == "Polygon" else moved["coordinates"]
    wound = [[_wound(ring, is_hole=k > 0) for k, ring in enumerate(rings)] for rings in polygons]
    return {"type": "MultiPolygon", "coordinates": wound}


def _polygons(mask: np.ndarray, lattice: Lattice) -> list[list[np.ndarray]]:
    """For each connected part, its outline and then its holes, in the lattice's coordinates."""
    from rasterio.features import shapes

    parts = shapes(mask.astype(np.uint8), mask)
    return [[_on_map(ring, lattice) for ring in part["coordinates"]] for part, _ in parts]


def _wrapped(mask: np.ndarray, lattice: Lattice, half_turn: float) -> list[list[np.ndarray]]:
    """Climate grids count longitude from 0 to 360, and GDAL passes that through uncut."""
    centres = lattice.x.start + lattice.x.step * np.arange(mask.shape[1])
    reach, polygons = half_turn + abs(lattice.x.step) * (0.5 - 1e-6), []
    for shift in (0, -2 * half_turn, 2 * half_turn):
        for rings in _polygons(mask & (np.abs(centres + shift) < reach), lattice):
            for ring in rings:
                ring[:, 0] = np.clip(ring[:, 0] + shift, -half_turn, half_turn)
                # A cell that is centred on a pole reaches beyond it.
                ring[:, 1] = np.clip(ring[:, 1], -half_turn / 2, half_turn / 2)
            polygons.append(rings)
    return polygons


def _on_map(ring: list[tuple[float, float]], lattice: Lattice) -> np.ndarray:
    """With a point at every cell's corner, since a side that is straight on the map bends on the globe."""
    sides = [
        np.linspace(a, b, round(np.abs(b - a).max()), endpoint=False) for a, b in pairwise(np.array(ring))
    ]
    corners = np.concatenate([*sides, ring[:1]]) - 0.5
    return (lattice.x.start, lattice.y.start) + corners * (lattice.x.step, lattice.y.step)


def _wound(ring: list[Any], *, is_hole: bool) -> list[Any]:
    """Outlines run anticlockwise and holes clockwise, or a globe shows all but the region."""
    x, y = (np.array(ring) - ring[0]).T
    is_clockwise = x[:-1] @ y[1:] < x[1:] @ y[:-1]
    return ring if is_clockwise == is_hole else ring[::-1]


def graphml(result: GraphResult, levels: int | None = None) -> bytes:
    """The first `levels` matchings or trees, or all. Nodes are row numbers, with labels and groups."""
    import networkx as nx

    graph, index, out = result.graph(levels), result.data.sample.stream.index, io.BytesIO()
    attributes = {"label": {row: when(index[row]) for row in graph}}
    if isinstance(result, TwoSampleResult):
        groups = (result.names[int(second)] for second in result.second)
        attributes["group"] = dict(zip(result.data.rows.tolist(), groups, strict=True))
    for name, texts in attributes.items():
        nx.set_node_attributes(graph, {row: _NOT_XML.sub(" ", text) for row, text in texts.items()}, name)
    graph.graph.update(_what_if(result.data.sample.stream.notes))
    nx.write_graphml(graph, out)
    return out.getvalue()
