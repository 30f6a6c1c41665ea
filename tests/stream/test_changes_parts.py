import numpy as np
import pytest

import gridscan_core as gs
from gridscan_core.stream.changes.scan import _scan, _stretches, scan_window
from gridscan_core.stream.changes.shapes import Form, fit_shape
from gridscan_core.stream.pieces import Pieces, polynomial
from tests.reference import changes as naive

VALUES = np.random.default_rng(0).normal(size=(40, 3)) + 5
TIMES = np.arange(40)
SPLITS = np.arange(2, 39)


@pytest.mark.parametrize(("n", "count"), [(12, 1), (31, 34)])
def test_the_scan_is_the_explained_sum_of_squares(n, count):
    rng = np.random.default_rng(n)
    features = rng.normal(size=(4, n))
    features = (features - features.mean(axis=1, keepdims=True)).astype(np.float32)
    bounds, stretches = np.array([0, 1, 4]), _stretches(n, 3)
    orders = np.array([rng.permutation(n) for _ in range(count)], np.int32)
    peaks = np.zeros((count, 2, stretches[-1, 2] + 1), np.float32)
    _scan(features, bounds, stretches, orders, peaks)
    for k in {0, count // 2, count - 1}:
        np.testing.assert_allclose(peaks[k], naive.scan_peaks(features, bounds, stretches, orders[k]), 1e-4)


@pytest.mark.parametrize("sloping", [False, True])
@pytest.mark.parametrize("breaks", [[], [7], [2, 20, 37]])
def test_pieces_are_least_squares(breaks, sloping):
    expected, pieces = naive.pieces(VALUES, breaks, sloping), Pieces(VALUES)
    np.testing.assert_allclose(pieces.fitted(breaks, sloping=sloping), expected)
    gains = pieces.explained(np.array([0, *breaks]), np.array([*breaks, 40]))
    assert gains[: 1 + sloping].sum() == pytest.approx(((expected - VALUES.mean(axis=0)) ** 2).sum())


def test_ramps_and_bends_are_least_squares():
    pieces = Pieces(VALUES)
    for k, at in enumerate(SPLITS):
        onset, end = np.maximum(TIMES - at + 1, 0), np.maximum(at - TIMES, 0)
        assert pieces.hinge(SPLITS, onset=True)[k] == pytest.approx(naive.explained(VALUES, [onset]))
        assert pieces.hinge(SPLITS, onset=False)[k] == pytest.approx(naive.explained(VALUES, [end]))
        assert pieces.bend(SPLITS)[k] == pytest.approx(naive.explained(VALUES, [TIMES, end]))


def test_a_polynomial_is_least_squares():
    np.testing.assert_allclose(polynomial(VALUES, 3), naive.regression(VALUES, [TIMES, TIMES**2, TIMES**3]))


def test_close_breaks_do_not_hide_the_one_between():
    levels = np.repeat([0, 4, 12, 5, 12, 2], [200, 200, 10, 10, 10, 170])
    found = Pieces(levels + 0.0).likely_breaks(5, sloping=False, least_gain=1, most=9)
    assert sorted(at for at, _ in found) == [200, 400, 410, 420, 430]


T = np.arange(200.0)
SHAPES = {
    Form.TREND: (np.exp(T / 60), 0),
    Form.STEP: (5.0 * (T >= 80), 80),
    Form.ONSET: (np.maximum(T - 79, 0), 80),
    Form.END: (np.minimum(T, 80), 80),
    Form.BEND: (np.abs(T - 80), 80),
    Form.BROKEN: (T / 10 - 9 * (T >= 80), 80),
}


@pytest.mark.parametrize("form", SHAPES)
def test_each_shape_is_recognised(form):
    mean, at = SHAPES[form]
    rows = (mean + np.random.default_rng(1).normal(size=200))[:, None]
    shape = fit_shape(rows, 1.0, 5, trend_bonus=-1, alone=True)
    assert shape.form is form
    assert shape.interval[0] <= at <= shape.interval[1]


def test_the_interval_holds_the_true_place_about_95_times_in_100():
    streams = np.random.default_rng(0).normal(size=(300, 80, 1)) + 1.2 * (np.arange(80) >= 40)[:, None]
    intervals = [fit_shape(rows, 1.0, 5, trend_bonus=-np.inf, alone=True).interval for rows in streams]
    assert 0.93 <= np.mean([low <= 40 <= high for low, high in intervals]) < 1


def test_espm_is_one_of_the_statistics_under_the_joint_pvalue():
    data = gs.prepare_stream(gs.simulate_stream(40, 3, effect=2.0).values, dependence="none")
    joint = scan_window(data.coordinates, 99, data.seed, ensemble=data.subgraph("matching")).joint
    assert joint.scores[-1] == pytest.approx(joint.score_of(gs.espm_test(data).statistic, (-1,)))
