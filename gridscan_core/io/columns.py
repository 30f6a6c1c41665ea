"""What a column holds: numbers, times or text."""

import re
import unicodedata

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from gridscan_core.io.log import ReadingLog, listed
from gridscan_core.io.numbers import blank_out, is_missing, matches, parse_numbers

_IDENTIFIER = r"|(.* )?(id|index)|idx|rownames?|row( no| number)?|no|nr|#|obs|case|plot|subject|record"


def type_column(
    name: str, text: pa.Array, rows: np.ndarray, decimal: str, log: ReadingLog
) -> np.ndarray | pd.api.extensions.ExtensionArray:
    """Numbers if most of the filled cells are numbers, and otherwise text."""
    glance = text.take(np.arange(0, len(text), len(text) // 500 + 1))
    if unit := _unit(glance):
        log.note(f"In “{name}”, the unit “{unit}” was taken off the numbers.")
        text, glance = (pc.replace_substring(cells, unit, "") for cells in (text, glance))
        text, glance = pc.utf8_rtrim_whitespace(text), pc.utf8_rtrim_whitespace(glance)
    # A long column of dates or words shows it at a glance, which spares parsing all of it.
    if len(text) <= 500 or is_missing(glance).all() or not np.isnan(parse_numbers(glance, decimal)).all():
        values = parse_numbers(text, decimal)
        gaps = np.flatnonzero(np.isnan(values))
        words = gaps[~is_missing(text.take(gaps))] if len(gaps) else gaps
        if len(words) <= len(values) - len(gaps):
            if len(words):
                cells = [f"“{text[i].as_py()[:30]}” in row {rows[i]}" for i in words[:3]]
                more = f" and {len(words) - 3:,} more" if len(words) > 3 else ""
                log.note(f"In “{name}”, cells that are not numbers count as missing: {listed(cells)}{more}.")
            return values
    return pd.array(text, dtype="str")


def _unit(cells: pa.Array) -> str | None:
    """The unit that was typed after every number, as in 5.2 kg."""
    found = re.fullmatch(
        r"[-−]?[\d.,]+(?: |(?=°))([^\d\\]{1,6})", next((c for c in cells[:9].to_pylist() if c), "")
    )
    if found and (matches(cells, rf"^[-−]?[\d.,]+ ?\Q{found[1]}\E$") | is_missing(cells)).all():
        return found[1]
    return None


def tidy_frame(frame: pd.DataFrame, missing: str | float | None, log: ReadingLog) -> pd.DataFrame:
    """Make every column floats, times or text, with NaN for whatever means "missing"."""
    log.offer("missing", missing)
    columns = {name: _plain_type(column) for name, column in frame.items()}
    numeric = [name for name, column in columns.items() if is_number(column)]
    if numeric:
        values = blank_out(np.array([columns[name].to_numpy() for name in numeric]), missing, log)
        columns |= dict(zip(numeric, values, strict=True))
    for name in [name for name, column in columns.items() if is_text(column)]:
        columns[name] = _tidy_text(columns[name], missing, log)
    return pd.DataFrame(columns, index=frame.index)


def _plain_type(column: pd.Series) -> pd.Series:
    if column.dtype == float or types.is_datetime64_any_dtype(column):
        return column
    if types.infer_dtype(column) in ("floating", "integer", "mixed-integer-float", "decimal"):
        return pd.Series(column.to_numpy(dtype=float, na_value=np.nan), index=column.index)
    if types.is_timedelta64_dtype(column):
        return column.dt.total_seconds()
    return (
        column.map(repr, na_action="ignore") if types.infer_dtype(column) == "bytes" else column.astype("str")
    )


def _tidy_text(column: pd.Series, missing: str | float | None, log: ReadingLog) -> pd.Series:
    text = column.astype("str").str.strip()
    text = text.mask(is_missing(pa.array(text.fillna(""))))
    named = text == str(missing) if missing is not None else np.zeros(len(text), bool)
    if named.any():
        log.note(f"In “{column.name}”, cells that hold {missing} count as missing: {named.sum():,}.")
    return merge_spellings(text.mask(named), log)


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


def is_number(column: pd.Series) -> bool:
    return column.dtype == float


def is_text(column: pd.Series) -> bool:
    return not is_number(column) and not types.is_datetime64_any_dtype(column)


def is_whole(values: np.ndarray) -> bool:
    known = values[~np.isnan(values)]
    return bool(len(known) and (np.abs(known) < 2**53).all() and (known == known.round()).all())


def named(name: str, pattern: str) -> bool:
    """Whether a column's name is `pattern`, whatever its case, punctuation or unit in brackets."""
    words = re.sub(r"\(.*\)|\[.*\]|[_.:\-]", " ", unicodedata.normalize("NFKC", name).casefold())
    return bool(re.fullmatch(pattern, " ".join(words.split())))


def is_ordered(column: pd.Series) -> bool:
    return column.is_monotonic_increasing or column.is_monotonic_decreasing


def counts_rows(column: pd.Series) -> bool:
    """Whether the column goes up, or down, by one a row."""
    if not is_number(column) or len(column) < 2 or not is_whole(column.to_numpy()):
        return False
    steps = np.diff(column.to_numpy())
    return bool((steps == 1).all() or (steps == -1).all())


def is_identifier(column: pd.Series, written: str | None) -> bool:
    """Whether the column numbers the rows. `written` is its header, or None if the table has none."""
    if not is_number(column):
        return False
    if written is not None and named(written, _IDENTIFIER):
        # Surely a name for an identifier, or else the values must bear it out: "index" can be a price.
        values = column.dropna()
        if not is_whole(values.to_numpy()):
            return False
        ordered = values.is_monotonic_increasing or values.max() - values.min() < 2 * len(values)
        sure = named(written, r"(.* )?id|plot|subject|rownames?")
        return sure or (values.is_unique and ordered)
    return len(column) >= 5 and counts_rows(column)


def as_text(column: pd.Series) -> pd.Series:
    """Labels for the cells, with 3 and not 3.0."""
    text = column.astype("str")
    return text.str.removesuffix(".0") if is_number(column) else text
