import numpy as np
import pandas as pd
import pytest
from scipy import stats

import gridscan_core as gs
from gridscan_core.engine.calibrate import pvalue, tail_pvalue
from gridscan_core.report.exports.contents.screen import screen_contents


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape)


def test_the_changed_series_are_found_by_benjamini_and_hochbergs_rule():
    values = noise(120, 40)
    values[70:, :5] += 2
    table = gs.screen_series(values)
    ordered = np.sort(table["pvalue"])
    bar = max(p for k, p in enumerate(ordered, 1) if p <= 0.05 * k / 40)
    assert table["found"].tolist() == (table["pvalue"] <= bar).tolist()
    assert table["found"][:5].all()
    assert table["found"][5:].sum() <= 1
    assert (table["index"][:5] - 70).abs().max() <= 5
    assert table["kind"][~table["found"]].isna().all()


@pytest.mark.parametrize(("factor", "shift", "dependence"), [(1, 6, "auto"), (1, 6, "none"), (8, 0, "auto")])
def test_a_plain_change_would_be_found_among_thousands(factor, shift, dependence):
    values = np.zeros((300, 5000))  # the others cost no time
    values[:, 0] = noise(300)
    values[150:, 0] = values[150:, 0] * factor + shift
    assert gs.screen_series(values, dependence=dependence)["pvalue"][0] < 0.05 / 5000


def test_series_may_start_late_end_early_or_be_untestable():
    table = pd.DataFrame(
        noise(100, 4), pd.RangeIndex(1900, 2000, name="year"), ["late", "early", "few", "flat"]
    )
    table.loc[1970:, "late"] += 6
    table.loc[:1939, "late"] = table.loc[1960:, "early"] = table.loc[1905:, "few"] = np.nan
    table["flat"] = 1.0
    stream = gs.read_stream(table)
    result = gs.screen_series(stream)
    assert result["rows"].tolist() == [60, 60, 5, 100]
    assert result["found"].tolist() == [True, False, False, False]
    parts = screen_contents(result, stream, 0.05)
    assert parts.verdict.headline == "1 of the 2 series changed."
    assert "late (step at 1970)" in str(parts.verdict)
    assert "few (fewer than 8 values), flat (constant)" in parts.verdict.scope
    assert parts.pictures()[0].figure.data[0].y.sum() == 1


def test_a_series_that_wanders_is_not_called_unchanged():
    values = noise(200, 3)
    values[:, 1] = values[:, 1].cumsum()
    result = gs.screen_series(stream := gs.read_stream(pd.DataFrame(values, columns=["a", "b", "c"])))
    assert result["decisive"].tolist() == [True, False, True]
    assert "cannot decide for b," in str(screen_contents(result, stream, 0.05).verdict)


def test_a_series_place_among_the_columns_plays_no_part():
    values = noise(60, 4)
    assert (
        gs.screen_series(values[:, ::-1])["pvalue"].tolist()[::-1]
        == gs.screen_series(values)["pvalue"].tolist()
    )


def test_the_fitted_tail_errs_on_the_high_side():
    null = noise(999)
    assert tail_pvalue(1.0, null) == pvalue(1.0, null)
    assert stats.norm.sf(6) < tail_pvalue(6.0, null) < 1e-4


@pytest.mark.parametrize(
    ("values", "message"), [(np.ones((9, 20_001)), "20,000 variables"), (np.ones((20, 3)), "nothing to test")]
)
def test_bad_data_are_refused(values, message):
    with pytest.raises(gs.InputError, match=message):
        gs.screen_series(values)
