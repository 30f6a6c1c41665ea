"""The null laws, against a list of all matchings."""

import numpy as np
import pytest

from gridscan_core.published import laws
from gridscan_core.published.laws import crossing_chance, crossmatch_law, spm_cdf
from tests.reference.matching import all_matchings
from tests.reference.stream import crossings, within_first_group


@pytest.mark.parametrize("n", [2, 4, 8, 10])
def test_crossmatch_law(n):
    for k in range(n + 1):
        counts = crossings(all_matchings(n), k)
        expected = np.bincount(counts, minlength=n // 2 + 1) / len(counts)
        np.testing.assert_allclose(crossmatch_law(n, k), expected, rtol=1e-12)


@pytest.mark.parametrize(("n", "k"), [(20, 10), (200, 71), (1000, 400)])
def test_crossmatch_law_is_the_slides_formula(n, k):
    expected = [within_first_group(n, k, r) for r in range(k // 2 + 1)]
    np.testing.assert_allclose(crossmatch_law(n, k)[k::-2], expected, rtol=1e-9)


def test_the_slides_pvalues_for_twenty_rows():
    assert crossmatch_law(20, 10)[:7].sum() == pytest.approx(0.87, abs=0.005)
    assert spm_cdf(20, 138) == pytest.approx(0.41, abs=0.01)  # theirs is an approximation


@pytest.mark.parametrize("n", range(4, 13))
def test_spm_law(n):
    sums = (all_matchings(n).max(axis=2) + 1).sum(axis=1)
    for total in range(sums.min(), sums.max() + 1):
        assert spm_cdf(n, total) == pytest.approx(np.mean(sums <= total), rel=1e-12)


def test_the_approximation_is_close_where_it_takes_over(monkeypatch):
    n = laws.MAX_EXACT_SPM + 2
    totals = range(n * (n + 2) // 4, n * (3 * n + 2) // 8 + 1, 7)
    approximate = np.array([spm_cdf(n, total) for total in totals])
    monkeypatch.setattr(laws, "MAX_EXACT_SPM", n)
    exact = np.array([spm_cdf(n, total) for total in totals])
    np.testing.assert_allclose(approximate, exact, rtol=0, atol=1e-4)
    np.testing.assert_allclose(approximate[exact > 1e-6], exact[exact > 1e-6], rtol=0.1)
    assert approximate[0] == pytest.approx(exact[0], rel=1e-9, abs=0)


def test_the_smallest_sum_has_a_pvalue_above_zero():
    assert 0 < spm_cdf(4000, 4000 * 4002 // 4) < 1e-100


@pytest.mark.parametrize("n", [4, 8, 10])
def test_the_chance_of_touching_a_boundary(n):
    rng = np.random.default_rng(n)
    counts = np.column_stack([crossings(all_matchings(n), k) for k in range(n + 1)])
    for _ in range(40):
        floor = np.where(rng.random(n + 1) < 0.4, rng.integers(0, 3, n + 1), -1)
        floor[[0, n]] = -1
        assert crossing_chance(floor) == pytest.approx((counts <= floor).any(axis=1).mean())


@pytest.mark.parametrize("n", [200, 1000, 4000])
@pytest.mark.parametrize("share", [0.1, 0.5, 0.98])
def test_a_boundary_at_one_split_is_the_crossmatch_test_at_any_size(n, share):
    k, floor = int(share * n), np.full(n + 1, -1)
    floor[k] = k * (n - k) // n - 2
    assert crossing_chance(floor) == pytest.approx(crossmatch_law(n, k)[: floor[k] + 1].sum(), rel=1e-8)
