"""Coordinates -> the rows or columns of a regular grid."""

import numpy as np
import pandas as pd

from gridscan_core.data import Axis
from gridscan_core.io.cells.columns import as_text, is_number, is_whole
from gridscan_core.io.names import LATITUDE, LONGITUDE, named, natural_order

Placed = tuple[Axis, np.ndarray]  # an axis, and the place of each row on it


def fit_axis(name: str, coordinates: np.ndarray) -> tuple[Axis, np.ndarray] | None:
    """The rising axis that the coordinates lie on, perhaps with gaps, and the place of each on it."""
    if not (np.abs(coordinates) < 1e15).all():
        return None
    distinct, which = np.unique(coordinates, return_inverse=True)
    if len(distinct) == 1:
        return Axis(name, float(distinct[0])), which
    gaps, span = np.diff(distinct), distinct[-1] - distinct[0]
    real = gaps[gaps > 1e-9 * span]  # the others are floating-point noise
    if not len(real):
        return None
    step = np.gcd.reduce(gaps.astype(np.int64)) if is_whole(distinct) and real.min() < 10 else real.min()
    # Counting gap by gap keeps the rounding of written coordinates from adding up.
    places = np.concatenate([[0], np.cumsum(np.round(gaps / step))])
    step = span / places[-1]
    if np.abs(distinct - distinct[0] - step * places).max() > 0.1 * step:
        return None
    return Axis(name, float(distinct[0]), float(step)), places.astype(np.int64)[which]


def place(column: pd.Series) -> tuple[Axis, np.ndarray] | None:
    """`fit_axis` for a column. Names are put in their natural order: A2 before A10, Z before AA."""
    if is_number(column):
        return fit_axis(column.name, column.to_numpy())
    codes, labels = pd.factorize(as_text(column))
    order = sorted(range(len(labels)), key=lambda i: natural_order(labels[i]))
    return Axis(column.name, labels=tuple(labels[order])), np.argsort(order)[codes]


def reverse(axis: Axis, length: int) -> Axis:
    if axis.labels:
        return Axis(axis.name, labels=axis.labels[::-1])
    return Axis(axis.name, axis.position(length - 1), -axis.step)


def ground_aspect(y: Axis, x: Axis, rows: int) -> float:
    """A cell's height over its width. Away from the equator, a degree of longitude is the shorter."""
    latitude = y.position((rows - 1) / 2)
    degrees = named(y.name, LATITUDE) and named(x.name, LONGITUDE)
    shortening = np.cos(np.radians(latitude)) if degrees and abs(latitude) < 90 else 1
    return float(abs(y.step / x.step) / shortening)
