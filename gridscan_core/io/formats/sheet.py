"""A sheet of cells as text, before anything is known about headers or types."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gridscan_core.errors import InputError
from gridscan_core.io import limits

# Small batches keep few Python strings alive, and let the limits stop a reading early.
_BATCH_ROWS = 500


@dataclass(frozen=True, eq=False)
class Sheet:
    """A rectangle of cells, held as positions in one array of text so that slicing copies none of it."""

    text: pa.Array
    positions: np.ndarray  # (rows, columns); the padding of short rows points at an empty string
    filled: np.ndarray  # (rows, columns)
    lengths: np.ndarray  # the fields that each row had in the file
    separator: str | None  # None for a workbook

    def block(self, rows: np.ndarray, columns: np.ndarray) -> pa.Array:
        """The text of some rows and columns, row by row."""
        return self.text.take(self.positions[np.ix_(rows, columns)].ravel())

    def row(self, row: int) -> list[str]:
        return self.text.take(self.positions[row]).to_pylist()


def gather(rows: Iterable[Sequence[str]], separator: str | None) -> Sheet:
    rows = iter(rows)
    texts, counts, height, width = [], [], 0, 0
    while batch := list(islice(rows, _BATCH_ROWS)):
        height, width = height + len(batch), max(width, *map(len, batch))
        limits.check_table(height, width)
        lists = pa.array(batch, pa.list_(pa.large_string()))
        texts.append(pc.utf8_trim(lists.flatten(), " \t\r\n\0\xa0\u202f\u3000\u200b\ufeff"))
        counts.append(lists.value_lengths().to_numpy())
    text = pa.concat_arrays([*texts, pa.array([""], pa.large_string())])
    has_text = pc.binary_length(text).to_numpy() > 0
    if not has_text.any():
        raise InputError("The table has no cells with anything in them. Check the file, or the sheet.")
    lengths = np.concatenate(counts)
    positions = np.full((height, width), len(text) - 1, dtype=np.int32)
    positions[np.arange(width) < lengths[:, None]] = np.arange(len(text) - 1, dtype=np.int32)
    return Sheet(text, positions, has_text[positions], lengths, separator)
