"""Numbers and missing values, as people spell them."""

import re
import unicodedata
from fractions import Fraction
from math import nan
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gridscan_core.io.log import ReadingLog

CURRENCY = (
    r"[A-Z]{0,3}[$¢£¥฿₠-₿]|USD|EUR|GBP|CHF|JPY|CNY|INR|BRL|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|MXN|ZAR"
    r"|ARS|CLP|COP|HKD|HUF|IDR|KES|KRW|NGN|RON|RUB|SGD|TRY|kr\.?|Rs\.?|Rp|RM|R |S/\.?|Fr\. "
)
_MISSING = (
    r"(?i)^(|na|n/[ad]|n\.a\.?|k\.a\.|-?nan|nat|<na>|null|missing|no ?data|\\n|[-–—.?*:…/]+"
    r"|#(n/a|nv|div/0!|value!|ref!|num!|name\?|null!|#+))$"
)
_FOOTNOTE = re.compile(r"(?<!10)(?<=\d)[⁰¹²³⁴-⁹]+\)?$")
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        ("[−–]", "-"),
        (r"(?<=\d)[ '’](?=\d{3}(?!\d))", ""),  # between thousands
        (r" ?[x×] ?10\^?(?=[-+]?\d)|(?<=\.\d)(\d*)D(?=[-+]\d)", r"\1e"),
        (r"""^'|^="|"$|[.,]-+$| ?(±|\+/-).*""", ""),
        (r"(\d\D{0,8}?) ?(\[.*\]|\(.*\))$", r"\1"),  # a remark
    )
]
# One numeral, and whatever stands before and after it. The only other digits allowed are those of m2 and m3.
_SPELLED = re.compile(r"(\D{0,12}?)((?:\d[\d.,]*|[.,]\d+)(?:[eE][-+]?\d+)?)((?:m[23]|\D){0,16})", re.ASCII)
_SIGNS = re.compile(rf"([-+<>≤≥=~≈*( ]|{CURRENCY})*")
_NO_UNIT = re.compile(r"(?i)\W*([ap]\.? ?m|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)\.?")
_MIXED_FRACTION = re.compile(r"([0-9]{1,9}) ?([¼-¾⅐-⅞]|(?<= )(?:1/2|[13]/4|[1357]/8))")
_OTHER = {".": ",", ",": "."}
# Numerals that only one decimal mark P explains, with T between thousands.
_ONLY = {
    mark: re.compile(
        r"((0?|\d{4,})P\d+|\d+P(\d{1,2}|\d{4,}|\d+(?=[eE]))|\d+(T\d{2,3})+P\d+|\d+(T\d{3}){2,})([eE].*)?".replace(
            "P", f"[{mark}]"
        ).replace("T", f"[{other}]")
    )
    for mark, other in _OTHER.items()
}
_GROUPED = {
    mark: re.compile(rf"\d{{1,3}}([{other}]\d{{2,3}})*[{other}]\d{{3}}([{mark}]\d*)?")
    for mark, other in _OTHER.items()
}


class Spelled(NamedTuple):
    number: float = nan
    before: str = ""  # signs, a currency or a word
    unit: str = ""  # or a flag: what follows the number
    lettered: bool = False  # it starts with a word, so it can as well be a name, as A12 is


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(text, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def is_missing(text: pa.Array) -> np.ndarray:
    return matches(text, _MISSING)


def choose_decimal(sample: pa.Array, separator: str | None, given: str | None, log: ReadingLog) -> str:
    """The decimal mark that the cells in `sample` bear out."""
    mark = log.choose("decimal", given, given or _guess_decimal(sample, separator, log), ".,")
    if mark == ",":
        log.note("The comma is the decimal mark.")
    return mark


def _guess_decimal(sample: pa.Array, separator: str | None, log: ReadingLog) -> str:
    marked = sample.filter(matches(sample, "[.,]"))
    parts = map(_parts, marked.to_pylist()[:: len(marked) // 2000 + 1])
    numerals = [numeral for before, numeral, _ in filter(None, parts) if _SIGNS.fullmatch(before)]
    points, commas = (sum(bool(_ONLY[mark].fullmatch(numeral)) for numeral in numerals) for mark in ".,")
    if points or commas:
        return "," if commas > points else "."
    marks = ".," if separator == ";" else ","
    unclear = next((n for n in numerals if re.fullmatch(rf"\d{{1,3}}[{marks}]\d{{3}}", n)), None)
    if unclear and separator != ",":
        question = f"The mark in “{unclear}” can be a decimal mark or a thousands mark."
        log.ask("decimal", ".,", f"{question} Choose the decimal mark (decimal).")
    if unclear:
        log.note(f"The comma in “{unclear}” was read as a thousands mark.")
    return "."


def bare_numbers(text: pa.Array, decimal: str) -> np.ndarray:
    """The number in each cell that holds only a sign, digits and their marks, and NaN in the others."""
    if decimal == ".":
        try:
            return _floats(pc.if_else(pc.equal(text, ""), None, text))
        except pa.ArrowInvalid:
            pass
    other = _OTHER[decimal]
    bare = matches(
        text, rf"^-?(\d+|[1-9]\d?\d?([{other}]\d\d\d)+)([{decimal}]\d+)?([eE][-+]?\d+)?$|^-?[Ii]nf$"
    )
    digits = pc.replace_substring(pc.if_else(bare, text, None), other, "")
    return _floats(pc.replace_substring(digits, ",", "."))


def _floats(text: pa.Array) -> np.ndarray:
    return text.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)


def spelled(cell: str, decimal: str) -> Spelled:
    """The one number in a cell, whatever is written around it.

    >>> [spelled(cell, ",").number for cell in ("R$ 1.234,50", "(7)", "12,3 E", "1,2-3,4")]
    [1234.5, -7.0, 12.3, nan]
    """
    if mixed := _MIXED_FRACTION.fullmatch(cell):
        return Spelled(
            int(mixed[1]) + float(Fraction(unicodedata.normalize("NFKC", mixed[2]).replace("⁄", "/")))
        )
    parts = _parts(cell)
    if parts is None or _NO_UNIT.fullmatch(parts[2]):
        return Spelled()
    before, numeral, after = parts
    lettered = not _SIGNS.fullmatch(before)
    minus = before.endswith(" -") if lettered else "-" in before
    sign = -1 if minus or after.strip() == "-" or ("(" in before and ")" in after) else 1
    return Spelled(
        sign * _numeral(numeral, decimal), before, after.replace(")", "").rstrip("-*†‡#!? "), lettered
    )


def _parts(cell: str) -> tuple[str, ...] | None:
    if len(cell) > 80:
        return None
    found = _SPELLED.fullmatch(cell) if cell.isascii() and not cell.endswith((")", "]", "-", '"')) else None
    if found is None or cell.startswith("'"):
        cell = unicodedata.normalize("NFKC", _FOOTNOTE.sub("", cell))
        for pattern, replacement in _REWRITES:
            cell = pattern.sub(replacement, cell)
        found = _SPELLED.fullmatch(cell)
    return found.groups() if found else None


def _numeral(text: str, decimal: str) -> float:
    # A numeral that only the other mark explains, such as a typed 2,5 among 1.5, is read by that mark.
    if _OTHER[decimal] in text and _ONLY[_OTHER[decimal]].fullmatch(text):
        text = text.replace(decimal, "")
    elif _GROUPED[decimal].fullmatch(text):
        text = text.replace(_OTHER[decimal], "")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return nan


def number_named(label: str | float | None) -> float:
    """The number that a label or an option spells, or NaN if it is none."""
    found = spelled(str(label).strip(), ".")
    return nan if found.lettered else found.number
