"""CSV, TSV and text in columns -> cells."""

import csv
import io
import re
from collections.abc import Iterable
from itertools import pairwise

from charset_normalizer import from_bytes

from gridscan_core.errors import InputError
from gridscan_core.io import limits
from gridscan_core.io.cells import Cells, gather
from gridscan_core.io.log import ReadingLog

# In order of preference: where tabs or semicolons are regular, regular commas are decimal marks.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces", "": "nothing"}
# A table holds too few letters to tell more encodings than these apart. The others can be named.
_DETECTED = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1251"]
_ENCODINGS = [*_DETECTED, "cp1250", "mac_roman", "cp932", "gb18030", "big5", "cp949"]
_COMMA_NUMBER = r"[-+−]?(\d+|\d{1,3}([.\xa0\u202f]\d{3})+)(,\d+)?"


def read_delimited(content: bytes, separator: str | None, encoding: str | None, log: ReadingLog) -> Cells:
    limits.check(content.count(b"\n"), limits.MAX_TABLE_ROWS, "rows in a table")
    text = _decode(content, encoding, log)
    log.choose("separator", separator, None, SEPARATORS)
    if separator is None:
        declared = re.match(r'"?sep=([\t;|,])', text)
        separator = declared[1] if declared else _sniff(text)
        log.offer("separator", separator, SEPARATORS)
    log.note(f"Columns are separated by {SEPARATORS[separator]}." if separator else "There is one column.")
    try:
        return gather(_split(text, separator), separator)
    except csv.Error as error:
        raise InputError(
            "The text cannot be split into cells. Look for a quotation mark that is never closed."
        ) from error


def _decode(content: bytes, encoding: str | None, log: ReadingLog) -> str:
    log.offer("encoding", encoding, _ENCODINGS)
    found = from_bytes(content, cp_isolation=[encoding] if encoding else _DETECTED, threshold=10)
    # The library ranks by likeness to prose, which a table lacks. Bytes that are valid UTF-8 are UTF-8.
    match = min(found, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None:
        raise InputError(
            "The file is not text in a known encoding. Choose its encoding, or save it as UTF-8."
        )
    log.offer("encoding", encoding or match.encoding, _ENCODINGS)
    if match.encoding != "utf_8":
        log.note(f"The text was read in the encoding {match.encoding}.")
    return str(match)


def _split(text: str, separator: str) -> Iterable[list[str]]:
    # StringIO would hold four bytes for every character.
    lines: Iterable[str] = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8")
    if separator == " ":
        lines = map(_spaced, lines)
    elif separator:
        limits.check(text.count(separator), limits.MAX_TABLE_CELLS, "cells in a table")
    for row in (reader := csv.reader(lines, delimiter=separator or "\x1f", skipinitialspace=True)):
        yield row
    if reader.line_num > 1 and row and row[-1].count("\n") > 1 and not text.rstrip().endswith('"'):
        raise csv.Error  # an open quotation mark has swallowed the rest of the file


def _spaced(line: str) -> str:
    limits.check(len(line), 200 * limits.MAX_TABLE_COLUMNS, "characters in a line")
    return line.removeprefix("# ").replace("\t", " ").strip()  # NumPy writes "# " before its header


def _sniff(text: str) -> str:
    lines = [line.strip(" ") for line in re.sub(r'"[^"]*"', "q", text[:200_000]).splitlines()]
    lines = [line for line in lines if line and not line.startswith("```")][:200]
    # Titles and export details come first, so the later lines show the table's own habit.
    body = lines[len(lines) // 3 :]
    common = [mark for mark in "\t;|," if 2 * sum(mark in line for line in body) > len(body)]
    if common in ([], [","]) and (separator := _with_decimal_commas(lines, body)) is not None:
        return separator
    if not common:
        return " " if _in_spaced_columns(body) else ""
    sniffer = csv.Sniffer()
    sniffer.preferred = common
    try:
        sample = "\n".join(line[:20_000] for line in body[:20])
        separator = sniffer.sniff(re.sub("[\"']", "", sample), "".join(common)).delimiter
    except csv.Error:  # rows of unequal length
        separator = common[0]
    return separator


def _in_spaced_columns(lines: list[str]) -> bool:
    split = [line for line in lines if " " in line and not re.fullmatch(r"-?\d{1,3}( \d{3})+\.\d+", line)]
    return 2 * len(split) > len(lines)


def _with_decimal_commas(lines: list[str], body: list[str]) -> str | None:
    """The separator, if the commas are decimal marks. To a sniffer, 2,5 is always two cells."""
    numeric = [line for line in body if re.search(r"\d", line)]
    if not any("," in line for line in numeric):
        return None
    if not all(re.fullmatch(rf"{_COMMA_NUMBER}( +{_COMMA_NUMBER})*", line) for line in numeric):
        return None
    if _in_spaced_columns(numeric):
        return " "
    names = [line for line in lines[: len(lines) // 3 + 1] if re.search(r"[^\W\d]", line)]
    if names:
        return None if "," in names[-1] else ""
    if any("," not in line or re.search(r",0\d", line) for line in numeric):
        return ""
    wholes = [int(re.sub(r"\D", "", line.split(",")[0])[:18]) for line in numeric]
    if len(wholes) > 3 and len({b - a for a, b in pairwise(wholes)}) == 1 and len(set(wholes)) == len(wholes):
        return None  # years or row numbers
    if any(line.endswith("0") for line in numeric) and len({len(n.split(",")[1]) for n in numeric}) > 1:
        return None  # decimals either drop their last zeros or have one length
    raise InputError(
        f"“{numeric[0]}” can be two columns, or one number with a decimal comma. "
        "Choose the separator, or add a header row."
    )
