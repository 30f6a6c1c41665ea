import io
import json
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import rasterio
import shapely
from numpy.testing import assert_allclose, assert_array_equal
from rasterio.crs import CRS
from rasterio.features import rasterize
from rasterio.transform import Affine
from rasterio.warp import transform_geom

import gridscan_core as gs
from gridscan_core.report.exports.shapes import graphml, has_place_on_earth, regions_geojson

SHAPE = 18, 24
PLACES = {
    "degrees": ("EPSG:4326", Affine(0.1, 0, 5, 0, -0.1, 50)),
    "oblong cells": ("EPSG:32633", Affine(30, 0, 400_000, 0, -60, 5_800_000)),
    "south up": ("EPSG:32733", Affine(30, 0, 400_000, 0, 30, 7_000_000)),
    "east to west": ("EPSG:4326", Affine(-0.1, 0, -70, 0, -0.1, -30)),
    "near the pole": ("EPSG:3413", Affine(50_000, 0, -400_000, 0, -50_000, -300_000)),
    "round the pole": ("EPSG:6931", Affine(50_000, 0, -380_000, 0, -50_000, 230_000)),
    "a map that runs past 180": ("EPSG:3857", Affine(50_000, 0, 19_700_000, 0, -50_000, 900_000)),
}
BLOCK = np.zeros(SHAPE, bool)
BLOCK[2:7, 3:12] = True


def scanned(crs, transform, shape="rectangle"):
    values = np.random.default_rng(0).normal(size=SHAPE) + 8 * BLOCK
    with rasterio.MemoryFile() as memory:
        with memory.open("GTiff", SHAPE[1], SHAPE[0], 1, crs, transform, "float64") as raster:
            raster.write(values, 1)
        lattice = gs.read_lattice(io.BytesIO(memory.read()))
    return gs.scan_lattice(lattice, shape=shape, dependence="none", n_resamples=39, max_regions=1)


def geometry(scan):
    collection = json.loads(regions_geojson(scan))
    assert (collection["type"], set(collection)) == ("FeatureCollection", {"type", "features"})
    (feature,) = collection["features"]
    assert feature["properties"]["cells"] == scan.best.size
    for rings in feature["geometry"]["coordinates"]:
        for k, ring in enumerate(rings):
            assert ring[0] == ring[-1]
            assert (np.abs(ring) <= (180, 90)).all()
            assert (area(ring) > 0) == (k == 0), "outlines run anticlockwise, and holes clockwise"
    return feature["geometry"]


def area(ring):
    x, y = np.array(ring).T
    return -np.trapezoid(y - y[0], x)


def cells_under(shape, crs, transform):
    return rasterize([transform_geom("EPSG:4326", crs, shape)], SHAPE, transform=transform).astype(bool)


@pytest.mark.parametrize("place", list(PLACES)[-2:])
def test_a_region_across_180_or_a_pole_holds_the_centres_of_its_cells_and_no_others(place):
    crs, affine = PLACES[place]
    rows, columns = np.indices(SHAPE).reshape(2, -1)
    longitudes, latitudes = rasterio.warp.transform(
        crs, "EPSG:4326", *rasterio.transform.xy(affine, rows, columns)
    )
    region = shapely.geometry.shape(geometry(scanned(crs, affine)))
    assert region.is_valid
    assert_array_equal(shapely.intersects_xy(region, longitudes, latitudes), BLOCK.ravel())


def test_a_region_beyond_the_edge_of_the_globe_is_refused_in_our_own_words():
    scan = scanned("+proj=ortho +datum=WGS84", Affine(100_000, 0, 5_400_000, 0, -100_000, 500_000))
    with pytest.raises(gs.InputError, match="on the Earth"):
        regions_geojson(scan)


@pytest.mark.parametrize("place", list(PLACES)[:-2])
def test_a_region_covers_the_very_cells_of_the_file(place):
    assert_array_equal(cells_under(geometry(scanned(*PLACES[place])), *PLACES[place]), BLOCK)


def test_longitude_comes_first():
    ring = np.array(geometry(scanned(*PLACES["degrees"]))["coordinates"][0][0])
    assert_allclose([ring.min(axis=0), ring.max(axis=0)], [(5.3, 49.3), (6.2, 49.8)])


def test_a_side_that_bends_on_the_globe_is_followed():
    ring = geometry(scanned(*PLACES["near the pole"]))["coordinates"][0][0]
    assert np.abs(np.diff(ring, axis=0)).max() < 8  # the longest side spans 58 degrees of longitude


def test_a_disk_of_oblong_cells_keeps_its_cells():
    scan = scanned(*PLACES["oblong cells"], "disk")
    assert_array_equal(cells_under(geometry(scan), *PLACES["oblong cells"]), scan.best.mask)


def test_a_missing_cell_is_a_hole():
    scan, mask = scanned(*PLACES["degrees"]), BLOCK.copy()
    mask[4, 6] = False
    holed = geometry(replace(scan, regions=(replace(scan.best, mask=mask),)))
    assert_array_equal(cells_under(holed, *PLACES["degrees"]), mask)


@pytest.mark.parametrize(
    ("west", "parts", "ends"),
    [(173, 2, [-180, 180]), (172.5, 2, [-180, 180]), (177, 1, [-180, -171]), (200, 1, [-157, -148])],
)
def test_longitudes_past_180_are_wrapped_and_cut(west, parts, ends):
    polygons = geometry(scanned("EPSG:4326", Affine(1, 0, west, 0, -1, 10)))["coordinates"]
    longitudes = np.concatenate([rings[0] for rings in polygons])[:, 0]
    assert (len(polygons), [longitudes.min(), longitudes.max()]) == (parts, ends)
    assert sum(area(rings[0]) for rings in polygons) == pytest.approx(BLOCK.sum())


def test_a_projected_region_is_cut_at_180():
    polygons = geometry(scanned("EPSG:32660", Affine(10_000, 0, 760_000, 0, -10_000, 500_000)))["coordinates"]
    assert len(polygons) == 2
    assert all(np.ptp(np.array(rings[0])[:, 0]) < 1 for rings in polygons)


def test_no_regions_make_an_empty_collection():
    assert json.loads(regions_geojson(replace(scanned(*PLACES["degrees"]), regions=())))["features"] == []


@pytest.mark.parametrize(
    "crs",
    [None, CRS.from_wkt('LOCAL_CS["site",UNIT["metre",1]]'), CRS.from_proj4("+proj=longlat +R=3396190")],
)
def test_a_lattice_that_is_not_on_the_earth_is_refused(crs):
    scan = scanned(crs, PLACES["degrees"][1])
    assert not has_place_on_earth(scan)
    with pytest.raises(gs.InputError, match="as a mask"):
        regions_geojson(scan)


def stream(labels):
    values = np.random.default_rng(0).normal(size=(len(labels), 2))
    values[3] = np.nan
    return gs.Stream(values, ("a", "b"), pd.Index(labels))


def read_back(content):
    return nx.read_graphml(io.BytesIO(content), node_type=int)


@pytest.mark.parametrize("levels", [1, 2, None])
def test_graphml_keeps_edges_weights_and_dates(levels):
    result = gs.relaxed_espm_test(stream(pd.date_range("2024-02-27", periods=11)), n_resamples=19)
    graph = read_back(graphml(result, levels))
    assert nx.to_dict_of_dicts(graph) == nx.to_dict_of_dicts(result.graph(levels))
    assert 3 not in graph
    assert graph.nodes[4]["label"] == "2024-03-02"


def test_graphml_keeps_awkward_labels_and_the_groups():
    labels = ["</data>&amp;", "Zürich 雨", "a\x00b\uffffc", "left out", None, '"]]>', "007"]
    graph = read_back(graphml(gs.mst_test(stream(labels), [*"xxxx", *["<y>\x07"] * 3], n_resamples=19)))
    read = [label for _, label in graph.nodes(data="label")]
    assert read == ["</data>&amp;", "Zürich 雨", "a b c", "", '"]]>', "007"]
    assert [group for _, group in graph.nodes(data="group")] == [*"xxx", *["<y> "] * 3]
