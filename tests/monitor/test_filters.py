import numpy as np
import pytest

from benchmarks.stream_cases import arma
from gridscan_core.monitor.filters import Filter, fit_filter
from tests.reference import changes as naive


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def test_the_filter_is_its_definition(rng):
    values, parts = (
        rng.normal(size=(30, 2)),
        (rng.normal(size=(2, 2)), np.array([0.4, 0]), np.array([0.8, 0])),
    )
    np.testing.assert_allclose(Filter(*parts, 0).apply(values), naive.filtered(values, *parts))


def test_undoing_a_filter_gives_the_rows_back(rng):
    rows = arma(rng, [0.95]) + arma(rng, variables=3)
    chosen = fit_filter(rows, np.ones(3))
    assert chosen.axes is not None
    np.testing.assert_allclose(chosen.undo(rows[: len(chosen)], chosen.apply(rows)), rows, atol=1e-9)


def test_a_short_series_is_not_filtered_too_little(rng):
    series = [arma(rng, [0.7], rows=40).reshape(-1, 1) for _ in range(200)]
    totals = [fit_filter(rows - rows.mean(), np.ones(1)).weights.sum() for rows in series]
    assert 0.68 < np.median(totals) < 0.8  # a plain fit gives about 0.63
