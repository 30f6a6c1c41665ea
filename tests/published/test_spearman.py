import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

import gridscan_core as gs


def test_against_scipy():
    rng, time = np.random.default_rng(0), np.arange(60)
    frame = pd.DataFrame(
        {
            "falling": rng.normal(size=60) - time / 40,
            "constant": 1.0,
            "tied": rng.integers(3, size=60),
            "of many magnitudes": np.exp(20 * rng.normal(size=60)),
        }
    )
    table = gs.spearman_trends(frame, dependence="none", n_resamples=9999)
    assert table.index.tolist() == [0, 2, 3]
    for row in table.itertuples():
        expected = spearmanr(time, frame[row.variable])
        assert row.correlation == pytest.approx(expected.statistic)
        assert row.pvalue_independent == pytest.approx(expected.pvalue, abs=0.02)
        assert row.pvalue == pytest.approx(1 - (1 - expected.pvalue) ** 3, abs=0.02)


def test_wandering_is_not_called_a_trend():
    table = gs.spearman_trends(gs.simulate_stream(200, 6, effect=0.0, autocorrelation=0.9).values)
    assert table.pvalue_independent.min() == 0.001
    assert table.pvalue.min() > 0.01


def test_distances_have_no_variables():
    with pytest.raises(gs.InputError, match="no separate variables"):
        gs.spearman_trends(np.ones((6, 6)), metric="precomputed")
