"""NumPy's .npy files, of numbers only: an array of objects is a pickle, and a pickle can run code."""

import io
import math

import numpy as np
from numpy.lib import format as npy

from gridscan_core.errors import InputError
from gridscan_core.io.source import decoding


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
