"""Which of a lattice's bands to draw, and a colour picture's three at once."""

import base64
import io

import numpy as np

from gridscan_core.analyses.grids.region import Region
from gridscan_core.data import Lattice

COLOUR = "In colour"
BRIGHTEST = 255  # of a picture with 8 bits a channel


def is_colour_picture(lattice: Lattice) -> bool:
    return lattice.bands == ("red", "green", "blue")


def is_grey_picture(lattice: Lattice) -> bool:
    return lattice.bands == ("brightness",)


def named_band(region: Region) -> int:
    """The band that the verdict names first, or else the first."""
    bands = region.among.lattice.bands
    return bands.index(region.differences[0].variables[0]) if region.differences else 0


def band_choices(region: Region) -> dict[str, tuple[int, bool]]:
    """By name: the band whose values are drawn, and whether the map is in colour instead."""
    lattice = region.among.lattice
    colour = {COLOUR: (named_band(region), True)} if is_colour_picture(lattice) else {}
    return colour | {name: (band, False) for band, name in enumerate(lattice.bands)}


def usual_band(region: Region) -> str:
    lattice = region.among.lattice
    return COLOUR if is_colour_picture(lattice) else lattice.bands[named_band(region)]


def png_address(pixels: np.ndarray) -> str:
    """Red, green and blue as a data URL, far smaller than the numbers. Missing pixels are transparent."""
    from PIL import Image

    known = ~np.isnan(pixels).any(axis=2)
    shades = np.nan_to_num(pixels) * (BRIGHTEST / _white(pixels[known]))
    layers = np.dstack([shades.clip(0, BRIGHTEST).round(), BRIGHTEST * known]).astype(np.uint8)
    Image.fromarray(layers).save(out := io.BytesIO(), "PNG", compress_level=1)
    return "data:image/png;base64," + base64.b64encode(out.getvalue()).decode()


def _white(values: np.ndarray) -> float:
    """The scale runs to 1, to 255, or for a deeper picture to its brightest. A planted disk may exceed it."""
    usual = np.quantile(values, 0.9) if values.size else 0
    if usual > BRIGHTEST:
        return float(values.max())
    return 1 if 0 < usual <= 1 else BRIGHTEST
