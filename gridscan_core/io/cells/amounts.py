"""A column of text -> amounts, whatever units, flags and limits of detection are written in it."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from gridscan_core.io.cells.numbers import CURRENCY, DASH, bare_numbers, is_missing, matches, spelled_numbers
from gridscan_core.io.log import ReadingLog, counted, listed
from gridscan_core.io.names import mentions

_BELOW = r"(?i)^([<≤] ?\pL.*|bdl|blq|bql|lod|loq|not detected|non-?detect(ed)?|undetected|trace)$"
_TRACE = r"(?i)^tr?\.?$"  # of rain. Without numbers beside it, T is rather "true"
_ND = r"(?i)^n\.? ?d\.?$"
_CONCENTRATION = r"(?i)[mµμun]g ?/|pp[mbt]|conc|cfu"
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
_MAGNITUDES = {"%": 0.01, "k": 1e3, "K": 1e3, "m": 1e6, "M": 1e6, "mn": 1e6, "B": 1e9, "bn": 1e9, "T": 1e12}
_GLANCE = 500  # cells, which are enough to tell a long column of dates or words
_FAIR_SHARE = 0.2  # of the cells: where so many are numbers alone, letters on the others are flags

# What was done to cells that are no plain numbers, and whether that could change an answer.
_ACCOUNTS = {
    "unit": ("Units and flags were taken off", False),
    "scaled": ("Multiples of a unit were converted in", False),
    "dash": ("A dash among sums of money counts as zero in", True),
    "below": ("A value below a limit counts as half the limit, or as zero if none is given, in", True),
    "word": ("Text that is no number counts as missing in", True),
}


@dataclass
class AmountReader:
    """Reads the columns of one table, and then gives one account of them all."""

    decimal: str
    nondetects: bool | None
    log: ReadingLog
    _done: dict[str, list[tuple[str, int, str]]] = field(default_factory=lambda: defaultdict(list))

    def read(self, name: str, text: pa.Array, rows: np.ndarray) -> np.ndarray | None:
        """The column's numbers, or None if it is one of text. `rows` numbers its cells."""
        if len(text) > _GLANCE and self._is_text(
            text.take(np.linspace(0, len(text) - 1, _GLANCE, dtype=int))
        ):
            return None
        values = bare_numbers(text, self.decimal)
        rest = np.flatnonzero(np.isnan(values))
        if len(rest):
            others = text.take(rest)
            rest = rest[~is_missing(others) | matches(others, f"^{DASH}$")]
        if not len(rest):
            return values
        encoded = text.take(rest).dictionary_encode()  # each spelling pays for the slow rules once
        cells = _classify(encoded.dictionary, self.decimal).iloc[encoded.indices.to_numpy()].set_axis(rest)
        bare = values[~np.isnan(values)]
        kinds = self._interpret(name, cells, bare)
        if kinds is None:
            return None
        values[rest] = cells.number
        for kind, chosen in kinds.items():
            if chosen.any():
                example = f"“{cells.text[chosen].iloc[0][:30]}” in row {rows[cells.index[chosen][0]]}"
                self._done[kind].append((name, int(chosen.sum()), example))
        return values

    def report(self) -> None:
        for kind, columns in self._done.items():
            (what, matters), (names, counts, examples) = _ACCOUNTS[kind], zip(*columns, strict=True)
            where = f"{counted(sum(counts), 'cell')} of {listed(names, 3)}"
            self.log.note(f"{what} {where}, such as {examples[0]}.", matters=matters)

    def _is_text(self, glance: pa.Array) -> bool:
        cells = _classify(glance, self.decimal)
        return cells.number.isna().all() and not (cells.below | cells.nd).any() and not cells.gap.all()

    def _interpret(self, name: str, cells: pd.DataFrame, bare: np.ndarray) -> dict[str, pd.Series] | None:
        """Settle `cells.number`, and say which cells were treated how; or None if the column is text."""
        _discard_names(cells, len(bare))
        numbers = cells.number.notna()
        known = np.concatenate([bare, cells.number[numbers]])
        below = cells.below | (cells.trace & bool(len(known)))
        nd = cells.nd & bool(len(known))
        words = ~(numbers | below | nd | cells.gap)
        # A few words that come again and again are codes, however often they come.
        if (
            words.sum() > len(known) + below.sum()
            and len(np.unique(known)) <= 3 * cells.text[words].nunique()
        ):
            return None
        units = cells.after.str.strip().where(numbers, "")
        factors = _factors(units, cells.number, bare)
        if factors is None and (mixed := _mixed_units(cells[numbers], len(known))):
            self.log.note(f"“{name}” was read as text, since it mixes {listed(mixed, 4)}.", matters=True)
            return None
        limited = numbers & cells.before.str.contains("[<≤]")
        if nd.any() and self._means_not_detected(name, cells.text[nd].iloc[0], (limited | below).any()):
            below |= nd
        is_money = cells.money.any() or matches(pa.array([name]), CURRENCY)[0] or mentions(name, _MONEY)
        dash = cells.dash & bool(is_money and len(known))
        cells["number"] *= np.where(limited & (cells.number > 0), 0.5, 1) * (
            1 if factors is None else factors
        )
        cells.loc[dash, "number"] = 0.0
        cells.loc[below, "number"] = known.min(initial=0.0)
        marked = "unit" if factors is None else "scaled"
        return {marked: units != "", "dash": dash, "below": below | limited, "word": words | (nd & ~below)}

    def _means_not_detected(self, name: str, example: str, has_limits: bool) -> bool:
        if self.nondetects is None and not has_limits and not matches(pa.array([name]), _CONCENTRATION)[0]:
            question = f"“{example}” in “{name}” can mean not detected, which is a low value, or no data."
            self.log.ask("nondetects", (True, False), f"{question} Choose which (nondetects).")
        return self.log.choose("nondetects", self.nondetects, True, (True, False))


def is_below_limit(text: pa.Array) -> np.ndarray:
    return matches(text, f"{_BELOW}|{_ND}")


def _classify(spellings: pa.Array, decimal: str) -> pd.DataFrame:
    dash = matches(spellings, rf"^({CURRENCY})? *{DASH} *({CURRENCY})?$")
    return spelled_numbers(spellings, decimal).assign(
        text=pd.array(spellings, "str"),
        gap=is_missing(spellings) | dash,
        dash=dash,
        money=matches(spellings, rf"{CURRENCY}|^\([\d.,]+\)$"),
        below=matches(spellings, _BELOW),
        trace=matches(spellings, _TRACE),
        nd=matches(spellings, _ND),
    )


def _discard_names(cells: pd.DataFrame, bare: int) -> None:
    """Letters beside a numeral make a name, as in A12 or 2nd, unless the column shows that they are flags."""
    numbers = cells.number.notna()
    suffixed = numbers & cells.after.str.contains(r"[^\W\d]")
    if bare + (numbers & ~suffixed & ~cells.lettered).sum() >= _FAIR_SHARE * (bare + numbers.sum()):
        return
    fractional = (np.nan_to_num(cells.number[numbers]) % 1 != 0).any()
    endings = cells.after[suffixed]
    is_unit = fractional or endings.nunique() == 1 or endings.str.fullmatch(r" [^ ]+|[kKM]|[mk]?[gms]").all()
    is_flag = fractional and cells.before[numbers & cells.lettered].str.endswith(" ").all()
    cells.loc[(cells.lettered & (not is_flag)) | (suffixed & (not is_unit)), "number"] = np.nan


def _factors(units: pd.Series, numbers: pd.Series, bare: np.ndarray) -> pd.Series | None:
    """What brings each number to the commonest unit, where the units are multiples of one."""
    marked = units != ""
    marks, plain = set(units[marked]), np.concatenate([bare, numbers[~marked].dropna()])
    if not marks:
        return None
    shortest = min(marks, key=len)
    families = [
        {prefix + stem: size for prefix, size in _PREFIXES.items()}
        for stem in (shortest, shortest[1:])
        if stem
    ]
    for family in (_TIMES, *families):
        if len(marks) > 1 and marks <= set(family):
            return units.map(family).fillna(usual := family[units[marked].mode()[0]]) / usual
    if not marks <= set(_MAGNITUDES):
        return None
    factors = units.map(_MAGNITUDES).fillna(1.0)
    if not len(plain):
        return factors if len(marks) > 1 else None
    # 1.2M among 950,000 is a million, and 12.3M among 12.1 has a flag.
    usual, written, scaled = (
        np.median(np.abs(x)) for x in (plain, numbers[marked], (numbers * factors)[marked])
    )
    with np.errstate(all="ignore"):
        return factors if abs(np.log(scaled / usual)) < abs(np.log(written / usual)) else None


def _mixed_units(cells: pd.DataFrame, count: int) -> list[str]:
    """The units or currencies, if nearly every number has one and they differ. One letter is a flag."""
    marks = (
        (cells.before + cells.after).str.replace(r"[-+<>≤≥=~≈*(). ]|(?<=\w{3})s$", "", regex=True).str.lower()
    )
    marks = marks[marks.str.contains(r"..|[$€£¥]")]
    return sorted(set(marks)) if marks.nunique() > 1 and len(marks) > (1 - _FAIR_SHARE) * count else []
