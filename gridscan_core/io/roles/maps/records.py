"""Two habits of tables of cases that would make the population wrong if rows were simply added up."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gridscan_core.io import limits
from gridscan_core.io.log import ReadingLog, counted
from gridscan_core.places import Places

# Where chance would give so many rows with no cases and the table has none, such rows were not written.
ZEROS_MISSED = 3


def population_once(places: Places, log: ReadingLog) -> Places:
    """A place's population that is repeated on each of its rows counts once, however many those are."""
    if places.model != "poisson":
        return places
    groups = pd.Series(places.population).groupby([places.cell, places.stratum])
    rows = groups.transform("size").to_numpy()
    if np.ptp(rows) == 0 or groups.nunique().max() > 1:
        return places
    log.note(
        f"Rows of one place repeat its “{places.columns['population']}”, so their cases were added up "
        "and it was counted once.",
        matters=True,
    )
    return replace(places, population=places.population / rows)


def completed(places: Places, absent: str | None, log: ReadingLog) -> Places:
    """With rows of no cases for the periods that a place lacks, if the table lists only those with cases."""
    if places.model != "poisson" or places.periods is None:
        return places
    series = pd.Series(places.population).groupby([places.place, places.stratum, places.period]).sum()
    limits.check(
        len(series.groupby(level=[0, 1])) * places.shape[1], limits.MAX_TABLE_CELLS, "cells in a table"
    )
    table = series.unstack()
    row, period = np.nonzero(table.isna().to_numpy())
    if not len(row):
        return places
    expected = places.population * places.outcome.sum() / max(places.population.sum(), 1e-300)
    lacks_zeros = (
        places.outcome.min() > 0
        and np.exp(-expected).sum() + len(row) * np.exp(-expected.mean()) > ZEROS_MISSED
    )
    if log.choose("absent", absent, "zero" if lacks_zeros else "unknown", ("zero", "unknown")) == "unknown":
        log.note(f"Nothing is assumed where a place has no row for a period ({counted(len(row), 'time')}).")
        return places
    log.note(
        f"A place with no row for a period had no cases then ({counted(len(row), 'time')}).", matters=True
    )
    place, stratum = (table.index.get_level_values(level).to_numpy()[row] for level in (0, 1))
    added = {
        "place": place,
        "period": table.columns.to_numpy()[period],
        "stratum": stratum,
        "outcome": np.zeros(len(row)),
        "population": table.ffill(axis=1).bfill(axis=1).to_numpy()[row, period],
        "position": places.first_rows()[place],
    }
    return replace(places, **{name: np.r_[getattr(places, name), more] for name, more in added.items()})
