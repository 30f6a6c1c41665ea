"""Which columns of a map hold the cases and those at risk, or else the measurements."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gridscan_core.errors import InputError
from gridscan_core.io import limits
from gridscan_core.io.cells.columns import as_text, is_number, is_whole
from gridscan_core.io.cells.table import Table
from gridscan_core.io.log import ReadingLog, counted, listed
from gridscan_core.io.names import (
    CALENDAR,
    COUNT,
    DATE,
    LATITUDE,
    LONGITUDE,
    POPULATION,
    TIME,
    mentions,
    named,
)
from gridscan_core.io.roles.counters import is_identifier
from gridscan_core.places import Model

# The kinds of column that cases are set against, in the order in which they are preferred.
_AT_RISK = (
    ("population", r"(.* )?expect\w*( .*)?|exp|e|erwartet"),
    ("controls", r"(.* )?(controls|non ?cases|negatives?|failures|healthy)|control"),
    ("trials", r"(.* )?(trials|tested|tests|examined|sampled|screened|sample size)"),
    (
        "population",
        rf"{POPULATION}|pop ?\d+|people|persons|exposure|einwohner|bevölkerung|poblaci[oó]n|habitant(e?s)",
    ),
)
_TOTAL = r"n|total|denominator|size"  # trials only where another column counts the cases
_CASES = (
    r"(.* )?(cases?|deaths?|observed|events|positives?|infected|successes|incidents|crimes|admissions)( .*)?"
    r"|obs|o|pos|fälle|casos|cas"
)
_STATUS = r"(case )?(type|status|outcome|result|marks?)|case control|disease\w*|ill|sick"
_CASE_LABEL = r"1|cases?|pos(itive)?|ill|sick|diseased|infected|present|dead|died|fail(ed)?"
_CONTROL_LABEL = r"0|controls?|ctrl|neg(ative)?|well|healthy|absent|alive|pass(ed)?|non ?cases?"
_RATE = r"rates?|ratio|per|percent\w*|pct|share|prevalence|incidence|smr|sir|density|%"
_NO_OUTCOME = f"{CALENDAR}|{DATE}|{TIME}|{LATITUDE}|{LONGITUDE}|x|y|.*(uncertainty|accuracy).*"


@dataclass(frozen=True)
class OutcomeOptions:
    cases: str | None
    population: str | None
    trials: str | None
    controls: str | None
    case_label: str | None
    values: str | None


@dataclass(frozen=True, eq=False)
class Outcome:
    model: Model
    amount: pd.Series  # the cases or the value; NaN where the row cannot be used
    at_risk: pd.Series
    columns: dict[str, str]  # the names of "outcome" and perhaps "population"


def find_outcome(
    table: Table, options: OutcomeOptions, spoken_for: Sequence[str], log: ReadingLog
) -> Outcome:
    """What the rows count or measure. The columns that are `spoken_for` have other roles."""
    frame = table.frame.drop(columns=[name for name in spoken_for if name in table.frame])
    numbers = [name for name, column in frame.items() if is_number(column) and column.notna().any()]
    countable = [name for name in frame if name in numbers or frame[name].nunique() == 2]
    log.choose("cases", options.cases, None, countable)
    given = [
        (role, name)
        for role in ("population", "trials", "controls", "values")
        if (name := log.choose(role, getattr(options, role), None, numbers))
    ]
    if len(given) > 1 or (options.values and options.cases):
        raise InputError("Choose values alone, or cases with at most one of population, trials and controls.")
    if options.values:
        return _measured(frame[options.values], log)
    plain = _plain(table, numbers)
    free = [name for name in numbers if name != options.cases]
    if against := (given[0] if given else _at_risk(free, options.cases or _called_cases(plain))):
        role, name = against
        cases = options.cases or _counted_column(frame[[n for n in plain if n != name]], name, log)
        return _counted(frame[cases], frame[name], role, log)
    status = options.cases or _status_column(frame, plain)
    if status and frame[status].nunique() <= 2 and (not is_number(frame[status]) or _is_code(frame[status])):
        return _labelled(frame[status], options.case_label, log)
    return _measured(frame[_measured_column(plain, options.cases, log)], log)


def holds_cases_at_risk(frame: pd.DataFrame) -> bool:
    """Whether names or labels show cases, and also those who could have been cases."""
    numbers = [name for name, column in frame.items() if is_number(column)]
    if against := _at_risk(numbers, _called_cases(numbers)):
        return any(name != against[1] and named(name, f"{_CASES}|{COUNT}") for name in numbers)
    return any(_says_case(column) for _, column in frame.items() if not is_number(column))


def has_measurements(table: Table) -> bool:
    """Whether the table has amounts, and no counts of events."""
    plain = _plain(table, [name for name, column in table.frame.items() if is_number(column)])
    return bool(plain) and not any(named(name, f"{_CASES}|{COUNT}") for name in plain)


def _plain(table: Table, numbers: Sequence[str]) -> list[str]:
    """Those that could be an outcome: no times, coordinates or identifiers."""
    return [
        name
        for name in numbers
        if not named(name, _NO_OUTCOME)
        and (
            named(name, _CASES)
            or not is_identifier(table.frame[name], name in table.unnamed and table.has_header)
        )
    ]


def _called_cases(names: Sequence[str]) -> list[str]:
    return [name for name in names if named(name, _CASES) and not mentions(name, f"{_RATE}|expect\\w*|non")]


def _at_risk(numbers: Sequence[str], cases: str | Sequence[str]) -> tuple[str, str] | None:
    """The role and the name of the column that cases would be set against."""
    for role, pattern in (*_AT_RISK, *[("trials", _TOTAL)] * bool(cases)):
        for name in numbers:
            if named(name, pattern) and not mentions(name, _RATE):
                return role, name
    return None


def _counted_column(frame: pd.DataFrame, against: str, log: ReadingLog) -> str:
    others = [name for name in frame if not _at_risk([name], ()) and not mentions(name, _RATE)]
    whole = [name for name in others if is_whole(frame[name]) and frame[name].min() >= 0]
    found = _called_cases(others) or [name for name in others if named(name, COUNT)] or whole
    if len(found) > 1:
        log.ask(
            "cases", found, f"Several columns could count the cases ({listed(found)}). Choose one (cases)."
        )
    if not found:
        raise InputError(
            f"“{against}” gives those at risk, but no column counts the cases. A rate is no substitute, "
            "since it swings most where few people live. Add the counts, or choose measurements (values)."
        )
    return found[0]


def _counted(cases: pd.Series, others: pd.Series, role: str, log: ReadingLog) -> Outcome:
    if not is_number(cases) or cases.name == others.name:
        raise InputError(
            f"“{cases.name}” cannot count the cases among “{others.name}”. Choose other columns."
        )
    log.offer("cases", cases.name, log.settings["cases"].choices)
    log.offer(role, others.name, log.settings[role].choices)
    for column in (cases, others):
        _refuse(column < 0, f"a negative number in “{column.name}”")
    limits.check(cases.sum(), limits.MAX_CASES, "cases")
    if role != "population":
        limits.check(
            others.sum() + cases.sum() * (role == "controls"),
            limits.MAX_CASES,
            "trials",
            "Read them as a population.",
        )
        _refuse(others % 1 > 0, f"a fraction in “{others.name}”, which should count people")
    if (split := cases % 1 > 0).any():  # as where cases of unknown address were shared out
        log.note(f"“{cases.name}” was rounded to whole cases in {counted(split.sum(), 'row')}.", matters=True)
        cases = cases.round()
    at_risk = others + cases if role == "controls" else others
    if role == "trials":
        _refuse(cases > at_risk, f"more cases (“{cases.name}”) than trials (“{others.name}”)")
    _refuse((cases > 0) & (at_risk == 0), f"cases where nobody lives: “{others.name}” is 0")
    log.note(f"“{cases.name}” counts the cases, and “{others.name}” gives the {role}.")
    columns = {"outcome": str(cases.name), "population": str(others.name)}
    return Outcome(
        "poisson" if role == "population" else "bernoulli", cases.mask(at_risk.isna()), at_risk, columns
    )


def _refuse(wrong: pd.Series, fault: str) -> None:
    if wrong.any():
        first, *more = wrong.index[wrong].tolist()
        also = f" So {'does row' if len(more) == 1 else 'do rows'} {listed(more)}." if more else ""
        raise InputError(f"Row {first} has {fault}.{also} Correct the table, or choose other columns.")


def _is_code(column: pd.Series) -> bool:
    return bool(column.dropna().isin([0, 1]).all())


def _says_case(column: pd.Series) -> bool:
    labels = as_text(column).dropna().unique()
    return len(labels) == 2 and any(named(label, "cases?|controls?") for label in labels)


def _status_column(frame: pd.DataFrame, plain: Sequence[str]) -> str | None:
    """The column that tells a case from a control: by its labels, by its name, or for want of any other."""
    twofold = [
        name
        for name, column in frame.items()
        if column.nunique() == 2 and (_is_code(column) if is_number(column) else column.dtype.kind != "M")
    ]
    called = [name for name in twofold if named(name, _CASES)]
    if found := [name for name in twofold if _says_case(frame[name])] or called:
        return found[0]
    if any(name not in twofold and not named(name, "age") for name in plain):
        return None
    found = [name for name in twofold if named(name, _STATUS)] or twofold
    return found[0] if len(found) == 1 else None


def _labelled(column: pd.Series, given: str | None, log: ReadingLog) -> Outcome:
    text = as_text(column)
    labels = text.value_counts().index.tolist()[::-1]  # cases are usually the rarer
    guess = max(labels, key=lambda label: named(label, _CASE_LABEL) - named(label, _CONTROL_LABEL))
    label = log.choose("case_label", None if given is None else str(given), guess, labels)
    log.offer("cases", column.name, log.settings["cases"].choices)
    is_guessed = given is None and not any(named(each, f"{_CASE_LABEL}|{_CONTROL_LABEL}") for each in labels)
    log.note(
        f"A row is a case where “{column.name}” is “{label}”, and otherwise a control.", matters=is_guessed
    )
    amount = (text == label).astype(float).mask(text.isna())
    return Outcome("bernoulli", amount, pd.Series(1.0, column.index), {"outcome": str(column.name)})


def _measured_column(plain: Sequence[str], cases: str | None, log: ReadingLog) -> str:
    """Counts are no measurements: they are high wherever people are many."""
    counts = [cases] if cases else _called_cases(plain) or [name for name in plain if named(name, COUNT)]
    others = [name for name in plain if name not in counts]
    if counts and others:
        question = f"“{counts[0]}” counts cases. Choose the column of those at risk (population)"
        log.ask("population", others, f"{question}, or else a column of measurements (values).")
    if not others:
        raise InputError(
            "A map sets cases against a population or controls, or compares measured values, and the table "
            "has none of these. Add such a column. To see only where events are dense, read it as a grid."
        )
    if len(others) > 1:
        question = f"Several columns hold numbers ({listed(others)}). Choose the one to test (values)"
        log.ask("values", others, f"{question}, or the cases and their population.")
    return others[0]


def _measured(column: pd.Series, log: ReadingLog) -> Outcome:
    log.offer("values", column.name, log.settings["values"].choices)
    log.note(f"“{column.name}” holds the measured values.")
    return Outcome(
        "values", column, pd.Series(np.ones(len(column)), column.index), {"outcome": str(column.name)}
    )
