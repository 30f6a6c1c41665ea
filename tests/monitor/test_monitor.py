import pickle
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest

import gridscan_core as gs
from gridscan_core.monitor.chart import RATES, Chart, Normality
from gridscan_core.monitor.filters import fit_filter
from gridscan_core.monitor.margins import Margins
from gridscan_core.monitor.predictor import Predictor, Weights
from gridscan_core.monitor.surprises import Surprises
from tests.reference import monitor as reference


def noise(n, p=3, seed=0, **options):
    return gs.simulate_stream(n, p, effect=0, rng=seed, **options).values


def alike(n, seed=0):
    return 0.4 * noise(n, 4, seed) + noise(n, 1, seed + 1)


@pytest.fixture(scope="module")
def learnt():
    return gs.StreamMonitor(pd.DataFrame(noise(400), columns=["a", "b", "c"]), 500)


@pytest.fixture
def monitor(learnt):
    return deepcopy(learnt)


def test_chart_is_the_moving_averages_of_the_definition():
    normality, rows = Normality.of(alike(300)), alike(60, 5) + 0.3
    level, spread, pasts = normality.level, normality.spread, deepcopy(normality.pasts)
    levels = level.each(normality.margins.scores(rows), pasts[0])
    spreads = spread.each(np.sqrt(np.abs(levels)), pasts[1])
    slow = reference.heights(
        levels @ level.whitening, spreads @ spread.whitening, spreads @ spread.common, RATES
    )
    np.testing.assert_allclose(Chart(normality).read(rows).heights, slow, atol=1e-9)


SERIAL = {
    "own past": lambda: noise(900, autocorrelation=0.8),
    "slow wander": lambda: noise(900, 1, autocorrelation=0.97) + noise(900, 1, 1),
    "slow factor": lambda: noise(900, 1, autocorrelation=0.95) + noise(900, 4, 1),
    "one leads another": lambda: np.c_[noise(901, 1)[1:], noise(901, 1)[:-1] + noise(900, 1, 1)],
}


@pytest.mark.parametrize("kind", SERIAL)
def test_predictor_is_the_filter_row_by_row(kind):
    values = SERIAL[kind]()
    p = values.shape[1]
    found = fit_filter(values, np.ones(p))
    predictor = Predictor(np.zeros(p), np.ones(p), np.ones(p), Weights.of(found))
    errors = predictor.errors(values, predictor.no_past())
    np.testing.assert_allclose(errors[-300:], found.apply(values)[-300:], atol=1e-8)
    np.testing.assert_allclose(predictor.series(errors), values, atol=1e-8)


def test_gaps_neither_hide_correlation_nor_inflate_the_errors():
    values = noise(4000, 1, autocorrelation=0.8)
    values[np.random.default_rng(1).random(4000) < 0.3] = np.nan
    predictor = Predictor.of(values)
    assert np.nanstd(predictor.errors(values, predictor.no_past())) == pytest.approx(0.6, abs=0.04)


def test_gaps_are_filled_with_conditional_means():
    surprises, rows = Surprises.of(alike(300)), alike(40, 7)
    rows[:, 1:][np.random.default_rng(0).random((40, 3)) < 0.4] = np.nan
    slow = reference.conditional_means(rows, np.linalg.inv(surprises.precision))
    np.testing.assert_allclose(surprises.completed(rows), slow, atol=1e-4)


def test_margins_undo_a_skew_beyond_the_baseline_too():
    margins, scores = Margins.of(np.exp(noise(20_000, 1))), np.linspace(-2, 4, 13)[:, None]
    np.testing.assert_allclose(margins.scores(np.exp(scores)), scores, atol=0.15)


QUIET = {
    "heavy": lambda n, seed: noise(n, 2, seed, noise="heavy"),
    "counts": lambda n, seed: np.random.default_rng(seed).poisson(0.5, (n, 2)),
    "skewed and serial": lambda n, seed: np.exp(noise(n, 1, seed, autocorrelation=0.7)),
    "yes or no, in spells": lambda n, seed: noise(n, 1, seed, autocorrelation=0.7) > 0.3,
}


@pytest.mark.parametrize("kind", QUIET)
def test_run_length_is_about_what_was_asked(kind):
    lengths = []
    for seed in range(8):
        rows = QUIET[kind](4400, seed)
        lengths.append(4000 / len(gs.StreamMonitor(rows[:400], 60, rng=seed).replay(rows[400:]).alarms))
    assert 55 <= np.mean(lengths) <= 130


def test_gaps_in_the_baseline_do_not_blunt_the_monitor():
    rows = alike(10_400)
    rows[:400][np.random.default_rng(0).random((400, 4)) < 0.2] = np.nan
    assert 50 <= 10_000 / len(gs.StreamMonitor(rows[:400], 100).replay(rows[400:]).alarms) <= 300


def test_a_dead_sensor_raises_no_alarms_and_the_others_are_still_watched():
    rows = alike(5400)
    monitor = gs.StreamMonitor(rows[:400], 500)
    rows[400:, 0] = np.nan
    assert len(monitor.replay(rows[400:]).alarms) <= 15
    assert monitor.replay(rows[400:420] + np.array([0, 2, 0, 0])).alarms[0].variable == "variable 1"


def test_a_longer_run_length_sets_a_higher_limit():
    peaks = [gs.StreamMonitor(noise(200, 1), n).replay([3.0]).level[0] for n in (50, 2048, 10_000, 10**6)]
    assert peaks == sorted(set(peaks), reverse=True)


@pytest.mark.parametrize(
    ("change", "aspect", "rising", "within"),
    [
        (lambda x: x + 2, "level", True, 10),
        (lambda x: x - 2, "level", False, 10),
        (lambda x: np.abs(x) * 3 * (-1) ** np.arange(len(x)), "spread", True, 25),
        (lambda x: x * 0, "spread", False, 25),
    ],
)
def test_alarm_names_what_changed(monitor, change, aspect, rising, within):
    rows = noise(40, seed=3)
    rows[:, 1] = change(rows[:, 1])
    first = monitor.replay(rows).alarms[0]
    assert (first.aspect, first.variable, first.rising) == (aspect, "b", rising)
    assert first.index < within


def test_one_wild_row_is_no_alarm_but_three_are(monitor):
    assert [monitor.update([0, 1e300, 0]) for _ in range(4)].count(True) == 1
    assert monitor.alarm.index in (2, 3)


def test_a_constant_that_moves_raises_an_alarm():
    monitor = gs.StreamMonitor(np.c_[noise(200, 2), np.full(200, 7e-9)], 1000)
    assert not monitor.replay(np.c_[noise(30, 2, 1), np.full(30, 7e-9)]).alarms
    assert monitor.replay(np.c_[noise(9, 2, 2), np.full(9, 8e-9)]).alarms[0].variable == "variable 2"


def test_update_is_replay_and_memory_does_not_grow():
    rows = noise(900, 2, autocorrelation=0.6)
    rows[np.random.default_rng(0).random(rows.shape) < 0.1] = np.nan
    one = gs.StreamMonitor(rows[:300], 30)
    many, size = deepcopy(one), len(pickle.dumps(one))
    raised = [t for t, row in enumerate(rows[300:]) if one.update(row)]
    assert len(raised) > 3
    assert raised == [alarm.index for alarm in many.replay(rows[300:]).alarms]
    assert len(pickle.dumps(one)) < size + 300


def test_units_and_column_order_do_not_matter():
    rows = noise(900)
    traces = [
        gs.StreamMonitor(each[:200], 50).replay(each[200:])
        for each in (rows, (rows * [1e-9, 1, 1e12] + [0, 500, 0])[:, ::-1])
    ]
    np.testing.assert_allclose(traces[0].level, traces[1].level, atol=1e-6)
    assert [a.index for a in traces[0].alarms] == [a.index for a in traces[1].alarms] != []


def test_rows_are_matched_by_name(monitor):
    frame = pd.DataFrame(noise(30, seed=2) + np.array([2, 0, 0]), columns=["a", "b", "c"])
    mixed = frame[["c", "a", "b"]].assign(note="text")
    expected = deepcopy(monitor).replay(frame.to_numpy()).alarms
    assert expected[0].variable == "a"
    assert deepcopy(monitor).replay(mixed).alarms == expected
    for rows in (mixed.to_dict("records"), [row for _, row in mixed.iterrows()]):
        fresh = deepcopy(monitor)
        assert [t for t, row in enumerate(rows) if fresh.update(row)] == [a.index for a in expected]


def test_empty_rows_leave_the_evidence_as_it_was(monitor):
    trace = monitor.replay([[2, 2, 2], [np.nan] * 3, [None] * 3])
    assert trace.level[0] > 0
    assert len(set(trace.level)) == 1


def test_a_thin_column_is_left_out_and_named():
    rows = noise(60)
    rows[5:, 2] = np.nan
    assert "variable 2" in gs.StreamMonitor(rows, 50).notes[0]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([1, 2], "must have 3 values"),
        ([], "must have 3 values"),
        (np.zeros((2, 3)), "Use replay"),
        ([1, np.inf, 2], "infinite"),
        (["x", 1, 2], "real numbers"),
        ({"a": 1, "b": 2}, "'c' is absent"),
    ],
)
def test_a_bad_row_is_refused_and_not_counted(monitor, row, message):
    with pytest.raises(gs.InputError, match=message):
        monitor.update(row)
    assert monitor.rows_seen == 0


@pytest.mark.parametrize(
    ("baseline", "run_length", "message"),
    [
        (noise(10), 100, "at least 20 rows"),
        (np.empty((0, 2)), 100, "at least 20 rows"),
        (np.ones((50, 2)), 100, "Nothing varies"),
        (noise(30, 101), 100, "100 variables"),
        (noise(30), 0.05, "run_length"),
    ],
)
def test_a_bad_baseline_is_refused(baseline, run_length, message):
    with pytest.raises(gs.InputError, match=message):
        gs.StreamMonitor(baseline, run_length)


def test_replay_finds_the_fall_of_the_nile():
    replay = gs.replay_stream(gs.load_example("nile"), baseline=25, run_length=200)
    first = replay.first_alarm()
    assert (first.aspect, first.rising, replay.baseline_changes) == ("level", False, ())
    assert 1899 <= replay.stream.index[first.index] <= 1915
    assert replay.delay(28) == first.index - 27
    assert replay.level[first.index] > 1
    assert replay.until(first.index).alarms == ()


def test_replay_notices_a_change_inside_the_baseline():
    assert gs.replay_stream(gs.load_example("nile"), baseline=70, run_length=50).baseline_changes == (28,)
