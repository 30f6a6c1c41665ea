from dataclasses import replace

import numpy as np
import pytest

import gridscan_core as gs
from gridscan_core.analyses.series.findings import place
from gridscan_core.analyses.series.scan import Scan
from gridscan_core.candidates.breaks import Breaks, propose
from gridscan_core.candidates.stretches import stretches
from gridscan_core.nulls.series.clock import Clock
from gridscan_core.nulls.series.memory import Memory
from gridscan_core.nulls.series.noise import NoiseFamily
from gridscan_core.piecewise.places import step_profiles
from gridscan_core.piecewise.regression import Regression
from gridscan_core.scores.profiles import least_squares_profile
from gridscan_core.scores.stretches import peaks
from tests.reference import changes as naive

ROWS = 60
VALUES = np.random.default_rng(0).normal(size=(ROWS, 3)) + 5
TIMES = np.cumsum(np.random.default_rng(1).integers(1, 3, ROWS)) * 1.0
MEMORY = Memory(np.array([1, 4]), np.array([0.5, 0.2]))
MATRIX = naive.whitening_matrix(MEMORY.spans, MEMORY.weights, ROWS)


@pytest.mark.parametrize(("n", "count"), [(12, 1), (70, 34)])
def test_the_scan_is_the_explained_sum_of_squares(n, count):
    rng = np.random.default_rng(n)
    features = rng.normal(size=(4, n)) + 4 * (np.arange(n) > n // 3)
    features = (features - features.mean(axis=1, keepdims=True)).astype(np.float32)
    tried, widths = stretches(n, 3), np.array([1, n // 4])
    orders = np.array([rng.permutation(n) for _ in range(count)], np.int32)
    orders[0] = np.arange(n)
    found = peaks(features, np.array([0, 1, 4]), tried, widths, orders)
    for k in {0, count // 2, count - 1}:
        for channel, part in enumerate([features[:1], features[1:]]):
            expected = naive.scan_peaks(part.T[orders[k]].astype(float), tried, widths)
            for ours, theirs in zip(found, expected, strict=True):
                np.testing.assert_allclose(ours[k, channel], theirs, 1e-3)


@pytest.mark.parametrize("sloping", [False, True])
@pytest.mark.parametrize("kink", [False, True])
def test_a_profile_is_least_squares_at_every_row(kink, sloping):
    gains, known = (
        least_squares_profile(VALUES, TIMES, 0, kink=kink, sloping=sloping).gains,
        [TIMES] * sloping,
    )
    for at in range(2, ROWS):
        term = naive.ramp(TIMES, at) if kink else np.arange(ROWS) >= at
        assert gains[at] == pytest.approx(
            naive.explained(VALUES, [*known, term]) - naive.explained(VALUES, known)
        )


def regression_and_noise(causes):
    regression = Regression(VALUES[:, 0].copy(), causes, NoiseFamily.of(VALUES[:, 0], Clock(TIMES)))
    return regression, replace(regression.fit(Breaks()).noise, memory=MEMORY, scale=1.0)


@pytest.mark.parametrize(("steps", "kinks"), [([20], []), ([], [0, 30]), ([9, 12, 40], [25])])
def test_the_regression_is_generalised_least_squares(steps, kinks):
    regression, noise = regression_and_noise(VALUES.T[1:] - VALUES.T[1:].mean(axis=1, keepdims=True))
    terms = [np.arange(ROWS) >= at for at in steps] + [naive.ramp(TIMES, at) for at in kinks]
    white = MATRIX / noise.spread[:, None]
    design = white @ np.column_stack([*terms, np.ones(ROWS), *regression.causes])
    fit = regression.fit(Breaks(np.array(steps, int), np.array(kinks, int)), noise)
    np.testing.assert_allclose(
        fit.sizes, np.linalg.lstsq(design, white @ VALUES[:, 0])[0][: len(terms)], 1e-6
    )
    np.testing.assert_allclose(
        fit.covariance, np.linalg.inv(design.T @ design)[: len(terms), : len(terms)], 1e-6
    )


def test_moving_a_step_is_scored_through_the_filter():
    regression, noise = regression_and_noise(np.zeros((0, ROWS)))
    fit = regression.fit(Breaks(np.array([30])), noise)
    fit = replace(fit, noise=replace(noise, innovations=MATRIX @ fit.residuals, spread=np.ones(ROWS)))
    (profile,) = step_profiles(fit)
    for at in range(3, 50):
        moved = fit.residuals + fit.sizes[0] * (1.0 * (np.arange(ROWS) >= 30) - (np.arange(ROWS) >= at))
        gain = ((MATRIX @ fit.residuals) ** 2).sum() - ((MATRIX @ moved) ** 2).sum()
        assert profile.gains[at - profile.first] == pytest.approx(gain, abs=1e-9)


def test_close_steps_are_all_proposed():
    levels = np.repeat([0, 9, 22, 9, 22, 2], [200, 200, 10, 10, 10, 170])
    rows = levels + np.random.default_rng(0).normal(size=600)
    assert {200, 400, 410, 420, 430} <= set(propose(rows, np.arange(600.0), 1e-6).steps)


def test_the_interval_holds_the_true_place_about_95_times_in_100():
    streams = np.random.default_rng(0).normal(size=(300, 80, 1)) + 1.2 * (np.arange(80) >= 40)[:, None]
    intervals = [place(rows, np.arange(80.0), 0, 5, sloping=False, kink=False).interval for rows in streams]
    assert 0.93 <= np.mean([low <= 40 <= high for low, high in intervals]) < 1


def test_espm_is_one_of_the_statistics_under_the_joint_pvalue():
    data = gs.prepare_stream(gs.simulate_stream(40, 3, effect=2.0).values, dependence="none")
    test = Scan(data.coordinates, data.clock.times).test(data.subgraph("matching"), 99, data.seed, None, None)
    assert test.scores[-1] == pytest.approx(test.score_of(gs.espm_test(data).statistic, (-1,)))
