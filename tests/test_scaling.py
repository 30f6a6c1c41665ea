import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import norm, rankdata

from gridscan_core import scaling

VALUES = np.random.default_rng(0).normal(size=(500, 3)) @ [[1, 1, 0], [0, 2, 1], [0, 0, 3]]


def test_normal_scores_are_quantiles_of_the_ranks():
    np.testing.assert_allclose(
        scaling.normal_scores(VALUES), norm.ppf((rankdata(VALUES, axis=0) - 0.5) / 500)
    )


def test_tied_values_share_the_mean_of_their_scores():
    a, b, c, d = norm.ppf([1 / 8, 3 / 8, 5 / 8, 7 / 8])
    tied = (a + b + c) / 3
    np.testing.assert_allclose(scaling.normal_scores(np.array([2.0, 7.0, 2.0, 2.0])), [tied, d, tied, tied])


@pytest.mark.parametrize(("unit", "offset"), [(1e-200, 0), (1e200, 0), (1.8, 32), (0.1, 1e4)])
def test_standardised_values_are_identical_in_any_units(unit, offset):
    counts = np.rint(VALUES)
    np.testing.assert_array_equal(scaling.standardized(counts * unit + offset), scaling.standardized(counts))


def test_a_wild_value_neither_sets_the_scale_nor_stays_wild():
    wild = VALUES.copy()
    wild[0] = 1e37
    assert scaling.centre_and_scale(wild)[1] == pytest.approx(VALUES.std(axis=0), rel=0.08)
    assert scaling.standardized(wild).max() == scaling.FAR


def test_a_rare_value_is_kept_and_a_constant_column_is_zero():
    values = np.zeros((200, 2))
    values[5, 0] = 3
    found = scaling.standardized(values)
    assert found[:, 0].std() == pytest.approx(1)
    assert not found[:, 1].any()
    assert scaling.varies(values).tolist() == [True, False]


def test_the_order_of_the_columns_is_ours():
    moved = VALUES[:, [2, 0, 1]]
    ours = VALUES[:, scaling.canonical_order(VALUES)]
    np.testing.assert_array_equal(moved[:, scaling.canonical_order(np.exp(moved))], ours)


def test_principal_axes_against_the_singular_values():
    centred = VALUES - VALUES.mean(axis=0)
    variances, axes = scaling.principal_axes(centred, most=2)
    _, singular, directions = np.linalg.svd(centred, full_matrices=False)
    np.testing.assert_allclose(variances, singular[:2] ** 2 / 500)
    np.testing.assert_allclose(np.abs(directions[:2] @ axes), np.eye(2), atol=1e-9)


def test_sphered_rows_are_at_their_mahalanobis_distances():
    expected = pdist(VALUES, "mahalanobis", VI=np.linalg.inv(np.cov(VALUES.T, bias=True)))
    np.testing.assert_allclose(pdist(scaling.sphered(VALUES[:, [0, 1, 2, 2]])), expected)
