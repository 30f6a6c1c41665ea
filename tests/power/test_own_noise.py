import numpy as np
import pandas as pd
import pytest

import gridscan_core as gs


def lag_one(values):
    return np.corrcoef(values[1:].ravel(), values[:-1].ravel())[0, 1]


@pytest.mark.parametrize("drift", [False, True])
def test_a_change_is_not_counted_as_noise(drift):
    noise = gs.stream_noise(10 * gs.simulate_stream(300, 1, effect=6, drift=drift).values)
    assert noise.removed >= 1
    assert noise.draw(1).values.std() == pytest.approx(10, rel=0.15)
    assert noise.units == {"variable 0": pytest.approx(10, rel=0.15)}


def test_a_stream_keeps_its_values_memory_and_names():
    values = gs.simulate_stream(700, 2, effect=0, autocorrelation=0.7).values
    frame = pd.DataFrame({"skewed": np.exp(values[:, 0] / 2), "large": 1000 + 50 * values[:, 1]})
    frame.iloc[5, 0] = np.nan
    noise = gs.stream_noise(frame)
    drawn = noise.draw(1)
    assert drawn.columns == ("skewed", "large")
    np.testing.assert_allclose(np.sort(drawn.values, axis=0), np.sort(frame.dropna(), axis=0))
    assert lag_one(drawn.values[:, 1]) == pytest.approx(0.7, abs=0.1)
    assert not np.array_equal(drawn.values, noise.draw(2).values)


def test_units_are_what_an_injected_change_adds():
    noise = gs.stream_noise(gs.simulate_stream(60, 3, effect=0).values * [100, 1, 10])
    quiet = noise.draw()
    added = gs.inject_change(quiet, start=30).values[-1] - quiet.values[-1]
    assert list(noise.units.values()) == pytest.approx(added)


def test_a_lattice_keeps_its_gaps_and_smoothness_and_loses_its_anomaly():
    values = gs.simulate_lattice(effect=12, radius=5, center=(30, 30), correlation_range=1.5).values
    values[:10, :20] = np.nan
    noise = gs.lattice_noise(values)
    drawn = noise.draw(1).values
    np.testing.assert_array_equal(np.isnan(drawn), np.isnan(values))
    assert noise.removed >= 1
    assert np.nanmax(drawn) < 6
    assert lag_one(drawn[10:]) == pytest.approx(np.exp(-1 / 1.5), abs=0.15)
    assert not any(np.isnan(values[noise.place(seed)]) for seed in range(40))


def test_a_shift_of_counts_adds_whole_counts_and_leaves_fine_values_alone():
    rng = np.random.default_rng(0)
    noise = gs.lattice_noise(rng.poisson(0.5, (40, 40)))
    quiet = noise.draw()
    planted = gs.plant_disk(quiet, center=(20, 20), radius=15, effect=0.3)
    added = noise.as_recorded(planted).values - quiet.values
    assert set(added.ravel()) == {0, 1}
    assert added.sum() == pytest.approx((planted.values - quiet.values).sum(), rel=0.2)

    series = gs.stream_noise(np.c_[rng.normal(size=200), rng.poisson(np.repeat([1, 5], 100))])
    changed = gs.inject_change(series.draw(), start=100, effect=0.3)
    recorded = series.as_recorded(changed).values
    np.testing.assert_array_equal(recorded[:, 0], changed.values[:, 0])
    np.testing.assert_array_equal(recorded[:, 1], recorded[:, 1].round())
