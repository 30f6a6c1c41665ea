"""A column of text -> amounts, whatever units, flags and limits of detection are written in it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from gridscan_core.io.cells.numbers import CURRENCY, bare_numbers, is_missing, matches, spelled
from gridscan_core.io.log import ReadingLog, counted, listed
from gridscan_core.io.names import mentions

# Cells that have a meaning and no digits. T is a trace of rain only where numbers stand beside it.
_KINDS = re.compile(
    r"(?P<below>(?i:[<≤] ?[^\W\d][^>]*|bdl|blq|bql|lod|loq"
    r"|not detected|non-?detect(ed)?|undetected|trace|nil))"
    r"|(?P<above>(?i:[>≥] ?[^\W\d].*|tntc|over|ovrflw|overflow|over ?range|saturated))"
    rf"|(?P<trace>[Tt]r?\.?)|(?P<nd>(?i:n\.? ?d\.?))|(?P<dash>({CURRENCY})? *[-–—]+ *({CURRENCY})?)"
)
_CONCENTRATION = r"(?i)[mµμun]g ?/|pp[mbt]|conc|cfu"
_PRICED = rf"{CURRENCY}|^\([\d.,]+\)$"
_MONEY = (
    r"amount|revenues?|sales|costs?|expenses?|spend(ing)?|income|profit|refunds?|fees?|debit|credit|usd|eur"
)
# Units that one column can mix, each family in multiples of its own base.
_PREFIXES = {
    "n": 1e-9,
    "μ": 1e-6,
    "u": 1e-6,
    "m": 1e-3,
    "c": 1e-2,
    "": 1,
    "k": 1e3,
    "K": 1e3,
    "M": 1e6,
    "G": 1e9,
}
_TIMES = {"ms": 1e-3, "s": 1, "sec": 1, "min": 60, "mins": 60, "h": 3600, "hr": 3600, "hrs": 3600, "d": 86400}
_BYTES = {"B": 1.0, "KiB": 2.0**10, "MiB": 2.0**20, "GiB": 2.0**30, "TiB": 2.0**40}
_MAGNITUDES = {"%": 0.01, "k": 1e3, "K": 1e3, "m": 1e6, "M": 1e6, "mn": 1e6, "B": 1e9, "bn": 1e9, "T": 1e12}
_GLANCE = 500  # cells, which are enough to tell a long column of dates or words
_FAIR_SHARE = 0.2  # of the cells: where so many are numbers alone, letters on the others are flags

# What was done to cells that are no plain numbers, and whether that could change an answer.
_ACCOUNTS = {
    "unit": ("Units and flags were taken off", False),
    "scaled": ("Multiples of a unit were converted in", False),
    "dash": ("A dash among sums of money counts as zero in", True),
    "below": ("Values below a limit count as half the limit (zero if it is not given) in", True),
    "above": ("A value above the range counts as the highest value in", True),
    "word": ("Text that is no number counts as missing in", True),
}


class _Cells(NamedTuple):
    """The different spellings in a column, other than those of bare numbers and of "missing"."""

    text: np.ndarray
    repeats: np.ndarray
    kind: np.ndarray  # "number", "word" or a key of `_KINDS`
    number: np.ndarray
    before: np.ndarray
    unit: np.ndarray
    lettered: np.ndarray

    @classmethod
    def of(cls, spellings: list[str], counts: np.ndarray, decimal: str) -> _Cells:
        number, before, unit, lettered = zip(*(spelled(cell, decimal) for cell in spellings), strict=True)
        kinds = ["number" if x == x else kind_of(cell) for cell, x in zip(spellings, number, strict=True)]
        text, kind, befores, units = (np.array(each, object) for each in (spellings, kinds, before, unit))
        return cls(text, counts, kind, np.array(number), befores, units, np.array(lettered))


def kind_of(cell: str) -> str:
    """Of a cell that holds no number: "below", "above", "trace", "nd", "dash" or "word"."""
    found = _KINDS.fullmatch(cell)
    return str(found.lastgroup) if found else "word"


@dataclass
class AmountReader:
    """Reads the columns of one table, and then gives one account of them all."""

    decimal: str
    nondetects: bool | None
    log: ReadingLog
    _done: dict[str, list[tuple[str, int, str]]] = field(default_factory=lambda: defaultdict(list))

    def read(self, name: str, text: pa.Array, rows: np.ndarray) -> np.ndarray | None:
        """The column's numbers, or None if it is one of text. `rows` numbers its cells."""
        values = bare_numbers(text, self.decimal)
        rest = np.flatnonzero(np.isnan(values))
        if len(rest):
            others = text.take(rest)
            rest = rest[~is_missing(others) | matches(others, "^[-–—]+$")]
        if not len(rest):
            return values
        bare = values[~np.isnan(values)]
        encoded = text.take(rest).dictionary_encode()  # each spelling pays for the slow rules once
        which, spellings = encoded.indices.to_numpy(), encoded.dictionary
        if len(spellings) > max(_GLANCE, len(bare)) and self._is_text(spellings):
            return None
        cells = _Cells.of(spellings.to_pylist(), np.bincount(which), self.decimal)
        treated = self._interpret(name, cells, bare)
        if treated is None:
            return None
        values[rest] = cells.number[which]
        for how, chosen in treated.items():
            if chosen.any():
                first = chosen[which].argmax()
                example = f"“{cells.text[which[first]][:30]}” in row {rows[rest[first]]}"
                self._done[how].append((name, int(cells.repeats[chosen].sum()), example))
        return values

    def report(self) -> None:
        for how, columns in self._done.items():
            (what, matters), (names, counts, examples) = _ACCOUNTS[how], zip(*columns, strict=True)
            where = f"{counted(sum(counts), 'cell')} of {listed(names, 3)}"
            self.log.note(f"{what} {where}, such as {examples[0]}.", matters=matters)

    def _is_text(self, spellings: pa.Array) -> bool:
        glance = spellings.take(np.linspace(0, len(spellings) - 1, _GLANCE, dtype=int)).to_pylist()
        cells = _Cells.of(glance, np.ones(_GLANCE, int), self.decimal)
        _discard_names(cells, 0)
        return np.mean(cells.kind == "number") < _FAIR_SHARE

    def _interpret(self, name: str, cells: _Cells, bare: np.ndarray) -> dict[str, np.ndarray] | None:
        """Settle `cells.number`, and say which cells were treated how; or None if the column is text."""
        _discard_names(cells, len(bare))
        numbers = cells.kind == "number"
        known = np.concatenate([bare, np.repeat(cells.number[numbers], cells.repeats[numbers])])
        below = np.isin(cells.kind, ["below", "trace"] if len(known) else ["below"])
        nd = (cells.kind == "nd") & bool(len(known) or below.any())
        above = (cells.kind == "above") & bool(len(known))
        words = ~(numbers | below | above | nd | (cells.kind == "dash"))
        # A few words that come again and again are codes, however often they come.
        outnumbered = cells.repeats[words].sum() > len(known) + cells.repeats[below].sum()
        if outnumbered and len(np.unique(known)) <= 3 * words.sum():
            return None
        factors = _factors(cells, bare)
        if factors is None and (mixed := _mixed_units(cells, len(known))):
            self.log.note(f"“{name}” was read as text, since it mixes {listed(mixed, 4)}.", matters=True)
            return None
        limited = numbers & _each(cells.before, "[<≤]")
        if nd.any() and self._means_not_detected(name, cells.text[nd][0], (limited | below).any()):
            below |= nd
        dash = cells.kind == "dash"
        if dash.any():
            dash &= bool(len(known)) and (mentions(name, _MONEY) or _each([name, *cells.text], _PRICED).any())
        cells.number[limited & (cells.number > 0)] /= 2
        cells.number[:] *= 1 if factors is None else factors
        cells.number[dash], cells.number[below] = 0.0, known.min(initial=0.0)
        cells.number[above] = known.max(initial=-np.inf)
        return {
            "unit" if factors is None else "scaled": numbers & ((cells.unit != "") | cells.lettered),
            "dash": dash,
            "below": below | limited,
            "above": above,
            "word": words | (nd & ~below),
        }

    def _means_not_detected(self, name: str, example: str, has_limits: bool) -> bool:
        if self.nondetects is None and not has_limits and not re.search(_CONCENTRATION, name):
            question = f"“{example}” in “{name}” can mean not detected, which is a low value, or no data."
            self.log.ask("nondetects", (True, False), f"{question} Choose which (nondetects).")
        return self.log.choose("nondetects", self.nondetects, True, (True, False))


def _each(texts: Iterable[str], pattern: str) -> np.ndarray:
    search = re.compile(pattern).search
    return np.array([bool(search(text)) for text in texts], bool)


def _discard_names(cells: _Cells, bare: int) -> None:
    """Letters beside a numeral make a name, as in A12 or 2nd, unless the column shows that they are flags."""
    numbers = cells.kind == "number"
    suffixed = numbers & _each(cells.unit, r"[^\W\d]")
    unlettered = bare + cells.repeats[numbers & ~suffixed & ~cells.lettered].sum()
    if unlettered >= _FAIR_SHARE * (bare + cells.repeats[numbers].sum()):
        return
    fractional = (cells.number[numbers] != np.floor(cells.number[numbers])).any()
    units = set(cells.unit[suffixed])
    are_units = fractional or len(units) == 1 or _each(units, r"^( \S+|[kKM]|[mk]?[gms])$").all()
    are_flags = fractional and _each(cells.before[cells.lettered], " $").all()
    names = (numbers & cells.lettered & (not are_flags)) | (suffixed & (not are_units))
    cells.kind[names], cells.number[names] = "word", np.nan


def _factors(cells: _Cells, bare: np.ndarray) -> np.ndarray | None:
    """What brings each number to the commonest unit, where the units are multiples of one."""
    numbers, units = cells.kind == "number", [unit.strip() for unit in cells.unit]
    marked = numbers & (cells.unit != "")
    marks = Counter(unit.strip() for unit in cells.unit[marked])
    if not marks:
        return None
    shortest = min(marks, key=len)
    stems = filter(None, (shortest, shortest[1:]))
    for family in (
        _TIMES,
        _BYTES,
        *({prefix + stem: size for prefix, size in _PREFIXES.items()} for stem in stems),
    ):
        if len(marks) > 1 and marks.keys() <= family.keys():
            usual = family[marks.most_common(1)[0][0]]
            return np.array([family.get(unit, usual) / usual for unit in units])
    if not marks.keys() <= _MAGNITUDES.keys():
        return None
    factors = np.array([_MAGNITUDES.get(unit, 1.0) for unit in units])
    plain = np.concatenate([bare, cells.number[numbers & ~marked]])
    if not len(plain):
        return factors if len(marks) > 1 else None
    # 1.2M among 950,000 is a million, and 12.3M among 12.1 has a flag.
    marked &= factors == factors[marked].min()
    with np.errstate(all="ignore"):
        written, scaled = (np.median(np.abs(x[marked])) for x in (cells.number, cells.number * factors))
        gaps = np.abs(np.log(np.array([written, scaled]) / np.median(np.abs(plain))))
    return factors if gaps[1] < gaps[0] else None


def _mixed_units(cells: _Cells, count: int) -> list[str]:
    """The units or currencies, if nearly every number has one and they differ. One letter is a flag."""
    marks: Counter[str] = Counter()
    for affixes, times in zip(
        (cells.before + cells.unit)[cells.kind == "number"],
        cells.repeats[cells.kind == "number"],
        strict=True,
    ):
        marks[affixes] += times
    units: Counter[str] = Counter()
    for affixes, times in marks.items():
        unit = re.sub(r"[-+<>≤≥=~≈*(). ]|(?<=\w{3})s$", "", affixes).lower()
        units[unit] += times * bool(re.search("..|[$€£¥]", unit))
    return sorted(+units) if len(+units) > 1 and units.total() > (1 - _FAIR_SHARE) * count else []
