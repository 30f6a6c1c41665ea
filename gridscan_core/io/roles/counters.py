"""Columns of numbers that count time or rows. They change along any series, so they are never tested."""

import numpy as np
import pandas as pd

from gridscan_core.io.cells.columns import is_number, is_whole
from gridscan_core.io.cells.dates import numbered_dates
from gridscan_core.io.cells.table import Table
from gridscan_core.io.names import CALENDAR, DATE, POPULATION, TIME, mentions, named

IDENTIFIER = (
    r"(.* )?(id|uuid|code|zip|postcode|fips)|.* (key|qc)|qc( .*)?|quality flag|(gbif|object|f|o|u)id|id .*"
    r"|plot|subject|rownames?"
)
# These can also name a measurement, so the values must bear them out: an index can be a price.
_NUMBERING = (
    r"index|idx|no|nr|\w+(nr|nummer|number)|num|number|#|obs|case|row|record|rank|key|ref|seq|sequence"
    r"|serial|counter|order|invoice|ticket|receipt|transaction|lot|build|version|commit"
)
_RUNNING = (
    r"cum|cumul\w*|cumsum|running total|to date|[ym]td|odometer|odo|mileage|meter reading|uptime|elapsed|age"
)
_LONG_ENOUGH = 12  # rows, for a shape alone to show a counter
_SMALL_STEP = 10  # a counter skips a few numbers, and a quantity that grows moves by many
_TINY_STEP = 1e-3  # of the value. Prices and other things that only grow, grow faster


def bookkeeping(table: Table) -> list[str]:
    """The columns of numbers that are identifiers, counters, running totals or clocks."""
    numbers = {name: column.dropna() for name, column in table.frame.items() if is_number(column)}
    return [
        name
        for name, values in numbers.items()
        if len(values)
        and (
            is_identifier(values, name in table.unnamed and table.has_header)
            or _is_clock(values)
            or _is_serial(values)
            or _is_running_total(values, table.frame)
        )
    ]


def is_identifier(column: pd.Series, is_nameless: bool = False) -> bool:
    """Whether the column numbers things. `is_nameless` says that it alone has no name in the header."""
    if not is_number(column) or not is_whole(values := column.dropna()):
        return False
    if named(column.name, IDENTIFIER):
        return True
    steps = np.diff(values.to_numpy())
    rises = np.abs(steps) if is_monotonic(values) else np.zeros(1)
    if is_nameless or mentions(column.name, _NUMBERING):
        is_dense = values.is_unique and np.ptp(values.to_numpy()) < 2 * len(values)
        if is_dense or (np.mean(rises > 0) >= 0.25 and (len(values) >= _LONG_ENOUGH or is_nameless)):
            return True
    if len(values) < _LONG_ENOUGH:
        return len(values) >= 5 and counts_rows(values)
    by_one = max(np.mean(steps == 1), np.mean(steps == -1)) >= 0.8  # perhaps starting again now and then
    return bool(by_one) or bool(
        rises.min() > 0 and np.median(rises) <= _SMALL_STEP and not named(column.name, POPULATION)
    )


def _is_serial(values: pd.Series) -> bool:
    """Serial numbers and day numbers start high and only go up, by tiny and erratic steps.

    A population does much the same, but each of its steps resembles the last.
    """
    if len(values) < _LONG_ENOUGH or not is_monotonic(values) or named(values.name, POPULATION):
        return False
    steps = values.diff().abs().iloc[1:]
    with np.errstate(all="ignore"):
        is_tiny = 0 < steps.median() < _TINY_STEP * values.abs().min()
        return bool(is_tiny and steps.diff().abs().mean() > 0.8 * steps.std())


def _is_clock(values: pd.Series) -> bool:
    if named(values.name, f"{CALENDAR}|(is )?(weekend|holiday)") and is_whole(values):
        return True
    if named(values.name, f"{TIME}|{DATE}"):
        return runs_like_time(values) or numbered_dates(values, epochs=True) is not None
    return len(values) >= 8 and (
        (is_monotonic(values) and is_even(values)) or unnamed_dates(values) is not None
    )


def unnamed_dates(column: pd.Series) -> pd.Series | None:
    """Times in a column of numbers whose name does not say so: all are valid, and epochs are in order."""
    if not column.min() > 170_000 or column.nunique() < 8 or named(column.name, POPULATION):
        return None
    is_epoch = is_whole(column) and disorder(column) < 0.1 and column.max() < 1.25 * column.min()
    return numbered_dates(column, epochs=is_epoch)


def _is_running_total(values: pd.Series, frame: pd.DataFrame) -> bool:
    if (
        len(values) < 5
        or values.nunique() < 3
        or not (is_monotonic(values) or mentions(values.name, _RUNNING))
    ):
        return False
    if mentions(values.name, _RUNNING):
        return disorder(values) < 0.1
    steps = values.sort_values(kind="stable").diff().iloc[1:]
    others = frame.loc[steps.index].select_dtypes(float).iloc[:, :50]
    return bool(np.isclose(others, steps.to_numpy()[:, None], rtol=0.01).all(axis=0).any())


def counts_rows(column: pd.Series) -> bool:
    """Whether the column goes up, or down, by one a row."""
    if not is_number(column) or len(column) < 2 or not is_whole(column):
        return False
    steps = np.diff(column.to_numpy())
    return bool((steps == 1).all() or (steps == -1).all())


def is_monotonic(column: pd.Series) -> bool:
    return column.is_monotonic_increasing or column.is_monotonic_decreasing


def is_even(column: pd.Series) -> bool:
    """Whether the values, once sorted, are all different and evenly spaced."""
    with np.errstate(all="ignore"):
        steps = np.diff(np.sort(column.dropna().to_numpy()))
        if not len(steps) or not steps.min() > 0:
            return False
        # Rounding makes steps unequal, as in 2001.08 and 2001.17, but its errors do not add up.
        drift = np.abs(np.cumsum(steps / steps.mean() - 1)).max()
        return bool(np.allclose(steps, steps[0], rtol=0.02, atol=0) or (len(steps) > 10 and drift < 0.1))


def disorder(column: pd.Series) -> float:
    """The share of its steps that go against the others: 0 in order, near a half at random, 1 if constant."""
    values = column.dropna().array
    rises, falls = np.sum(values[1:] > values[:-1]), np.sum(values[1:] < values[:-1])
    return float(min(rises, falls) / (rises + falls)) if rises + falls else 1.0


def runs_like_time(column: pd.Series) -> bool:
    """A column called "time" can also be a measurement, such as the time that a task took."""
    distinct = column.dropna().drop_duplicates()
    return (
        disorder(column) < 0.1
        or (len(distinct) > 2 and is_even(distinct) and is_monotonic(distinct))
        or is_even(column)
    )
