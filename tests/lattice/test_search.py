"""The windows, the multiscale search and the refinement, against sums over masks."""

from itertools import product

import numpy as np
import pytest

from gridscan_core.inputs.cells import Cells
from gridscan_core.lattice.features import KERNEL, LEVEL, LOCAL, kernel_features, scan_features
from gridscan_core.lattice.kernels import Kernel
from gridscan_core.lattice.refine import Surface
from gridscan_core.lattice.search import Search, Sizes
from gridscan_core.lattice.windows import Disk, Rectangle
from tests.reference import lattice as naive


def prepared(shape, shift=0.0, missing=0.1):
    rng = np.random.default_rng(1)
    values = rng.normal(size=shape) + shift
    values[rng.random(shape[:2]) < missing] = np.nan
    cells = Cells.of(values)
    return cells, scan_features(cells, "gaussian", None)


def test_features_give_the_centred_kernel():
    points = np.random.default_rng(0).normal(size=(200, 1))
    features = kernel_features(points, Kernel("gaussian", 1.0), rank=60, tolerance=1e-10)
    centring = np.eye(200) - 1 / 200
    np.testing.assert_allclose(
        features @ features.T, centring @ naive.gram(points, points, 1) @ centring, atol=1e-8
    )


@pytest.mark.parametrize(
    ("window", "shape"),
    [
        (Disk(), (13, 19)),
        (Disk(3.0), (9, 21, 2)),
        (Disk(), (1, 300)),  # longer than a strip
        (Rectangle(), (7, 10)),
    ],
)
def test_search_finds_the_largest_statistic_of_each_template(window, shape):
    cells, features = prepared(shape)
    most = len(cells) // 2
    search = Search.of(cells.valid, window, Sizes(3, most), local=True)
    orders = np.array([np.random.default_rng(k).permutation(len(cells)) for k in (0, 1)], np.int32)
    peaks = search.peaks(features, orders)[1]  # the second reuses the first one's tables
    grid = cells.on_grid(features.values[orders[1]].astype(float))
    for template, found in zip(search.templates[:12], peaks, strict=False):
        expected = naive.search(
            grid, features.levels, cells.valid, template, window.surround(template), 3, most
        )
        np.testing.assert_allclose(found**2, expected, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("center", [(0, 0), (20, 31), (49, 59)])
def test_search_says_where_across_tiles(center):
    cells, features = prepared((50, 60), 9 * naive.disk((50, 60), center, 3.1), missing=0)
    peaks, windows = Search.of(cells.valid, Disk(), Sizes(4, 1000)).observe(features)
    assert windows[peaks[:, LEVEL].argmax(), LEVEL].tolist() == [*center, 3.1]


def test_some_template_overlaps_any_disk_well():
    ladder, rng = Disk().ladder(40, 40), np.random.default_rng(0)
    masks = {t: np.array(list(naive.template_masks(t, (40, 40)))) for t in ladder if 3 < t.window[2] < 16}
    for radius in np.linspace(3, 13, 11):
        disk = naive.disk((40, 40), rng.integers(13, 27, 2), radius)
        shared = [
            (m[:, disk].sum(axis=1) / np.sqrt(m.sum(axis=(1, 2)) * disk.sum())).max() for m in masks.values()
        ]
        assert max(shared) > 0.8


@pytest.mark.parametrize("channel", [LEVEL, KERNEL, LOCAL])
def test_surface_is_the_statistic_of_the_clipped_window(channel):
    cells, features = prepared((15, 18, 2))
    grid, valid = cells.on_grid(features.of(channel).astype(float)), cells.valid
    cases = [
        (
            Disk(2.0),
            (1, 16, 4.2),
            naive.disk((15, 18), (1, 16), 4.2, 2),
            naive.disk((15, 18), (1, 16), 7.3, 2),
        ),
        (Rectangle(), (9, 2, 17, 6), naive.box((15, 18), 9, 2, 17, 6), naive.box((15, 18), 6, 0, 20, 8)),
    ]
    for shape, window, mask, wider in cases:
        statistics, counts = Surface(cells, features, channel, shape)(
            np.array([window], float), Sizes(2, 200)
        )
        expected = naive.statistic(grid, mask & valid, wider & valid if channel == LOCAL else valid)
        assert (statistics[0], counts[0]) == pytest.approx((expected, (mask & valid).sum()), rel=1e-4)


def test_climb_reaches_the_best_of_all_disks():
    cells, features = prepared((16, 16), 2 * naive.disk((16, 16), (9, 6), 3.7))
    grid = cells.on_grid(features.of(LEVEL).astype(float))
    best = max(
        naive.statistic(grid, naive.disk((16, 16), center, np.sqrt(squared)) & cells.valid, cells.valid)
        for center, squared in product(np.ndindex(16, 16), range(5, 26))
    )
    climbed = Surface(cells, features, LEVEL, Disk()).climb(np.array([7, 8, 2.3]), Sizes(4, 100))
    assert climbed[1] == pytest.approx(best, rel=1e-4)


def test_sizes_include_both_ends():
    assert (Sizes(4, 6).scale(np.arange(3, 8), 100) > 0).tolist() == [False, True, True, True, False]
