"""The simulators, the population MMD², and Theorem 1."""

from functools import partial

import numpy as np
import pytest
from scipy import stats

import gridscan_core as gs
from gridscan_core.engine.seeds import Seed
from tests.reference import lattice as naive


@pytest.mark.parametrize(
    ("n", "t", "least", "most"), [(100, 0.1, 500, 7000), (300, 0.3, 9000, 85_000), (40, 0.35, 5, 5)]
)
def test_bounds_are_theorem_1(n, t, least, most):
    found = gs.error_bounds(n, threshold=t, mmd2=0.5, min_size=least, max_size=most)
    expected = naive.bounds(n, t, 0.5, least, most)
    assert (found.false_alarm, found.miss, found.least_size) == pytest.approx(expected, rel=1e-9, abs=0)
    assert found.empty == (expected[0] + expected[1] >= 1)


def test_bounds_default_to_the_largest_disk_and_promise_nothing_past_the_mmd():
    options = {"threshold": 0.3, "mmd2": 0.2, "min_size": 250}
    found = gs.error_bounds(21, **options)
    assert found == gs.error_bounds(21, max_size=int(naive.disk((21, 21), (10, 10), 10).sum()), **options)
    assert found.miss == 1
    assert gs.error_bounds(21, eta=0.5, **options).least_size == pytest.approx(1.5 * found.least_size)


@pytest.mark.parametrize(("change", "shift", "spread"), [("mean", 0.8, 1), ("spread", 0, 1.8)])
def test_population_mmd2_of_normals(change, shift, spread):
    found = gs.population_mmd2(change=change, effect=0.8, bandwidth=1.3)
    assert found == pytest.approx(naive.normal_mmd2(shift, spread, 1.3), abs=1e-7)


@pytest.mark.parametrize(
    ("options", "outside", "inside"),
    [
        ({"effect": 0.7}, stats.norm(), stats.norm(0.7)),
        ({"change": "spread", "effect": 0.5}, stats.norm(), stats.norm(0, 1.5)),
        ({"change": "tails", "effect": 0.5}, stats.norm(), stats.t(2)),
        ({"change": "rate", "effect": 0.5}, stats.poisson(2), stats.poisson(3)),
        ({"background": "cauchy", "effect": -1}, stats.cauchy(), stats.cauchy(-1)),
        ({"background": "skewed", "effect": 1}, stats.lognorm(1), stats.lognorm(1, 1)),
    ],
)
def test_simulated_distributions(options, outside, inside):
    truth = gs.simulate_lattice((200, 200), radius=80, **options)
    assert np.array_equal(truth.mask, naive.disk((200, 200), truth.center, 80))
    sides = truth.values[~truth.mask], truth.values[truth.mask]
    for sample, law in zip(sides, (outside, inside), strict=True):
        points = law.ppf([0.02, 0.2, 0.5, 0.8, 0.98])
        np.testing.assert_allclose((sample[:, None] <= points).mean(axis=0), law.cdf(points), atol=0.012)
    quantiles = [law.ppf((np.arange(1000) + 0.5) / 1000) for law in (outside, inside)]
    assert gs.population_mmd2(**options) == pytest.approx(naive.mmd2(*quantiles, 1.0), abs=3e-3)


def test_a_change_of_shape_keeps_mean_and_variance():
    truth = gs.simulate_lattice((200, 200), radius=90, change="shape", effect=0.9)
    inside = truth.values[truth.mask]
    assert (inside.mean(), inside.var(), stats.kurtosis(inside)) == pytest.approx(
        (0, 1, -2 * 0.9**4), abs=0.04
    )


def test_simulated_correlation_and_one_seed_one_noise():
    calm, planted = (gs.simulate_lattice((150, 150), effect=e, correlation_range=2) for e in (0, 1))
    assert np.corrcoef(calm.values[:, 2:].ravel(), calm.values[:, :-2].ravel())[0, 1] == pytest.approx(
        np.exp(-1), abs=0.05
    )
    np.testing.assert_allclose(planted.values - calm.values, planted.mask, atol=1e-12)


def test_risk_falls_as_the_smallest_disk_grows():
    table = gs.simulate_risk([14], [1, 4, 7], effect=2.0, runs=15)
    assert table.min_size.tolist() == [5, 49]
    assert table.false_alarm[0] > 0.5
    assert table.risk[1] < 0.15
    np.testing.assert_allclose(table.risk, table.false_alarm + table.miss)
    assert table.bounds_empty.all()


def test_risk_is_that_of_the_papers_test_on_the_same_lattices():
    threshold, seed = gs.population_mmd2(effect=1.5) / 2, Seed.of(3)

    def alarms(radius, planted):
        options = {"effect": 1.5 * planted, "radius": radius, "center": (radius, radius)}
        draws = [
            gs.simulate_lattice((15, 15), **options, rng=seed.child(15, run, planted).generator())
            for run in range(20)
        ]
        test = partial(gs.max_mmd_test, min_size={2: 13, 3: 29}[radius], bandwidth=1.0, n_resamples=0)
        return np.mean([test(draw.values, threshold=threshold).detected for draw in draws])

    table = gs.simulate_risk([15], [2, 3], runs=20, rng=3)
    np.testing.assert_allclose(
        table[["false_alarm", "miss"]], [(alarms(r, 0), 1 - alarms(r, 1)) for r in (2, 3)]
    )


@pytest.mark.parametrize("options", [{"sides": [10**5]}, {"runs": 10**9}])
def test_a_simulation_past_the_limits_is_refused(options):
    with pytest.raises(gs.InputError, match="limits"):
        gs.simulate_risk(**options)
