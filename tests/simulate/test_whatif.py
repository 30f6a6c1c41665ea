import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gridscan_core as gs


def noise(*shape):
    """Read-only, so that writing to the input fails the test."""
    values = np.random.default_rng(0).normal(size=shape)
    values.flags.writeable = False
    return values


def disk(center, radius, aspect=1.0):
    rows, cols = np.indices((30, 30))
    return (rows - center[0]) ** 2 * aspect + (cols - center[1]) ** 2 / aspect <= radius**2


@pytest.mark.parametrize(
    ("center", "radius", "aspect"),
    [((9, 20), 5, 1), ((0, 29), 4, 1), ((3, 3), 0, 1), ((15, 15), 5, 4), ((0, 0), 1e12, 9)],
)
def test_just_the_disk_rises(center, radius, aspect):
    values = noise(30, 30)
    rise = (
        gs.plant_disk(gs.Lattice(values, aspect=aspect), center=center, radius=radius, effect=2).values
        - values
    )
    assert_array_equal(rise != 0, disk(center, radius, aspect))
    assert_allclose(rise[rise != 0], 2 * values.std(), rtol=0.1)


def test_a_disk_spreads_about_the_median():
    values, inside = 100 + noise(30, 30), disk((9, 9), 5)
    planted = gs.plant_disk(values, center=(9, 9), radius=5, change="spread", effect=2).values
    assert_allclose(planted[inside], 3 * values[inside] - 2 * np.median(values), atol=0.02)
    assert_array_equal(planted[~inside], values[~inside])


def test_each_band_rises_in_its_own_units_and_classes_and_gaps_stay():
    values = noise(30, 30, 4) * (1000, 1, 1e-6, 0)
    values[..., 1] = values[..., 1] > 0
    values[9, 9, 0] = np.nan
    lattice = gs.Lattice(values, ("a", "kind", "b", "flat"), classes={"kind": {0: "x", 1: "y"}}, crs="here")
    planted = gs.plant_disk(lattice, center=(9, 9), radius=3)
    assert_allclose((planted.values - values)[9, 9:11], [(np.nan, 0, 1e-6, 0), (1000, 0, 1e-6, 0)], rtol=0.1)
    assert (planted.classes, planted.crs) == (lattice.classes, "here")
    assert "planted in 28 of the cells" in planted.notes[-1]


def test_whole_numbers_are_not_truncated():
    values = np.arange(100).reshape(10, 10) % 3
    assert 0 < gs.plant_disk(gs.Lattice(values), center=(0, 0), radius=1, effect=0.5).values[0, 0] < 1


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"center": (30, 0)}, "center must be a whole number from 0 to 29"),
        ({"center": 3}, r"center must be \(row, column\)"),
        ({"center": (0, 0)}, "is missing. Move the disk"),
        ({"radius": -1}, "radius must be a number at least 0"),
        ({"effect": np.nan}, "effect must be a number"),
        ({"change": "spread", "effect": -2}, "effect must be a number at least -1"),
        ({"change": "shape"}, "one of 'mean', 'spread'"),
    ],
)
def test_a_bad_disk_is_refused(edit, message):
    values = np.where(disk((0, 0), 3), np.nan, noise(30, 30))
    with pytest.raises(gs.InputError, match=message):
        gs.plant_disk(values, **{"center": (9, 9), "radius": 2} | edit)


def test_classes_alone_are_refused():
    lattice = gs.Lattice((noise(9, 9) > 0) * 1.0, classes={"value": {0: "x", 1: "y"}})
    with pytest.raises(gs.InputError, match=r"hold classes.*read them as such"):
        gs.plant_disk(lattice, center=(4, 4), radius=2)


@pytest.mark.parametrize("drift", [False, True])
@pytest.mark.parametrize("change", ["mean", "spread"])
def test_an_injected_change_is_the_simulated_one(change, drift):
    options = {"start": 1_500, "drift": drift, "change": change}
    quiet, changed = (gs.simulate_stream(2_000, 4, effect=effect, **options).values for effect in (0, 1))
    injected = gs.inject_change(quiet, **options).values
    assert_array_equal(injected[:1_500], quiet[:1_500])
    assert_allclose(injected, changed, atol=0.07)


def test_a_drift_climbs_through_gaps_and_leaves_constant_columns():
    values = noise(40, 3) * (5, 0, 1)
    values[32, 2] = np.nan
    frame = pd.DataFrame(values, pd.date_range("2024-01-01", periods=40), ["a", "flat", "b"])
    injected = gs.inject_change(frame, start=30, drift=True)
    rise = injected.values - values
    assert_allclose(rise[29:, 0] / rise[-1, 0], np.arange(11) / 10)
    assert_array_equal(np.isnan(injected.values), np.isnan(values))
    assert not rise[:, 1].any()
    assert list(injected.index) == list(frame.index)
    assert "a drift in level" in injected.notes[-1]


@pytest.mark.parametrize("change", ["mean", "spread"])
def test_no_effect_changes_nothing(change):
    values = noise(12, 12)
    assert_array_equal(gs.inject_change(values, start=5, effect=0, change=change).values, values)
    assert_array_equal(gs.plant_disk(values, center=(5, 5), radius=3, effect=0, change=change).values, values)


@pytest.mark.parametrize(
    ("start", "message"),
    [
        (0, "from 1 to 19"),
        (20, "from 1 to 19"),
        (5.5, "whole number"),
        (2, "from row 3 to row 16"),
        (17, "one side only"),
    ],
)
def test_a_start_that_leaves_nothing_to_compare_is_refused(start, message):
    values = np.r_[[np.nan] * 2, noise(15), [np.nan] * 3]
    with pytest.raises(gs.InputError, match=message):
        gs.inject_change(values, start=start)
