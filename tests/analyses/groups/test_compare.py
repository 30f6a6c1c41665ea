from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import gridscan_core as gs
from gridscan_core.analyses.groups.designs import IndependentGroups, PairedRows
from gridscan_core.engine.seeds import Seed
from gridscan_core.inputs.grouped import Grouped
from gridscan_core.inputs.labels import grouping_columns, pairing_columns

HALVES = np.arange(200) >= 100


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def found(result):
    return [(each.aspect, *each.variables) for each in result.pairs[0].contrasts if each.significant]


def long_table(series, days, groups, values):
    dates = np.repeat(pd.date_range("2024", periods=days), series)
    columns = {"date": dates, "site": np.tile([f"s{k}" for k in range(series)], days)}
    table = pd.DataFrame(columns | {"arm": np.tile(groups, days), "value": values.ravel()})
    return gs.read_stream(table)


@pytest.mark.parametrize("rows", [60, 5000])
def test_z_is_that_of_a_slow_loop_with_gaps_and_with_bundles(rows):
    values, labels = noise(rows, 2), np.arange(rows) % 3
    values[::7, 0] = np.nan
    observed = IndependentGroups.of(Grouped.of(values, labels), Seed(0)).observed
    known = ~np.isnan(values[:, 0])
    scores = stats.norm.ppf((stats.rankdata(values[known, 0]) - 0.5) / known.sum())
    for k, pair in enumerate(combinations(range(3), 2)):
        a, b = (scores[labels[known] == group] for group in pair)
        error = np.r_[a, b].std(ddof=1) * np.sqrt(1 / len(a) + 1 / len(b))
        assert observed[k, 0] == pytest.approx((b.mean() - a.mean()) / error)


def test_paired_z_is_that_of_signed_normal_scores():
    values = noise(2, 30)
    data = Grouped.of(values.ravel(), np.repeat([0, 1], 30), np.tile(np.arange(30), 2))
    gaps = values[1] - values[0]
    scores = np.sign(gaps) * stats.halfnorm.ppf(stats.rankdata(abs(gaps)) / 31)
    assert PairedRows.of(data, Seed(0)).observed[0, 0] == pytest.approx(scores.sum() / np.linalg.norm(scores))


def test_the_pvalue_is_that_of_all_labellings():
    values = np.array([1.0, 7, 3, 2, 6, 9, 4, 8, 10, 5.5])
    scores = stats.norm.ppf((stats.rankdata(values) - 0.5) / 10)
    sums = np.abs([scores[list(each)].sum() for each in combinations(range(10), 5)])
    result = gs.compare_groups(values, np.arange(10) < 5, n_resamples=19_999)
    assert result.pvalue == pytest.approx(np.mean(sums >= sums[0] - 1e-9), abs=0.01)


def test_bundles_keep_the_spread_of_z():
    design = IndependentGroups.of(Grouped.of(noise(20_000), np.arange(20_000) % 1000 == 0), Seed(0))
    z = design.z(design.null.draw(np.random.default_rng(0), 500))[:, 0, 0]
    assert len(design.owners) < 1500
    assert z.std() == pytest.approx(1, abs=0.15)


def test_intervals_are_welchs_and_students():
    a, b = noise(20), 2 * noise(20, seed=1) + 3
    labels, subjects = np.repeat(["a", "b"], 20), np.tile(np.arange(20), 2)
    for units, theirs in ((None, stats.ttest_ind(b, a, equal_var=False)), (subjects, stats.ttest_rel(b, a))):
        contrasts = gs.compare_groups(np.r_[a, b], labels, units, dependence="none").pairs[0].contrasts
        level = next(each for each in contrasts if each.aspect == "level")
        assert level.interval == pytest.approx(tuple(theirs.confidence_interval()))


@pytest.mark.parametrize(
    ("alter", "expected"),
    [
        (lambda v: v + np.array([2, 0]), ("level", "variable 0")),
        (lambda v: v * [1, 3], ("spread", "variable 1")),
        (lambda v: v @ [[1, 0.9], [0, 0.43]], ("correlation", "variable 0", "variable 1")),
    ],
)
def test_just_what_differs_is_named(alter, expected):
    values = noise(200, 2)
    values[HALVES] = alter(values[HALVES])
    assert found(gs.compare_groups(values, HALVES)) == [expected]


def test_a_shift_beside_a_smaller_group_is_not_called_a_spread():
    labels = np.arange(400) >= 340
    assert found(gs.compare_groups(noise(400) + 3 * labels, labels)) == [("level", "variable 0")]


def test_a_wild_value_does_not_decide_the_size():
    values = noise(200) + HALVES
    values[0] = 1e6
    level = gs.compare_groups(values, HALVES).pairs[0].contrasts[0]
    assert level.measure == "median"
    assert level.interval[0] < 1 < level.interval[1] < 2


def test_only_the_pairs_with_the_odd_group_differ():
    labels = np.repeat(list("abcd"), 30)
    result = gs.compare_groups(noise(120) + 5 * (labels == "c"), labels)
    assert [pair.significant for pair in result.pairs] == [True] * 3 + [False] * 3
    assert all("c" in (pair.first, pair.second) for pair in result.pairs[:3])
    assert result.pvalue == result.pairs[0].pvalue


@pytest.mark.parametrize("test", [gs.compare_groups, gs.mst_test, gs.crossmatch_test])
def test_a_variable_with_gaps_keeps_its_difference_and_codes_are_not_tested(test):
    table = pd.DataFrame(noise(200, 3, seed=1), columns=["weight", "bp", "pulse"]).assign(
        arm=np.arange(200) % 2
    )
    assert test(table, "arm").pvalue > 0.02
    assert test(table, table["arm"]).pvalue > 0.02
    table["bp"] = (table["bp"] + 4 * table["arm"]).mask(np.arange(200) % 5 < 2)
    assert test(table, "arm").pvalue <= 0.001


@pytest.mark.parametrize("test", [gs.compare_groups, gs.mst_test, gs.crossmatch_test])
def test_two_sites_on_the_same_days_keep_their_difference(test):
    stream = long_table(
        2, 100, ["a", "b"], noise(100, 2).cumsum(axis=0) / 10 + noise(100, 2, seed=1) + [0, 5]
    )
    assert test(stream, "site", dependence="auto").pvalue <= 0.005


def test_many_rows_are_linked_by_a_selection_that_keeps_a_small_group():
    labels = np.arange(20_000) % 500 == 0
    result = gs.mst_test(noise(20_000) + 4 * labels, labels, max_rows=300)
    assert (len(result.data), int((~result.second).sum())) == (300, 40)
    assert "300 of the 20,000" in str(gs.verdict(result))


def test_series_within_groups_count_once():
    stream = long_table(12, 40, ["a", "b"] * 6, noise(40, 12) + 3 * noise(12, seed=3))
    result = gs.compare_groups(stream, "arm")
    assert result.data.sizes.tolist() == [6, 6]
    assert result.pvalue > 0.05


def test_memory_is_no_difference_and_a_sorted_table_is_no_memory():
    walks = [gs.compare_groups(noise(200, seed=k).cumsum(), HALVES, n_resamples=99) for k in range(20)]
    assert sum(each.pvalue <= 0.05 for each in walks) <= 3
    assert sum(each.pvalue_independent <= 0.05 for each in walks) >= 15
    assert (
        gs.compare_groups(np.r_[np.sort(noise(100)), np.sort(noise(100, seed=1)) + 1], HALVES).pvalue < 0.01
    )


def test_false_alarms_come_at_the_stated_rate():
    labels = np.arange(45) % 3
    pvalues = [
        gs.compare_groups(noise(45, 2, seed=k), labels, n_resamples=39, rng=k).pvalue for k in range(200)
    ]
    assert 25 <= np.sum(np.array(pvalues) <= 0.2) <= 55


def test_two_rows_against_two_cannot_decide():
    assert gs.verdict(gs.compare_groups([1.0, 2, 8, 9], list("aabb"))).status == "undecided"


def test_the_page_is_offered_codes_and_subjects():
    table = pd.DataFrame({"extra": noise(40), "drug": np.arange(40) // 20, "ID": np.arange(40) % 20})
    stream = gs.read_stream(table)
    assert grouping_columns(stream, 50) == ["drug"]
    assert pairing_columns(stream, "drug") == ["ID"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("arm",), "no column here"),
        ((list("aaaaaa"),), "2 to 50 groups"),
        ((list("abcdef"),), "2 to 50 groups"),
        ((list("aabb"),), "6 rows but 4"),
        ((list("aaabbb"), range(6)), "pairs no rows"),
        ((None,), "one label for each row"),
    ],
)
def test_bad_groups_are_refused(arguments, message):
    with pytest.raises(gs.InputError, match=message):
        gs.compare_groups(np.arange(6.0) / 3, *arguments)
