"""Pictures."""

import io
import warnings
from functools import cache

import numpy as np

from gridscan_core.io.formats.pixels import Pixels, check_shape
from gridscan_core.io.formats.source import decoding
from gridscan_core.io.log import ReadingLog

# Named, because some of Pillow's other formats start outside programs.
_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP", "PPM", "JPEG2000", "AVIF")
_DEEP_MODES = ("I", "F", "I;16", "I;16B", "I;16L")
ORIENTATION_TAG = 0x0112
COLOURS = ("red", "green", "blue")


def read_image(content: bytes, log: ReadingLog) -> Pixels:
    from PIL import Image

    with decoding("a picture"), warnings.catch_warnings(action="ignore"):
        try:
            image = Image.open(io.BytesIO(content), formats=_FORMATS)
        except Image.DecompressionBombError:
            check_shape(np.inf, 1, 1)
        if getattr(image, "n_frames", 1) > 1 and image.format != "MPO":
            log.note("The file has several pages or frames. Only the first was read.", matters=True)
        # Pillow turns a TIFF itself. PNG's own getexif would decode the picture before its size is accepted.
        orientation = 1 if image.format == "TIFF" else Image.Image.getexif(image).get(ORIENTATION_TAG, 1)
    bands = ("brightness",) if image.mode in ("1", "L", "LA", *_DEEP_MODES) else COLOURS
    clear = image.has_transparency_data and image.mode not in _DEEP_MODES
    mode = image.mode if image.mode in _DEEP_MODES else ("RGB" if bands == COLOURS else "L") + "A" * clear

    @cache
    def decoded() -> np.ndarray:
        with decoding("a picture"), warnings.catch_warnings(action="ignore"):
            return np.atleast_3d(np.asarray(image if image.mode == mode else image.convert(mode)))

    def strip(top: int, bottom: int) -> np.ma.MaskedArray:
        cells = decoded()[top:bottom]
        shown = cells[..., : len(bands)]
        return np.ma.array(shown, mask=np.broadcast_to(clear and cells[..., -1:] == 0, shown.shape))

    return Pixels(
        (image.height, image.width, len(bands)), strip, bands, is_picture=True, orientation=orientation
    )
