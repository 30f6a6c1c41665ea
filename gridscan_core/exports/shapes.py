"""Regions for a map program, and subgraphs for a graph program."""

import io
import json
import re

from gridscan_core.errors import InputError
from gridscan_core.lattice.scan import ScanResult
from gridscan_core.stream.results import GraphResult
from gridscan_core.verdicts.regions import how
from gridscan_core.verdicts.words import when


def regions_geojson(scan: ScanResult) -> str:
    """The significant regions' cells as polygons, in longitude and latitude, as GeoJSON prescribes."""
    from rasterio.crs import CRS
    from rasterio.features import shapes
    from rasterio.transform import Affine
    from rasterio.warp import transform_geom

    lattice = scan.cells.lattice
    if not has_place_on_earth(scan):
        raise InputError("This lattice has no reference system, so its place on the Earth is not known.")
    corner = Affine(lattice.x.step, 0, lattice.x.position(-0.5), 0, lattice.y.step, lattice.y.position(-0.5))
    features = []
    for k, region in enumerate(scan.regions, 1):
        parts = [
            shape["coordinates"]
            for shape, _ in shapes(region.mask.view("uint8"), region.mask, transform=corner)
        ]
        geometry = transform_geom(
            CRS.from_wkt(lattice.crs), "EPSG:4326", {"type": "MultiPolygon", "coordinates": parts}
        )
        properties = {"region": k, "cells": region.size, "pvalue": region.pvalue, "difference": how(region)}
        features.append({"type": "Feature", "geometry": geometry, "properties": properties})
    return json.dumps({"type": "FeatureCollection", "features": features})


def has_place_on_earth(scan: ScanResult) -> bool:
    if not scan.cells.lattice.crs:
        return False
    from rasterio.crs import CRS

    system = CRS.from_wkt(scan.cells.lattice.crs)
    return bool(system.is_geographic or system.is_projected)


def graphml(result: GraphResult, levels: int | None = None) -> bytes:
    """The first `levels` matchings or trees, or all. Nodes are row numbers and carry the rows' labels."""
    import networkx as nx

    graph, index, out = result.graph(levels), result.data.sample.stream.index, io.BytesIO()
    # XML has no way to write a control character.
    nx.set_node_attributes(
        graph, {row: re.sub(r"[\x00-\x1f]", " ", when(index[row])) for row in graph}, "label"
    )
    nx.write_graphml(graph, out)
    return out.getvalue()
