"""A file or a frame -> `Places`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from gridscan_core.errors import InputError
from gridscan_core.io import limits
from gridscan_core.io.cells.columns import as_text, is_number
from gridscan_core.io.cells.table import MOST_LABELS, Table, TableOptions
from gridscan_core.io.formats.source import Source
from gridscan_core.io.log import ReadingLog, counted, listed
from gridscan_core.io.roles.coordinates import (
    Coordinates,
    find_coordinates,
    named_coordinates,
    unpack_coordinates,
)
from gridscan_core.io.roles.maps.outcomes import OutcomeOptions, find_outcome, holds_cases_at_risk
from gridscan_core.io.roles.maps.periods import find_periods
from gridscan_core.io.roles.maps.records import completed, population_once
from gridscan_core.io.roles.maps.sites import find_sites
from gridscan_core.io.roles.selection import Where, as_where, select_rows
from gridscan_core.io.table import read_table
from gridscan_core.places import Places

FEWEST_PLACES = 4  # with fewer, a cluster and the rest cannot both have two
CLASSES, ROWS_IN_A_CLASS = 10, 10  # deciles, or fewer classes where those would be nearly empty


def read_map(
    source: Source | pd.DataFrame,
    *,
    x: str | None = None,
    y: str | None = None,
    degrees: bool | None = None,
    names: str | Literal[False] | None = None,
    cases: str | None = None,
    population: str | None = None,
    trials: str | None = None,
    controls: str | None = None,
    case_label: str | None = None,
    values: str | None = None,
    time: str | Literal[False] | None = None,
    per: str | None = None,
    absent: Literal["zero", "unknown"] | None = None,
    adjust_for: str | Sequence[str] | None = None,
    where: Where | Mapping[str, str | float] | None = None,
    day_first: bool | None = None,
    missing: str | float | None = None,
    codes: bool | None = None,
    nondetects: bool | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    log: ReadingLog | None = None,
) -> Places:
    """Read cases among people, or measured values, from a table with a position in each row.

    An option left at None is worked out from the file, and the result's `notes` tell how.

    Parameters
    ----------
    source : path, binary file or DataFrame
        Any table that `read_stream` takes.
    x, y : str
        The columns of the coordinates.
    degrees : bool
        Whether those are longitude and latitude.
    names : str or False
        The column that names the places, or False for none.
    cases : str
        The column that counts the cases, or that tells a case from a control.
    population, trials, controls : str
        What the cases are set against, if they are counted: a population or expected cases (Poisson), all who
        could have been a case, or those who were not (both Bernoulli). Give one at most.
    case_label : str
        Which of two labels in `cases` means a case.
    values : str
        The column of measurements, in place of `cases`.
    time : str or False
        The column of time, or False to add up over time.
    per : {"second", "minute", "hour", "day", "week", "month", "quarter", "year"}
        Gather dates into periods of this length.
    absent : {"zero", "unknown"}
        Whether a place had no cases in a period for which it has no row.
    adjust_for : str or sequence of str
        Columns of known causes, such as age and sex. Only rows that agree in them are compared.
    where : mapping
        The rows to read, as in ``{"sex": "f"}``.
    day_first, missing, codes, nondetects, sheet, header_row, separator, decimal, encoding, log
        As for `read_stream`.

    Returns
    -------
    Places

    Raises
    ------
    AmbiguityError
        If the file can be read in two ways. It names the option that decides.
    InputError
        If the file cannot be read, or a row is impossible. It names the row.

    Examples
    --------
    >>> import io, gridscan_core as gs
    >>> text = "town,x,y,cases,population\\nAsh,0,0,3,900\\nElm,4,1,9,800\\nOak,2,5,2,700\\nYew,7,7,4,990\\n"
    >>> places = gs.read_map(io.StringIO(text))
    >>> places.model, places.names
    ('poisson', ('Ash', 'Elm', 'Oak', 'Yew'))
    """
    log = log or ReadingLog()
    written = TableOptions(sheet, separator, encoding, decimal, header_row, missing, codes, nondetects)
    labels = tuple([adjust_for] if isinstance(adjust_for, str) else adjust_for or ())
    table = read_table(source, replace(written, most_rows=limits.MAX_MAP_ROWS, labels=labels), log)
    all_rows = table.frame.index
    table = replace(table, frame=select_rows(table.frame, as_where(where), log))
    table, at = _located(table, y, x, degrees, log)
    known = log.choose_columns("adjust_for", adjust_for, (), table.frame.columns)
    spoken_for = [*known, *(name for name in (names, time) if name)]
    options = OutcomeOptions(cases, population, trials, controls, case_label, values)
    outcome = find_outcome(table, options, spoken_for, log)
    usable = outcome.amount.notna() & table.frame[known].notna().all(axis=1)
    log.left_out("row", usable.index[~usable].tolist(), "a value is missing", matters=True)
    if not usable.any():
        raise InputError("No row has all the values that are needed. Check the columns.")
    rest = replace(table, frame=table.frame[usable].drop(columns=list(outcome.columns.values())))
    sites = find_sites(rest, at, names, [*known, *([time] if time else [])], log)
    limits.check(len(sites.x), limits.MAX_PLACES, "places", "Gather them into larger areas, or keep a part.")
    timed = replace(rest, frame=rest.frame.drop(columns=[n for n in (*known, *sites.columns) if n != time]))
    period, periods = find_periods(timed, sites.place, outcome.model, (time, per, day_first), log)
    kept, rows = period >= 0, rest.frame.index
    log.left_out("row", rows[~kept].tolist(), "the time is missing", matters=True)
    places = Places(
        model=outcome.model,
        x=sites.x,
        y=sites.y,
        degrees=at.degrees,
        names=sites.names,
        periods=periods,
        place=sites.place[kept],
        period=period[kept],
        stratum=_strata(table.frame.loc[rows[kept], known], log),
        outcome=outcome.amount[rows[kept]].to_numpy(float),
        population=outcome.at_risk[rows[kept]].to_numpy(float),
        position=all_rows.get_indexer(rows[kept]),
        columns={"x": str(at.x.name), "y": str(at.y.name), **outcome.columns},
        adjusted_for=tuple(known),
    )
    places = _checked(completed(population_once(places, log), absent, log))
    return replace(places, notes=tuple(log.notes), caveats=tuple(log.caveats))


def as_places(places: Places | pd.DataFrame) -> Places:
    if not isinstance(places, Places | pd.DataFrame):
        raise InputError("A map must be a DataFrame or the result of read_map, which reads files.")
    return places if isinstance(places, Places) else read_map(places)


def is_map(table: Table) -> bool:
    """Whether a table has positions, and cases with those who could have been cases, as only maps do."""
    table = unpack_coordinates(table, ReadingLog())
    found = named_coordinates(table)
    return found is not None and holds_cases_at_risk(table.frame.drop(columns=list(found)))


def _located(
    table: Table, y: str | None, x: str | None, degrees: bool | None, log: ReadingLog
) -> tuple[Table, Coordinates]:
    """The other columns of the rows that have a position, and those positions."""
    table = unpack_coordinates(table, log) if y is None and x is None else table
    at = find_coordinates(table, y, x, log)
    if not (is_number(at.y) and is_number(at.x)):
        raise InputError(
            f"“{at.x.name}” and “{at.y.name}” must hold numbers to place the rows. Choose x and y."
        )
    if max(at.y.abs().max(), at.x.abs().max()) > limits.MAX_COORDINATE:
        raise InputError("The coordinates must be numbers of ordinary size. Check x and y.")
    at = replace(at, degrees=bool(log.choose("degrees", degrees, at.degrees, (True, False))))
    if at.degrees and (at.y.abs() > 90).any():
        raise InputError(f"Row {at.y.abs().idxmax()} has a latitude beyond 90 degrees. Check y, and degrees.")
    unit = "as longitude and latitude" if at.degrees else "on a plane"
    log.note(f"“{at.x.name}” and “{at.y.name}” give the positions, {unit}.")
    absent = table.frame[[at.y.name, at.x.name]].isna().any(axis=1)
    log.left_out("row", absent.index[absent].tolist(), "a coordinate is missing", matters=True)
    frame = table.frame[at.y.notna() & at.x.notna()].drop(columns=[at.y.name, at.x.name])
    if not len(frame):
        raise InputError("No row has two coordinates. Choose other columns for x and y.")
    return replace(table, frame=frame), at


def _strata(known: pd.DataFrame, log: ReadingLog) -> np.ndarray:
    """A number for each row, which is the same where all the known causes are."""
    if not known.shape[1]:
        return np.zeros(len(known), np.int64)
    labels = {}
    for name, column in known.items():
        labels[name] = as_text(column)
        if is_number(column) and column.nunique() > MOST_LABELS:
            count = int(np.clip(len(column) // ROWS_IN_A_CLASS, 2, CLASSES))
            labels[name] = pd.qcut(column, count, labels=False, duplicates="drop")
            log.note(
                f"“{name}” was cut into {labels[name].nunique()} classes with about as many rows in each."
            )
    strata = pd.DataFrame(labels).groupby(list(labels)).ngroup().to_numpy()
    log.note(f"Rows are compared only within the {strata.max() + 1:,} groups of {listed(list(labels))}.")
    return strata


def _checked(places: Places) -> Places:
    """Refuse a map in which no cluster could ever be found."""
    informed = np.unique(places.place[places.population > 0])
    positions = len(np.unique(places.x[informed] + 1j * places.y[informed]))
    if positions < FEWEST_PLACES:
        raise InputError(
            f"The table has {counted(positions, 'place')}, and a map needs at least {FEWEST_PLACES}."
        )
    name, outcome = places.columns["outcome"], places.outcome
    if places.model == "values" and np.ptp(outcome) == 0:
        raise InputError(f"“{name}” is the same everywhere. Choose another column.")
    if places.model != "values" and outcome.sum() < 2:
        raise InputError(
            f"“{name}” has {counted(int(outcome.sum()), 'case')} in all, and a cluster needs two."
        )
    if places.model == "bernoulli" and (outcome == places.population).all():
        raise InputError("Everyone is a case, so there is nobody to compare them with. Check the columns.")
    if len(np.unique(places.stratum * len(places) + places.place)) == len(np.unique(places.stratum)):
        raise InputError(
            f"No two places agree in {listed(places.adjusted_for)}, so none can be compared. Adjust for less."
        )
    return places
