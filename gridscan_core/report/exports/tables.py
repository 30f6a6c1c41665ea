"""Findings and data as tables."""

import math
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from gridscan_core.analyses.grids.result import ScanResult
from gridscan_core.analyses.series import ChangesResult
from gridscan_core.data import Axis, Lattice, Stream
from gridscan_core.report.verdicts import changes, regions
from gridscan_core.report.verdicts.words import p_text, when

# Spreadsheets in East Asia also take the full-width signs for the start of a formula.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def regions_table(scan: ScanResult) -> pd.DataFrame:
    """A row for each region, or for the best candidate if none is significant."""
    lattice, found = scan.cells.lattice, regions.is_found(scan)
    shown = scan.regions or (scan.best,)
    table = pd.DataFrame(
        {
            "region": range(1, len(shown) + 1),
            "shape": [r.shape for r in shown],
            f"across: {lattice.x.name}": coordinates(lattice.x, [r.center[1] for r in shown]),
            f"down: {lattice.y.name}": coordinates(lattice.y, [r.center[0] for r in shown]),
            "radius in cells": [round(r.radius, 2) for r in shown],
            "cells": [r.size for r in shown],
            "p-value": [r.pvalue for r in shown],
            "significant": found,
            "how it differs": [regions.how(r, sure=found) for r in shown],
        }
    )
    if any(fringes := [int(r.fringe.sum()) for r in shown]):
        table.insert(6, "cells beside it that differ too", fringes)
    return table


def changes_table(found: ChangesResult) -> pd.DataFrame:
    """A row for each change, or for the best candidate if none is significant."""
    index, shown = found.data.sample.stream.index, found.changes or (found.best,)

    def labels(rows: list[Any]) -> list[str]:
        return ["" if row is None else when(index[row]) or f"row {row}" for row in rows]

    return pd.DataFrame(
        {
            "at": labels([c.index for c in shown]),
            "earliest": labels([c.interval[0] for c in shown]),
            "latest": labels([c.interval[1] for c in shown]),
            "kind": ["step or drift" if c.ambiguous else c.kind for c in shown],
            "drifts until": labels([c.drift_end for c in shown]),
            "incident ends": labels([c.end for c in shown]),
            "p-value": [c.pvalue for c in shown],
            "significant": bool(found.changes),
            "what changed": [changes.how(c, found) for c in shown],
        }
    )


def spikes_table(found: ChangesResult) -> pd.DataFrame:
    rows = [
        (when(s.label) or f"row {s.index}", s.variable, s.value, float(f"{s.expected:.4g}"))
        for s in found.spikes
    ]
    return pd.DataFrame(rows, columns=["spike at", "variable", "value", "expected"])


def region_labels(scan: ScanResult) -> np.ndarray:
    """For each cell, the number of the region (1 is the strongest) whose outline holds it, or 0."""
    labels = np.zeros(scan.cells.valid.shape, np.int32)
    for k, region in enumerate(scan.regions, 1):
        labels[region.mask] = k
    return labels


def lattice_table(lattice: Lattice) -> pd.DataFrame:
    """A row for each cell, in the form that `read_lattice` takes."""
    grid = np.atleast_3d(lattice.values)
    columns = [
        pd.Series(coordinates(along, range(length))[index.ravel()], name=along.name)
        for along, length, index in zip(
            (lattice.y, lattice.x), grid.shape[:2], np.indices(grid.shape[:2]), strict=True
        )
    ]
    for name, band in zip(lattice.bands, np.moveaxis(grid, 2, 0), strict=True):
        column = pd.Series(band.ravel(), name=name)
        columns.append(column.map(lattice.classes[name]) if name in lattice.classes else column)
    return pd.concat(columns, axis=1)


def coordinates(along: Axis, indices: Iterable[float]) -> np.ndarray:
    """As they would be typed: 3 and not 3.0, and 0.3 and not 0.30000000000000004."""
    if along.labels:
        return np.array([along.labels[round(index)] for index in indices], object)
    decimals = 10 - math.floor(math.log10(abs(along.step)))
    positions = np.array([round(float(along.position(index)), decimals) + 0 for index in indices])
    is_whole = (positions % 1 == 0).all() and np.abs(positions).max() < 2**53
    return positions.astype(np.int64) if is_whole else positions


def stream_table(stream: Stream) -> pd.DataFrame:
    """The rows, with their labels first and their groups last, in the form that `read_stream` takes."""
    labels = pd.Series(stream.index, name=stream.index.name or "row")
    values = pd.DataFrame(stream.values, columns=list(stream.columns))
    groups = [pd.Series(group, name=name) for name, group in stream.groups.items()]
    return pd.concat([labels, values, *groups], axis=1)


def as_shown(table: pd.DataFrame) -> pd.DataFrame:
    """As text to be read. A column with "p-value" in its name is rounded as the verdict rounds it."""

    def written(value: Any, is_pvalue: bool) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if pd.isna(value):
            return ""
        if is_pvalue:
            return p_text(value).removeprefix("p ").removeprefix("= ")
        return f"{value:.12g}" if isinstance(value, float) else str(value)

    return table.astype(object).apply(
        lambda column: column.map(lambda v: written(v, "p-value" in column.name))
    )


def matrix_csv(matrix: np.ndarray) -> bytes:
    """Numbers alone, for programs: `numpy.loadtxt` would refuse the byte-order mark that `to_csv` writes."""
    return pd.DataFrame(matrix).to_csv(index=False, header=False, lineterminator="\r\n").encode()


def to_csv(table: pd.DataFrame) -> bytes:
    """CSV that a spreadsheet opens with its accents intact, and in which it runs nothing as a formula."""
    safe = table.rename(columns=_as_text)
    for k, dtype in enumerate(table.dtypes):
        if dtype.kind == "O":
            column = table.iloc[:, k].astype(object)
            safe.isetitem(k, column.map({value: _as_text(value) for value in column.unique()}))
    # With both ends of line in the terminator, a cell that holds either is quoted and cannot start a row.
    return safe.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig", "replace")


def _as_text(value: Any) -> Any:
    is_formula = isinstance(value, str) and _FORMULA.match(value) and not _NEGATIVE_NUMBER.fullmatch(value)
    return f"'{value}" if is_formula else value
