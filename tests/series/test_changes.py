import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import gridscan_core as gs
from benchmarks.stream_cases import NULLS, PLACES, ROWS, TIMES, arma, regimes, season, steps, walk
from gridscan_core.nulls.series.clock import Clock
from gridscan_core.nulls.series.noise import NoiseFamily


def detect(rows, **options):
    return gs.detect_changes(rows, n_resamples=199, **options)


def places(rows):
    return regimes(detect(rows))


def seeds(count):
    return [np.random.default_rng([7, k]) for k in range(count)]


def test_false_alarms_on_independent_rows_are_neither_many_nor_none():
    pvalues = np.array([detect(arma(rng, rows=40)).pvalue for rng in seeds(150)])
    assert 2 <= (pvalues <= 0.05).sum() <= 15
    assert 0.38 <= (pvalues <= 0.5).mean() <= 0.62


@pytest.mark.parametrize("name", [name for name in NULLS if "5,000" not in name and "walk under" not in name])
def test_noise_is_seldom_a_change(name):
    results = [detect(NULLS[name](rng)) for rng in seeds(8)]
    assert sum(bool(found.changes) for found in results) <= 3
    assert all(bool(found.changes) == (found.pvalue <= 0.05) for found in results)


def test_a_walk_under_noise_is_more_often_undecided_than_a_change():
    """Broken trends fit such a walk well, which is a limit that the manual states."""
    results = [detect(NULLS["random walk under noise"](rng)) for rng in seeds(20)]
    assert sum(not found.decisive for found in results) > sum(bool(found.changes) for found in results)


def test_a_random_walk_is_undecided_and_still_has_a_candidate():
    results = [detect(walk(rng)) for rng in seeds(30)]
    assert sum(not found.decisive for found in results) >= 24
    assert all(0 <= found.best.index < ROWS and found.pvalue_independent < 0.01 for found in results)


@pytest.mark.parametrize("name", PLACES)
def test_each_change_is_found_once(name):
    draw, truth = PLACES[name]
    results = [detect(draw(rng)).changes for rng in seeds(12)]
    right = [
        all(c.interval[0] - 2 <= at <= c.interval[1] + 2 for c, at in zip(each, truth, strict=True))
        for each in results
        if len(each) == len(truth)
    ]
    assert sum(right) >= 8


@pytest.mark.parametrize("size", [8, 30, 1e3, 1e7])
@pytest.mark.parametrize("phi", [0, 0.9])
def test_a_large_step_does_not_hide_itself(phi, size):
    for rng in seeds(3):
        assert 100 in places(arma(rng, [phi]) + steps([100], [0, size]))


def test_no_change_is_surer_than_the_verdict():
    found = gs.detect_changes(arma(seeds(1)[0], rows=120) + steps([30, 60, 90], [0, 9, 0, 9], 120))
    assert [change.pvalue for change in found.changes] == [found.pvalue] * 3 == [1 / 1000] * 3


def test_what_is_rare_and_ends_is_an_incident_and_a_square_wave_is_steps():
    noise = arma(seeds(1)[0])
    outages = detect(noise + steps([50, 60, 70, 80, 200, 230], [0, -7, 0, -7, 0, 5, 0])).changes
    assert [(c.kind, c.index, c.end) for c in outages] == [
        ("incident", 50, 59),
        ("incident", 70, 79),
        ("incident", 200, 229),
    ]
    assert [c.kind for c in detect(noise + steps([30, 90, 120, 200, 270], [0, 7] * 3)).changes] == [
        "step"
    ] * 5


def test_steps_that_almost_keep_time_are_no_cycle():
    truth = [40, 100, 140, 210, 250]
    found = [places(arma(rng, [0.5]) + steps(truth, [0, 15] * 3)) for rng in seeds(4)]
    assert all(set(truth) <= set(each) for each in found)


def test_a_spike_is_listed_apart():
    found = detect(arma(seeds(1)[0]) + 20 * (TIMES == 77))
    assert (found.changes, [spike.index for spike in found.spikes]) == ((), [77])
    assert "A spike of variable 0 stands out at row 77" in str(gs.verdict(found))


def test_a_bend_has_its_slopes_in_the_users_units():
    days = pd.date_range("2020-01-01", periods=ROWS)
    line = 7 * np.interp(TIMES, [0, 150, ROWS], [0, 15, 90])
    drift, bend = detect(pd.Series((line + 7 * arma(seeds(1)[0]))[:, 0], days, name="sales")).changes
    assert (drift.kind, bend.kind, bend.index) == ("drift", "bend", pytest.approx(150, abs=4))
    (slope,) = bend.differences
    assert slope.measure == "change per week"
    assert (slope.reference, slope.value) == pytest.approx((4.9, 24.5), abs=0.3)


def test_a_known_cause_is_no_change_and_hides_none():
    rng = seeds(1)[0]
    heat = (arma(rng) + steps([100], [0, 4]))[:, 0]
    table = pd.DataFrame({"use": 3 * heat + (arma(rng) + steps([200], [0, 2]))[:, 0], "heat": heat})
    found = detect(table, adjust_for="heat")
    assert [change.index for change in found.changes] == pytest.approx([200], abs=3)
    assert found.allowed.causes == ("heat",)
    with pytest.raises(gs.InputError, match="“cold”, which is no column"):
        detect(table, adjust_for="cold")


def test_a_columns_sign_changes_nothing():
    rows = arma(seeds(1)[0], rows=100, variables=4) + steps([30], [0, 0.5], 100)
    assert detect(rows).statistic == pytest.approx(detect(rows * [1, -1, 1, -1]).statistic, rel=1e-3)


def test_a_noiseless_cycle_is_no_change():
    for period in 2, 7, 12:
        assert not detect(1.0 * (np.arange(ROWS) % period)).changes


def test_a_jump_in_a_random_walk_is_found():
    assert all(100 in places(walk(rng) + steps([100], [0, 40])) for rng in seeds(4))


def test_a_step_shared_by_correlated_variables_is_not_filtered_away():
    streams = [arma(rng, [0.5], rows=120, variables=5) + steps([60], [0, 1], 120) for rng in seeds(5)]
    assert all(detect(rows).changes for rows in streams)


def test_brief_regimes_in_a_long_stream_are_found():
    truth = [200, 400, 410, 420, 430]
    rows = arma(seeds(1)[0], [0.4], rows=600) + steps(truth, [0, 4, 12, 5, 12, 2], 600)
    assert places(rows) == pytest.approx(truth, abs=1)


def with_gaps(rows):
    rows[60:90] = rows[170:230] = np.nan
    return rows


TRENDS = {
    "growth by percentages": lambda rng: np.exp(TIMES / 90 + 0.05 * arma(rng, [0.5])),
    "growth with seasons": lambda rng: (1 + TIMES / 100) * (1 + 0.2 * season(rng, 12) + 0.03 * arma(rng)),
    "growth by percentages, in independent noise": lambda rng: np.exp(TIMES / 60 + 0.03 * arma(rng)),
    "across gaps": lambda rng: with_gaps(arma(rng) + TIMES / 4),
    "across gaps, in correlated noise": lambda rng: with_gaps(arma(rng, [0.5]) + TIMES / 10),
    "no noise": lambda rng: 1.0 * TIMES,
}


@pytest.mark.parametrize("name", TRENDS)
def test_a_steady_trend_is_one_finding(name):
    findings = [[(c.index, c.kind) for c in detect(TRENDS[name](rng)).changes] for rng in seeds(5)]
    assert findings.count([(0, "drift")]) >= 4


def test_a_walk_with_a_drift_is_one_finding_four_times_in_five():
    findings = [[(c.index, c.kind) for c in detect(walk(rng) + TIMES).changes] for rng in seeds(50)]
    assert findings.count([(0, "drift")]) >= 40


@pytest.mark.parametrize("rows", range(8, 15))
def test_a_clean_step_in_a_few_rows_is_found(rows):
    found = [
        regimes(gs.detect_changes(arma(rng, rows=rows) + steps([rows // 2], [0, 20], rows)))
        for rng in seeds(6)
    ]
    assert all(rows // 2 in each for each in found)
    assert found.count([rows // 2]) >= 5  # a further finding is chance one time in twenty


def test_a_late_jump_is_named_a_change_in_level():
    streams = [arma(rng, rows=100) + steps([95], [0, 8], 100) for rng in seeds(6)]
    assert {detect(rows).best.aspect for rows in streams} == {"level"}


def test_a_sensor_that_starts_late_hides_no_change_in_the_others():
    rows = arma(seeds(1)[0], variables=3) + steps([60], [0, 3]) * [1, 0, 0]
    rows[:150, 2] = np.nan
    found = detect(rows)
    assert [change.index for change in found.changes] == pytest.approx([60], abs=1)
    assert "Not tested, for too many gaps: variable 2." in gs.verdict(found).details


def test_a_step_within_a_gap_is_not_taken_for_the_trend():
    assert places(with_gaps(arma(seeds(1)[0]) + TIMES / 20 + steps([80], [0, 8]))) == [0, 90]


def test_a_turn_is_placed_at_its_tip():
    assert places(walk(seeds(1)[0]) + 2 * np.abs(TIMES - 160)) == pytest.approx([0, 160], abs=5)


@pytest.mark.parametrize("aspect", ["level", "spread", "correlation"])
def test_what_changed_is_named(aspect):
    frame = pd.DataFrame(seeds(1)[0].normal(size=(200, 3)), columns=list("abc"), index=range(1801, 2001))
    a, b = frame.loc[1901:, "a"], frame.loc[1901:, "b"]
    frame.loc[1901:, "b"] = {"level": b + 2, "spread": 4 * b, "correlation": 0.9 * a + 0.44 * b}[aspect]
    best = detect(frame.rename_axis("year")).best
    assert (best.aspect, best.kind) == (aspect, "step")
    assert best.label == pytest.approx(1901, abs=8)
    assert best.differences[0].aspect == aspect
    assert best.differences[0].variables == (("a", "b") if aspect == "correlation" else ("b",))


@pytest.mark.parametrize("factor", [0, 10])
def test_a_stuck_or_wild_sensor_is_a_change_in_spread(factor):
    found = [detect(arma(rng) * steps([150], [1, factor])).best for rng in seeds(10)]
    assert sum(best.aspect == "spread" and abs(best.index - 150) <= 3 for best in found) >= 7


def test_the_interval_of_a_step_that_takes_several_rows_holds_them_all():
    rise = 30 * np.clip((np.arange(300)[:, None] - 149) / 3, 0, 1)
    for rng in seeds(3):
        low, high = detect(arma(rng) + rise).best.interval
        assert 148 <= low <= 150
        assert 152 <= high <= 154


def test_a_stuck_sensor_makes_no_incidents_of_the_rows_before_it():
    found = [detect(arma(rng) * steps([150], [1, 0])).changes for rng in seeds(12)]
    assert sum(any(change.index < 140 for change in each) for each in found) <= 1


def test_a_spread_that_steps_up_and_down_is_not_taken_for_spells():
    spreads = steps([100, 200, 300], [1, 5, 1, 5], 400)
    found = [places(arma(rng, rows=400) * spreads) for rng in seeds(8)]
    assert sum(each == pytest.approx([100, 200, 300], abs=10) for each in found) >= 6


def test_a_few_jumps_do_not_spoil_the_fit_of_the_memory():
    shocks = seeds(1)[0].normal(size=400)
    shocks[::37] = 0
    smooth = lfilter([1], [1, -1.4, 0.45], shocks)
    jumps = 40.0 * (np.arange(400) // 37 % 2)
    noise = NoiseFamily.of(smooth + jumps, Clock.of(pd.RangeIndex(400), np.arange(400))).fit(
        smooth + jumps - 20
    )
    assert noise.scale < 1.15


def test_a_change_that_just_passes_under_memory_claims_no_more():
    rows = lfilter([1], [1, -0.8], np.random.default_rng(3).normal(size=(250, 200)), axis=0)[100:]
    pvalues = gs.screen_series(rows)["pvalue"]
    assert 1e-4 < pvalues.min() <= 0.05


def test_the_candidate_in_a_long_wander_is_described():
    found = detect(np.exp(TIMES / 60) + arma(seeds(1)[0], [0.9]))
    assert found.best.differences[0].aspect == "slope"


def test_a_change_in_a_gap_has_the_gap_in_its_interval():
    rows = arma(seeds(1)[0]) + steps([110], [0, 9])
    rows[100:120] = np.nan
    assert (detect(rows).best.index, detect(rows).best.interval) == (120, (100, 120))


def test_units_and_column_order_change_nothing():
    rows = arma(seeds(1)[0], [0.6], rows=100, variables=3) + steps([50], [0, 1], 100)
    one, other = detect(rows), detect(rows[:, ::-1] * [1e-9, 3, 1e9] + [0, 7, 0])
    assert (one.pvalue, one.best.interval) == (other.pvalue, other.best.interval)


@pytest.mark.parametrize("n", [8, 15, 16, 21, 40])
def test_short_and_noiseless_streams_work(n):
    for rows in np.arange(n) % 2, np.arange(n) == 3, np.arange(n) ** 2, np.arange(n) >= n // 2:
        found = detect(1.0 * rows)
        assert 0 <= found.best.interval[0] <= found.best.index <= found.best.interval[1] < n
    assert found.best.index == n // 2


def test_a_long_stream_is_placed_to_the_row():
    rows = arma(seeds(1)[0], [0.5], rows=20_000, variables=2) + steps([6_001, 13_003], [0, 4, 0], 20_000)
    assert places(rows) == pytest.approx([6_001, 13_003], abs=1)


def test_too_few_rows_are_refused():
    with pytest.raises(gs.InputError, match="at least 8"):
        detect(np.arange(7.0))


def test_the_examples_tell_their_known_stories():
    nile, jobs, weather = (gs.detect_changes(gs.load_example(k)) for k in ("nile", "employment", "seattle"))
    assert [change.label for change in nile.changes] == [1899]
    assert {2008, 2009} <= {change.label.year for change in jobs.changes}
    assert weather.allowed.calendar == ("year",)
    assert all(change.kind == "drift" for change in weather.changes)
