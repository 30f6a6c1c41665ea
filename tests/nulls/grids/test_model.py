"""The parts of a grid's null model, against matrices and plain loops."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.stats import norm

from gridscan_core.nulls.grids.latent import scattered, swept
from gridscan_core.nulls.grids.margin import Margin, without_lone_spikes
from gridscan_core.nulls.grids.regression import GridRegression, least_squares
from gridscan_core.nulls.grids.spread import local_spread
from gridscan_core.nulls.grids.structure import GRADIENT, Amounts, Factor
from gridscan_core.nulls.grids.whitening import STEPS, Autoregression, Neighbours
from tests.reference import lattice as naive


def smooth(seed, shape=(40, 40), blur=1.0):
    rng = np.random.default_rng(seed)
    values = gaussian_filter(rng.normal(size=shape), blur, mode="wrap")
    return (values / values.std() + 0.2 * rng.normal(size=shape)).astype(np.float32)


def gaps(shape, share=0.05):
    return np.random.default_rng(9).random(shape) >= share


def matrix(operator, shape):
    return np.array([operator(unit.reshape(shape)).ravel() for unit in np.eye(np.prod(shape), dtype="f4")]).T


def test_the_filter_is_its_weights_times_each_cells_predictors():
    grid, around = smooth(0, (14, 17)), Neighbours(valid := gaps((14, 17)))
    moments = around.moments(grid)[0][-1]
    whitening = Autoregression(moments, np.ones(len(moments) - 1, bool)).on(around)
    table = [naive.predictors(grid, valid, tuple(cell), STEPS, around.radii) for cell in np.argwhere(valid)]
    expected = np.sum(np.nan_to_num(table) * whitening.weights[whitening.kinds[valid]], axis=1)
    np.testing.assert_allclose(whitening.whiten(grid)[valid], expected, atol=1e-4)
    forward = matrix(whitening.whiten, grid.shape)
    np.testing.assert_allclose(matrix(whitening.transposed, grid.shape), forward.T, atol=1e-5)
    kept = forward[np.ix_(valid.ravel(), valid.ravel())]
    assert whitening.log_determinant == pytest.approx(np.linalg.slogdet(kept)[1], rel=1e-4)


@pytest.mark.parametrize("blur", [0, 0.6, (0.8, 0.4)])
def test_innovations_are_white(blur):
    fit = GridRegression.of(smooth(1, (60, 60), blur), Neighbours(gaps((60, 60))))
    u = fit.innovations
    assert (fit.correlated, fit.terms) == (blur != 0, ())
    assert u[fit.neighbours.valid].var() == pytest.approx(1, abs=0.1)
    assert max(abs(np.mean(u * np.roll(u, step, (0, 1)))) for step in STEPS) < 0.1


def test_least_squares_is_that_of_the_whole_design():
    grid, valid, (rows, cols) = smooth(2, (9, 12)), gaps((9, 12), 0.2), np.indices((9, 12))
    cause = smooth(3, (9, 12))
    grid += 30 * cause + rows % 3 * 20 + 5 * cols
    design = np.dstack([rows, cols, cause, *(rows % 3 == k for k in range(3))])
    expected = design @ np.linalg.lstsq(design[valid], grid[valid])[0]
    fitted = least_squares(grid, [GRADIENT, Amounts("a", cause[None]), Factor("f", rows % 3)], valid)
    np.testing.assert_allclose(fitted, expected, atol=0.15)


def test_walds_statistic_is_that_of_generalised_least_squares():
    spot = naive.disk((20, 20), (8, 9), 4).astype(np.float32)
    term = Amounts("patch", spot[None])
    fit = GridRegression.of(smooth(4, (20, 20)) + 3 * spot, Neighbours(gaps((20, 20))), [term], among=())
    design = np.column_stack([fit.filter.whiten(each).ravel() for each in (np.ones_like(spot), spot)])
    target = fit.filter.whiten(fit.values).ravel()
    without, within = (np.linalg.lstsq(design[:, :k], target)[1][0] for k in (1, 2))
    assert fit.wald(term) == pytest.approx(without - within, rel=0.05)


def test_a_curve_undoes_skew_and_does_not_bend_for_a_speck():
    normal, valid = np.random.default_rng(0).normal(size=400), np.ones((20, 20), bool)
    margin = Margin.of(np.exp(normal), valid)
    assert np.corrcoef(margin.typical(margin.curves(valid)[-1]).ravel(), normal)[0, 1] > 0.99
    normal[:5] = 50 + np.arange(5)
    margin = Margin.of(normal, valid)
    assert margin.typical(margin.curves(valid)[-1]).max() > 10


def test_only_lone_spikes_are_drawn_in():
    grid = smooth(0)
    grid[5, 5] = grid[20, 20] = grid[21, 21] = 99
    tamed = without_lone_spikes(grid, np.ones_like(grid, bool))
    assert tamed[5, 5] < 6
    assert tamed[20, 20] == tamed[21, 21] == 99


def test_latent_values_stay_in_their_intervals_and_come_near_the_truth():
    truth, rng = smooth(5, blur=2), np.random.default_rng(0)
    low, whitening = np.floor(truth), GridRegression.of(truth, Neighbours(np.ones((40, 40), bool))).filter
    start = scattered(low, low + 1, rng)
    drawn = swept(start, low, low + 1, whitening, 20, rng)
    assert ((low <= drawn) & (drawn <= low + 1)).all()
    assert whitening.whiten(drawn).std() == pytest.approx(1, abs=0.15)
    assert whitening.whiten(start).std() > 1.3
    assert scattered(np.zeros(9999), np.full(9999, np.inf), rng).mean() == pytest.approx(
        2 * norm.pdf(0), abs=0.02
    )


def test_spread_is_local_only_where_it_varies():
    white, valid = smooth(0, blur=0), np.ones((40, 40), bool)
    spread = np.exp(0.5 * smooth(1, blur=4))
    assert local_spread(white, valid) is None
    assert np.corrcoef(local_spread(white * spread, valid).ravel(), spread.ravel())[0, 1] > 0.7
