"""ESRI ASCII grids. GDAL would read a word among the cells as 0, and too many cells without a word."""

import re
import warnings

import numpy as np

from gridscan_core.data import Axis
from gridscan_core.errors import InputError
from gridscan_core.io.formats.pixels import Pixels, in_memory
from gridscan_core.io.formats.source import decoding
from gridscan_core.io.log import ReadingLog

_FIELD = rb"(?i)(ncols|nrows|[xy]ll\w+|cellsize|d[xy]|nodata_value)[ \t]+(\S+)\s*"
_USUAL_NODATA = -9999.0  # the format's default


def read_esri(content: bytes, log: ReadingLog) -> Pixels:
    content = content.replace(b",", b".").rstrip(b"\x1a")
    with decoding("an ESRI ASCII grid"):
        fields = list(re.finditer(_FIELD, content[:1000]))
        header = {field[1].decode().lower(): float(field[2]) for field in fields}
        rows, columns = int(header["nrows"]), int(header["ncols"])
        width, height = (header.get(key) or header["cellsize"] for key in ("dx", "dy"))
        left = header["xllcenter"] if "xllcenter" in header else header["xllcorner"] + width / 2
        bottom = header["yllcenter"] if "yllcenter" in header else header["yllcorner"] + height / 2
    try:
        with warnings.catch_warnings(action="error"):
            cells = np.fromstring(content[fields[-1].end() :], sep=" ")
    except ValueError, DeprecationWarning:
        raise InputError(
            "The grid has text among its numbers. Write missing cells as its NODATA_value."
        ) from None
    if cells.size != rows * columns or not cells.size:
        raise InputError(
            f"The grid has {cells.size:,} cells, but its header says {rows * columns:,}. Export it again."
        )
    grid, nodata = cells.reshape(rows, columns), header.get("nodata_value", _USUAL_NODATA)
    log.note(f"The file marks missing cells with {nodata:g}.")
    y, x = Axis("y", bottom + height * (rows - 1), -height), Axis("x", left, width)
    return in_memory(grid, grid == nodata, y=y, x=x)
