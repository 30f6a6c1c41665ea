"""PNG, JPEG and plain TIFF pictures."""

import io
import warnings

import numpy as np

from gridscan_core.data import Lattice
from gridscan_core.io import limits
from gridscan_core.io.log import ReadingLog
from gridscan_core.io.shrink import PixelOptions, choose_factor, in_blocks, read_blocks
from gridscan_core.io.source import decoding

_DEEP_MODES = ("I", "F", "I;16", "I;16B", "I;16L")


def read_image(content: bytes, options: PixelOptions, log: ReadingLog) -> Lattice:
    from PIL import Image, ImageOps

    with decoding("a picture"), warnings.catch_warnings(action="ignore"):
        try:
            image = Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "TIFF"))
        except Image.DecompressionBombError:
            limits.check(np.inf, limits.MAX_PICTURE_VALUES, "values (pixels times bands)")
        grey = image.mode in ("1", "L", "LA", *_DEEP_MODES)
        factor = choose_factor((image.height, image.width, 1 if grey else 3), options.shrink, log)
        if getattr(image, "n_frames", 1) > 1 and image.format != "MPO":
            log.note("The file has several pages or frames. Only the first was read.")
        if image.format == "PNG" and content[24] == 16 and image.mode not in _DEEP_MODES:
            log.note("The picture's 16 bits a channel were read as 8. A TIFF keeps them all.")
        if image.getexif().get(0x0112, 1) != 1:
            log.note("The picture was turned upright, as the camera recorded.")
        ImageOps.exif_transpose(image, in_place=True)
        clear = image.has_transparency_data and image.mode not in _DEEP_MODES
        mode = image.mode if image.mode in _DEEP_MODES else ("L" if grey else "RGB") + "A" * clear
        pixels = np.atleast_3d(np.asarray(image if image.mode == mode else image.convert(mode)))
    hidden = pixels[..., -1:] == 0 if clear else np.zeros((len(pixels), 1, 1), bool)
    pixels = pixels[..., :-1] if clear else pixels
    if hidden.any():
        log.note("Transparent pixels count as missing.")
    if not grey and all(((pixels[..., :1] == pixels[..., k : k + 1]) | hidden).all() for k in (1, 2)):
        log.note("The three colours are equal throughout, so the picture was read as grey.")
        pixels = pixels[..., :1]

    def strip(top: int, bottom: int) -> np.ma.MaskedArray:
        cells = pixels[top:bottom]
        return np.ma.array(cells, mask=np.broadcast_to(hidden[top:bottom], cells.shape))

    values = read_blocks(strip, pixels.shape, factor, options, log)
    bands = ("brightness",) if pixels.shape[2] == 1 else ("red", "green", "blue")
    return in_blocks(Lattice(values, bands), factor)
