"""What the scan and the probe conclude."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

import gridscan_core as gs
from gridscan_core.inputs.cells import Cells
from gridscan_core.lattice.findings import Findings
from gridscan_core.lattice.scanner import Candidate, Scanner, Settings
from gridscan_core.lattice.search import Sizes
from gridscan_core.lattice.windows import Disk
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
    pvalues = [scan(noise(k, (10, 12)), n_resamples=39, max_regions=1, rng=k).pvalue for k in range(100)]
    assert 0.42 < np.mean(pvalues) < 0.6
    assert np.mean(np.array(pvalues) <= 0.1) < 0.19


@pytest.mark.parametrize("bands", [1, 3])
def test_correlated_cells_raise_few_false_alarms(bands):
    lattices = [noise(k, (28, 28, bands), (1.2, 1.2, 0)) for k in range(16 // bands)]
    scans = [scan(values, n_resamples=39, max_regions=1) for values in lattices]
    assert all(s.pvalue_independent == 1 / 40 for s in scans)
    assert np.mean([s.pvalue <= 0.05 for s in scans]) <= 0.2
    assert np.mean([s.pvalue for s in scans]) > 0.3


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
        assert overlap(best.mask, SPOT) > 0.85
        assert best.differences[0].variables == ("value", "marsh")


@pytest.mark.parametrize("blur", [0, 1, 2])
def test_a_large_change_does_not_hide_itself(blur):
    results = [scan(noise(0, blur=blur) + size * SPOT, max_regions=1) for size in (4, 30, 1e9)]
    assert 0.05 >= results[0].pvalue >= results[1].pvalue >= results[2].pvalue
    assert all(r.decisive and r.more_regions and overlap(r.best.mask, SPOT) > 0.9 for r in results)


@pytest.mark.parametrize("blur", [0, 0.8])
def test_close_spots_are_a_region_each(blur):
    spots = [disk((48, 48), center, 5) for center in ((10, 10), (12, 24), (24, 15), (38, 36))]
    regions = scan(noise(2, (48, 48), blur) + np.tensordot([4, 4, 4, -4], spots, 1)).regions
    assert len(regions) == 4
    assert all(max(overlap(region.mask, spot) for region in regions) > 0.8 for spot in spots)
    assert np.sum([region.mask for region in regions], axis=0).max() == 1
    assert [r.pvalue for r in regions] == sorted(r.pvalue for r in regions)


def test_no_region_is_surer_than_the_one_that_had_to_be_found_first():
    cells, settings = Cells.of(noise()), Settings(Disk(), Sizes(4, 800), ("gaussian", None), 0.05)
    findings, scanner = Findings(cells, 1, settings), Scanner(cells, settings, None)
    first = Candidate(np.array([8.0, 8, 4]), track=0, view=0, channel=0, sizes=settings.sizes, pvalue=0.04)
    findings.add(scanner, first)
    findings.add(scanner, replace(first, window=np.array([30.0, 30, 4]), pvalue=0.01))
    assert [region.pvalue for region in findings.regions] == [0.04, 0.04]


def test_the_corners_of_a_square_are_its_fringe():
    square = box((60, 60), 12, 15, 44, 47)
    (region,) = scan(noise(0, (60, 60)) + 5 * square, alpha=0.01).regions
    assert region.fringe.any()
    assert overlap(region.mask | region.fringe, square) > overlap(region.mask, square)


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


def test_smooth_terrain_cannot_be_decided():
    for result in map(scan, map(terrain, range(3))):
        assert not result.decisive
        assert result.best.size >= 4
        assert result.effective_cells < 25


def test_a_sharp_spot_on_smooth_terrain_can():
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


def test_only_smooth_pictures_are_thinned_and_regions_use_every_cell():
    shape, spot = (300, 300), disk((300, 300), (101, 177), 31)
    result = scan(noise(0, shape, 4) + 6 * spot, n_resamples=19, max_regions=1)
    assert (result.step, result.best.center) == (2, (101, 177))
    assert overlap(result.best.mask, spot) > 0.99
    np.testing.assert_array_equal(np.sort(result.lookalike(), None), np.sort(result.cells.values, None))
    assert scan(1.0 * spot, n_resamples=19, max_regions=1).step == 1


def test_shuffles_are_skipped_only_where_none_could_come_near():
    def bound(values):
        return Scanner(
            Cells.of(values), Settings(Disk(), Sizes(4, 800), ("gaussian", None), 0.05), None
        ).shuffled_bound()

    assert bound(noise() + 3 * SPOT) < 1e-9
    assert all(bound(values) > 1 for values in (noise(), noise(1) + 0.4 * SPOT, 1.0 * (noise(2) > 2.5)))


def test_cell_example():
    result = scan(gs.load_example("cell"), n_resamples=39, max_regions=1)
    assert (*result.best.center, result.best.radius) == pytest.approx((374, 428, 61), abs=6)
    assert result.best.differences[0].value > result.best.differences[0].reference


def test_snow_example():
    (region,) = scan(snow := gs.load_example("snow")).regions
    assert np.hypot(snow.y.position(region.center[0]), snow.x.position(region.center[1])) < 75


@pytest.mark.parametrize("seed", range(30))
def test_awkward_lattices_give_whole_answers(seed):
    rng = np.random.default_rng(seed)
    shape = (*rng.permutation([rng.choice([1, 2, 5, 17]), rng.choice([24, 40])]), rng.choice([1, 1, 2]))
    values = noise(seed, shape, (*[rng.choice([0, 1, 6])] * 2, 0))
    values[: rng.integers(1, 9), : rng.integers(9)] += rng.choice([0, 5, 1e12])
    values = [values, np.rint(values), 1.0 * (values > np.quantile(values, 0.9))][seed % 3]
    values[(rng.random(shape[:2]) < rng.choice([0, 0.25])) & (values < values.max()).all(axis=2)] = np.nan
    result = pickle.loads(pickle.dumps(scan(values, n_resamples=19, shape=["disk", "rectangle"][seed % 2])))
    assert bool(result.regions) == (result.pvalue <= 0.05)
    for region in (result.best, *result.regions):
        assert 4 <= region.size == region.mask.sum() <= len(result.cells) / 2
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
