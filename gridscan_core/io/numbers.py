"""Numbers and missing values, as people spell them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gridscan_core.errors import InputError
from gridscan_core.io.log import ReadingLog

_MISSING = (
    r"(?i)^(|na|n/a|n\.a\.?|-?nan|nat|<na>|null|missing|n\.?d\.?|no ?data|\\n|[-–—.?*]+"
    r"|#(n/a|nv|div/0!|value!|ref!|num!|name\?|null!|#+))$"
)
_PLAIN = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)$"
# Spellings that only a decimal point explains. Swapping the two marks gives those of a decimal comma.
_ONLY_POINT = r"^[-+]?((0?|\d{4,})P\d+|\d+P(\d{1,2}|\d{4,})|\d+(T\d{3})+P\d+|\d+(T\d{3}){2,})([eE][-+]?\d+)?$"
_OTHER = {".": ",", ",": "."}


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(text, pattern).to_numpy(zero_copy_only=False)


def is_missing(text: pa.Array) -> np.ndarray:
    return matches(text, _MISSING)


def choose_decimal(sample: pa.Array, separator: str | None, given: str | None, log: ReadingLog) -> str:
    """The decimal mark that the cells in `sample` bear out."""
    log.choose("decimal", given, None, ".,")
    mark = given or _guess_decimal(_tidy(sample), separator, log)
    log.offer("decimal", mark, ".,")
    if mark == ",":
        log.note("The comma is the decimal mark.")
    return mark


def _guess_decimal(sample: pa.Array, separator: str | None, log: ReadingLog) -> str:
    points, commas = (matches(sample, _only(mark)).sum() for mark in ".,")
    if points or commas:
        return "," if commas > points else "."
    marks = ".," if separator == ";" else ","
    unclear = sample.filter(matches(sample, rf"^[-+]?\d{{1,3}}[{marks}]\d{{3}}$"))
    if len(unclear) and separator != ",":
        raise InputError(
            f"The mark in “{unclear[0]}” can be a decimal mark or a thousands mark. Choose the decimal mark."
        )
    if len(unclear):
        log.note(f"The comma in “{unclear[0]}” was read as a thousands mark.")
    return "."


def _only(mark: str) -> str:
    return _ONLY_POINT.replace("P", f"[{mark}]").replace("T", f"[{_OTHER[mark]}]")


def parse_numbers(text: pa.Array, decimal: str) -> np.ndarray:
    """The number in each cell, or NaN."""
    if decimal == ".":
        try:
            return _floats(pc.if_else(pc.equal(text, ""), None, text))
        except pa.ArrowInvalid:
            pass
    # Most cells are plain. Only the rest, each spelling once, pay for the slow rules.
    plain = matches(text, rf"^-?\d+([{decimal}]\d+)?$")
    values = np.empty(len(text))
    values[plain] = _floats(pc.replace_substring(text.filter(plain), ",", "."))
    rest = text.filter(~plain).dictionary_encode()
    values[~plain] = _parse_spelled(_tidy(rest.dictionary), decimal)[rest.indices.to_numpy()]
    return values


def _floats(text: pa.Array) -> np.ndarray:
    return text.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)


def _tidy(text: pa.Array) -> pa.Array:
    """Without currency and per cent signs or spaces between thousands, and with a plain minus in front."""
    if not pc.all(pc.string_is_ascii(text)).as_py():
        text = pc.utf8_normalize(text, "NFKC")
    for pattern, replacement in (
        ("[−–]", "-"),
        (r"^([-+(]?) ?[$€£¥] ?| ?[$€£¥%]$|^'", r"\1"),
        (r"^\(([\d.,' ]+)\)$|^([\d.,' ]+)-$", r"-\1\2"),
        (r"[ '’](\d{3})", r"\1"),
    ):
        text = pc.replace_substring_regex(text, pattern, replacement)
    return text


def _parse_spelled(text: pa.Array, decimal: str) -> np.ndarray:
    # A cell that only the other mark explains, such as a typed 2,5 among 1.5 and 3.5, is read by that mark.
    other = _OTHER[decimal]
    grouped = matches(text, rf"^[-+]?\d{{1,3}}([{other}]\d{{2,3}})*[{other}]\d{{3}}([{decimal}]\d*)?$")
    foreign = matches(text, _only(other))
    text = pc.if_else(grouped & ~foreign, pc.replace_substring(text, other, ""), text)
    text = pc.if_else(foreign, pc.replace_substring(text, decimal, ""), text)
    text = pc.replace_substring(text, ",", ".")
    return _floats(pc.if_else(matches(text, _PLAIN), text, None))


def number_named(missing: str | float | None) -> float:
    """The number that the user named as meaning "missing", or NaN if it is none."""
    return float(parse_numbers(pa.array([str(missing).strip()]), ".")[0])


def blank_out(values: np.ndarray, missing: str | float | None, log: ReadingLog) -> np.ndarray:
    """`values` as floats, with NaN for infinities and for the value that the user named as missing."""
    with np.errstate(over="ignore", invalid="ignore"):
        # Compared in the data's own precision: -9999.9 in 32 bits is not -9999.9 in 64.
        named = values == number_named(missing) if missing is not None else np.zeros(values.shape, bool)
        values = values.astype(float)
    infinite = np.isinf(values)
    for cells, what in ((named, str(missing)), (infinite, "an infinite value")):
        if cells.any():
            log.note(f"Cells that hold {what} count as missing: {cells.sum():,}.")
            values[cells] = np.nan
    return values
