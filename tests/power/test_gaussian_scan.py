from functools import partial

import numpy as np
import pytest

import gridscan_core as gs
from gridscan_core.simulate.lattices import patch_mask


@pytest.mark.parametrize("bands", [1, 3])
def test_statistic_is_the_likelihood_ratio_of_its_disk(bands):
    values = gs.simulate_lattice((20, 20), effect=4, radius=1.5, center=(6, 11), bands=bands).values
    result, cells = gs.gaussian_scan_test(1e6 + 3 * values, n_resamples=19), np.atleast_3d(values)
    mask = patch_mask((20, 20), result.center, result.radius)

    def log_scatter(*groups):
        residuals = np.concatenate([group - group.mean(axis=0) for group in groups])
        return np.linalg.slogdet(residuals.T @ residuals)[1]

    ratio = 200 * (log_scatter(cells.reshape(400, -1)) - log_scatter(cells[mask], cells[~mask]))
    assert (result.center, result.pvalue) == ((6, 11), 0.05)
    assert result.statistic == pytest.approx(ratio, rel=1e-4)


def test_it_holds_its_level_on_normal_cells_only():
    grid = [{"shape": (16, 16), "effect": 0, "correlation_range": reach} for reach in (0, 2)]
    test = partial(gs.gaussian_scan_test, n_resamples=9)
    independent, smooth = gs.power_study(gs.simulate_lattice, test, grid, runs=120, alpha=0.2)["power"]
    assert 0.1 <= independent <= 0.3
    assert smooth > 0.9
