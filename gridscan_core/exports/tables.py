"""Findings and data as tables."""

import re
from typing import Any

import numpy as np
import pandas as pd

from gridscan_core.data import Lattice, Stream
from gridscan_core.lattice.scan import ScanResult
from gridscan_core.stream.changes import ChangesResult
from gridscan_core.verdicts import changes, regions
from gridscan_core.verdicts.words import when

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def regions_table(scan: ScanResult) -> pd.DataFrame:
    """A row for each region, or for the best candidate if none is significant."""
    lattice = scan.cells.lattice

    def at(along: Any, index: float) -> Any:
        return along.labels[round(index)] if along.labels else along.position(index)

    rows = [
        (
            k,
            at(lattice.x, r.center[1]),
            at(lattice.y, r.center[0]),
            round(r.radius, 2),
            r.size,
            r.pvalue,
            bool(scan.regions),
            regions.how(r),
        )
        for k, r in enumerate(scan.regions or [scan.best], 1)
    ]
    across, down = f"across: {lattice.x.name}", f"down: {lattice.y.name}"
    return pd.DataFrame(
        rows,
        columns=[
            "region",
            across,
            down,
            "radius in cells",
            "cells",
            "p-value",
            "significant",
            "how it differs",
        ],
    )


def changes_table(found: ChangesResult) -> pd.DataFrame:
    """A row for each change, or for the best candidate if none is significant."""
    index = found.data.sample.stream.index
    rows = [
        (
            *(when(index[row]) for row in (c.index, *c.interval)),
            c.kind,
            "" if c.drift_end is None else when(index[c.drift_end]),
            c.pvalue,
            bool(found.changes),
            changes.how(c),
        )
        for c in found.changes or [found.best]
    ]
    return pd.DataFrame(
        rows,
        columns=[
            "at",
            "earliest",
            "latest",
            "kind",
            "drifts until",
            "p-value",
            "significant",
            "what changed",
        ],
    )


def region_labels(scan: ScanResult) -> np.ndarray:
    """For each cell, the number of its region (1 is the strongest), or 0."""
    labels = np.zeros(scan.cells.valid.shape, np.int32)
    for k, region in enumerate(scan.regions, 1):
        labels[region.mask] = k
    return labels


def lattice_table(lattice: Lattice, **more_bands: np.ndarray) -> pd.DataFrame:
    """A row for each cell, in the form that `read_lattice` takes."""
    grid = np.atleast_3d(lattice.values)
    places = [
        (along.name, np.array(along.labels)[index] if along.labels else along.start + along.step * index)
        for along, index in zip((lattice.y, lattice.x), np.indices(grid.shape[:2]), strict=True)
    ]
    named = [*places, *zip(lattice.bands, np.moveaxis(grid, 2, 0), strict=True), *more_bands.items()]
    columns = [pd.Series(values.ravel(), name=name) for name, values in named]
    return pd.concat(
        [c.map(lattice.classes[c.name]) if c.name in lattice.classes else c for c in columns], axis=1
    )


def stream_table(stream: Stream) -> pd.DataFrame:
    table = pd.DataFrame(stream.values, stream.index, list(stream.columns)).assign(**stream.groups)
    return table.reset_index(names=stream.index.name or "row", allow_duplicates=True)


def to_csv(table: pd.DataFrame, *, header: bool = True) -> bytes:
    """CSV that a spreadsheet opens with its accents intact, and in which it runs nothing as a formula."""
    safe = table.apply(lambda column: column.map(_as_text) if column.dtype.kind == "O" else column)
    return safe.rename(columns=_as_text).to_csv(index=False, header=header).encode("utf-8-sig")


def _as_text(value: Any) -> Any:
    is_formula = isinstance(value, str) and _FORMULA.match(value) and not re.fullmatch(r"-[\d.]+", value)
    return f"'{value}" if is_formula else value
