import numpy as np
import pytest

import gridscan_core as gs
from benchmarks.stream_cases import EIGHT, PLACES, ROWS, TIMES, arma, season, steps, walk
from gridscan_core.stream.noise import fit_noise
from gridscan_core.stream.noise.climbs import find_climbs
from gridscan_core.stream.noise.evening import by_season, evened, unclustered
from gridscan_core.stream.noise.filters import Filter, fit_filter
from gridscan_core.stream.noise.jumps import find_jumps
from gridscan_core.stream.noise.levels import fit_level
from gridscan_core.stream.noise.ramps import joined_ramps
from gridscan_core.stream.spikes import despiked
from tests.reference import changes as naive


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def noise_of(rows):
    return fit_noise(rows, np.arange(len(rows)))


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


@pytest.mark.parametrize(("phi", "extra", "inflation"), [(0.6, 0, 4), (-0.5, 0, 1 / 3), (0.9, 1, 10)])
def test_inflation_is_that_of_the_process(rng, phi, extra, inflation):
    rows = arma(rng, [phi], rows=8000) + extra * arma(rng, rows=8000)
    assert noise_of(rows).inflation[0] == pytest.approx(inflation, rel=0.25)


def test_a_short_series_is_not_filtered_too_little(rng):
    series = [arma(rng, [0.7], rows=40).reshape(-1, 1) for _ in range(200)]
    totals = [fit_filter(rows - rows.mean(), np.ones(1)).weights.sum() for rows in series]
    assert 0.68 < np.median(totals) < 0.8  # a plain fit gives about 0.63


def test_independent_rows_are_mostly_left_alone_even_with_a_step(rng):
    for size in 0, 1, 10:
        assert sum(noise_of(arma(rng) + steps([100], [0, size])) is None for _ in range(20)) >= 14


@pytest.mark.parametrize("period", [7, 12, 30.4])
def test_a_cycle_is_found(rng, period):
    assert noise_of(2 * season(rng, period) + arma(rng, [0.3])).period == pytest.approx(period, rel=0.01)


def test_plain_changes_are_fitted_and_a_walk_has_none(rng):
    assert fit_level((arma(rng, [0.5]) + steps([90, 200], [0, 8, 0]))[:, 0], 1).breaks == (90, 200)
    assert sum(fit_level(walk(rng)[:, 0], 1).terms > 1 for _ in range(20)) <= 3


def test_joined_ramps_find_their_knots():
    slump = np.interp(TIMES[:, 0], [0, 80, 140, 200, ROWS], [0, 0, -9, 0, 0])
    fitted, knots = list(joined_ramps(slump))[2]
    assert knots == pytest.approx([80, 140, 200], abs=2)
    np.testing.assert_allclose(fitted, slump, atol=0.2)


def test_jumps_may_take_a_few_rows_and_wild_shocks_are_none(rng):
    draw = PLACES["8 steps of 12, each over 3 rows, in AR(1), 0.8"][0]
    assert find_jumps(draw(rng)[:, 0]).places == pytest.approx(EIGHT, abs=1)
    assert sum(bool(find_jumps(walk(rng, dof=3)[:, 0]).places) for _ in range(100)) <= 2


def test_a_climb_is_steadier_than_a_walk(rng):
    assert find_climbs((walk(rng) + 2 * np.minimum(TIMES, 100))[:, 0], 1)[-1] == pytest.approx(200, abs=35)
    assert sum(find_climbs(walk(rng)[:, 0], 1).any() for _ in range(20)) <= 1


def test_only_noise_that_grows_with_the_level_is_evened(rng):
    logs = (TIMES / 90 + 0.05 * arma(rng))[:, 0]
    assert np.corrcoef(evened(np.exp(logs)), logs)[0, 1] > 0.995
    assert evened(logs) is None


def test_a_burst_of_high_counts_is_seldom_a_plain_step(rng):
    noises = [noise_of(1.0 * rng.poisson(np.exp(0.7 * arma(rng, [0.8])))) for _ in range(200)]
    assert sum(bool(noise and noise.breaks) for noise in noises) <= 20


def test_seasonal_spread_is_evened(rng):
    phases, shocks = np.arange(1200) / 300 % 1, rng.normal(size=1200)
    even = by_season(shocks * np.where(phases < 0.5, 1, 4), phases)
    assert even[phases < 0.5].std() == pytest.approx(even[phases >= 0.5].std(), rel=0.02)
    assert by_season(shocks, phases) is None


def test_spells_are_evened_and_a_step_in_spread_is_kept(rng):
    shocks = rng.normal(size=2000)
    sizes = np.abs(unclustered(shocks * np.exp(0.6 * arma(rng, [0.9], rows=2000)[:, 0]), 1))
    assert abs(np.corrcoef(sizes[1:], sizes[:-1])[0, 1]) < 0.1
    assert unclustered(shocks * np.repeat([1, 3], 1000), 1) is None


def test_a_spike_is_tamed_and_a_step_is_not(rng):
    rows = arma(rng) + steps([100], [0, 50])
    np.testing.assert_allclose(despiked(rows + 1e6 * (TIMES == 30)), rows, atol=7)


@pytest.mark.parametrize("test", [gs.espm_test, gs.spm_test, gs.scm_test, gs.jjs_test])
def test_the_published_tests_hold_their_level_on_correlated_rows(rng, test):
    results = [test(arma(rng, [0.8], rows=80, variables=2), n_resamples=99) for _ in range(20)]
    assert sum(each.pvalue <= 0.05 for each in results) <= 4
    assert sum(each.pvalue_independent <= 0.05 for each in results) >= 8  # chance gives 1
