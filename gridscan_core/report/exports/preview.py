"""A glance at data as they were read, to hold against the file."""

import numpy as np
import pandas as pd

from gridscan_core.data import Axis, Lattice, Stream
from gridscan_core.io.log import counted
from gridscan_core.places import Places
from gridscan_core.report.exports.maps import records_table
from gridscan_core.report.verdicts.words import when

MOST_ROWS, MOST_COLUMNS = 200, 40  # enough to scroll through, and quick to send


def size_text(data: Lattice | Stream | Places) -> str:
    if isinstance(data, Places):
        return counted(len(data), "place") + f", {data.shape[1]:,} periods" * (data.periods is not None)
    rows, columns = data.values.shape[:2]
    if isinstance(data, Stream):
        return f"{counted(rows, 'row')}, {counted(columns, 'variable')}"
    return f"{rows:,} × {columns:,} cells" + f", {len(data.bands)} values in each" * (len(data.bands) > 1)


def preview(data: Lattice | Stream | Places) -> pd.DataFrame:
    """The first rows of a stream or a map, or the top left corner of a lattice's first band."""
    if isinstance(data, Places):
        return records_table(data, MOST_ROWS)
    corner = data.values[:MOST_ROWS, :MOST_COLUMNS]
    if isinstance(data, Stream):
        labels = pd.Index(map(when, data.index[:MOST_ROWS]), name=data.index.name)
        return pd.DataFrame(corner, labels, data.columns[:MOST_COLUMNS])
    rows, columns = _labels(data.y, corner.shape[0]), _labels(data.x, corner.shape[1])
    frame = pd.DataFrame(np.atleast_3d(corner)[..., 0], rows, columns)
    names = data.classes.get(data.bands[0])
    return frame.map(names.get) if names else frame


def _labels(axis: Axis, count: int) -> pd.Index:
    labels = axis.labels[:count] or [f"{axis.position(i):.10g}" for i in range(count)]
    return pd.Index(labels, name=axis.name)
