"""Regions for a map program, and subgraphs for a graph program."""

import io
import json
import re

lazy import networkx as nx

from gridscan_core.analyses.grids.result import ScanResult
from gridscan_core.errors import InputError
from gridscan_core.published.results import GraphResult
from gridscan_core.published.two_samples import TwoSampleResult
from gridscan_core.report.exports.globe import geometry, is_on_earth
from gridscan_core.report.verdicts.regions import how, is_found
from gridscan_core.report.verdicts.words import when
from gridscan_core.simulate.whatif import what_if

_NOT_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def regions_geojson(scan: ScanResult) -> str:
    """The regions' cells as polygons, in longitude and latitude, as RFC 7946 prescribes."""
    if not has_place_on_earth(scan):
        raise InputError(
            "This lattice has no reference system that places all of its regions on the Earth. Read it from "
            "a GeoTIFF that has one, or take the regions as a mask."
        )
    found = is_found(scan)
    features = [
        {
            "type": "Feature",
            "geometry": geometry(region.mask, scan.cells.lattice),
            "properties": {
                "region": k,
                "shape": region.shape,
                "cells": region.size,
                "pvalue": region.pvalue,
                "significant": found,
                "difference": how(region, sure=found),
                **what_if_property(scan.cells.lattice.notes),
            },
        }
        for k, region in enumerate(scan.regions, 1)
    ]
    return json.dumps({"type": "FeatureCollection", "features": features})


def what_if_property(notes: tuple[str, ...]) -> dict[str, str]:
    return {"what_if": planted} if (planted := what_if(notes)) else {}


def has_place_on_earth(scan: ScanResult) -> bool:
    """A plan of a site or a map of Mars has a reference system too, but none that leads to a longitude."""
    lattice = scan.cells.lattice
    return bool(lattice.crs) and all(is_on_earth(r.mask, lattice) for r in (scan.best, *scan.regions))


def graphml(result: GraphResult, levels: int | None = None) -> bytes:
    """The first `levels` matchings or trees, or all. Nodes are row numbers, with labels and groups."""

    graph, index, out = result.graph(levels), result.data.sample.stream.index, io.BytesIO()
    attributes = {"label": {row: when(index[row]) for row in graph}}
    if isinstance(result, TwoSampleResult):
        groups = (result.names[int(second)] for second in result.second)
        attributes["group"] = dict(zip(result.data.rows.tolist(), groups, strict=True))
    for name, texts in attributes.items():
        nx.set_node_attributes(graph, {row: _NOT_XML.sub(" ", text) for row, text in texts.items()}, name)
    graph.graph.update(what_if_property(result.data.sample.stream.notes))
    nx.write_graphml(graph, out)
    return out.getvalue()
