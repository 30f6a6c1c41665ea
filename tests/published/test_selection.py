from itertools import pairwise, permutations

import numpy as np
import pytest
from scipy.stats import binomtest

import gridscan_core as gs
from gridscan_core.published import selection
from tests.reference.stream import selection_optimum


@pytest.mark.parametrize(("n", "p", "n_keep"), [(7, 3, 1), (8, 3, 2), (9, 4, 2), (8, 4, 3), (10, 3, 2)])
def test_the_optimum_is_that_of_the_slides_programme(n, p, n_keep):
    rows = gs.simulate_stream(n, p, rng=n).values
    result = gs.select_variables(rows, n_keep=n_keep, standardize=False, n_resamples=9)
    assert result.exhaustive
    assert result.objective == pytest.approx(selection_optimum(rows, n_keep), abs=1e-4)
    assert result.objective == pytest.approx(selection_optimum(rows, n_keep, result.selected), abs=1e-4)
    assert result.objective == sum(abs(i - j) * x for i, j, x in result.graph().edges(data="weight"))


def two_changed(n, p):
    rows = np.random.default_rng(0).normal(size=(n, p))
    rows[n // 2 :, 1] += 6
    rows[np.arange(n) * 4 // n % 2 == 1, p - 2] += 6
    return rows


def test_it_finds_the_variables_that_changed_and_gives_evidence_for_those_alone():
    rows = two_changed(80, 7)
    rows[:, 0] = 5  # a column that is left out must not shift the positions
    result = gs.select_variables(rows, dependence="none")
    assert (result.selected, result.pvalue) == ((1, 5), 0.001)
    assert result.evidence.query("selected").index.tolist() == [1, 5]
    assert result.evidence.query("pvalue <= 0.05").variable.tolist() == ["variable 1", "variable 5"]


def test_swaps_find_them_when_subsets_are_too_many(monkeypatch):
    monkeypatch.setattr(selection, "MAX_SUBSETS", 10)
    shares = []
    result = gs.select_variables(two_changed(120, 16), dependence="none", progress=shares.append)
    assert (result.selected, result.exhaustive) == ((1, 14), False)
    assert all(a <= b + 1e-12 for a, b in pairwise(shares))


def test_a_variable_with_few_values_does_not_win_by_its_ties():
    rng = np.random.default_rng(0)
    rows = np.column_stack([rng.integers(2, size=80), two_changed(80, 4)[:, 1]])
    assert gs.select_variables(rows, n_keep=1, dependence="none").selected == (1,)


@pytest.mark.parametrize("row", [0, 30])
def test_a_fill_value_does_not_drown_its_column(row):
    rows = np.column_stack([np.arange(60) // 2, np.random.default_rng(0).normal(size=60)])
    clean = gs.select_variables(rows, n_keep=1, dependence="none")
    rows[row, 0] = 1e37
    result = gs.select_variables(rows, n_keep=1, dependence="none")
    assert result.selected == clean.selected == (0,)
    assert result.objective <= clean.objective + 60  # the wild row's own pair is all that can be lost


@pytest.mark.parametrize("tied", [False, True])
def test_the_pvalues_pay_for_the_selection(tied):
    rng = np.random.default_rng(2)
    streams = rng.integers(3, size=(100, 24, 4)) if tied else rng.normal(size=(100, 24, 4))
    results = [gs.select_variables(rows, dependence="none", n_resamples=19, rng=rng) for rows in streams]
    for alarms in (
        sum(r.pvalue <= 0.2 for r in results),
        sum(r.evidence.pvalue.min() <= 0.2 for r in results),
    ):
        assert binomtest(int(alarms), 100, 0.2).pvalue > 0.001


@pytest.mark.parametrize("n", [30, 40, 50, 60])
def test_rare_events_get_even_pvalues_under_the_default_seed(n):
    rng = np.random.default_rng(n)
    streams = [rng.permutation(n) < 2 for _ in range(40)]
    pvalues = [gs.select_variables(s, n_keep=1, dependence="none", n_resamples=99).pvalue for s in streams]
    assert np.mean(pvalues) == pytest.approx(0.5, abs=0.15)


def test_tied_matchings_are_settled_by_time_for_the_objective_but_not_for_the_test():
    # In Manhattan distance, pairing left with top and right with bottom weighs as much as the other way.
    points = [(-9, 1), (9, -1), (1, 9), (-1, -9)]
    streams = enumerate([*permutations(points)] * 4)
    results = [gs.select_variables(rows, standardize=False, n_resamples=1, rng=k) for k, rows in streams]
    blind_mean = 2 * 5 / 3  # two pairs, each with a mean gap of (N + 1) / 3
    assert np.mean([result.statistic for result in results]) == pytest.approx(blind_mean, abs=0.3)
    assert np.mean([result.objective for result in results]) == pytest.approx((2 + 2 + 4) / 3)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (np.eye(6), {"n_keep": 7}, "n_keep"),
        (np.ones((6, 6)), {"metric": "precomputed"}, "needs the rows"),
        (np.arange(1001.0), {"dependence": "none"}, "at most 1,000"),
    ],
)
def test_what_cannot_be_done_is_refused(rows, options, message):
    with pytest.raises(gs.InputError, match=message):
        gs.select_variables(rows, **options)
