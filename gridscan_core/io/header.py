"""Where, among titles, units and totals, a sheet's header and its rows of data are."""

import re
from dataclasses import dataclass

import numpy as np

from gridscan_core.errors import InputError
from gridscan_core.io.cells import Cells
from gridscan_core.io.log import ReadingLog
from gridscan_core.io.numbers import is_missing, matches, parse_numbers

SUMMARY = r"(?i)(grand |row |column )?(totals?|sum|summe|gesamt|mean|average|median|std|sd|min|max):?"
_DATE = r"^\d+[-/.:]\d+|^\d+[- ]\pL{3,9}\.?[- ]\d+|^\pL{3,9}\.?[- ]\d+,? \d{4}"
_LOOK_AT = 120  # rows


@dataclass(frozen=True, eq=False)
class _Sample:
    """Some rows of the sheet, in the columns that the body of the table uses."""

    rows: np.ndarray
    text: np.ndarray
    values: np.ndarray
    figure: np.ndarray  # holds a number or a date
    word: np.ndarray  # holds something else, other than a spelling of "missing"


def find_body(
    cells: Cells, header_row: int | None, decimal: str, log: ReadingLog
) -> tuple[int | None, np.ndarray]:
    """The row of the header, if there is one, and the rows of data. `header_row` counts from 1; 0 is none."""
    rows = np.flatnonzero(cells.filled.any(axis=1))
    body = rows[: 2 * _LOOK_AT][min(len(rows), 2 * _LOOK_AT) // 2 :]
    columns = np.flatnonzero(cells.filled[body].any(axis=0))
    top = _sample(cells, rows[:_LOOK_AT], columns, decimal)
    later = _sample(cells, body, columns, decimal)
    numeric = later.figure.sum(axis=0) > later.word.sum(axis=0)

    header = _guess_header(top, numeric) if header_row is None else header_row - 1 if header_row else None
    log.offer("header_row", 0 if header is None else header + 1)
    if header is not None and header not in rows:
        raise InputError(f"Row {header + 1} is empty, so it cannot be the header. Choose another header row.")
    log.note("There is no header." if header is None else f"The header is in row {header + 1}.")

    first = _first_data_row(top, numeric, header)
    above = rows[(rows < first) & (rows != header)]
    log.left_out("row", (above + 1).tolist(), "titles, units or other text above the data")
    if header is None:
        log.left_out("row", list(range(1, rows[0] + 1)), "empty")
    rows = rows[rows >= first]
    footer = _footer(_sample(cells, rows[-12:], columns, decimal), numeric)
    log.left_out("row", (footer + 1).tolist(), "totals or remarks below the data")
    rows = rows[: len(rows) - len(footer)]
    if not len(rows):
        raise InputError("The table has a header but no rows of data. Check the file, or the header row.")
    return header, rows


def _sample(cells: Cells, rows: np.ndarray, columns: np.ndarray, decimal: str) -> _Sample:
    text, shape = cells.block(rows, columns), (len(rows), len(columns))
    values = parse_numbers(text, decimal)
    figure = ~np.isnan(values) | matches(text, _DATE)
    word = ~figure & ~is_missing(text)
    arrays = (text.to_numpy(zero_copy_only=False), values, figure, word)
    return _Sample(rows, *(array.reshape(shape) for array in arrays))


def _guess_header(top: _Sample, numeric: np.ndarray) -> int | None:
    words, figures = top.word[:, numeric].sum(axis=1), top.figure[:, numeric].sum(axis=1)
    wide = 2 * (top.text[:, 1:] != "").sum(axis=1) >= top.text.shape[1] - 1
    if not wide.any():
        return None
    if not numeric.any():
        return _header_of_words(top, int(wide.argmax()))
    best, best_score, run = None, 0, 0
    for i in range(len(top.rows)):
        names = words[i] > 0 and (words[i] >= figures[i] or (not run and top.word[i, 1:].any()))
        # One word among numbers is a typing slip, unless those numbers are labels such as years.
        names = names and (2 * words[i] >= figures[i] or _in_steps(top.values[i][top.figure[i]]))
        if wide[i] and (names or (not run and _numbered_header(top, i))):
            # Rows of units or of group names repeat themselves or have gaps. A title stands apart.
            score = len(set(top.text[i]) - {""})
            apart = best is not None and top.rows[i] - top.rows[i - 1] > 1 and not run
            if top.text[i, 0].startswith("# "):  # a comment is the header only for want of another
                score, apart = 0, True
            if score > best_score or (score == best_score and apart):
                best, best_score = int(top.rows[i]), score
            run = 0
        elif figures[i] and not words[i]:
            run += 1
        if run == 3:
            break
    return best


def _in_steps(values: np.ndarray, evenly: bool = False) -> bool:
    """Whether the numbers could be labels along an axis."""
    if len(values) < 2 or not (np.abs(values) < 1e15).all():
        return False
    steps = np.diff(values)
    one_way = (steps > 0).all() or (steps < 0).all()
    even = len(values) >= 3 and np.allclose(steps, steps[0], rtol=0.02)
    return bool(one_way and (even or (len(values) >= 8 and not evenly)))


def _numbered_header(top: _Sample, i: int) -> bool:
    """Whether row `i` labels the columns with numbers or dates, as a matrix does."""
    if i + 1 == len(top.rows) or _in_steps(top.values[i + 1, 1:]):
        return False
    values, from_zero = top.values[i], np.arange(top.values.shape[1])
    first = top.values[i + 1 : i + 9, 0]
    labelled = _in_steps(first) or (top.figure[i + 1 : i + 9, 0] & np.isnan(first)).all()
    # Over a column of labels, the corner can hold a word or a stray number, or be lost with a leading tab.
    edge = values[:-1] if top.text[i, -1] == "" else values[1:]
    word = top.word[i, 0] and top.figure[i, 1:].all() and len(values) > 1
    if labelled and (word or (len(edge) >= 4 and _in_steps(edge, evenly=True))):
        return True
    if not top.figure[i, 0]:
        dates = top.figure[i, 1:].all() and np.isnan(values[1:]).all() and len(values) > 3
        counts = top.text[i, 0] == "" and np.array_equal(values[1:], from_zero[:-1]) and len(values) > 1
        return bool(dates or counts or _in_steps(values[1:]))
    counts = any(np.array_equal(values, from_zero + start) for start in (0, 1))
    below = top.values[i + 1 :]
    fractions = (np.isfinite(below) & (below != np.floor(below))).any(axis=0).all()
    return counts and (len(values) >= 5 or (len(values) >= 2 and bool(fractions)))


def _header_of_words(top: _Sample, i: int) -> int | None:
    """In a table of classes, a header is a row whose entries do not come again."""
    names = [name for name in top.text[i, 1:] if name] or list(top.text[i])
    fresh = len(set(names)) == len(names) and not set(names) & set(top.text[i + 1 :, 1:].ravel())
    return int(top.rows[i]) if fresh else None


def _remarks(sample: _Sample, numeric: np.ndarray) -> np.ndarray:
    """The rows that hold words and none of the table's figures."""
    if not numeric.any():
        return ~(sample.text[:, 1:] != "").any(axis=1) & (len(numeric) > 2)
    return sample.word[:, numeric].any(axis=1) & ~sample.figure[:, numeric].any(axis=1) | (
        sample.word[:, 0] & ~(sample.text[:, 1:] != "").any(axis=1) & (numeric.sum() > 2)
    )


def _first_data_row(top: _Sample, numeric: np.ndarray, header: int | None) -> int:
    start = 0 if header is None else header + 1
    skipped = _remarks(top, numeric) | (top.rows < start)
    if header is not None:  # a rule under the header, or "no unit" in every column
        skipped |= [set("".join(row)) == {"-"} for row in top.text]
    if header is None and len(numeric) > 3 and numeric[0]:  # export details, such as "Rows: 40"
        skipped |= top.word[:, 0] & ~(top.text[:, 2:] != "").any(axis=1)
    return max(start, int(top.rows[-1]) + 1) if skipped.all() else int(top.rows[skipped.argmin()])


def _footer(bottom: _Sample, numeric: np.ndarray) -> np.ndarray:
    labels = [next((cell for cell in row if cell), "") for row in bottom.text]
    summary = np.array([bool(re.fullmatch(SUMMARY, label)) for label in labels], dtype=bool)
    # A label that many rows share is a group, and not a total.
    summary &= np.array([labels.count(label) == 1 for label in labels], dtype=bool)
    extra = summary | _remarks(bottom, numeric)
    return bottom.rows[np.logical_and.accumulate(extra[::-1])[::-1]]
