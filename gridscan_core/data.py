"""A lattice and a stream: the numbers, with the labels that results are reported in."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Axis:
    """Where the rows, or the columns, of a lattice lie in the user's coordinates."""

    name: str
    start: float = 0.0  # the centre of the first row or column
    step: float = 1.0  # from one centre to the next; negative where the coordinate falls
    labels: tuple[str, ...] = ()  # names such as A, B, C, shown in place of the coordinates

    def position(self, index: float) -> float:
        return self.start + self.step * index

    def in_blocks(self, factor: int) -> Axis:
        """With every `factor` rows or columns made into one."""
        return Axis(self.name, self.position((factor - 1) / 2), self.step * factor)


@dataclass(frozen=True, eq=False)
class Lattice:
    """A grid of cells. Row 0 is the top of the picture and column 0 its left edge."""

    values: np.ndarray = field(repr=False)  # (rows, cols) or (rows, cols, bands); NaN is missing
    bands: tuple[str, ...] = ("value",)
    y: Axis = Axis("row")
    x: Axis = Axis("column")
    # The bands that hold classes and not amounts: the band's name, then the name of each code in it.
    classes: dict[str, dict[int, str]] = field(default_factory=dict)
    aspect: float = 1.0  # a cell's height over its width, on the ground
    crs: str | None = None  # the reference system of x and y, as WKT
    notes: tuple[str, ...] = ()  # what a reader guessed or left out, in plain sentences
    caveats: tuple[str, ...] = ()  # the notes that could change an answer. A verdict repeats them
    # Known causes, each (rows, cols): floats with NaN for gaps, or labels with None.
    covariates: dict[str, np.ndarray] = field(default_factory=dict, repr=False)
    counts: np.ndarray | None = field(default=None, repr=False)  # of the rows that each cell is the mean of


@dataclass(frozen=True, eq=False)
class Pivot:
    """How a table became a stream with a column for each series."""

    variables: tuple[str, ...]  # the stream's columns are each of these in turn, for each series
    # For each row of the table, the number of its series. None if the table was transposed.
    series: np.ndarray | None = field(repr=False)


@dataclass(frozen=True, eq=False)
class Stream:
    """Observations in time order."""

    values: np.ndarray = field(repr=False)  # (rows, variables); NaN is missing
    columns: tuple[str, ...]
    index: pd.Index = field(repr=False)  # a time or label for each row; its name is the axis title
    # Text and yes/no columns, one label a row. They can split the rows into groups.
    groups: dict[str, np.ndarray] = field(default_factory=dict, repr=False)
    notes: tuple[str, ...] = ()  # what a reader guessed or left out, in plain sentences
    period: float | None = None  # in rows, of a cycle that was taken out. The spread may still follow it
    # Every column as it was read, tested or not. Its index is the row of `values` that each row went to.
    table: pd.DataFrame | None = field(default=None, repr=False)
    pivot: Pivot | None = field(default=None, repr=False)
    caveats: tuple[str, ...] = ()  # the notes that could change an answer. A verdict repeats them
    ordering: str = ""  # which way the rows were read, where no certain times say so

    def label(self, row: int) -> Any:
        """The time or other label of a row, as a plain Python value."""
        label = self.index[row]
        return label.item() if isinstance(label, np.generic) else label
