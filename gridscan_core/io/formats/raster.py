"""GeoTIFF, scientific TIFF, and PNG of 16 bits, which Pillow would cut to 8."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
lazy import rasterio

from gridscan_core.data import Axis
from gridscan_core.errors import InputError
from gridscan_core.io import limits
from gridscan_core.io.formats.arrays import array_pixels
from gridscan_core.io.formats.esri import read_esri
from gridscan_core.io.formats.image import COLOURS, ORIENTATION_TAG, read_image
from gridscan_core.io.formats.pixels import Pixels
from gridscan_core.io.formats.source import decoding
from gridscan_core.io.log import ReadingLog

# Other GDAL drivers follow paths and addresses written in a file. These two, given bytes in memory, no
# neighbouring files and no request for overviews, open nothing else.
_DRIVERS = {"tiff": "GTiff", "image": "PNG"}
_SEALED = {"GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR", "GDAL_PAM_ENABLED": "NO", "PROJ_NETWORK": "OFF"}


@contextmanager
def open_pixels(content: bytes, kind: str, log: ReadingLog) -> Iterator[Pixels]:
    """The pixels of any picture, raster or array, which can be decoded until the block ends."""
    is_deep_png = content.startswith(b"\x89PNG") and content[24:25] == b"\x10"
    if kind != "tiff" and not is_deep_png:
        yield {"image": read_image, "esri": read_esri, "npy": array_pixels}[kind](content, log)
        return

    with (
        decoding("a TIFF" if kind == "tiff" else "a PNG"),
        warnings.catch_warnings(action="ignore"),
        rasterio.Env(**_SEALED),
        rasterio.MemoryFile(content) as memory,
        memory.open(driver=_DRIVERS[kind]) as raster,
    ):
        pixels = _pixels(raster, log)
        if raster.crs or not raster.transform.is_identity:
            yield _placed(pixels, raster, log)
        elif pixels.has_palette and raster.nodata is None:  # a drawing, whose colours are what it shows
            yield read_image(content, log)
        else:
            yield _unplaced(pixels, raster, content)


def _pixels(raster: Any, log: ReadingLog) -> Pixels:
    uses = dict(zip(raster.indexes, (use.name for use in raster.colorinterp), strict=True))
    alphas = [k for k, use in uses.items() if use == "alpha"]
    indexes = [k for k in uses if k not in alphas]
    tile_bytes = math.prod(raster.block_shapes[0]) * raster.count * np.dtype(raster.dtypes[0]).itemsize
    limits.check(tile_bytes / 2**20, limits.MAX_UNPACKED_MB, "MB once unpacked")
    if "complex" in raster.dtypes[0]:
        raise InputError("The raster holds complex numbers. Save their amplitude or their phase.")
    if raster.subdatasets:
        log.note("The file has several pages. Only the first was read.", matters=True)
    if raster.nodata is not None:
        log.note(f"The file marks missing cells with {raster.nodata:g}.")

    def strip(top: int, bottom: int) -> np.ma.MaskedArray:
        window = ((top, bottom), (0, raster.width))
        cells = raster.read(indexes, window=window, masked=True)
        for k in alphas:  # GDAL heeds only an alpha of 8 or 16 bits, as the second band of 2 or fourth of 4
            cells[:, raster.read(k, window=window) == 0] = np.ma.masked
        return cells.transpose(1, 2, 0)

    names = tuple(raster.descriptions[k - 1] or (uses[k] if uses[k] in COLOURS else "") for k in indexes)
    scales, offsets = (np.array([each[k - 1] for k in indexes]) for each in (raster.scales, raster.offsets))
    return Pixels(
        (raster.height, raster.width, len(indexes)),
        strip,
        names if all(names) and len(set(names)) == len(names) else (),
        is_picture=names == COLOURS,
        has_palette=uses[1] == "palette"
        and any(len({*rgba[:3]}) > 1 for rgba in raster.colormap(1).values()),
        scales=scales,
        offsets=offsets,
    )


def _unplaced(pixels: Pixels, raster: Any, content: bytes) -> Pixels:
    """With what GDAL leaves to the viewer: which way is up, and whether zero is white."""
    from PIL import Image

    if raster.count <= 2 and raster.dtypes[0] in ("uint8", "uint16") and pixels.shape[2] == 1:
        is_picture = raster.driver == "PNG" or raster.nodata is None
        pixels = replace(pixels, bands=("brightness",), is_picture=True) if is_picture else pixels
    if raster.driver == "PNG" or content[2:4] not in (b"*\0", b"\0*"):  # Exif does not read BigTIFF
        return pixels
    (tags := Image.Exif()).load(content)
    if pixels.is_picture and raster.tags(ns="IMAGE_STRUCTURE").get("MINISWHITE"):
        bits = int(raster.tags(1, ns="IMAGE_STRUCTURE").get("NBITS", 8 * np.dtype(raster.dtypes[0]).itemsize))
        pixels = replace(pixels, scales=-1.0, offsets=2.0**bits - 1)
    return replace(pixels, orientation=tags.get(ORIENTATION_TAG, 1))


def _placed(pixels: Pixels, raster: Any, log: ReadingLog) -> Pixels:
    """With the axes of the map."""
    a, b, left, d, e, top = raster.transform[:6]
    if (
        not np.isfinite(raster.transform[:6]).all()
        or raster.transform.is_degenerate
        or raster.transform.is_identity
    ):
        return pixels
    degrees = bool(raster.crs and raster.crs.is_geographic)
    y_name, x_name = ("latitude", "longitude") if degrees else ("y", "x")
    crs = raster.crs.to_wkt() if raster.crs else None
    if abs(b) + abs(d) < 1e-9 * (abs(a) + abs(e)):
        return replace(pixels, y=Axis(y_name, top + e / 2, e), x=Axis(x_name, left + a / 2, a), crs=crs)
    log.note(
        "The raster is turned against its map, so places are given in its rows and columns.", matters=True
    )
    shortening = math.cos(math.radians(top)) if degrees and abs(top) < 90 else 1
    return replace(pixels, aspect=math.hypot(b * shortening, e) / math.hypot(a * shortening, d))
