"""What the scan and the probe conclude."""

import pickle

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

import gridscan_core as gs
from gridscan_core.candidates.shapes import SHAPES
from tests.reference.lattice import box, disk, mmd2_of, overlap

SHAPE = (40, 40)
SPOT = disk(SHAPE, (14, 25), 7)


def noise(seed=0, shape=SHAPE, blur=0.0):
    values = gaussian_filter(np.random.default_rng(seed).normal(size=shape), blur, mode="wrap")
    return values / values.std()


def scan(values, **options):
    return gs.scan_lattice(values, **{"n_resamples": 99, **options})


def terrain(seed, side=48):
    return gs.simulate_lattice((side, side), effect=0, correlation_range=side, rng=seed).values + 3 * noise(
        seed, (side, side), side / 5
    )


def test_pvalues_of_independent_cells_are_uniform():
    pvalues = [scan(noise(k, (10, 12)), n_resamples=39, max_regions=1, rng=k).pvalue for k in range(60)]
    assert 0.42 < np.mean(pvalues) < 0.6
    assert np.mean(np.array(pvalues) <= 0.1) < 0.19


@pytest.mark.parametrize("bands", [1, 3])
def test_correlated_cells_raise_few_false_alarms(bands):
    lattices = [noise(k, (28, 28, bands), (1.2, 1.2, 0)) for k in range(16 // bands)]
    scans = [scan(values, n_resamples=39, max_regions=1) for values in lattices]
    assert all(s.pvalue_independent == 1 / 40 for s in scans)
    assert np.mean([s.pvalue <= 0.05 for s in scans]) <= 0.2
    assert np.mean([s.pvalue for s in scans]) > 0.3


def test_the_hills_of_a_very_smooth_grid_are_no_findings():
    hills = [noise(k, blur=5) for k in range(10)]
    assert sum(scan(values, n_resamples=39, max_regions=1).pvalue <= 0.05 for values in hills) <= 2
    assert overlap(scan(hills[0] + SPOT, max_regions=1).regions[0].mask, SPOT) > 0.8


@pytest.mark.parametrize(
    ("inside", "aspect", "sign"),
    [
        (lambda v: v + 1.5, "level", 1),
        (lambda v: v - 1.5, "level", -1),
        (lambda v: 3 * v, "spread", 1),
        (lambda v: v / 4, "spread", -1),
    ],
)
def test_a_change_is_found_and_described(inside, aspect, sign):
    values = np.where(SPOT, inside(noise()), noise())
    (region,) = scan(values, bandwidth=1.0).regions
    (difference,) = region.differences
    assert overlap(region.mask, SPOT) > 0.85
    assert (difference.aspect, np.sign(difference.value - difference.reference)) == (aspect, sign)
    assert region.mmd2 == pytest.approx(mmd2_of(values, region.mask, 1.0))


def test_a_change_of_shape_alone_is_found():
    truth = gs.simulate_lattice(SHAPE, change="shape", effect=0.97, radius=9)
    assert overlap(scan(truth.values).regions[0].mask, truth.mask) > 0.85


@pytest.mark.parametrize("blur", [0, 1])
def test_the_band_that_changed_is_named(blur):
    values = noise(0, (*SHAPE, 3), (blur, blur, 0))
    values[SPOT, 1] += 3
    best = scan(gs.Lattice(values, ("red", "green", "blue"))).regions[0]
    assert overlap(best.mask, SPOT) > 0.85
    assert best.differences[0].variables == ("green",)


def test_the_class_that_gathers_is_named_whatever_its_code():
    codes = np.where(SPOT & (noise(1) > -0.5), 2, np.random.default_rng(0).integers(4, size=SHAPE))
    for renamed in (np.array([0, 1, 2, 3]), np.array([7, 1, 0, 4])):
        names = dict(zip(renamed.tolist(), ["wood", "grass", "marsh", "rock"], strict=True))
        best = scan(gs.Lattice(1.0 * renamed[codes], classes={"value": names})).regions[0]
        assert overlap(best.mask, SPOT) > 0.8
        assert best.differences[0].variables == ("value", "marsh")


@pytest.mark.parametrize("blur", [0, 1, 2])
def test_a_large_change_does_not_hide_itself(blur):
    results = [scan(noise(0, blur=blur) + size * SPOT, max_regions=1) for size in (4, 30, 1e9)]
    assert 0.05 >= results[0].pvalue >= results[1].pvalue >= results[2].pvalue
    assert all(r.decisive and r.more_regions and overlap(r.best.mask, SPOT) > 0.9 for r in results)


@pytest.mark.parametrize(("blur", "shape"), [(0, "any"), (0.8, "disk")])
def test_close_spots_are_a_region_each(blur, shape):
    spots = [disk((48, 48), center, 5) for center in ((10, 10), (12, 24), (24, 15), (38, 36))]
    regions = scan(noise(2, (48, 48), blur) + np.tensordot([4, 4, 4, -4], spots, 1), shape=shape).regions
    assert len(regions) == 4
    assert all(max(overlap(region.mask, spot) for region in regions) > 0.8 for spot in spots)
    assert np.sum([region.mask for region in regions], axis=0).max() == 1
    assert [r.pvalue for r in regions] == sorted(r.pvalue for r in regions)


def test_a_scan_for_disks_gives_disks_and_leaves_a_squares_corners_as_fringe():
    square = box((60, 60), 12, 15, 44, 47)
    values = noise(0, (60, 60)) + 5 * square
    (region,) = scan(values, alpha=0.01, shape="disk").regions
    assert np.array_equal(region.mask, disk((60, 60), region.center, region.radius))
    assert overlap(region.mask | region.fringe, square) > overlap(region.mask, square)
    assert overlap(scan(values).best.mask, square) > 0.99


@pytest.mark.parametrize("blur", [0, 1])
@pytest.mark.parametrize("patch", SHAPES)
def test_each_shape_is_found_outlined_and_named(patch, blur):
    mask = gs.simulate_lattice(SHAPE, patch=patch, radius=12, center=(19, 21)).mask
    region = scan(noise(4, blur=blur) + 4 * mask).regions[0]
    assert region.shape == patch
    assert overlap(region.mask, mask) > 0.85
    assert (disk(SHAPE, region.center, region.radius) & mask).any()


def test_a_speck_and_an_irregular_patch_get_their_own_outlines():
    speck, cross = disk(SHAPE, (33, 6), 1), box(SHAPE, 3, 20, 29, 24) | box(SHAPE, 14, 9, 18, 35)
    regions = scan(noise(5, blur=1) + 6 * speck - 6 * cross).regions
    assert [region.shape for region in regions] == ["irregular patch", "speck"]
    assert overlap(regions[0].mask, cross) > 0.95
    assert np.array_equal(regions[1].mask, speck)


def test_a_ragged_speck_far_beyond_all_else_is_no_heavy_tail():
    for seed in range(3):
        values = noise(seed, (40, 8), 1)
        values[10:14, 7] += [6, 11, 10, 5]
        assert scan(values).regions[0].mask[11:13, 7].all()


ROWS, COLS = np.indices(SHAPE)
PATTERNS = {
    "gradient": (ROWS + 2 * COLS) / 15,
    "vignette": -((ROWS - 20) ** 2 + (COLS - 20) ** 2) / 120,
    "rows": noise(7, (40, 1)) + 0 * COLS,
    "columns": noise(8, (1, 40)) + 0 * ROWS,
    "weave": 2 * noise(9, (3, 4))[ROWS % 3, COLS % 4],
}


@pytest.mark.parametrize("name", PATTERNS)
def test_a_pattern_is_named_and_allowed_for(name):
    values = noise(1) + PATTERNS[name]
    calm, spotted = scan(values), scan(values + 2 * SPOT)
    assert (calm.patterns, calm.regions, spotted.patterns) == ((name,), (), (name,))
    assert overlap(spotted.regions[0].mask, SPOT) > 0.85
    assert np.std(spotted.background - PATTERNS[name]) < 0.3
    np.testing.assert_allclose(spotted.background + spotted.remainder, values + 2 * SPOT)


def test_a_plates_bad_row_is_named_and_a_dead_well_is_not():
    values = 100 + 5 * noise(3, (16, 24)) + 4 * noise(4, (1, 24))
    values[2] -= 6
    values[9, 9] = 0
    result = scan(gs.Lattice(values, y=gs.Axis("row", labels=tuple("ABCDEFGHIJKLMNOP"))))
    assert "rows" in result.patterns
    assert "Row C reads low" in gs.verdict(result).headline
    assert "J" not in gs.verdict(result).headline


@pytest.mark.parametrize("seed", [6, 7])
def test_a_row_is_named_when_a_finding_is_its_worst_part(seed):
    values = noise(seed, (16, 24))
    values[0] -= 1.7
    values[0, :5] -= 7
    result = scan(values)
    assert result.regions[0].mask[0, :5].all()
    assert gs.verdict(result).headline.endswith(" Row 0 reads low.")


def test_a_constant_border_is_background_and_sparse_zeros_are_not():
    inside = disk(SHAPE, (20, 20), 19)
    result = scan(np.where(inside, 100 + 10 * noise() + 20 * SPOT, 0))
    assert np.array_equal(result.border, ~inside)
    assert overlap(result.regions[0].mask, SPOT) > 0.85
    assert not scan(np.random.default_rng(0).poisson(0.1, SHAPE)).border.any()


def test_every_one_of_many_classes_counts():
    codes = np.random.default_rng(0).integers(70, size=SHAPE)
    codes[speck := disk(SHAPE, (20, 20), 2)] = 70
    lattice = gs.Lattice(1.0 * codes, classes={"value": {code: f"c{code}" for code in range(71)}})
    region = scan(lattice, n_resamples=19, max_regions=1).regions[0]
    assert overlap(region.mask, speck) > 0.7
    assert region.differences[0].variables == ("value", "c70")


def test_known_causes_and_a_baseline_are_allowed_for():
    variety = np.random.default_rng(0).integers(6, size=(10, 10))[ROWS // 4, COLS // 4]
    crop = 8 * noise(1, (1, 6))[0, variety] + noise(2) + 1.5 * SPOT
    ground = 6 * noise(3, blur=1) + 30 * box(SHAPE, 25, 2, 35, 12)
    for result in (
        scan(crop, adjust_for={"variety": variety.astype(str)}),
        scan(gs.Lattice(np.dstack([ground + noise(2) + 1.5 * SPOT, ground]), ("a", "b")), adjust_for="b"),
        scan(ground + noise(2) + 2.5 * SPOT, baseline=ground + noise(4)),
    ):
        (region,) = result.regions
        assert overlap(region.mask, SPOT) > 0.8
        assert "allowed for" in str(gs.verdict(result))


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"baseline": np.eye(30)}, "30 × 30"),
        ({"adjust_for": "soil"}, "soil"),
        ({"adjust_for": {"pH": [1]}}, "pH"),
    ],
)
def test_a_cause_that_does_not_fit_is_named(options, named):
    with pytest.raises(gs.InputError, match=named):
        scan(noise(), **options)


def test_rectangles_and_intervals_are_exact():
    for shape, edges in (SHAPE, (5, 31, 27, 40)), ((1, 300), (0, 101, 1, 140)):
        (region,) = scan(noise(1, shape) + 8 * box(shape, *edges), shape="rectangle").regions
        assert np.array_equal(region.mask, box(shape, *edges))


def test_disks_are_round_on_the_ground_and_clipped():
    spot, values = disk(SHAPE, (1, 30), 8, aspect=3), noise()
    values[3:5] = np.nan
    best = scan(gs.Lattice(values + 8 * spot, aspect=3)).best
    assert np.array_equal(best.mask, spot & ~np.isnan(values))


def test_sizes_are_kept_to():
    values = noise() + 3 * SPOT
    assert all(r.size <= 60 for r in scan(values, max_size=60).regions)
    assert scan(values, min_size=300).best.size >= 300


def test_smooth_terrain_is_no_anomaly():
    results = [scan(terrain(seed)) for seed in range(6)]
    assert sum(bool(result.regions) for result in results) <= 1
    assert all(result.decisive and result.pvalue_independent == 0.01 for result in results)


def test_a_sharp_spot_on_smooth_terrain_is():
    spot = disk((48, 48), (30, 20), 4)
    result = scan(terrain(0) + 12 * spot)
    assert (result.decisive, result.pvalue) == (True, 0.01)
    assert overlap(result.best.mask, spot) > 0.8


def test_certainty_is_honest():
    maps = np.array(
        [scan(noise(k) + 0.8 * SPOT, n_resamples=19, max_regions=1).best.certainty for k in range(25)]
    )
    truth = np.broadcast_to(SPOT, maps.shape)
    assert truth[maps > 0.9].mean() > 0.95
    assert truth[maps < 0.1].mean() < 0.02
    assert 0.35 < truth[(maps > 0.2) & (maps < 0.8)].mean() < 0.7


def test_a_surrogate_has_the_same_values_and_is_as_smooth():
    values = noise(0, blur=1)
    result = scan(values)
    drawn, shuffled = result.surrogate(), result.surrogate(independent=True)
    np.testing.assert_array_equal(np.sort(drawn, None), np.sort(values, None))
    assert np.std(np.diff(drawn)) == pytest.approx(np.std(np.diff(values)), rel=0.2)
    assert np.std(np.diff(shuffled)) > 1.3


@pytest.mark.parametrize("seed", range(30))
def test_awkward_lattices_give_whole_answers(seed):
    rng = np.random.default_rng(seed)
    shape = (*rng.permutation([rng.choice([1, 2, 5, 17]), rng.choice([24, 40])]), rng.choice([1, 1, 2]))
    values = noise(seed, shape, (*[rng.choice([0, 1, 6])] * 2, 0))
    values[: rng.integers(1, 9), : rng.integers(9)] += rng.choice([0, 5, 1e12])
    values = [values, np.rint(values), 1.0 * (values > np.quantile(values, 0.9))][seed % 3]
    values[(rng.random(shape[:2]) < rng.choice([0, 0.25])) & (values < values.max()).all(axis=2)] = np.nan
    result = pickle.loads(
        pickle.dumps(scan(values, n_resamples=19, shape=["any", "disk", "any", "rectangle"][seed % 4]))
    )
    assert bool(result.regions) == (result.pvalue <= 0.05)
    for region in (result.best, *result.regions):
        assert 2 <= region.size == region.mask.sum() <= len(result.cells) / 2
        assert np.isfinite([region.mmd2, *(d.z for d in region.differences)]).all()
        assert np.array_equal(np.isnan(region.certainty), ~region.among.valid)


def test_probe_pays_for_no_search():
    values = noise(3) + 0.3 * SPOT
    probe = gs.probe_disk(values, (14, 25), 7, n_resamples=199)
    assert np.array_equal(probe.region.mask, SPOT)
    assert probe.region.pvalue == probe.pvalue <= 0.01 < scan(values).pvalue


@pytest.mark.parametrize("blur", [0, 1])
def test_probe_pvalues_are_uniform(blur):
    pvalues = [
        gs.probe_disk(noise(k, (20, 20), blur), (3, 8), 5, n_resamples=39, rng=k).pvalue for k in range(40)
    ]
    assert 0.38 < np.mean(pvalues) < 0.66


@pytest.mark.parametrize(
    "call",
    [
        lambda: gs.probe_disk(noise(), (40, 0), 3),
        lambda: gs.probe_disk(noise(), (5, 5), 0.5),
        lambda: gs.probe_disk(noise(), (20, 20), 60),
        lambda: scan(noise(), shape="oval"),
        lambda: scan(noise(), min_size=1500),
        lambda: scan(noise(), n_resamples=10),
        lambda: scan(np.ones(SHAPE)),
    ],
)
def test_bad_input(call):
    with pytest.raises(gs.InputError):
        call()
