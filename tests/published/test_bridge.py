import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import norm

import gridscan_core as gs


@pytest.mark.parametrize("height", [0.2, 1.0, 1.7])
def test_the_bridge_by_conditioning_on_its_midpoint(height):
    # The midpoint x is N(0, 1/4), and a bridge from 0 to x in time 1/2 passes h with chance exp(-4h(h - x)).
    below = quad(lambda x: norm.pdf(x, scale=0.5) * np.exp(-4 * height * (height - x)), -10, height)[0]
    assert gs.bridge_pvalue(height) == pytest.approx(below + norm.sf(height, scale=0.5))
    assert gs.bridge_critical_value(gs.bridge_pvalue(height)) == pytest.approx(height)


def test_a_path_that_never_rises_is_no_surprise():
    assert gs.bridge_pvalue(-0.3) == 1


def test_paths_rise_with_a_jump_and_not_without():
    still, jump = (gs.espm_paths(30, effect=effect, runs=40) for effect in (0.0, 3.0))
    assert still.shape == jump.shape == (40, 15)
    assert still[:, -1].mean() == pytest.approx(0, abs=0.25)
    assert still[:, -1].std() == pytest.approx(0.5, abs=0.2)
    assert jump[:, -1].mean() > 2


def test_the_bridge_breaks_the_level_in_few_dimensions():
    table = gs.espm_null_table([100], [1, 100], alphas=[0.01], runs=4, n_resamples=2500)
    line, space = table.itertuples()
    assert line.bridge_level > 0.02 > space.bridge_level
    assert line.critical_value > line.bridge_value == gs.bridge_critical_value(0.01)
    assert line.triangles > space.triangles


@pytest.mark.parametrize(
    "options", [{"n_rows": 200}, {"n_rows": [5]}, {"n_variables": []}, {"alphas": [1.5]}, {"runs": 0}]
)
def test_bad_settings_are_refused(options):
    with pytest.raises(gs.InputError):
        gs.espm_null_table(**options)
