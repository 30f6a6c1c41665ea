import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import median_filter

import gridscan_core as gs
from benchmarks.stream_cases import TIMES, arma, garch, season, steps
from gridscan_core.nulls.series.clock import Clock
from gridscan_core.nulls.series.memory import Memory
from gridscan_core.nulls.series.noise import KNEE, WINSORIZED, winsorized_scale
from gridscan_core.nulls.series.spikes import despiked, running_median
from gridscan_core.nulls.series.transform import fit_transform
from tests.reference import changes as naive

MEMORY = Memory(np.array([1, 3, 16]), np.array([0.5, -0.2, 0.4]))


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def allowed(rows):
    return gs.prepare_stream(rows).allowed


def test_the_filter_is_its_matrix(rng):
    values, matrix = rng.normal(size=40), naive.whitening_matrix(MEMORY.spans, MEMORY.weights, 40)
    np.testing.assert_allclose(MEMORY.whiten(values), matrix @ values)
    np.testing.assert_allclose(MEMORY.transposed(values), matrix.T @ values)
    np.testing.assert_allclose(MEMORY.colour(values), np.linalg.solve(matrix, values))
    response = np.fft.rfft(matrix[:, 0])[1:]
    np.testing.assert_allclose(MEMORY.spectrum(np.fft.rfftfreq(40)[1:]), np.abs(response) ** -2)


def test_the_running_median_is_scipys(rng):
    values = rng.integers(5, size=60) * 1.0
    np.testing.assert_array_equal(running_median(values)[2:-2], median_filter(values, 5)[2:-2])


def test_the_scale_solves_hubers_equation(rng):
    values = rng.standard_t(3, 500)
    scale = winsorized_scale(values, 1e-9)
    assert np.mean((values / scale).clip(-KNEE, KNEE) ** 2) == pytest.approx(WINSORIZED, rel=1e-3)


@pytest.mark.parametrize(("phi", "extra", "inflation"), [(0.6, 0, 4), (0.9, 1, 10)])
def test_rows_are_worth_what_the_process_says(rng, phi, extra, inflation):
    rows = arma(rng, [phi], rows=8000) + extra * arma(rng, rows=8000)
    assert allowed(rows).effective_rows == pytest.approx(8000 / inflation, rel=0.25)


@pytest.mark.parametrize("size", [0, 0.6, 10])
def test_independent_rows_are_mostly_left_alone_even_with_a_step(rng, size):
    streams = [gs.prepare_stream(arma(rng) + steps([100], [0, size])) for _ in range(30)]
    assert sum(data.unfiltered is None for data in streams) >= 19


@pytest.mark.parametrize("period", [7, 12, 30.4])
def test_a_cycle_is_found(rng, period):
    assert allowed(2 * season(rng, period) + arma(rng, [0.3])).periods == pytest.approx([period], rel=0.01)


def test_several_cycles_follow_the_calendar_through_absent_hours(rng):
    hours = pd.date_range("2024-03-01", periods=24 * 42, freq="h")
    load = 4 * ((hours.hour >= 9) & (hours.hour < 17)) - 3 * (hours.day_of_week >= 5)
    series = pd.Series(load + rng.normal(size=len(hours)), hours)[rng.random(len(hours)) > 0.2]
    found = gs.detect_changes(series, n_resamples=199)
    assert (found.allowed.calendar, found.changes) == (("day", "week"), ())


def test_the_clock_runs_on_through_absent_dates():
    days = pd.DatetimeIndex(["2024-01-01", "2024-01-02", "2024-01-03", "2024-01-10", "2024-01-11"])
    clock = Clock.of(days, np.arange(5))
    assert (clock.times.tolist(), clock.absent[1:].tolist()) == ([0, 1, 2, 9, 10], [0, 0, 6, 0])


def test_only_noise_that_grows_with_the_level_gets_a_logarithm(rng):
    logs = (TIMES / 90 + 0.05 * arma(rng))[:, 0]
    transform = fit_transform(np.exp(logs), 0 * logs, np.inf)
    assert np.corrcoef(transform(np.exp(logs)), logs)[0, 1] > 0.99
    np.testing.assert_allclose(transform.undo(transform(np.exp(logs))), np.exp(logs))
    assert fit_transform(logs, 0 * logs, np.inf) is None


def test_spells_are_noticed(rng):
    assert sum(allowed(garch(rng)).spells for _ in range(20)) >= 6  # chance gives under 2


def test_a_spike_is_tamed_and_a_step_is_not(rng):
    rows = (arma(rng) + steps([100], [0, 50]))[:, 0]
    np.testing.assert_allclose(despiked(rows + 1e6 * (TIMES[:, 0] == 30)), rows, atol=7)


@pytest.mark.parametrize("test", [gs.espm_test, gs.spm_test, gs.scm_test, gs.jjs_test])
def test_the_published_tests_hold_their_level_on_correlated_rows(rng, test):
    results = [test(arma(rng, [0.8], rows=80, variables=2), n_resamples=99) for _ in range(20)]
    assert sum(each.pvalue <= 0.05 for each in results) <= 4
    assert sum(each.pvalue_independent <= 0.05 for each in results) >= 8  # chance gives 1
