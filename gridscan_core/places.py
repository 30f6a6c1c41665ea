"""A map: cases among people, or measured values, at irregular places."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

Model = Literal["poisson", "bernoulli", "values"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Places:
    """Where the places lie, and the records that were taken at them. `read_map` makes one from a table.

    A record is a row of that table. A place has several where there are periods, strata or repeats.

    Attributes
    ----------
    model : {"poisson", "bernoulli", "values"}
        Cases in a population, cases among trials, or measurements.
    x, y : numpy.ndarray
        Each place's position: its longitude and latitude if `degrees`, and otherwise on a plane.
    names : tuple of str or None
        Each place's name, if the table has a column of them.
    periods : pandas.Index or None
        The periods in order, if the table has a column of time.
    place, period, stratum : numpy.ndarray
        For each record, the number of its place, period and stratum, from 0.
    outcome : numpy.ndarray
        For each record, its cases or its measured value.
    population : numpy.ndarray
        For each record, its population, expected count or trials. A measurement counts as 1.
    position : numpy.ndarray
        For each record, its row in the table, from 0.
    columns : dict
        The names of the columns that served as "x", "y", "outcome" and "population".
    adjusted_for : tuple of str
        The columns that make the strata.
    notes : tuple of str
        What the reader guessed or left out, in plain sentences.
    caveats : tuple of str
        The notes that could change an answer. A verdict repeats them.
    """

    model: Model
    x: np.ndarray = field(repr=False)
    y: np.ndarray = field(repr=False)
    degrees: bool = False
    names: tuple[str, ...] | None = field(default=None, repr=False)
    periods: pd.Index | None = field(default=None, repr=False)
    place: np.ndarray = field(repr=False)
    period: np.ndarray = field(repr=False)
    stratum: np.ndarray = field(repr=False)
    outcome: np.ndarray = field(repr=False)
    population: np.ndarray = field(repr=False)
    position: np.ndarray = field(repr=False)
    columns: dict[str, str]
    adjusted_for: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    caveats: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.x)

    @property
    def shape(self) -> tuple[int, int]:
        """How many places and periods there are. A map without time has one period."""
        return len(self), 1 if self.periods is None else len(self.periods)

    @property
    def cell(self) -> np.ndarray:
        """For each record, where its place and period lie in a flattened array of `shape`."""
        return self.place * self.shape[1] + self.period

    def total(self, amounts: np.ndarray) -> np.ndarray:
        """An amount for each record, summed for each place and period."""
        return np.bincount(self.cell, amounts, np.prod(self.shape)).reshape(self.shape)

    def first_rows(self) -> np.ndarray:
        """For each place, the first row of the table that holds it."""
        rows = np.full(len(self), self.position.max())
        np.minimum.at(rows, self.place, self.position)
        return rows

    def called(self, indices: Iterable[int]) -> tuple[str | int, ...]:
        """The names of these places, or else their rows in the table (with time, the first of each)."""
        indices = list(indices)
        if self.names is not None:
            return tuple(self.names[index] for index in indices)
        if self.periods is not None:
            return tuple(np.sort(self.first_rows()[indices]).tolist())
        return tuple(np.sort(self.position[np.isin(self.place, indices)]).tolist())
