import numpy as np
import pytest

from gridscan_core.differences import differences

NAMES = ["a", "b", "c"]


@pytest.fixture
def sides():
    return np.random.default_rng(0).normal(size=(2, 400, 3))


def kinds(found):
    return [(d.aspect, d.variables, d.measure) for d in found]


def test_equal_distributions_seldom_differ():
    pairs = np.random.default_rng(0).normal(size=(100, 2, 60, 3))
    assert sum(bool(differences(*pair, NAMES)) for pair in pairs) <= 6


def test_level_and_spread_in_the_datas_units_largest_first(sides):
    before, after = 10 * sides
    after[:, 0] *= 1.5
    after[:, 2] -= 20
    level, spread = found = differences(before, after, NAMES)
    assert kinds(found) == [("level", ("c",), "mean"), ("spread", ("a",), "standard deviation")]
    assert (level.reference, level.value) == pytest.approx((before[:, 2].mean(), after[:, 2].mean()))
    assert (spread.reference, spread.value) == pytest.approx(
        (before[:, 0].std(ddof=1), after[:, 0].std(ddof=1))
    )
    assert level.z < 0 < spread.z


def test_a_wild_value_is_met_with_medians(sides):
    before, after = sides
    after[:, 1] += 1
    after[0, 1] = -1e9
    (level,) = differences(before, after, NAMES)
    assert (level.measure, level.value) == ("median", np.median(after[:, 1]))


def test_a_new_correlation(sides):
    before, after = sides
    after[:, 1] = 0.8 * after[:, 0] + 0.6 * after[:, 1]
    (found,) = differences(before, after, NAMES)
    assert (found.aspect, found.variables) == ("correlation", ("a", "b"))
    assert (found.reference, found.value) == pytest.approx((0, 0.8), abs=0.1)


def test_classes_differ_in_their_shares():
    before, after = (np.repeat([1.0, 2.0, 3.0], counts)[:, None] for counts in ([80, 80, 40], [20, 80, 100]))
    found = differences(before, after, ["cover"], classes={"cover": {1: "wood", 2: "grass", 3: "rock"}})
    shares = {d.variables[1]: (d.reference, d.value) for d in found}
    assert shares == {"wood": (0.4, 0.1), "rock": (0.2, 0.5)}


def test_correlated_observations_count_for_less(sides):
    before, after = sides
    after[:, 0] += 1
    plain, discounted = (differences(before, after, NAMES, inflation=worth)[0].z for worth in (1.0, 4.0))
    assert discounted == pytest.approx(plain / 2)
    assert not differences(before, after, NAMES, inflation=100.0)


def test_two_humps_with_the_same_standard_deviation_are_no_wider(sides):
    before, after = sides[:, :, :1]
    after = np.tile([[-1.0], [1.0]], (200, 1)) + 0.1 * after
    after *= 1.02 * before.std(axis=0) / after.std(axis=0)
    assert differences(before, after, ["a"]) == ()


def test_two_rows_have_no_spread_to_speak_of(sides):
    found = differences(sides[0], np.array([[9.0, 9.0, 9.0], [9.1, 9.1, 9.1]]), NAMES)
    assert {d.aspect for d in found} == {"level"}


def test_spread_is_seen_behind_a_flat_start(sides):
    before, after = sides[:, :, :1] * [[[1]], [[3]]]
    before[:100] = after[:100] = 0
    assert kinds(differences(before, after, ["a"])) == [("spread", ("a",), "standard deviation")]
