import numpy as np
import pytest
from scipy.spatial.distance import cdist

import gridscan_core as gs
from tests.reference.matching import all_matchings


@pytest.mark.parametrize("n", [4, 9, 10, 11])
def test_statistic_and_pvalue_by_enumeration(n):
    rows = gs.simulate_stream(n, 2, rng=n).values
    matchings = all_matchings(n)
    sums = (matchings.max(axis=2) + 1).sum(axis=1)
    lightest = cdist(rows, rows)[matchings[..., 0], matchings[..., 1]].sum(axis=1).argmin()
    result = gs.spm_test(rows, standardize=False)
    assert result.statistic == sums[lightest]
    assert result.pvalue == pytest.approx(np.mean(sums <= sums[lightest]))
    assert np.mean(result.null_distribution <= result.statistic) == pytest.approx(result.pvalue, abs=0.05)


def test_the_relaxed_statistic_is_the_slides():
    result = gs.spm_test(gs.simulate_stream(31, 2).values, subgraph="relaxed", dependence="none")
    assert result.statistic == sum((max(i, j) + 1) * x for i, j, x in result.graph().edges(data="weight"))
    assert result.pvalue == (1 + np.sum(result.null_distribution <= result.statistic)) / 1000


@pytest.mark.parametrize("subgraph", ["matching", "relaxed", "greedy", "neighbours", "trees"])
def test_repeated_rows_are_not_paired_by_their_place(subgraph):
    # Without the shuffle each value would be paired with its next occurrence, and p would be tiny.
    rows = np.random.default_rng(0).integers(3, size=200)
    assert 0.01 < gs.spm_test(rows, subgraph=subgraph, dependence="none").pvalue < 0.999


def test_correlated_rows_are_judged_by_the_resamples_that_are_shown():
    result = gs.spm_test(gs.simulate_stream(120, effect=0.0, autocorrelation=0.8).values)
    assert result.data.null.block > 1
    assert result.pvalue == (1 + np.sum(result.null_distribution <= result.statistic)) / 1000
