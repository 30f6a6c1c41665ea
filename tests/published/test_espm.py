import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import binomtest

import gridscan_core as gs
from gridscan_core.subgraphs.families import FAMILIES
from tests.reference.stream import espm_path

PUBLISHED = {"dependence": "none", "standardize": False}


def test_the_path_is_the_slides_formula():
    rows = gs.simulate_stream(40, 3, effect=0.8).values
    result = gs.espm_test(rows, **PUBLISHED)
    expected = espm_path(gs.matching_ensemble(cdist(rows, rows)), 40)
    np.testing.assert_allclose(result.path, expected, atol=1e-12)
    assert result.statistic == pytest.approx(expected.max())
    assert result.pvalue == (1 + np.sum(result.null_distribution >= result.statistic - 1e-9)) / 1000
    assert result.pvalue_independent == result.pvalue
    np.testing.assert_array_equal(result.null_paths.max(axis=1), result.null_distribution[:100])


def test_a_resample_is_the_test_of_the_reordered_rows():
    rows = gs.simulate_stream(21, 2).values
    data = gs.prepare_stream(rows, n_resamples=5, **PUBLISHED)
    for order, path in zip(data.resample(np.copy)[1:], gs.espm_test(data).null_paths, strict=True):
        np.testing.assert_allclose(gs.espm_test(rows[order], n_resamples=1, **PUBLISHED).path, path)


def test_the_critical_line_agrees_with_the_pvalue():
    result = gs.espm_test(gs.simulate_stream(40, effect=0.5).values, **PUBLISHED)
    assert result.critical_value(result.pvalue) < result.statistic
    assert result.critical_value(result.pvalue - 0.001) >= result.statistic


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("tied", [False, True])
def test_the_level_holds(family, tied):
    # On tied rows this fails unless they are shuffled: a solver would pair neighbours in time.
    rng = np.random.default_rng(1)
    streams = rng.integers(2, size=(100, 30)) if tied else rng.normal(size=(100, 25, 2))
    pvalues = [gs.espm_test(s, subgraph=family, n_resamples=19, rng=rng, **PUBLISHED).pvalue for s in streams]
    assert binomtest(int(np.sum(np.array(pvalues) <= 0.3)), 100, 0.3).pvalue > 0.001


@pytest.mark.parametrize("family", FAMILIES)
def test_every_subgraph_sees_a_jump(family):
    assert gs.espm_test(gs.simulate_stream(60, effect=3.0).values, subgraph=family).pvalue == 0.001


def test_on_a_regular_graph_the_relaxed_path_is_the_same_formula():
    result = gs.relaxed_espm_test(gs.simulate_stream(20, 2).values, **PUBLISHED)
    for k, height in enumerate(result.path, 1):
        total = sum((max(i, j) + 1) * x for i, j, x in result.graph(k).edges(data="weight"))
        assert height == pytest.approx((k * 20 * 21 / 3 - total) / np.sqrt(20 * 21 * 19**2 / 180))


def test_pairs_are_given_in_the_users_row_numbers():
    graph = gs.espm_test([0.0, np.nan, 5.0, 0.1, 9.0, 5.1, np.nan, 9.1]).graph(1)
    assert sorted(graph.edges) == [(0, 3), (2, 5), (4, 7)]


def test_filtered_rows_keep_the_published_pvalue_in_view():
    rows = gs.simulate_stream(120, effect=0.0, autocorrelation=0.8).values
    result = gs.espm_test(rows)
    assert result.pvalue_independent == gs.espm_test(rows, dependence="none").pvalue == 0.001
    assert result.pvalue > 0.01


def test_prepared_rows_give_the_same_answer_and_take_no_more_options():
    rows = gs.simulate_stream(30).values
    data = gs.prepare_stream(rows, rng=3)
    assert gs.espm_test(data).pvalue == gs.espm_test(rows, rng=3).pvalue
    with pytest.raises(gs.InputError, match="prepared already"):
        gs.espm_test(data, rng=4)
