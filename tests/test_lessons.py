import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, stats

import gridscan_core as gs
from gridscan_core import lessons

SIMULATED = gs.simulate_lattice((24, 24), effect=0.2, radius=5)


def direct_means(grids, radius):
    reach = int(radius)
    disk = np.hypot(*np.mgrid[-reach : reach + 1, -reach : reach + 1]) <= radius
    return ndimage.correlate(grids, disk[None] / disk.sum())[:, reach:-reach, reach:-reach]


def test_a_lineup_holds_the_real_grid_once_among_its_shuffles():
    grids, real = lessons.lineup(SIMULATED, 6, 0)
    assert [np.array_equal(grid, SIMULATED.values) for grid in grids] == [k == real for k in range(6)]
    assert all(np.array_equal(np.sort(grid, None), np.sort(SIMULATED.values, None)) for grid in grids)
    assert {lessons.lineup(SIMULATED, 6, seed)[1] for seed in range(40)} == set(range(6))


def test_shuffles_agree_with_the_t_test_and_with_their_own_count():
    def gap(grid):
        return grid[SIMULATED.mask].mean() - grid[~SIMULATED.mask].mean()

    result, values, mask = lessons.shuffles(SIMULATED, 2_000, 0), SIMULATED.values, SIMULATED.mask
    assert_allclose([result.observed, result.null[-1]], [gap(values), gap(result.latest)])
    assert result.hits == np.sum(result.null >= result.observed)
    assert result.pvalue == (result.hits + 1) / 2_001
    textbook = stats.ttest_ind(values[mask], values[~mask], alternative="greater").pvalue
    assert result.pvalue == pytest.approx(textbook, abs=3 * np.sqrt(textbook / 2_000))


def test_more_shuffles_continue_the_same_ones():
    assert_allclose(lessons.shuffles(SIMULATED, 11, 0).null, lessons.shuffles(SIMULATED, 50, 0).null[:11])


@pytest.mark.parametrize("side", [17, 20])
@pytest.mark.parametrize("radius", lessons.RADII)
def test_disk_means_are_the_direct_sums(side, radius):
    grids = np.random.default_rng(0).normal(size=(2, side, side))
    assert_allclose(lessons.disk_means(grids, radius), direct_means(grids, radius), atol=1e-12)


def test_the_price_of_searching():
    result, line = lessons.searching(12, 3), stats.norm.isf(0.05) / np.sqrt(29)
    best = direct_means(np.random.default_rng(1).normal(size=(2_000, 12, 12)), 3).max(axis=(1, 2))
    assert result.places == 36
    assert result.naive_line == pytest.approx(line, rel=0.1)
    assert result.naive_alarms == pytest.approx(np.mean(best > result.naive_line), abs=0.05)
    means = direct_means(result.example[None], 3)[0]
    assert_array_equal(np.argwhere(means == means.max())[0] + 3, result.example_best)


@pytest.fixture(scope="module")
def ceilings():
    return lessons.noise_ceilings((24, 96))


@pytest.mark.parametrize(("radius", "cells"), [(1, 5), (3, 29)])
def test_fresh_noise_passes_a_ceiling_one_time_in_twenty(ceilings, radius, cells):
    best = direct_means(np.random.default_rng(1).normal(size=(1_500, 24, 24)), radius).max(axis=(1, 2))
    ceiling = ceilings.set_index(["side", "cells"]).ceiling[24, cells]
    assert np.mean(best > ceiling) == pytest.approx(0.05, abs=0.02)


def test_the_disk_grows_slowly_with_the_grid_and_fast_as_the_effect_fades(ceilings):
    faint, strong = (lessons.smallest_disks(ceilings, effect) for effect in (0.6, 1.2))
    assert 1.1 < strong[96] / strong[24] < 2
    assert_allclose(faint / strong, 4, rtol=0.2)


@pytest.mark.parametrize("effect", [0.1, 0.8, 4])
def test_the_smallest_disk_inverts_the_ceiling_even_beyond_the_simulated_sizes(effect):
    cells = np.array([5, 29, 197])
    ceilings = pd.DataFrame({"side": 24, "cells": cells, "ceiling": 4 / np.sqrt(cells)})
    assert lessons.smallest_disks(ceilings, effect)[24] == pytest.approx((4 / effect) ** 2)


def test_heavy_tails_fool_jjs_and_not_espm():
    rates = lessons.false_alarms_by_noise().set_index(["test", "noise"]).power
    low, high = np.array(stats.binom.interval(0.999, 200, 0.05)) / 200
    assert rates["ESPM"].between(low, high).all()
    assert low <= rates["JJS", "normal"] <= high
    assert min(rates["JJS", "mixture"], rates["JJS", "heavy"]) > stats.binom.isf(0.01, 200, 0.05) / 200
