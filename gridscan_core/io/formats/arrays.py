"""NumPy's .npy files, of numbers only: an array of objects is a pickle, and a pickle can run code."""

import io
import math

import numpy as np
from numpy.lib import format as npy

from gridscan_core.errors import InputError
from gridscan_core.io.formats.pixels import Pixels, in_memory
from gridscan_core.io.formats.source import decoding
from gridscan_core.io.limits import MAX_BANDS
from gridscan_core.io.log import ReadingLog


def read_npy(content: bytes) -> np.ndarray:
    with decoding("a NumPy array"):
        file = io.BytesIO(content)
        read_header = npy.read_array_header_1_0 if npy.read_magic(file)[0] == 1 else npy.read_array_header_2_0
        shape, by_columns, dtype = read_header(file)
        if dtype.kind not in "biuf":
            raise InputError("The array holds objects, text or records. Save an array of plain numbers.")
        if not math.prod(shape):
            raise InputError("The array is empty. Save it again.")
        # A view of the bytes, so a header that claims a huge shape claims no memory.
        values = np.frombuffer(content, dtype, math.prod(shape), file.tell())
        return values.reshape(shape, order="F" if by_columns else "C")


def array_pixels(content: bytes, log: ReadingLog) -> Pixels:
    array = read_npy(content)
    if array.ndim not in (2, 3):
        raise InputError(f"The array has the shape {array.shape}. Save it as rows by columns (by bands).")
    if array.ndim == 3 and array.shape[0] <= MAX_BANDS < array.shape[2]:
        log.note("The first dimension of the array was read as its bands.")
        array = np.moveaxis(array, 0, 2)
    return in_memory(array)
