import numpy as np
import pandas as pd
import pytest

from gridscan_core.data import Axis, Stream
from gridscan_core.differences import Difference
from gridscan_core.report.verdicts.changes import moment
from gridscan_core.report.verdicts.regions import coordinate
from gridscan_core.report.verdicts.words import (
    amount,
    differences_text,
    disagreement,
    listed,
    p_text,
    surprise,
)


@pytest.mark.parametrize(
    ("pvalue", "text"),
    [
        (1e-9, "< 0.0001"),
        (0.001, "= 0.001"),
        (0.05, "= 0.05"),
        (0.0504, "= 0.0504"),
        (0.05002, "= 0.05002"),
        (0.237, "= 0.24"),
        (1, "= 1"),
    ],
)
def test_a_p_value_is_never_rounded_down_onto_a_usual_level(pvalue, text):
    assert p_text(pvalue) == f"p {text}"


@pytest.mark.parametrize(
    ("pvalue", "ending"),
    [
        (0.001, "in none of 999 tries."),
        (0.002, "about once in 500 tries."),
        (0.0014, "about once in 710 tries."),  # an exact p-value: the resamples may well have had a hit
        (1e-7, "less than once in 10,000 tries."),
        (0.4, "about 40% of the time."),
        (0.998, "nearly every time."),
    ],
)
def test_surprise(pvalue, ending):
    assert surprise(pvalue, "this", 999).endswith(f" this {ending}")


@pytest.mark.parametrize(
    ("value", "precision", "text"),
    [
        (1097.75, 248, "1,098"),
        (-0.234, 1.5, "-0.2"),
        (-0.01, 1.5, "0.0"),
        (0, 1e-20, "0"),
        (-2.5, 0, "-2.5"),
        (-3.04e-12, 3e-12, "-3.0 × 10^-12"),
        (5.13e14, 3e14, "5.1 × 10^14"),
        (1.000000003, 3e-9, "1.0000000030"),
    ],
)
def test_amount(value, precision, text):
    assert amount(value, precision) == text


def test_amounts_that_differ_never_read_the_same():
    for size in 10.0 ** np.arange(-20, 21):
        for gap in size * np.array([1, 1e-3, 1e-9]):
            assert amount(size, gap) != amount(size + gap, gap)


@pytest.mark.parametrize(
    ("labels", "name", "text"),
    [
        ([0, 1], None, "row 1"),
        ([1898, 1899], "year", "1899"),
        ([np.nan, 1899], "year", "1899"),
        ([1898, np.nan], "year", "row 1"),
        ([3, 4], "batch", "batch 4"),
        ([1.7e12, 1.7e12 + 0.5], "ms", "ms 1700000000000.5"),
        (["Q1", "Q2"], "quarter", "Q2"),
        (pd.to_datetime(["2024-01-01", "2024-01-02"]), "date", "2024-01-02"),
        (pd.to_datetime(["2024-01-01 00:00", "2024-01-01 06:30"]), "date", "2024-01-01 06:30:00"),
        (pd.to_datetime(["2024-01-01", None]), "date", "row 1"),
    ],
)
def test_a_row_goes_by_the_users_label(labels, name, text):
    assert moment(Stream(np.zeros((2, 1)), ("a",), pd.Index(labels, name=name)), 1) == text


@pytest.mark.parametrize(
    ("along", "text"),
    [
        (Axis("x"), "3"),
        (Axis("x", -0.3, 0.1), "0"),
        (Axis("x", 581_400.5, 30), "581490"),
        (Axis("x", -6, 0.25), "-5.25"),
        (Axis("x", 0, 1e-9), "3.0 × 10^-9"),
        (Axis("x", labels=tuple("ABCD")), "D"),
    ],
)
def test_a_cell_goes_by_the_users_coordinate(along, text):
    assert coordinate(along, 3) == text


@pytest.mark.parametrize(
    ("parts", "text"),
    [
        (("level", ("value",), "mean", 1.0, 2.5), "the level is higher (mean 2.5 against 1.0 outside)"),
        (
            ("spread", ("a",), "range", 3.0, 1.0),
            "the spread of a is narrower (range 1.0 against 3.0 outside)",
        ),
        (
            ("correlation", ("a", "b"), "r", 0.5, 0.1),
            "the correlation between a and b is lower (r 0.10 against 0.50 outside)",
        ),
        (
            ("share", ("value", "ill"), "", 0.0004, 0.004),
            "the share of “ill” is higher (0.4% against 0.04% outside)",
        ),
        (
            ("share", ("cover", "oak"), "", 0.6, 0.2),
            "the share of “oak” in cover is lower (20% against 60% outside)",
        ),
    ],
)
def test_a_difference(parts, text):
    assert differences_text([Difference(*parts, 5.0)], "outside", "") == text


@pytest.mark.parametrize(
    ("count", "ending"),
    [(0, "none"), (2, "before)"), (3, "with one smaller difference"), (14, "with 12 smaller differences")],
)
def test_further_differences_are_counted(count, ending):
    differences = [Difference("level", ("a",), "mean", 0.0, 1.0, 5.0)] * count
    assert differences_text(differences, "before", "none").endswith(ending)


def test_listed():
    assert [listed("abc"[:count]) for count in range(4)] == ["", "a", "a and b", "a, b and c"]


@pytest.mark.parametrize(
    ("ours", "textbook", "opening"),
    [
        (0.3, 0.05, "A textbook test would sound the alarm here (p = 0.05)"),
        (0.05, 0.3, "A textbook test misses this (p = 0.3)"),
        (0.3, 0.2, "The p-value allows"),
        (0.01, 0.05, "The p-value allows"),
    ],
)
def test_the_textbook_test_is_named_only_where_it_disagrees(ours, textbook, opening):
    assert disagreement(ours, textbook, 0.05, "rows are alike").startswith(opening)
