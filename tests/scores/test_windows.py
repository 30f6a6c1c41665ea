"""The search over a net of windows, and its features, against sums over masks."""

import numpy as np
import pytest

from gridscan_core.candidates.shapes import DISK, SHAPES
from gridscan_core.scores.features import kernel_features
from gridscan_core.scores.kernels import Kernel
from gridscan_core.scores.windows import Scope, WindowNet
from tests.reference import lattice as naive


def test_features_give_the_centred_kernel():
    points = np.random.default_rng(0).normal(size=(200, 1))
    features = kernel_features(points, Kernel("gaussian", 1.0), rank=60, tolerance=1e-10)
    centring = np.eye(200) - 1 / 200
    expected = centring @ naive.gram(points, points, 1) @ centring
    np.testing.assert_allclose(features @ features.T, expected, atol=1e-8)


@pytest.mark.parametrize(("shape", "aspect"), [((13, 19), 1.0), ((9, 14), 3.0), ((1, 90), 1.0)])
def test_the_search_finds_the_largest_statistic_of_each_template(shape, aspect):
    rng = np.random.default_rng(1)
    valid, features = rng.random(shape) > 0.1, rng.normal(size=(2, *shape))
    features = (features - features[:, valid].mean(axis=1)[:, None, None]) * valid
    most = valid.sum() // 2
    windows = WindowNet.of(valid, Scope(tuple(SHAPES.values()), 3, most, aspect))
    roots = windows.peaks(features.astype(np.float32)).roots
    expected = [
        naive.search(np.moveaxis(features, 0, 2), valid, each, 3, most) for each in windows.templates[::3]
    ]
    np.testing.assert_allclose(roots[::3] ** 2, expected, rtol=1e-3, atol=1e-4)
    np.testing.assert_allclose(windows.roots(windows.sums(features.astype(np.float32))), roots)


@pytest.mark.parametrize("center", [(0, 0), (20, 31), (49, 59)])
def test_the_search_says_where_across_tiles(center):
    spot = naive.disk((50, 60), center, 2.3)
    windows = WindowNet.of(np.ones((50, 60), bool), Scope((DISK,), 2, 1000))
    peaks = windows.peaks((spot - spot.mean())[None].astype(np.float32))
    assert np.array_equal(windows.window(peaks, int(peaks.roots.argmax())).mask((50, 60)), spot)


def test_sizes_include_both_ends():
    assert (Scope((DISK,), 4, 6).scale(np.arange(3, 8), 100) > 0).tolist() == [False, True, True, True, False]


@pytest.mark.parametrize("values", ["normal", "sparse", "a plateau", "zeros"])
def test_a_large_lattice_in_whole_numbers_gives_the_same_peaks(values):
    rng, shape = np.random.default_rng(2), (110, 130)
    valid, noise = rng.random(shape) > 0.05, rng.normal(size=(2, *shape))
    plateau = noise + 1000 * (np.arange(130) > 50)
    features = {"normal": noise, "sparse": noise > 3.2, "a plateau": plateau, "zeros": 0 * noise}[values]
    grids = ((features - features.mean()) * valid).astype(np.float32)
    windows = WindowNet.of(valid, Scope(tuple(SHAPES.values()), 2, 7000), blur=0.25)
    np.testing.assert_allclose(windows.roots(windows.sums(grids)), windows.peaks(grids).roots, rtol=0.01)
