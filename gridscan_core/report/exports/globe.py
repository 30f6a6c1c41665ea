"""Cells of a lattice -> polygons in longitude and latitude.

GDAL's own cut at 180° goes wrong round a pole, and on maps that run past 180°, so it only moves the points.
"""

from itertools import pairwise
from typing import Any

import numpy as np
lazy import shapely
lazy from rasterio import Env
lazy from rasterio.crs import CRS
lazy from rasterio.features import shapes
lazy from rasterio.warp import transform

from gridscan_core.data import Lattice

LONGITUDE_LATITUDE = "EPSG:4326"
DECIMALS = 9  # of a degree: a tenth of a millimetre


def geometry(mask: np.ndarray, lattice: Lattice) -> dict[str, Any]:
    return multipolygon(_rings(mask, lattice))


def multipolygon(rings: list[list[np.ndarray]]) -> dict[str, Any]:
    """A MultiPolygon as RFC 7946 prescribes: cut at 180°, with outlines anticlockwise and holes clockwise."""

    parts = [
        _enclosed(outline).difference(shapely.union_all([_enclosed(hole) for hole in holes]))
        for outline, *holes in rings
    ]
    whole = shapely.union_all(parts, grid_size=10.0**-DECIMALS)
    polygons = [part for part in shapely.get_parts(whole) if part.area]
    return shapely.geometry.mapping(shapely.orient_polygons(shapely.MultiPolygon(polygons)))


def is_on_earth(mask: np.ndarray, lattice: Lattice) -> bool:
    try:
        return all(np.isfinite(ring).all() for rings in _rings(mask, lattice) for ring in rings)
    except Exception:  # rasterio keeps the classes of GDAL's errors private
        return False


def _rings(mask: np.ndarray, lattice: Lattice) -> list[list[np.ndarray]]:
    """For each connected part, its outline and then its holes, in degrees."""

    with Env():
        parts = shapes(mask.astype(np.uint8), mask)
        return [[_in_degrees(ring, lattice) for ring in part["coordinates"]] for part, _ in parts]


def _in_degrees(ring: list[tuple[float, float]], lattice: Lattice) -> np.ndarray:
    """With a point at every cell's corner, since a side that is straight on the map bends on the globe."""

    sides = [
        np.linspace(a, b, round(np.abs(b - a).max()), endpoint=False) for a, b in pairwise(np.array(ring))
    ]
    columns, rows = np.concatenate([*sides, ring[:1]]).T - 0.5
    x, y = lattice.x.start + lattice.x.step * columns, lattice.y.start + lattice.y.step * rows
    system = CRS.from_wkt(lattice.crs)
    if system.is_geographic:  # a cell that is centred on a pole reaches beyond it
        pole = round(np.pi / 2 / system.units_factor[1], 6)
        y = np.where(np.abs(y) <= pole + abs(lattice.y.step), y.clip(-pole, pole), np.inf)
    points = np.column_stack(transform(system, LONGITUDE_LATITUDE, x, y))
    return points if system.is_geographic else _along_the_pole(points[:-1])


def _along_the_pole(points: np.ndarray) -> np.ndarray:
    """The closed ring. A corner on a pole has no longitude, and becomes a side between its neighbours'."""
    at_pole = np.abs(points[:, 1]) > 90 - 10.0**-DECIMALS
    ends = [np.where(at_pole, np.roll(points[:, 0], step), points[:, 0]) for step in (1, -1)]
    doubled = np.column_stack([np.column_stack(ends).ravel(), points[:, 1].repeat(2)])
    ring = doubled[np.column_stack([np.ones_like(at_pole), at_pole]).ravel()]
    return np.vstack([ring, ring[:1]])


def _enclosed(ring: np.ndarray) -> Any:
    """What a ring encloses, between -180° and 180°."""

    points = np.column_stack([np.unwrap(ring[:, 0], period=360), ring[:, 1]])
    if abs(points[-1, 0] - points[0, 0]) > 180:  # it goes round a pole
        pole = np.copysign(90, points[:, 1].mean())
        points = np.vstack([points, (points[-1, 0], pole), (points[0, 0], pole)])
    copies = [shapely.Polygon(points + np.array([360 * turns, 0])) for turns in range(-2, 3)]
    valid = shapely.make_valid(copies, method="structure", keep_collapsed=False)
    world = shapely.box(-180, -90, 180, 90)
    return shapely.union_all(valid, grid_size=10.0**-DECIMALS).intersection(world)
