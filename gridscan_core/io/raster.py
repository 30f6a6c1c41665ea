"""GeoTIFF, scientific TIFF and ESRI ASCII grids."""

import math
import re
import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from gridscan_core.data import Axis, Lattice
from gridscan_core.errors import InputError
from gridscan_core.io import limits
from gridscan_core.io.axes import ground_aspect, reverse
from gridscan_core.io.classes import looks_like_classes
from gridscan_core.io.log import ReadingLog
from gridscan_core.io.shrink import PixelOptions, band_names, choose_factor, in_blocks, read_blocks
from gridscan_core.io.source import decoding

# Other GDAL drivers follow paths and addresses written in a file. These two, given bytes in memory, no
# neighbouring files and no request for overviews, open nothing else.
_DRIVERS = {"tiff": "GTiff", "esri": "AAIGrid"}
_SEALED = {"GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR", "GDAL_PAM_ENABLED": "NO", "PROJ_NETWORK": "OFF"}


def read_raster(content: bytes, kind: str, options: PixelOptions, log: ReadingLog) -> Lattice | None:
    """The raster, or None for a TIFF that is an ordinary picture."""
    import rasterio

    content = _checked_ascii(content) if kind == "esri" else content
    with (
        decoding("a TIFF" if kind == "tiff" else "an ESRI ASCII grid"),
        warnings.catch_warnings(action="ignore"),
        rasterio.Env(**_SEALED, AAIGRID_DATATYPE="Float64"),
        rasterio.MemoryFile(content) as memory,
        memory.open(driver=_DRIVERS[kind]) as raster,
    ):
        return None if kind == "tiff" and _is_picture(raster) else _read(raster, options, log)


def _checked_ascii(content: bytes) -> bytes:
    """GDAL reads a word among the cells as 0, and too many cells as if the header were right."""
    content = content.removeprefix(b"\xef\xbb\xbf").lstrip()
    header = re.match(rb"(?i)((ncols|nrows|[xy]ll\w+|cellsize|d[xy]|nodata_value)[ \t]+\S+\s+)*", content)
    body = content[header.end() if header else 0 :]
    if body.lower().replace(b"nan", b"").translate(None, b"0123456789+-.,e \t\r\n\x1a"):
        raise InputError("The grid has text among its numbers. Write missing cells as its NODATA_value.")
    blank = np.frombuffer(b" " + body, np.uint8) <= 32
    found = np.count_nonzero(blank[:-1] > blank[1:])
    expected = math.prod(int(size) for size in re.findall(rb"(?i)n(?:cols|rows)\s+(\d{1,12})", content[:200]))
    if found != expected:
        raise InputError(f"The grid has {found:,} cells, but its header says {expected:,}. Export it again.")
    return content


def _is_picture(raster: Any) -> bool:
    placed = raster.crs or not raster.transform.is_identity or raster.nodata is not None
    coloured = raster.colorinterp[0].name == "red" and raster.count <= 4
    simple = (raster.dtypes[0] == "uint8" and coloured) or (
        raster.dtypes[0] in ("uint8", "uint16") and raster.count == 1
    )
    return simple and not placed


def _read(raster: Any, options: PixelOptions, log: ReadingLog) -> Lattice:
    indexes = [k for k, use in zip(raster.indexes, raster.colorinterp, strict=True) if use.name != "alpha"]
    shape = (raster.height, raster.width, len(indexes))
    factor = choose_factor(shape, options.shrink, log)
    tile_bytes = math.prod(raster.block_shapes[0]) * raster.count * np.dtype(raster.dtypes[0]).itemsize
    limits.check(tile_bytes / 2**20, limits.MAX_UNPACKED_MB, "MB once unpacked")
    if "complex" in raster.dtypes[0]:
        raise InputError("The raster holds complex numbers. Save their amplitude or their phase.")
    if raster.subdatasets:
        log.note("The file has several pages. Only the first was read.")
    if raster.nodata is not None:
        log.note(f"The file marks missing cells with {raster.nodata:g}.")

    def strip(top: int, bottom: int) -> np.ma.MaskedArray:
        return raster.read(indexes, window=((top, bottom), (0, raster.width)), masked=True).transpose(1, 2, 0)

    if options.classes is None and factor > 1:  # decided here, since averaging would blur the codes
        middle = strip(raster.height // 2, min(raster.height, raster.height // 2 + 1 + 10**6 // raster.width))
        options = replace(options, classes=looks_like_classes(middle.compressed().astype(float)))
    values = read_blocks(strip, shape, factor, options, log)
    scales, offsets = ([numbers[k - 1] for k in indexes] for numbers in (raster.scales, raster.offsets))
    if any(scale != 1 for scale in scales) or any(offsets):
        log.note("The file's scale and offset were applied to its values.")
        values = values * scales + offsets
    names = tuple(raster.descriptions[k - 1] for k in indexes)
    names = names if all(names) and len(set(names)) == len(names) else band_names(len(indexes))
    return _georeference(Lattice(values, names), raster, factor, log)


def _georeference(lattice: Lattice, raster: Any, factor: int, log: ReadingLog) -> Lattice:
    to_map = raster.transform
    if to_map.b or to_map.d or not (to_map.a and to_map.e and np.isfinite(to_map[:6]).all()):
        log.note("The raster is not aligned with its map, so results are given in its rows and columns.")
        return in_blocks(lattice, factor)
    if to_map.is_identity:
        return in_blocks(lattice, factor)
    degrees = bool(raster.crs and raster.crs.is_geographic)
    y = Axis("latitude" if degrees else "y", to_map.f + to_map.e / 2, to_map.e)
    x = Axis("longitude" if degrees else "x", to_map.c + to_map.a / 2, to_map.a)
    lattice = in_blocks(replace(lattice, y=y, x=x, crs=raster.crs.to_wkt() if raster.crs else None), factor)
    rows = len(lattice.values)
    if to_map.e > 0:
        lattice = replace(lattice, values=lattice.values[::-1], y=reverse(lattice.y, rows))
    return replace(lattice, aspect=ground_aspect(lattice.y, lattice.x, rows, degrees))
