"""A day, week, month or quarter, as people spell it -> its fields."""

import re
import unicodedata
from datetime import date, timedelta
from functools import cache

import numpy as np
lazy from babel.dates import get_month_names

_ENGLISH = "january february march april may june july august september october november december"
_LANGUAGES = "de de_AT fr es it pt nl sv da nb fi pl cs ru uk tr id ro hu el"
_MONTHS_IN = {"q": 3, "t": 3, "k": 3, "qtr": 3, "quarter": 3, "quartal": 3, "h": 6, "s": 6, "m": 1}
_WEEK = ("w", "wk", "kw", "week", "woche", "semaine", "semana")
_FILLERS = ("年", "月", "日", "년", "월", "일", "de", "of", "st", "nd", "rd", "th")
# A spelling's shape has Y for a full year, M for a month's name and n for another number. Each has an order
# of fields under each of the three readings: day first, month first and year first.
_ORDERS = {
    "Ynn": ("ymd",) * 3,
    "YMn": ("ymd",) * 3,
    "nMY": ("dmy",) * 3,
    "MnY": ("mdy",) * 3,
    "Mnn": ("mdy",) * 3,
    "Yn": ("ym",) * 3,
    "YM": ("ym",) * 3,
    "nY": ("my",) * 3,
    "MY": ("my",) * 3,
    "Mn": ("my",) * 3,
    "nM": ("ym",) * 3,
    "nnY": ("dmy", "mdy", "dmy"),
    "nnn": ("dmy", "mdy", "ymd"),
    "nMn": ("dmy", "dmy", "ymd"),
}


def _plain(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", word.casefold()) if c.isalpha())


@cache
def _months(foreign: bool) -> dict[str, int]:
    names = [(name, number) for number, name in enumerate(_ENGLISH.split(), 1)]
    if foreign:
        for language in _LANGUAGES.split():
            for context in ("format", "stand-alone"):
                for width in ("wide", "abbreviated"):
                    found = get_month_names(width, context, language)
                    names += [(_plain(name), number) for number, name in found.items()]
        names.append(("mrz", 3))  # as German spreadsheets write it
    # Where two languages share a beginning, the earlier one's meaning stands. A whole name beats both.
    short = {name[:length]: number for name, number in reversed(names) for length in (3, 4)}
    return short | {name: number for name, number in reversed(names) if len(name) > 3}


def month_number(word: str) -> int | None:
    word = _plain(word)
    return _months(False).get(word) or (_months(True).get(word) if len(word) > 2 else None)


def day_fields(spelling: str) -> tuple[str, list[int]]:
    """The shape of a spelling and its numbers, or an empty shape. A period is given as its first day."""
    tokens = re.findall(r"[0-9]{1,9}|[^\W\d_]+", unicodedata.normalize("NFKC", spelling).casefold())
    words = [token for token in tokens if token.isalpha() and token not in _FILLERS]
    numerals = [token for token in tokens if token.isdecimal()]
    if len(words) == 1 and words[0] in (*_MONTHS_IN, *_WEEK):
        return _period(words[0], numerals)
    if len(numerals) == 1 and len(numerals[0]) == 8 and not words:
        return "Ynn", [int(numerals[0][:4]), int(numerals[0][4:6]), int(numerals[0][6:])]
    # The last name counts: in "mar. 5 janv." the first is a weekday.
    month = (
        next((word for word in reversed(words) if month_number(word)), None)
        if len(numerals) in (1, 2)
        else None
    )
    at = len(tokens) - 1 - tokens[::-1].index(month) if month else None
    fields = [token for i, token in enumerate(tokens) if token.isdecimal() or i == at]
    shape = "".join("M" if not f.isdecimal() else {1: "n", 2: "n", 4: "Y"}.get(len(f), "?") for f in fields)
    # Beside a whole date, one other word is its weekday.
    if shape not in _ORDERS or len(words) - bool(month) > 2 * (len(shape) == 3):
        return "", []
    return shape, [int(f) if f.isdecimal() else month_number(f) or 0 for f in fields]


def _period(word: str, numerals: list[str]) -> tuple[str, list[int]]:
    years = [n for n in numerals if len(n) == 4] or [n for n in numerals if len(n) == 2 and word == "q"]
    if len(years) != 1 or len(numerals) not in ((2, 3) if word in _WEEK else (2,)):
        return "", []
    year, (number, *weekday) = int(years[0]), [int(n) for n in numerals if n != years[0]] or [0]
    if word not in _WEEK:
        return "Ynn", [year, (number - 1) * _MONTHS_IN[word] + 1, 1]
    if not (1 <= number <= 53 and 1 <= year < 9999 and sum(weekday) <= 7):
        return "", []
    day = date.fromisocalendar(year, 1, 1) + timedelta(7 * (number - 1) + max(sum(weekday), 1) - 1)
    return "Ynn", [day.year, day.month, day.day]


def days_by_reading(spellings: list[tuple[str, list[int]]], reading: int) -> np.ndarray:
    """The day of each spelling under reading 0 (day first), 1 (month first) or 2 (year first); or NaT."""
    fields = [
        dict(zip(_ORDERS[shape][reading], numbers, strict=True)) if shape else {}
        for shape, numbers in spellings
    ]
    years, months, days = (
        np.array([f.get(key, other) for f in fields]) for key, other in (("y", -1), ("m", 0), ("d", 1))
    )
    return calendar_days(full_years(years), months, days)


def calendar_days(years: np.ndarray, months: np.ndarray, days: np.ndarray) -> np.ndarray:
    """NaT where there is no such day."""
    valid = (years >= 1000) & (years <= 9999) & (months >= 1) & (months <= 12) & (days >= 1) & (days <= 31)
    years, months, days = (np.where(valid, part, 1).astype(int) for part in (years, months, days))
    starts = ((years - 1970) * 12 + months - 1).astype("datetime64[M]")
    found = starts.astype("datetime64[D]") + (days - 1).astype("timedelta64[D]")
    return np.where(valid & (found.astype("datetime64[M]") == starts), found, np.datetime64("NaT", "D"))


def full_years(years: np.ndarray) -> np.ndarray:
    """Years of two digits in the centuries that keep them together, with the last from 1950 to 2049."""
    short = (years >= 0) & (years < 100)
    used = np.unique(years[short])
    if not len(used):
        return years
    last = used[np.diff(used, append=used[0] + 100).argmax()]
    return np.where(short, last + (2000 if last < 50 else 1900) - (last - years) % 100, years)
