import numpy as np
import pytest
from scipy.spatial import distance

import gridscan_core as gs
from gridscan_core.subgraphs.metrics import METRICS, YES_NO, embedding, pairwise_distances

AMOUNTS = np.random.default_rng(0).gamma(2, size=(20, 6)) * [1, 2, 3, 4, 5, 6]
COUNTS = np.random.default_rng(1).poisson(0.8, size=(20, 30)).astype(float)


def between(a, b, metric):
    if metric == "mahalanobis":
        return distance.mahalanobis(a, b, np.linalg.inv(np.cov(AMOUNTS.T, bias=True)))
    if metric == "seuclidean":
        return distance.seuclidean(a, b, AMOUNTS.var(axis=0))
    if metric in YES_NO:
        a, b = a > 0, b > 0
    return getattr(distance, metric.replace("manhattan", "cityblock"))(a, b)


@pytest.mark.parametrize("metric", [name for name in METRICS if name != "precomputed"])
def test_each_metric_pair_by_pair_and_as_a_precomputed_matrix(metric):
    rows = COUNTS if metric in (*YES_NO, "hamming") else AMOUNTS
    data = gs.prepare_stream(rows, metric=metric, standardize=False, dependence="none", n_resamples=99)
    for i, j in [(0, 1), (7, 3), (18, 19)]:
        assert data.distances[i, j] == pytest.approx(between(rows[i], rows[j], metric))
    given = gs.espm_test(data.distances, metric="precomputed", dependence="none", n_resamples=99)
    assert given.pvalue == gs.espm_test(data).pvalue


@pytest.mark.parametrize("metric", ["mahalanobis", "seuclidean"])
def test_scale_free_metrics_take_any_units(metric):
    scaled = AMOUNTS * [1e-200, 1e-15, 1, 1, 1e15, 1e200]
    np.testing.assert_allclose(pairwise_distances(scaled, metric), pairwise_distances(AMOUNTS, metric))


def test_mahalanobis_survives_a_copied_column():
    twice, once = (pairwise_distances(x, "mahalanobis") for x in (AMOUNTS[:, [0, 1, 1]], AMOUNTS[:, :2]))
    np.testing.assert_allclose(twice, once)


def test_rows_of_equal_shares_are_at_no_distance():
    rows = np.vstack([AMOUNTS, 3 * AMOUNTS, AMOUNTS / 7])
    assert pairwise_distances(rows, "jensenshannon").diagonal(20).max() < 1e-7


@pytest.mark.parametrize(
    ("rows", "metric", "message"),
    [
        (np.vstack([AMOUNTS, np.zeros(6)]), "cosine", "not defined"),
        (np.vstack([AMOUNTS, np.zeros(6)]), "jensenshannon", "not defined"),
        (AMOUNTS - 5, "jensenshannon", "not defined"),
        (AMOUNTS, "jaccard", "none of these rows apart"),
    ],
)
def test_a_metric_that_does_not_suit_the_rows_is_refused(rows, metric, message):
    with pytest.raises(gs.InputError, match=message):
        gs.espm_test(rows, metric=metric, standardize=False)


def test_the_embedding_of_euclidean_distances_has_those_distances():
    points = np.random.default_rng(0).normal(size=(50, 3))
    found = embedding(distance.cdist(points, points))
    assert found.shape == (50, 3)
    np.testing.assert_allclose(distance.pdist(found), distance.pdist(points))
