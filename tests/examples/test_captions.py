"""Each grid example's verdict says what its caption says."""

import re

import numpy as np
import pytest

import gridscan_core as gs


@pytest.mark.parametrize(
    ("name", "shape", "side"), [("cell", "disk", "higher"), ("retina", "speck", "lower")]
)
def test_a_pictures_finding_is_where_its_caption_says(name, shape, side):
    row, col = map(int, re.search(r"row (\d+), column (\d+)", gs.EXAMPLES[name].about).groups())
    scan = gs.scan_lattice(gs.load_example(name), n_resamples=199)
    assert scan.best.center == pytest.approx((row, col), abs=1)
    assert f"a {shape} of {scan.best.size} cells around" in gs.verdict(scan).headline
    assert f"brightness is {side}" in gs.verdict(scan).details[0]


def test_snows_deaths_gather_at_the_pump():
    (region,) = gs.scan_lattice(snow := gs.load_example("snow"), n_resamples=199).regions
    assert np.hypot(snow.y.position(region.center[0]), snow.x.position(region.center[1])) < 75
