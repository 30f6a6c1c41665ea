"""MMD², its map, the witness function and the paper's test, against their definitions."""

import numpy as np
import pytest

import gridscan_core as gs
from gridscan_core.scores import kernels
from gridscan_core.scores.kernels import Kernel, median_distance, mmd2
from tests.reference import lattice as naive


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


@pytest.mark.parametrize("kernel", ["gaussian", "laplacian"])
@pytest.mark.parametrize("bands", [1, 3])
@pytest.mark.parametrize("digits", [0, 9], ids=["tied", "distinct"])
def test_mmd2_is_equation_4(kernel, bands, digits):
    x, y = noise(40, bands).round(digits), (noise(70, bands, seed=1) + 0.5).round(digits)
    assert mmd2(x, y, Kernel(kernel, 1.3)) == pytest.approx(naive.mmd2(x, y, 1.3, kernel), abs=1e-12)


def test_mmd2_of_two_equal_samples_is_negative():
    assert mmd2(noise(10, 1), noise(10, 1), Kernel("gaussian", 1.0)) < -0.01


@pytest.mark.parametrize("count", [260, 1500])
def test_mmd2_of_thinned_samples_is_close(monkeypatch, count):
    monkeypatch.setattr(kernels, "MOST_EXACT", 200)
    x, y = noise(count, 1) + 0.5, noise(count, 1, seed=1)
    assert mmd2(x, y, Kernel("gaussian", 1.0)) == pytest.approx(naive.mmd2(x, y, 1.0), abs=1e-3)


def test_the_bandwidth_survives_ties():
    assert median_distance(np.r_[np.zeros(95), np.full(5, 3.0)][:, None]) == 3


@pytest.mark.parametrize(
    ("shape", "kernel", "clip", "aspect"),
    [
        ((9, 12), "gaussian", False, 1),
        ((9, 12), "laplacian", True, 1),
        ((11, 8, 2), "gaussian", True, 1),
        ((8, 13), "gaussian", True, 2.5),
    ],
)
def test_map_is_equation_4_at_every_centre(shape, kernel, clip, aspect):
    values = noise(*shape)
    values[2, 3] = values[5, 4:6] = np.nan
    lattice = gs.Lattice(values, ("a", "b")[: np.atleast_3d(values).shape[2]], aspect=aspect)
    scores = gs.mmd_map(lattice, radius=2.5, kernel=kernel, bandwidth=0.8, clip=clip)
    for center in np.ndindex(shape[:2]):
        mask = naive.disk(shape, center, 2.5, aspect)
        expected = naive.mmd2_of(values, mask, 0.8, kernel) if clip or mask.sum() == 21 else np.nan
        assert scores[center] == pytest.approx(expected, abs=1e-7, nan_ok=True)


@pytest.mark.parametrize(("least", "most", "holes"), [(5, 49, 0), (13, 13, 0), (14, 200, 0), (12, 28, 9)])
def test_papers_test_is_the_exhaustive_maximum(least, most, holes):
    values = noise(11, 13, seed=least)
    values.flat[: 14 * holes : 14] = np.nan
    statistic, center, radius = naive.largest_mmd2(values, least, most, 1.0)
    result = gs.max_mmd_test(values, min_size=least, max_size=most, bandwidth=1.0, n_resamples=19)
    assert (result.statistic, result.best.mmd2) == pytest.approx((statistic, statistic), abs=1e-7)
    assert np.array_equal(result.best.mask, naive.disk(values.shape, center, radius) & ~np.isnan(values))


def test_thresholds():
    values = gs.simulate_lattice((20, 20), effect=3, radius=4).values

    def run(threshold, **options):
        return gs.max_mmd_test(values, threshold=threshold, n_resamples=0, **options)

    statistic = run(0).statistic
    assert (run(statistic).detected, run(statistic + 1e-9).detected) == (True, False)
    assert run("corollary1", mmd2=0.4, delta=0.25).threshold == pytest.approx(0.3)
    assert run("corollary1", mmd2=0.4, delta=0).threshold == pytest.approx(0.4)
    assert run("corollary2").threshold == pytest.approx(1 / np.log(20))
    for options in ({}, {"mmd2": 0.4, "delta": 1}):
        with pytest.raises(gs.InputError):
            run("corollary1", **options)


def test_permutation_threshold_is_the_upper_tail():
    values = gs.simulate_lattice((20, 20), effect=3, radius=4).values
    result = gs.max_mmd_test(values, n_resamples=99)
    assert (result.detected, result.pvalue) == (True, 0.01)
    assert (result.null_distribution >= result.threshold).sum() == 5


def test_the_statistic_meets_the_threshold_as_the_pvalue_says_where_features_are_cut():
    test = gs.max_mmd_test(noise(14, 14, 5), kernel="laplacian", dependence="none", n_resamples=199)
    assert test.pvalue == (1 + (test.null_distribution >= test.statistic).sum()) / 200


def test_papers_test_allows_for_correlation():
    values = gs.simulate_lattice((24, 24), effect=0, correlation_range=2).values
    result = gs.max_mmd_test(values, n_resamples=99)
    assert result.pvalue_independent == 0.01
    assert result.pvalue > 0.05


def test_witness_is_the_difference_of_mean_kernels():
    x, y = noise(30).round(1) + 1, noise(50, seed=1)
    grid, heights = gs.witness(np.r_[x, np.nan], y, bandwidth=0.7)
    expected = naive.gram(grid, x, 0.7).mean(axis=1) - naive.gram(grid, y, 0.7).mean(axis=1)
    np.testing.assert_allclose(heights, expected, atol=1e-12)
    assert grid[0] < y.min() < x.max() < grid[-1]


@pytest.mark.parametrize(
    "call",
    [
        lambda: gs.witness([], [1, 2]),
        lambda: gs.witness(noise(5, 2), noise(5, 2)),
        lambda: gs.mmd_map(noise(9, 9), radius=20),
        lambda: gs.mmd_map(noise(9, 9), radius=2, bandwidth=0),
        lambda: gs.max_mmd_test(noise(9, 9), min_size=60),
        lambda: gs.max_mmd_test(noise(9, 9), n_resamples=0),
    ],
)
def test_bad_input(call):
    with pytest.raises(gs.InputError):
        call()
