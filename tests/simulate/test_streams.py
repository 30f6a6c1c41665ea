import numpy as np
import pytest
from scipy import stats

from gridscan_core import InputError, simulate_stream

N = 40_000


def test_a_mean_shift_has_the_effect_as_its_norm_from_the_row_reported():
    still, moved = (simulate_stream(10, 4, effect=effect, start=3) for effect in (0.0, 1.5))
    assert (still.index, moved.index, simulate_stream().index) == (None, 3, 100)
    np.testing.assert_allclose(np.linalg.norm(moved.values - still.values, axis=1), [0] * 3 + [1.5] * 7)


def test_a_drift_reaches_the_effect_in_the_last_row():
    still, moved = (simulate_stream(6, 1, effect=effect, start=2, drift=True) for effect in (0.0, 2.0))
    np.testing.assert_allclose((moved.values - still.values)[:, 0], [0, 0, 0.5, 1, 1.5, 2])
    np.testing.assert_allclose(moved.strength, [0, 0, 0.25, 0.5, 0.75, 1])


@pytest.mark.parametrize(
    ("change", "after"), [("spread", 1.5**2 * np.eye(3)), ("correlation", (1 + np.eye(3)) / 2)]
)
def test_covariances_before_and_after(change, after):
    first, second = np.split(simulate_stream(N, 3, change=change, effect=0.5).values, 2)
    np.testing.assert_allclose(np.cov(first.T), np.eye(3), atol=0.04)
    np.testing.assert_allclose(np.cov(second.T), after, atol=0.08)


@pytest.mark.parametrize(
    ("noise", "law"),
    [
        ("normal", stats.chi2(3).cdf),
        ("mixture", lambda x: 0.9 * stats.chi2.cdf(x, 3) + 0.1 * stats.chi2.cdf(x / 16, 3)),
        ("heavy", stats.f(3, 3, scale=3).cdf),
    ],
)
def test_the_law_of_a_whole_row(noise, law):
    rows = simulate_stream(N, 3, effect=0.0, noise=noise).values
    assert stats.kstest((rows**2).sum(axis=1), law).pvalue > 0.001


@pytest.mark.parametrize("phi", [-0.5, 0.8])
def test_autocorrelation_holds_from_the_first_row_at_variance_one(phi):
    rows = simulate_stream(4, 2000, effect=0.0, autocorrelation=phi).values
    np.testing.assert_allclose(np.cov(rows), phi ** np.abs(np.arange(4) - np.arange(4)[:, None]), atol=0.1)


@pytest.mark.parametrize(
    "options",
    [
        {"n_rows": 3},
        {"start": 200},
        {"change": "size"},
        {"noise": "pink"},
        {"effect": np.nan},
        {"autocorrelation": 1},
        {"change": "correlation", "effect": 1.5},
        {"change": "correlation", "n_variables": 1},
    ],
)
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError):
        simulate_stream(**options)
