import numpy as np
import pytest

import gridscan_core as gs
from tests.reference.matching import all_matchings
from tests.reference.stream import crossings


def enumerated(n, splits):
    """For every matching, its count and its own p-value at each split."""
    counts = np.column_stack([crossings(all_matchings(n), k) for k in splits])
    return counts, np.column_stack([(np.bincount(c).cumsum() / len(c))[c] for c in counts.T])


@pytest.mark.parametrize(("first", "last"), [(2, 9), (1, 9), (3, 6), (5, 5)])
def test_against_enumeration(first, last):
    counts, pointwise = enumerated(10, range(first, last + 1))
    least = pointwise.min(axis=1)
    pvalues = np.array([np.mean(least <= value + 1e-12) for value in least])
    for case in [*range(0, 945, 97), *np.argsort(least)[1:40:13]]:
        rows = np.empty(10)
        rows[all_matchings(10)[case]] = np.arange(5)[:, None] + [0, 0.1]
        result = gs.scm_test(rows, first=first, last=last, n_resamples=1)
        assert result.counts.tolist() == counts[case].tolist()
        assert (result.statistic, result.pvalue) == pytest.approx((least[case], pvalues[case]))
    assert result.splits.tolist() == list(range(first, last + 1))
    np.testing.assert_allclose(result.expected, counts.mean(axis=0))
    for alpha in (0.001, 0.05, 0.2, 0.5):
        np.testing.assert_array_equal((counts <= result.boundary(alpha)).any(axis=1), pvalues <= alpha)


def test_the_row_left_out_is_not_counted():
    even = [0.0, 0.1, 1.0, 2.0, 1.1, 2.1, 3.0, 3.1]
    odd, expected = gs.scm_test(np.insert(even, 3, 50.0)), gs.scm_test(even)
    assert (odd.pvalue, odd.counts.tolist()) == (expected.pvalue, expected.counts.tolist())
    assert odd.splits.tolist() == [2, 4, 5, 6, 7, 8]


def test_the_resamples_agree_with_the_exact_pvalue():
    result = gs.scm_test(gs.simulate_stream(61).values, dependence="none", n_resamples=4000)
    share = np.mean(result.null_distribution <= result.statistic * (1 + 1e-9))
    assert share == pytest.approx(result.pvalue, abs=0.025)


def test_correlated_rows_are_judged_by_resamples_and_the_boundary_follows():
    result = gs.scm_test(gs.simulate_stream(120, effect=0.0, autocorrelation=0.8).values)
    assert result.data.null.block > 1
    assert result.pvalue == (1 + np.sum(result.null_distribution <= result.statistic * (1 + 1e-9))) / 1000
    assert (result.counts <= result.boundary(result.pvalue)).any()
    assert (result.counts > result.boundary(result.pvalue - 0.001)).all()


@pytest.mark.parametrize("span", [{"first": 0}, {"first": 10}, {"last": 10}, {"first": 5, "last": 4}])
def test_impossible_splits_are_refused(span):
    with pytest.raises(gs.InputError, match="must be a whole number"):
        gs.scm_test(np.arange(10.0), **span)
