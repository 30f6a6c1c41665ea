"""Numbers and missing values, as people spell them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gridscan_core.io.log import ReadingLog

DASH = r"[-–—]+"
CURRENCY = (
    r"[A-Z]{0,3}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|BRL|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|MXN|ZAR|kr\.?|Rs\.?|Rp"
)
_MISSING = (
    r"(?i)^(|na|n/[ad]|n\.a\.?|k\.a\.|-?nan|nat|<na>|null|missing|no ?data|\\n|[-–—.?*:…/]+"
    r"|#(n/a|nv|div/0!|value!|ref!|num!|name\?|null!|#+))$"
)
_PLAIN = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)$"
# One numeral, and whatever stands before and after it. The only other digits allowed are those of m2 and m3.
_SPELLED = (
    r"^(?P<before>\D{0,12}?)(?P<numeral>(?:\d[\d.,]*|[.,]\d+)(?:[eE][-+]?\d+)?|(?i:inf|infinity)$)"
    r"(?P<after>(?:m[23]|\D){0,16})$"
)
_SIGNS = rf"^([-+<>≤≥=~≈*( ]|{CURRENCY})*$"
_NO_UNIT = r"(?i)^\W*([ap]\.? ?m\.?|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?)$"
# Spellings that only a decimal point explains. Swapping the two marks gives those of a decimal comma.
_ONLY_POINT = (
    r"^((0?|\d{4,})P\d+|\d+P(\d{1,2}|\d{4,})|\d+(T\d{3})+P\d+|\d+(T\d{3}){2,}|\d+P\d+[eE].*)([eE].*)?$"
)
_OTHER = {".": ",", ",": "."}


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
    before, numerals, _ = _parts(sample.filter(matches(sample, "[.,]")))
    numerals = numerals.filter(matches(before, _SIGNS))
    points, commas = (matches(numerals, _only(mark)).sum() for mark in ".,")
    if points or commas:
        return "," if commas > points else "."
    marks = ".," if separator == ";" else ","
    unclear = numerals.filter(matches(numerals, rf"^\d{{1,3}}[{marks}]\d{{3}}$"))
    if len(unclear) and separator != ",":
        question = f"The mark in “{unclear[0]}” can be a decimal mark or a thousands mark."
        log.ask("decimal", ".,", f"{question} Choose the decimal mark (decimal).")
    if len(unclear):
        log.note(f"The comma in “{unclear[0]}” was read as a thousands mark.")
    return "."


def _only(mark: str) -> str:
    return _ONLY_POINT.replace("P", f"[{mark}]").replace("T", f"[{_OTHER[mark]}]")


def bare_numbers(text: pa.Array, decimal: str) -> np.ndarray:
    """The number in each cell that holds only its digits, sign and decimal mark, and NaN in the others."""
    if decimal == ".":
        try:
            return _floats(pc.if_else(pc.equal(text, ""), None, text))
        except pa.ArrowInvalid:
            pass
    bare = matches(text, rf"^-?\d+([{decimal}]\d+)?$")
    return _floats(pc.replace_substring(pc.if_else(bare, text, None), ",", "."))


def spelled_numbers(text: pa.Array, decimal: str) -> pd.DataFrame:
    """For each cell, its `number` or NaN, with the text `before` it and the unit or flag `after` it.

    `lettered` marks the cells that start with a word, which can as well be names, as A12 is.
    """
    before, numerals, after = _parts(text)
    numbers = _numerals(numerals, decimal)
    numbers[matches(after, _NO_UNIT)] = np.nan
    negative = matches(before, r"(^|[^\pL])-") | matches(after, "^ ?-$")
    negative |= matches(before, r"\(") & matches(after, r"\)")
    return pd.DataFrame(
        {
            "number": np.where(negative, -numbers, numbers),
            "before": pd.array(before, "str"),
            "after": pd.array(pc.replace_substring_regex(after, r"[-*†‡#!?()]+ *$", ""), "str"),
            "lettered": ~matches(before, _SIGNS),
        }
    )


def _parts(text: pa.Array) -> list[pa.Array]:
    if not pc.all(pc.string_is_ascii(text)).as_py():
        text = pc.replace_substring_regex(text, r"(\d)[⁰¹²³⁴-⁹]+\)?$", r"\1")  # a footnote's number
        text = pc.utf8_normalize(text, "NFKC")
    for pattern, replacement in (
        ("[−–]", "-"),
        (r"(\d)[ '’](\d{3})", r"\1\2"),  # twice, since its matches cannot overlap
        (r"(\d)[ '’](\d{3})", r"\1\2"),
        (r" ?[x×] ?10\^?(-\d+)|[x×] ?10\^(\d+)", r"e\1\2"),
        (r"""^'|^="|"$|[.,]-+$| ?(±|\+/-).*""", ""),
        (r"(\d\D{0,8}?) ?(\[.*\]|\(.*\))$", r"\1"),  # a remark
    ):
        text = pc.replace_substring_regex(text, pattern, replacement)
    return [part.fill_null("") for part in pc.extract_regex(text, _SPELLED).flatten()]


def _numerals(text: pa.Array, decimal: str) -> np.ndarray:
    # A cell that only the other mark explains, such as a typed 2,5 among 1.5 and 3.5, is read by that mark.
    other = _OTHER[decimal]
    grouped = matches(text, rf"^\d{{1,3}}([{other}]\d{{2,3}})*[{other}]\d{{3}}([{decimal}]\d*)?$")
    foreign = matches(text, _only(other))
    text = pc.if_else(grouped & ~foreign, pc.replace_substring(text, other, ""), text)
    text = pc.if_else(foreign, pc.replace_substring(text, decimal, ""), text)
    text = pc.replace_substring(text, ",", ".")
    return _floats(pc.if_else(matches(text, _PLAIN), text, None))


def _floats(text: pa.Array) -> np.ndarray:
    return text.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)


def number_named(missing: str | float | None) -> float:
    """The number that the user named as meaning "missing", or NaN if it is none."""
    if missing is None:
        return np.nan
    spelled = spelled_numbers(pa.array([str(missing).strip()]), ".").iloc[0]
    return np.nan if spelled.lettered else float(spelled.number)
