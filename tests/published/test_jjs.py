import numpy as np
import pytest
from scipy.stats import ks_2samp

import gridscan_core as gs
from tests.reference.stream import hotelling


@pytest.mark.parametrize("p", [1, 4])
@pytest.mark.parametrize("unit", [1e-20, 1.0])
def test_the_profile_is_hotellings_at_every_split(p, unit):
    rows = gs.simulate_stream(25, p, effect=4.0, start=9).values
    result = gs.jjs_test(rows * unit, dependence="none", standardize=False)
    expected = [hotelling(rows, k) for k in range(1, 25)]
    np.testing.assert_allclose(result.profile, expected)
    assert (result.statistic, result.index, result.pvalue) == (pytest.approx(max(expected)), 9, 0.001)


def test_the_null_is_that_of_normal_rows_whatever_the_data():
    samples = np.random.default_rng(0).normal(size=(300, 10, 2)) @ [[3, 1], [0, 1]]
    expected = [max(hotelling(rows, k) for k in range(1, 10)) for rows in samples]
    result = gs.jjs_test(gs.simulate_stream(10, 2, noise="heavy").values)
    assert ks_2samp(result.null_distribution, expected).pvalue > 0.01


def test_a_copied_column_changes_nothing():
    rows = gs.simulate_stream(30, 2).values
    twice, once = (gs.jjs_test(x, dependence="none") for x in (rows[:, [0, 1, 1]], rows))
    assert (twice.statistic, twice.pvalue) == pytest.approx((once.statistic, once.pvalue))


def test_a_step_without_noise():
    result = gs.jjs_test([0.0] * 7 + [1.0] * 5)
    assert (result.index, result.pvalue) == (7, 0.001)


def test_too_many_variables_are_refused():
    with pytest.raises(gs.InputError, match="more rows than variables"):
        gs.jjs_test(gs.simulate_stream(10, 8).values)
