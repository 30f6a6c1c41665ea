import numpy as np
import pandas as pd
import pytest

import gridscan_core as gs
from gridscan_core.analyses.series.patterns import remove_pattern

TIMES = np.arange(240)
NOISE = np.random.default_rng(0).normal(size=(240, 2))
LINE = 0.1 * (TIMES - TIMES.mean())[:, None] * [1, -2]
DECEMBERS = 12 * ((TIMES % 12 == 11) - 1 / 12)[:, None] * [1, 2]


@pytest.mark.parametrize(
    ("trend", "period", "expected"),
    [(True, None, LINE), (False, 12, DECEMBERS), (True, 12, LINE + DECEMBERS), (False, None, 0 * LINE)],
)
def test_only_what_was_asked_for_goes(trend, period, expected):
    found = remove_pattern(50 + NOISE + LINE + DECEMBERS, trend=trend, period=period)
    assert np.abs(found.removed - expected).max() < 0.9


def test_means_gaps_and_labels_are_kept():
    seattle = gs.load_example("seattle")
    seattle.values[5:40, 1] = np.nan
    found = remove_pattern(seattle, trend=True, period=365.25)
    np.testing.assert_allclose(np.nanmean(found.stream.values, axis=0), np.nanmean(seattle.values, axis=0))
    np.testing.assert_allclose(found.stream.values + found.removed, seattle.values, atol=1e-9)
    assert found.stream.index.equals(seattle.index)
    assert found.stream.notes[-1] == "Taken out: a straight-line trend and a cycle of 365.25 rows."


def test_a_period_need_not_be_whole():
    assert remove_pattern(np.sin(2 * np.pi * TIMES / 7.3), period=7.3).stream.values.std() < 1e-3  # of 0.7


def test_empty_and_constant_columns_are_left_alone():
    rows = np.column_stack([np.full(240, np.nan), np.ones(240), TIMES])
    np.testing.assert_array_equal(
        remove_pattern(rows, trend=True, period=4).stream.values[:, :2], rows[:, :2]
    )


@pytest.mark.parametrize("period", [1, 0, -3, 121, np.nan, "weekly"])
def test_an_impossible_period_is_refused(period):
    with pytest.raises(gs.InputError, match="period"):
        remove_pattern(NOISE, period=period)


@pytest.mark.parametrize("dry_days", [False, True])
def test_seasons_in_the_spread_are_no_changes_once_their_cycle_is_removed(dry_days):
    wet, rng = 1.2 + np.sin(2 * np.pi * np.arange(900) / 300), np.random.default_rng(0)
    rains = rng.gamma(1.0, wet, (8, 900)) * (dry_days * rng.random((8, 900)) < wet / 3)
    streams = [remove_pattern(rain, period=300).stream for rain in rains]
    assert sum(bool(gs.detect_changes(stream, n_resamples=99).changes) for stream in streams) <= 2


def test_a_yearly_cycle_follows_the_calendar_and_takes_nothing_from_a_step():
    days = pd.date_range("2010-01-01", "2013-12-31")
    step = 5.0 * (days >= "2012-09-01")
    heat = 10 * np.cos(2 * np.pi * days.day_of_year / 365.25) + step + np.resize(NOISE, len(days))
    kept = (days < "2011-03") | (days >= "2011-06")
    left = remove_pattern(pd.Series(heat, days)[kept], period="year").stream
    assert (left.values[:, 0] - step[kept]).std() == pytest.approx(1, abs=0.1)
    assert left.notes[-1] == "Taken out: the cycle of the year."


def test_the_calendar_needs_dates_and_two_cycles():
    with pytest.raises(gs.InputError, match="labelled with dates"):
        remove_pattern(NOISE, period="week")
    with pytest.raises(gs.InputError, match="two years"):
        remove_pattern(pd.DataFrame(NOISE, pd.date_range("2020-01-01", periods=240)), period="year")
