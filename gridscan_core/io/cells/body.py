"""Where, among titles, units, totals and further tables, a sheet's header and its rows of data are."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from gridscan_core.errors import InputError
from gridscan_core.io.cells.amounts import kind_of
from gridscan_core.io.cells.numbers import bare_numbers, is_missing, matches, spelled
from gridscan_core.io.formats.sheet import Sheet
from gridscan_core.io.log import ReadingLog
from gridscan_core.io.names import SUMMARY, TOTAL, named

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_WORD = r"[^\W\d]{2,9}\.?"
_DATE = re.compile(
    rf"({_WORD},? )?\d+[-/.:年°]\d|\d+\.?[- ]?{_WORD}[- ]?\d\d|{_WORD}[- ](\d+,? )?(19|20)\d\d"
    rf"|\d{{4}}[- ]?[QMW]\d|Q\d[-/ ]\d\d|{_MONTH}[- ']\d\d?\b|\d\d?[- ]{_MONTH}$"
)
_LOOK_AT = 120  # rows
_LABEL_COLUMNS = 3  # in which a row can be called a total


@dataclass(frozen=True, eq=False)
class Body:
    header: int | None
    names: list[str] | None  # of all the sheet's columns, as written
    rows: np.ndarray
    tables: np.ndarray | None = None  # where the header comes again: for each row, the title of its table


@dataclass(frozen=True, eq=False)
class _Sample:
    """Some rows of the sheet, in the columns that the body of the table uses."""

    rows: np.ndarray
    text: np.ndarray
    values: np.ndarray
    figure: np.ndarray  # holds a number or a date
    date: np.ndarray
    lettered: np.ndarray  # holds a number and then letters: a value with its unit, or a name such as "10 cm"
    word: np.ndarray  # holds something else, other than a spelling of "missing"

    @classmethod
    def of(cls, sheet: Sheet, rows: np.ndarray, columns: np.ndarray, decimal: str) -> _Sample:
        text, shape = sheet.block(rows, columns), (len(rows), len(columns))
        values = bare_numbers(text, decimal)
        odd = np.isnan(values) & ~is_missing(text)  # only these pay for the slow rules
        encoded = text.filter(odd).dictionary_encode()
        facts = np.array([_facts(cell, decimal) for cell in encoded.dictionary.to_pylist()]).reshape(-1, 4)
        date, lettered, word = flags = np.zeros((3, len(text)), bool)
        values[odd], *flags[:, odd] = facts[encoded.indices.to_numpy()].T
        figure = ~np.isnan(values) | (odd & ~word)
        arrays = (text.to_numpy(zero_copy_only=False), values, figure, date, lettered, word)
        return cls(rows, *(array.reshape(shape) for array in arrays))


def _facts(cell: str, decimal: str) -> tuple[float, bool, bool, bool]:
    """The cell's number, and whether it is a date, has letters after its number, or is a word."""
    found = spelled(cell, decimal)
    if not found.lettered and not np.isnan(found.number):
        return found.number, False, any(map(str.isalpha, found.unit)), False
    is_date = bool(_DATE.match(cell))
    return np.nan, is_date, False, not is_date and kind_of(cell) not in ("below", "above", "nd", "dash")


def find_body(sheet: Sheet, header_row: int | None, decimal: str, log: ReadingLog) -> Body:
    """`header_row` counts from 1, and 0 means none."""
    rows = np.flatnonzero(sheet.filled.any(axis=1))
    middle = rows[: 2 * _LOOK_AT][min(len(rows), 2 * _LOOK_AT) // 2 :]
    columns = np.flatnonzero(sheet.filled[middle].any(axis=0))
    top, later = (_Sample.of(sheet, some, columns, decimal) for some in (rows[:_LOOK_AT], middle))
    numeric = later.figure.sum(axis=0) > later.word.sum(axis=0)

    header = (
        _guess_header(top, later, numeric) if header_row is None else header_row - 1 if header_row else None
    )
    log.offer("header_row", 0 if header is None else header + 1)
    if header is not None and header not in rows:
        raise InputError(f"Row {header + 1} is empty, so it cannot be the header. Choose another header row.")
    log.note("There is no header." if header is None else f"The header is in row {header + 1}.")
    first = _first_data_row(top, numeric, header)
    above = rows[(rows < first) & (rows != header)]
    log.left_out("row", (above + 1).tolist(), "titles, units or other text above the data")
    if header is None:
        log.left_out("row", list(range(1, rows[0] + 1)), "empty")

    rows, tables = _stacked_tables(sheet, header, rows[rows >= first], log)
    kept = ~_after_other_header(sheet, rows, columns, numeric, decimal, log)
    kept[kept] = ~_footer(sheet, rows[kept], columns, numeric, decimal, log)
    kept[kept] = ~_subtotals(sheet, rows[kept], columns, numeric, log)
    if not kept.any():
        raise InputError("The table has a header but no rows of data. Check the file, or the header row.")
    names = None if header is None else _names(sheet, header, above, rows[kept])
    return Body(header, names, rows[kept], None if tables is None else tables[kept])


def _guess_header(top: _Sample, later: _Sample, numeric: np.ndarray) -> int | None:
    """Of the rows of names above the first three rows of figures, the one with the most different names."""
    is_name = top.lettered & ~later.lettered.any(axis=0)
    word, figure = top.word | is_name, top.figure & ~is_name
    words, figures = word[:, numeric].sum(axis=1), figure[:, numeric].sum(axis=1)
    wide = 2 * (top.text[:, 1:] != "").sum(axis=1) >= top.text.shape[1] - 1
    if not wide.any():
        return None
    if not numeric.any():
        return _header_of_words(top, int(wide.argmax()))
    best, best_score, run = None, 0, 0
    for i in range(len(top.rows)):
        names = words[i] > 0 and (words[i] >= figures[i] or (not run and word[i, 1:].any()))
        # One word among numbers is a typing slip, unless those numbers are labels such as years.
        names = names and (2 * words[i] >= figures[i] or _in_steps(top.values[i][figure[i]]))
        if wide[i] and (names or (not run and _numbered_header(top, later, i))):
            # Rows of units or of group names repeat themselves or have gaps. A title stands apart.
            score = len(set(top.text[i]) - {""})
            apart = best is not None and top.rows[i] - top.rows[i - 1] > 1 and not run
            if top.text[i, 0].startswith("# "):  # a comment is the header only for want of another
                score, apart = 0, True
            if score > best_score or (score == best_score and apart):
                best, best_score = int(top.rows[i]), score
            run = 0
        elif figures[i] and not words[i] and (wide[i] or best is not None):
            run += 1
        if run == 3:
            break
    return best


def _in_steps(values: np.ndarray, evenly: bool = False) -> bool:
    """Whether the numbers could be labels along an axis."""
    values = values[~np.isnan(values)]
    if len(values) < 2 or not (np.abs(values) < 1e15).all():
        return False
    steps = np.diff(values)
    one_way = (steps > 0).all() or (steps < 0).all()
    even = len(values) >= 3 and np.allclose(steps, steps[0], rtol=0.02)
    return bool(one_way and (even or (len(values) >= 8 and not evenly)))


def _numbered_header(top: _Sample, later: _Sample, i: int) -> bool:
    """Whether row `i` labels the columns with numbers or dates, as a matrix does."""
    values, from_zero = top.values[i], np.arange(top.values.shape[1])
    over_numbers = ~np.isnan(later.values).all(axis=0)
    years = values[over_numbers & np.isin(values, range(1700, 2100))]
    are_years = 2 * len(years) > over_numbers.sum() and _in_steps(years, evenly=True)
    if are_years or (top.date[i] & over_numbers).sum() >= 3:
        return True
    if i + 1 == len(top.rows) or _in_steps(top.values[i + 1, 1:]):
        return False
    first = top.values[i + 1 : i + 9, 0]
    labelled = _in_steps(first) or (top.figure[i + 1 : i + 9, 0] & np.isnan(first)).all()
    # Over a column of labels, the corner can hold a word or a stray number, or be lost with a leading tab.
    edge = values[:-1] if top.text[i, -1] == "" else values[1:]
    word = top.word[i, 0] and top.figure[i, 1:].all() and len(values) > 1
    if labelled and (word or (len(edge) >= 4 and _in_steps(edge, evenly=True))):
        return True
    if not top.figure[i, 0]:
        counts = top.text[i, 0] == "" and np.array_equal(values[1:], from_zero[:-1]) and len(values) > 1
        return bool(counts or _in_steps(values[1:]))
    counts = any(np.array_equal(values, from_zero + start) for start in (0, 1))
    below = top.values[i + 1 :]
    fractions = (np.isfinite(below) & (below != np.floor(below))).any(axis=0).all()
    return counts and (len(values) >= 5 or (len(values) >= 2 and bool(fractions)))


def _header_of_words(top: _Sample, i: int) -> int | None:
    """In a table of classes, a header is a row whose entries do not come again."""
    names = [name for name in top.text[i, 1:] if name] or list(top.text[i])
    fresh = len(set(names)) == len(names) and not set(names) & set(top.text[i + 1 :, 1:].ravel())
    return int(top.rows[i]) if fresh else None


def _names(sheet: Sheet, header: int, above: np.ndarray, rows: np.ndarray) -> list[str]:
    names, length = sheet.row(header), sheet.lengths[header]
    # R writes no field above its row names.
    if (sheet.lengths[rows] == length + 1).all() and 2 * sheet.filled[rows, length].sum() > len(rows):
        first = sheet.text.take(sheet.positions[rows, 0])
        if len(first.unique()) == len(first):
            return ["", *names[:-1]]
    # A header of two rows: the other row tells equal names apart, and gives those that this one lacks.
    for other in (sheet.row(row) for row in (header - 1, header + 1) if row in above):
        written = [name for name in names if name]
        if len(set(written)) < len(written):
            groups = np.array(other)[
                np.maximum.accumulate([j if cell else 0 for j, cell in enumerate(other)])
            ]
            names = [
                f"{g} {name}".strip() if written.count(name) > 1 else name
                for g, name in zip(groups, names, strict=True)
            ]
        if sum(map(bool, other)) > 1:
            names = [name or cell for name, cell in zip(names, other, strict=True)]
    return names


def _remarks(sample: _Sample, numeric: np.ndarray) -> np.ndarray:
    """The rows that hold words and none of the table's figures."""
    alone = ~(sample.text[:, 1:] != "").any(axis=1)
    if not numeric.any():
        return alone & (len(numeric) > 2)
    no_figures = sample.word[:, numeric].any(axis=1) & ~sample.figure[:, numeric].any(axis=1)
    return no_figures | (alone & sample.word[:, 0] & (len(numeric) > 2 or not numeric[0]))


def _first_data_row(top: _Sample, numeric: np.ndarray, header: int | None) -> int:
    start = 0 if header is None else header + 1
    skipped = _remarks(top, numeric) | (top.rows < start)
    if header is not None:  # a rule under the header, or "no unit" in every column
        skipped |= [set("".join(row)) <= set("-=:") for row in top.text]
        # Or the widths and types of the columns, such as 15s and 20d, which no other row is like.
        if (is_types := top.lettered.all(axis=1)).any() and not top.lettered[~is_types].any():
            skipped |= is_types & (is_types.sum() == 1 < len(numeric))
    if header is None and len(numeric) > 3 and numeric[0]:  # export details, such as "Rows: 40"
        skipped |= top.word[:, 0] & ~(top.text[:, 2:] != "").any(axis=1)
    return max(start, int(top.rows[-1]) + 1) if skipped.all() else int(top.rows[skipped.argmin()])


def _stacked_tables(
    sheet: Sheet, header: int | None, rows: np.ndarray, log: ReadingLog
) -> tuple[np.ndarray, np.ndarray | None]:
    """Where the header comes again: the rows of data, and the title or number of each one's table."""
    if header is None:
        return rows, None
    repeats, names = rows, sheet.row(header)[:20]
    for j, name in list(enumerate(names))[len(names) > 3 :]:  # a matrix's corner can hold its title
        repeats = repeats[np.asarray(pc.equal(sheet.text.take(sheet.positions[repeats, j]), name))]
    if not 0 < len(repeats) < len(rows):
        return rows, None
    headers, dropped, titles = [header, *repeats], list(repeats), []
    is_title = (sheet.filled.sum(axis=1) <= (2 if sheet.filled[header].sum() > 4 else 1)) & (
        sheet.filled[header].sum() > 1
    )
    for start in headers:
        top = start
        while top > 0 and is_title[top - 1]:
            top -= 1
        dropped += range(top, start)
        lines = [" ".join(filter(None, sheet.row(row))) for row in range(top, start)]
        titles.append(next(filter(None, reversed(lines)), sheet.row(start)[0]))
    if len(set(titles) - {""}) < len(titles):
        titles = [str(number) for number in range(1, len(titles) + 1)]
    log.left_out("row", (repeats + 1).tolist(), "the header again")
    rows = rows[~np.isin(rows, dropped)]
    return rows, np.array(titles, object)[np.searchsorted(repeats, rows)]


def _after_other_header(
    sheet: Sheet, rows: np.ndarray, columns: np.ndarray, numeric: np.ndarray, decimal: str, log: ReadingLog
) -> np.ndarray:
    """The rows of a different table, which starts after an empty row, or its title, with names of its own."""
    gaps = np.flatnonzero(np.diff(rows) > 1)[:_LOOK_AT] + 1
    starts = np.unique(np.r_[gaps, gaps + 1].clip(max=len(rows) - 1))
    if len(starts) and numeric.any():
        sample = _Sample.of(sheet, rows[starts], columns, decimal)
        is_header = _remarks(sample, numeric) & (sample.word.sum(axis=1) > 1)
        for start in starts[is_header][:1]:
            start = gaps[gaps <= start][-1]
            what = f"Left out the rows from {rows[start] + 1} on: another table."
            log.note(f"{what} To read it, name its header row.", matters=True)
            return np.arange(len(rows)) >= start
    return np.zeros(len(rows), bool)


def _footer(
    sheet: Sheet, rows: np.ndarray, columns: np.ndarray, numeric: np.ndarray, decimal: str, log: ReadingLog
) -> np.ndarray:
    bottom = _Sample.of(sheet, rows[-30:], columns, decimal)
    labels = [next((cell for cell in row if cell), "") for row in bottom.text]
    # A label that many rows share is a group, and not a total.
    summary = [labels.count(label) == 1 and named(label, f"((row|column) )?({SUMMARY})") for label in labels]
    # Under a wide table and an empty row, a word and one value are a detail of the export.
    apart = np.logical_or.accumulate(np.diff(bottom.rows, prepend=bottom.rows[:1]) > 1)
    detail = apart & bottom.word[:, 0] & ~(bottom.text[:, 2:] != "").any(axis=1) & (len(columns) > 4)
    extra = _remarks(bottom, numeric) | np.array(summary, bool) | detail
    extra = np.logical_and.accumulate(extra[::-1])[::-1]
    log.left_out("row", (bottom.rows[extra] + 1).tolist(), "totals or remarks below the data")
    return np.isin(rows, bottom.rows[extra])


def _subtotals(
    sheet: Sheet, rows: np.ndarray, columns: np.ndarray, numeric: np.ndarray, log: ReadingLog
) -> np.ndarray:
    """Rows called a total or a mean, where the others have a date, a number or a name of their own."""
    found = np.zeros(len(rows), bool)
    incomplete = ~sheet.filled[np.ix_(rows, columns[:_LABEL_COLUMNS])][:, : max(len(columns) - 1, 1)].all(
        axis=1
    )
    for j, holds_figures in zip(columns[:_LABEL_COLUMNS], numeric, strict=False):
        text = sheet.text.take(sheet.positions[rows, j])
        called = matches(text, rf"(?i)^({SUMMARY})\b|\b({SUMMARY}):?$")
        if 0 < 2 * called.sum() < len(rows):
            others = text.filter(~called)
            is_time = holds_figures or matches(others, rf"^({_MONTH}|Q\d)$").mean() > 0.8
            is_unique = len(others.unique()) == len(others)
            is_total = matches(text, rf"(?i)^({TOTAL}):?$|\s({TOTAL})$")
            found |= called & (
                is_time | (is_total & is_unique) | (incomplete & (incomplete[~called].mean() < 0.5))
            )
    log.left_out("row", (rows[found] + 1).tolist(), "totals or means of other rows")
    return found
