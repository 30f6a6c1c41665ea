"""Measuring, fitting and imitating the correlation between cells."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

import gridscan_core as gs
from gridscan_core.inputs.cells import Cells
from gridscan_core.lattice.noise import Field, Patch, fit_noise, null_model
from gridscan_core.lattice.noise.correlogram import NEAR, correlogram, fitting_lags, is_correlated
from gridscan_core.lattice.noise.fit import fit_field
from gridscan_core.lattice.noise.layout import measure_fields
from gridscan_core.lattice.noise.views import views
from gridscan_core.lattice.windows import Disk
from tests.reference import lattice as naive

FIELD = Field((12, 15), 0.8, 2.0, 1.0, 0.5, 1.4, 0.2, 5.0)
SHAPE = (48, 48)


def blurred(seed, width=1.0, shape=SHAPE):
    values = gaussian_filter(np.random.default_rng(seed).normal(size=shape), width, mode="wrap")
    return values / values.std()


def test_correlogram():
    grid = blurred(0, (1, 0.5), (9, 11))
    grid[2, 3:6] = np.nan
    valid = ~np.isnan(grid)
    expected = [naive.correlation_at(grid, *lag) for lag in NEAR]
    np.testing.assert_allclose(np.transpose(correlogram(valid, grid[valid], NEAR)), expected)


def test_gate_opens_for_correlation_and_seldom_otherwise():
    valid, rng = np.ones((20, 20), bool), np.random.default_rng(0)
    samples = rng.normal(size=(600, 400, 1))
    assert 0.025 < np.mean([is_correlated(valid, x - x.mean()) for x in samples]) < 0.08
    assert is_correlated(valid, blurred(0, (0.6, 0), (20, 20)).reshape(-1, 1))


def test_draws_have_the_fields_covariance():
    draws = FIELD.draw(np.random.default_rng(0), 20_000).reshape(20_000, -1)
    np.testing.assert_allclose(draws.T @ draws / len(draws), naive.covariance(FIELD), atol=0.06)


def test_summaries_of_a_field():
    covariance, centring = naive.covariance(FIELD), np.eye(180) - 1 / 180
    centred, weights = (
        centring @ covariance @ centring,
        np.ones(180) * naive.disk((12, 15), (4, 5), 3).ravel(),
    )
    assert FIELD.mean_correlation() == pytest.approx(covariance.mean(), rel=0.02)
    assert FIELD.effective_cells() == pytest.approx(np.trace(centred) ** 2 / (centred**2).sum(), rel=0.15)
    expected = weights @ covariance @ weights / (1 - covariance.mean())
    assert FIELD.variance_of(weights.reshape(12, 15)) == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize(
    "truth",
    [Field((200, 200), 0.7, 4.0, 1.5, -0.6, 1.0), Field((200, 200), 1.0, 3.0, 3.0, 0.0, 1.9, 0.5, 40.0)],
)
def test_fit_recovers_a_field_from_its_own_correlogram(truth):
    lags, mean = fitting_lags(200, 200), truth.mean_correlation()
    expected = truth.correlation(*lags.T)
    fitted = fit_field(truth.shape, lags, (expected - mean) / (1 - mean), np.full(len(lags), 40_000))
    np.testing.assert_allclose(fitted.correlation(*lags.T), expected, atol=0.03)


@pytest.mark.parametrize("kind", ["normal", "binary", "two bands"])
def test_layouts_keep_the_cells_and_their_correlation(kind):
    values = blurred(0, (1.5, 0.7))
    values = {
        "normal": values,
        "binary": 1.0 * (values > 0.8),
        "two bands": np.dstack([values, values + blurred(1)]),
    }[kind]
    values[:5, :9] = np.nan
    cells = Cells.of(values)
    orders = null_model(cells, measure_fields(cells)).draw(np.random.default_rng(0), 20)
    assert (np.sort(orders) == np.arange(len(cells))).all()
    laid = np.mean([correlogram(cells.valid, cells.scores[order, 0], NEAR)[0] for order in orders], axis=0)
    np.testing.assert_allclose(laid, correlogram(cells.valid, cells.scores[:, 0], NEAR)[0], atol=0.08)


@pytest.mark.parametrize("size", [2, 10, 1e6])
def test_an_anomaly_does_not_pass_for_correlation(size):
    spot = naive.disk(SHAPE, (20, 30), 9)
    assert fit_noise(Cells.of(blurred(0, 0) + size * spot), Disk()) is None
    noise = fit_noise(Cells.of(blurred(0) + size * spot), Disk())
    assert naive.overlap(noise.aside, spot) > 0.9
    assert noise.fields[0].correlation(np.array(5), np.array(0)) < 0.06


def test_hills_of_the_noise_are_not_set_aside():
    assert sum(fit_noise(Cells.of(blurred(seed, 2)), Disk()).aside.any() for seed in range(8)) <= 1


def test_a_step_has_an_edge_and_a_hill_has_none():
    distance = np.hypot(*(np.indices(SHAPE) - 24))
    for height, expected in (distance <= 10, True), (np.exp(-((distance / 12) ** 2)), False):
        cells = Cells.of(3 * height + blurred(0, 0))
        assert Patch.of(cells, Disk(), np.array([24, 24, 10.0])).has_edge(cells) == expected


def test_views():
    a, b = blurred(0, 0), blurred(1, 0)
    classes = gs.Lattice(np.digitize(a, [-1, 0.5]) * 1.0, classes={"value": {0: "a", 1: "b", 2: "c"}})
    lattices = [a, np.dstack([a, 2 * a]), np.dstack([a, a + b]), np.dstack([a, b]), classes]
    assert [len(views(Cells.of(values))) for values in lattices] == [1, 1, 2, 3, 3]


def test_a_field_reaches_further_along_its_range_and_its_slant():
    down, across, diagonal, other = FIELD.correlation(np.array([2, 0, 1, 1]), np.array([0, 2, 1, -1]))
    assert down > across
    assert diagonal > other


def test_a_broad_hill_under_fine_noise_is_set_aside_no_oftener_than_a_false_alarm_may_be():
    field, rng = Field(SHAPE, 0.2, 6.0, 6.0), np.random.default_rng(0)
    noises = [fit_noise(Cells.of(values), Disk(1.0)) for values in field.draw(rng, 100)]
    assert sum(noise is not None and noise.aside.sum() > 250 for noise in noises) <= 5


@pytest.mark.parametrize(
    "record",
    [lambda field, _: field > 1, lambda field, rng: rng.poisson(np.exp(0.7 * field))],
    ids=["yes or no", "counts"],
)
def test_blobs_of_correlated_discrete_cells_are_seldom_anomalies(record):
    rng = np.random.default_rng(0)
    lattices = [record(field, rng) for field in Field(SHAPE, 1.0, 2.0, 2.0).draw(rng, 50)]
    assert sum(gs.scan_lattice(each, n_resamples=39, max_regions=1).pvalue <= 0.05 for each in lattices) <= 5


def test_a_faint_wide_disk_does_not_pass_for_correlation_of_long_range():
    for seed in range(10):
        values = gs.simulate_lattice(effect=0.35, radius=8, rng=seed).values
        (field,) = measure_fields(Cells.of(values))
        assert field.correlation(np.array(4), np.array(0)) < 0.003
