"""Formats whose columns have types of their own: Parquet, Feather, Stata and NumPy."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
lazy import pyarrow.parquet as pq
lazy from pyarrow.dataset import IpcFileFormat

from gridscan_core.errors import InputError
from gridscan_core.io import limits
from gridscan_core.io.formats.arrays import read_npy
from gridscan_core.io.formats.source import decoding


def read_frame(content: bytes, kind: str, most_rows: int) -> pd.DataFrame:
    with decoding(f"a {kind.capitalize()} file"):
        frame = READERS[kind](content, most_rows)
    limits.check_table(len(frame), frame.shape[1], most_rows)
    return frame


def _parquet(content: bytes, most_rows: int) -> pd.DataFrame:

    meta = pq.read_metadata(pa.BufferReader(content))
    limits.check_table(meta.num_rows, meta.num_columns, most_rows)
    size = sum(meta.row_group(i).total_byte_size for i in range(meta.num_row_groups))
    limits.check(size / 2**20, limits.MAX_UNPACKED_MB, "MB once unpacked")
    # Text stays a dictionary until its full size is known: a long label can come a million times.
    file = pq.ParquetFile(pa.BufferReader(content), read_dictionary=meta.schema.names)
    _require_flat(file.schema_arrow)
    return _within_limits(file.read(use_threads=False))


def _feather(content: bytes, most_rows: int) -> pd.DataFrame:

    file = IpcFileFormat().make_fragment(pa.py_buffer(content))
    _require_flat(file.physical_schema)
    limits.check_table(file.count_rows(), len(file.physical_schema), most_rows)
    return _within_limits(pa.ipc.open_file(content).read_all())


def _require_flat(schema: pa.Schema) -> None:
    if any(pa.types.is_nested(field.type) for field in schema):
        raise InputError("The file has lists or records in its cells. Save it with one value a cell.")


def _within_limits(table: pa.Table) -> pd.DataFrame:
    frame, size = table.to_pandas(), table.nbytes
    for _, column in frame.select_dtypes("category").items():
        size += sum(len(str(label)) * count for label, count in column.value_counts().items())
    limits.check(size / 2**20, limits.MAX_UNPACKED_MB, "MB once unpacked")
    return frame


def _stata(content: bytes, most_rows: int) -> pd.DataFrame:
    with pd.read_stata(io.BytesIO(content), iterator=True) as file:
        return file.read(most_rows + 1)


def _array(content: bytes, most_rows: int) -> pd.DataFrame:
    array = read_npy(content)
    if array.ndim not in (1, 2):
        raise InputError(f"The array has {array.ndim} dimensions. Save it as rows by variables.")
    array = array.reshape(len(array), -1)
    limits.check_table(*array.shape, most_rows)
    with np.errstate(all="ignore"):
        return pd.DataFrame(array.astype(float), columns=[""] * array.shape[1])


READERS = {"parquet": _parquet, "feather": _feather, "stata": _stata, "npy": _array}
