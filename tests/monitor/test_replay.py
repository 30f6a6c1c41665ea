"""A replay's default limit, and what is said of its alarms."""

from copy import deepcopy

import numpy as np
import pytest

import gridscan_core as gs
from gridscan_core.monitor.dead import dead_columns
from gridscan_core.report.verdicts.alarms import replay_verdict


def quiet(rows, variables=1, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, variables))


def test_a_quiet_horizon_alarms_about_one_time_in_twenty():
    alarmed = []
    for seed in range(16):
        baseline, *stretches = quiet(100 * 41, seed=seed).reshape(41, 100, 1)
        monitor = gs.StreamMonitor(baseline, horizon=100)
        alarmed += [bool(deepcopy(monitor).replay(rows).alarms) for rows in stretches]
    assert 0.01 < np.mean(alarmed) < 0.1


def test_a_replay_sets_its_limit_for_its_own_length():
    rows = quiet(120)
    expected = gs.StreamMonitor(rows[:40], horizon=80).replay(rows[40:]).level
    assert gs.replay_stream(rows, baseline=40).level[40:].tolist() == expected.tolist()


def test_alarms_that_chance_would_give_are_called_so():
    replay = gs.replay_stream(quiet(400), baseline=100, run_length=20)
    assert len(replay.alarms) > 3
    assert "no more than chance would give" in replay_verdict(replay).headline


@pytest.mark.parametrize(
    ("effect", "headline"), [(0.001, "no alarm of its own"), (-6, "rows into the change")]
)
def test_a_change_is_credited_only_with_an_alarm_that_it_brings_forward(effect, headline):
    nile = gs.load_example("nile")  # which rings again and again after 1898
    changed = gs.inject_change(nile, start=75, effect=effect)
    replay, unchanged = (gs.replay_stream(rows, baseline=25) for rows in (changed, nile))
    assert replay.first_alarm(75)
    assert headline in replay_verdict(replay, 75, unchanged).headline


def test_dead_variables_are_named_and_rare_events_are_not():
    values = quiet(200, 5)
    values[:, 0], values[120:, 1], values[150:, 2] = 7, np.nan, values[149, 2]
    values[:, 3] = np.arange(200) % 70 == 20
    stream = gs.Stream(values, tuple("abcde"), gs.every_nth(values, 1).index)
    assert dead_columns(stream) == {"a": 0, "b": 120, "c": 150}
    replay = gs.replay_stream(stream, baseline=50, run_length=100)
    assert "a never varies, b has given no new value since row 119" in str(replay_verdict(replay))
    assert "b has" not in str(replay_verdict(replay.until(100)))
