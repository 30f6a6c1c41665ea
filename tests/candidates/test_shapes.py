"""What every shape must do, so that a new one is tested as soon as it is registered."""

import numpy as np
import pytest

from gridscan_core.candidates.fitting import closest
from gridscan_core.candidates.outlines import best_cut, edge_price, traced
from gridscan_core.candidates.shapes import SHAPES, Window
from gridscan_core.scores.windows import Scope, WindowNet
from tests.reference import lattice as naive

LIMITS = (60, 60)
ALL = np.ones(LIMITS, bool)
each_shape = pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)


@each_shape
def test_no_window_passes_its_reach(shape):
    for size in shape.sizes(30, 30, alone=False):
        window = Window(shape, 100, 100, size, 2.0)
        assert np.array_equal(window.mask((200, 200)), window.covers(*np.indices((200, 200))))


@each_shape
def test_the_net_holds_half_of_any_windows_signal(shape):
    windows, rng = WindowNet.of(ALL, Scope(tuple(SHAPES.values()), 2, 1800)), np.random.default_rng(0)
    for radius in (7, 10, 14, 19):
        mask = Window(shape, *rng.integers(22, 38, 2), shape.typical(radius)).mask(LIMITS)
        signal = (mask - mask.mean()).astype(np.float32)
        assert windows.peaks(signal[None]).roots.max() > 0.5 * np.linalg.norm(signal)


@each_shape
def test_a_climb_recovers_a_window_from_its_cells(shape):
    mask = Window(shape, 27, 31, shape.typical(15)).mask(LIMITS)
    window, overlap = closest(shape, mask, ALL, 1.0)
    assert overlap == pytest.approx(naive.overlap(window.mask(LIMITS), mask))
    assert overlap > 0.9


@pytest.mark.parametrize("seed", range(4))
def test_the_cut_is_the_best_of_all_sets(seed):
    ratios = np.random.default_rng(seed).normal(0, 1.5, (3, 4)).round(1)
    cut = best_cut(ratios, np.ones((3, 4), bool), np.zeros((3, 4), bool))
    assert ratios[cut].sum() - edge_price(cut) == pytest.approx(naive.best_set(ratios, edge_price))


def test_a_traced_line_encloses_just_the_cells():
    mask = np.random.default_rng(0).random((9, 11)) < 0.6
    rows, cols = traced(mask).T
    assert abs(np.nansum(rows[:-1] * cols[1:] - rows[1:] * cols[:-1])) / 2 == mask.sum()
