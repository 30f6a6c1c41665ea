"""The three types of column: floats, times and text."""

import unicodedata

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from gridscan_core.io.cells.clocks import parse_durations
from gridscan_core.io.cells.numbers import is_missing
from gridscan_core.io.log import ReadingLog, listed

_YES = "true yes y t on ja wahr oui vrai sí si sim verdadero verdadeiro pass passed ok success up ✓ ✔"
_NO = "false no n f off nein falsch non faux não falso nee fail failed error failure down ✗ ✘"
_TRUTH = dict.fromkeys(_YES.split(), 1.0) | dict.fromkeys(_NO.split(), 0.0)


def plain_type(column: pd.Series) -> pd.Series:
    """A column of any of pandas' types as floats, times or text."""
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.categories.dtype.kind == "M":
        column = column.astype(column.cat.categories.dtype)
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if types.is_timedelta64_dtype(column):
        return column.dt.total_seconds()
    if (
        column.dtype == float
        or isinstance(column.dtype, pd.DatetimeTZDtype)
        or types.is_datetime64_dtype(column.dtype)
    ):
        return column
    kind = types.infer_dtype(column)
    if kind in ("floating", "integer", "mixed-integer-float", "decimal"):
        return pd.Series(column.to_numpy(dtype=float, na_value=np.nan), index=column.index, name=column.name)
    return (column.map(repr, na_action="ignore") if kind == "bytes" else column).astype("str")


def tidy_text(column: pd.Series, log: ReadingLog) -> pd.Series:
    """With NaN for whatever means "missing", and one spelling for each label."""
    text = column.str.strip()
    return merge_spellings(text.mask(is_missing(pa.array(text.fillna("")))), log)


def merge_spellings(text: pd.Series, log: ReadingLog) -> pd.Series:
    """Make North, north and North. one class, under the commonest spelling. A and a may be two."""
    if text.iloc[:5000].nunique() > 1000:
        return text
    spellings: dict[str, str] = {}
    renamed = {}
    for label, _ in text.value_counts().items():
        key = " ".join(unicodedata.normalize("NFKC", label).split())
        key = key.casefold().rstrip(".") if len(key.rstrip(".")) > 2 or key.casefold() == "no" else key
        if spellings.setdefault(key, label) != label:
            renamed[label] = spellings[key]
    if renamed:
        log.note(f"In “{text.name}”, read {listed([f'“{a}” as “{b}”' for a, b in renamed.items()])}.")
    return text.replace(renamed) if renamed else text


def as_amounts(text: pd.Series) -> pd.Series | None:
    """Yes and no as 1 and 0, or durations in seconds; None if the text is mostly something else."""
    for read in (lambda cells: cells.str.lower().map(_TRUTH).astype(float), parse_durations):
        if read(text.dropna().iloc[:200]).notna().mean() > 0.8:
            amounts = read(text)
            # A lone N or F is rather north or female.
            is_letter = amounts.nunique() == 1 and text.str.len().max() == 1
            return amounts if amounts.count() > 0.8 * text.count() and not is_letter else None
    return None


def is_number(column: pd.Series) -> bool:
    return column.dtype == float


def is_time(column: pd.Series) -> bool:
    return column.dtype.kind == "M"


def is_text(column: pd.Series) -> bool:
    return not is_number(column) and not is_time(column)


def is_whole(values: np.ndarray | pd.Series) -> bool:
    known = np.asarray(values)[~np.isnan(np.asarray(values))]
    return bool(len(known) and (np.abs(known) < 2**63).all() and (known == known.round()).all())


def as_text(column: pd.Series) -> pd.Series:
    """Labels for the cells, with 3 and not 3.0."""
    text = column.astype("str")
    return text.str.removesuffix(".0") if is_number(column) else text
