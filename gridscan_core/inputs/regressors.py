"""Known causes, such as the temperature or the distance driven, as the columns of a regression."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from gridscan_core.data import Stream
from gridscan_core.errors import InputError
from gridscan_core.inputs.table import split_columns
from gridscan_core.io.log import listed
from gridscan_core.scaling import sphered

ROWS_PER_CAUSE = 4
MOST_CAUSES = 200  # counting each label of a column of text as one


@dataclass(frozen=True, eq=False)
class Causes:
    table: pd.DataFrame = field(repr=False)  # a row for each row of the stream

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.table)

    def design(self, rows: np.ndarray) -> np.ndarray:
        """(causes, rows): uncorrelated, centred, and spanning the same as the columns and their labels."""
        table = self.table.iloc[rows]
        count = sum(1 if table[name].dtype.kind in "fiub" else table[name].nunique() - 1 for name in table)
        if count > min(len(rows) // ROWS_PER_CAUSE, MOST_CAUSES):
            raise InputError(
                f"Adjusting for {listed(self.names)} takes {count:,} terms, too many for {len(rows):,} rows: "
                f"each needs {ROWS_PER_CAUSE} rows, and the limit is {MOST_CAUSES}. Name fewer columns, or "
                "ones with fewer labels."
            )
        values = pd.get_dummies(table, columns=table.select_dtypes(exclude=["number", "bool"]).columns)
        values = values.to_numpy(float)
        values = values / np.abs(values).max(axis=0, initial=1e-300)
        return sphered(values).T if np.ptp(values, axis=0).any() else np.zeros((0, len(rows)))


def possible_causes(stream: Stream) -> list[str]:
    """The columns that `adjust_for` can name and still leave something to test."""
    variables = stream.pivot.variables if stream.pivot else stream.columns
    return [*(variables if len(variables) > 1 else ()), *stream.groups]


def without_causes(stream: Stream, names: str | Sequence[str]) -> tuple[Stream, Causes]:
    """The stream that is left to test, and the causes. A row whose cause is not known counts as missing."""
    if not names:
        return stream, Causes(pd.DataFrame())
    rest, table = split_columns(stream, names, "adjust_for")
    if not rest.columns:
        raise InputError("adjust_for names every column, so nothing is left to test.")
    unknown = table.replace([np.inf, -np.inf], np.nan).isna().any(axis=1).to_numpy()
    return replace(rest, values=np.where(unknown[:, None], np.nan, rest.values)), Causes(table)
