"""CSV, TSV and text in columns -> a sheet."""

import csv
import io
import re
from collections.abc import Iterable
from itertools import pairwise

from charset_normalizer import from_bytes

from gridscan_core.errors import InputError
from gridscan_core.io import limits
from gridscan_core.io.formats.sheet import Sheet, gather
from gridscan_core.io.log import ReadingLog

# In order of preference: where tabs or semicolons are regular, regular commas are decimal marks.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces", "": "nothing"}
# A table holds too few letters to tell more encodings than these apart. The others can be named.
_DETECTED = ["utf_8", "utf_16", "cp1252"]
_ENCODINGS = [*_DETECTED, "cp1250", "cp1251", "mac_roman", "cp932", "gb18030", "big5", "cp949", "utf_32"]
_COMMA_NUMBER = r"[-+−]?(\d+|\d{1,3}([.\xa0\u202f]\d{3})+)(,\d+)?"
_SPARE_LINES = 1_000  # for titles and remarks, which do not count towards the limit on rows


def read_delimited(
    content: bytes, separator: str | None, encoding: str | None, most_rows: int, log: ReadingLog
) -> Sheet:
    limits.check(content.count(b"\n") - _SPARE_LINES, most_rows, "rows")
    log.offer("encoding", encoding, _ENCODINGS)
    # The library ranks by likeness to prose, which a table lacks. Bytes that are valid UTF-8 are UTF-8.
    found = from_bytes(content, cp_isolation=[encoding] if encoding else _DETECTED, threshold=10)
    match = min(found, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None:
        raise InputError(
            "The file is not text in a known encoding. Choose its encoding, or save it as CSV in UTF-8."
        )
    log.offer("encoding", encoding or match.encoding, _ENCODINGS)
    if match.encoding != "utf_8":
        log.note(f"The text was read in the encoding {match.encoding}.")
    text = str(match)
    separator = log.choose("separator", separator, separator is None and _separator(text, log), SEPARATORS)
    log.note(f"Columns are separated by {SEPARATORS[separator]}." if separator else "There is one column.")
    try:
        return gather(_split(text, separator), separator)
    except csv.Error as error:
        raise InputError(
            "The text cannot be split into cells. Look for a quotation mark that is never closed."
        ) from error


def _split(text: str, separator: str) -> Iterable[list[str]]:
    # StringIO would hold four bytes for every character.
    lines: Iterable[str] = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8")
    if separator == " ":
        lines = map(_spaced, lines)
    elif separator:
        limits.check(text.count(separator), limits.MAX_TABLE_CELLS, "cells in a table")
    row: list[str] = []
    for row in (reader := csv.reader(lines, delimiter=separator or "\x1f", skipinitialspace=True)):
        yield row
    if reader.line_num > 1 and row and row[-1].count("\n") > 1 and not text.rstrip().endswith('"'):
        raise csv.Error  # an open quotation mark has swallowed the rest of the file


def _spaced(line: str) -> str:
    limits.check(len(line), 200 * limits.MAX_TABLE_COLUMNS, "characters in a line")
    return line.removeprefix("# ").replace("\t", " ").strip()  # NumPy writes "# " before its header


def _separator(text: str, log: ReadingLog) -> str:
    """The first separator that most of the lines hold. Titles come first, so the later lines count."""
    lines = [line.strip(" ") for line in re.sub(r'"[^"]*"', "q", text[:200_000]).splitlines()]
    lines = [line for line in lines if line][:600]
    top, body = lines[: len(lines) // 3 + 1], lines[len(lines) // 3 :]
    mark = next((mark for mark in "\t;|, " if 2 * sum(mark in line for line in body) > len(body)), "")
    figures = [line for line in body if re.search(r"\d", line)]
    header = next((line for line in reversed(top) if re.search(r"[^\W\d]", line)), None)
    if mark == " " and header is not None and " " not in header:  # one name, over cells such as "5 kg"
        return mark if len(body[0].split()) == 2 and body[0].split()[0] == "q" else ""
    if mark == "," and all(re.fullmatch(rf"{_COMMA_NUMBER}( +{_COMMA_NUMBER})*", line) for line in figures):
        return _with_decimal_commas(figures, header, log)
    return mark


def _with_decimal_commas(lines: list[str], header: str | None, log: ReadingLog) -> str:
    """The separator of lines such as 2,5, which can be two numbers or one."""
    if any(" " in line for line in lines):
        return " "
    if header is not None or not lines:
        return "," if header is None or "," in header else ""
    if any("," not in line or re.search(r",0\d", line) for line in lines):
        return ""
    wholes = [int(re.sub(r"\D", "", line.split(",")[0])[:18]) for line in lines]
    if len(set(wholes)) > 3 and len({b - a for a, b in pairwise(wholes)}) == 1:  # years or row numbers
        return ","
    return log.ask(
        "separator",
        (",", ""),
        f"“{lines[0]}” can be two columns, or one number with a decimal comma. Choose the separator.",
    )
