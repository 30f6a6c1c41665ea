"""Real results, with single fields replaced to reach the cases that are slow or rare."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import gridscan_core as gs
from gridscan_core.report.verdicts.regions import probe_text

QUICK = {"n_resamples": 99}


def read(result, status, **options):
    verdict = gs.verdict(result, **options)
    assert verdict.status == status
    for sentence in filter(None, (verdict.headline, *verdict.details, verdict.dependence)):
        assert re.fullmatch(r"[A-Z“].*\.", sentence)
    assert not re.search(r"  |\.\.| [,.]|\b(nan|None|NaT|inf)\b|[Nn]o (anomaly|change)\b", str(verdict))
    return str(verdict)


@pytest.fixture(scope="module")
def nile():
    return gs.detect_changes(gs.load_example("nile"), **QUICK)


@pytest.fixture(scope="module")
def scan():
    return gs.scan_lattice(gs.simulate_lattice((24, 24), effect=4, radius=4, center=(15, 6)).values, **QUICK)


def with_changes(found, *edits):
    changes = tuple(replace(found.best, **edit) for edit in edits)
    return replace(found, changes=changes, best=changes[0])


def test_one_change(nile):
    flow = gs.load_example("nile").values
    text = read(nile, "found")
    assert text.startswith("The series changes at 1899 (p = 0.01). The change lies between 189")
    assert f"volume is lower (mean {flow[28:].mean():,.0f} against {flow[:28].mean():,.0f} before)" in text
    assert "ESPM" not in text


def test_no_change_is_no_evidence():
    text = read(gs.detect_changes(gs.simulate_stream(40, 2, effect=0).values, **QUICK), "no evidence")
    assert text.startswith("No evidence of a change (p = 0.")
    assert "could still be there" in text


def test_a_series_that_cannot_decide(nile):
    text = read(replace(nile, changes=(), decisive=False, pvalue=0.4), "undecided")
    assert "The best candidate is a jump at 1899 (p = 0.4)" in text


def test_a_drift_throughout_has_no_starting_row(nile):
    text = read(
        with_changes(nile, {"kind": "drift", "index": 0, "interval": (0, 9), "drift_end": 99}), "found"
    )
    assert text.startswith("The series drifts from the start (p = 0.01). The drift is under way by 1880")
    assert "Until 1970" in text


def test_a_drift_that_ends(nile):
    text = read(with_changes(nile, {"kind": "drift", "drift_end": 50}), "found")
    assert "drifts from 1899" in text
    assert "Until 1921" in text


def test_the_size_of_a_jump_is_not_claimed_for_the_rows_that_drift_after_it(nile):
    assert "drifts until 1970. Just after the jump" in read(with_changes(nile, {"drift_end": 99}), "found")


def test_the_clearest_of_several_lasts_until_the_next(nile):
    drift = {"index": 70, "kind": "drift", "drift_end": 99, "pvalue": 0.04}
    text = read(with_changes(nile, {}, {"index": 50}, drift), "found")
    assert "changes at 1899 and at 1921, and drifts from 1941" in text
    assert "The clearest, at 1899," in text
    assert "From then until the next change" in text


def test_many_changes_are_counted_and_not_listed(nile):
    many = with_changes(nile, *({"index": row} for row in range(5, 65, 5)))
    assert read(many, "found").startswith("The series has 12 steps (p")


def test_rows_that_share_a_label_are_not_one_row():
    stream = gs.Stream(
        gs.simulate_stream(40, 1, effect=9).values, ("a",), pd.Index(np.arange(40) // 15, name="day")
    )
    found = gs.detect_changes(stream, **QUICK)
    assert "to the very row" in read(with_changes(found, {"interval": (20, 20)}), "found")
    assert "among the rows of day 1" in read(with_changes(found, {"interval": (18, 22)}), "found")


def test_one_variable_is_not_spoken_of_as_several(nile):
    text = read(with_changes(nile, {"differences": (), "aspect": "spread"}), "found")
    assert "the spread of volume differs" in text
    assert "single variable" not in text


def test_distances_have_no_variables_to_name():
    values = gs.simulate_stream(40, 1, effect=9).values
    found = gs.detect_changes(np.abs(values - values.T), metric="precomputed", **QUICK)
    assert "the pattern of distances between rows differs" in read(found, "found")


def test_an_incident_has_a_start_and_an_end(nile):
    text = read(with_changes(nile, {"kind": "incident", "end": 35}), "found")
    assert text.startswith("The series departs from its course from 1899 to 1906")
    assert "While it lasts, the level of volume is lower" in text


def test_a_step_that_could_be_a_ramp_says_so(nile):
    assert "step and a gradual drift fit about equally" in read(
        with_changes(nile, {"ambiguous": True}), "found"
    )


def test_a_cycle_is_named_in_round_figures_and_kept_out_of_the_means():
    values = gs.simulate_stream(96, 1, effect=4).values[:, 0] + 6 * np.sin(np.arange(96) * np.pi / 6)
    text = read(gs.detect_changes(values, **QUICK), "found")
    assert "repeats about every 12 rows" in text
    assert "before), with the cycle taken out" in text


def test_one_region(scan):
    values, mask = scan.cells.lattice.values, scan.best.mask
    text = read(scan, "found")
    assert text.startswith("One region stands out: a disk of 49 cells around row 15, column 6 (p = 0.01).")
    assert f"the level is higher (mean {values[mask].mean():.1f} against" in text
    assert "outline" not in text
    assert "smooth" not in text


@pytest.mark.parametrize(
    ("count", "more", "opening"),
    [
        (1, True, "At least one region stands out: "),
        (2, False, "Two regions stand out. The strongest is "),
        (8, True, "At least eight regions stand out. The strongest is "),
    ],
)
def test_regions_are_counted(scan, count, more, opening):
    assert read(replace(scan, regions=scan.regions * count, more_regions=more), "found").startswith(opening)


def test_a_fringe_is_told(scan):
    fringe = np.zeros((24, 24), bool)
    fringe[10, 3:9] = True
    text = read(replace(scan, best=replace(scan.best, fringe=fringe)), "found")
    assert "6 cells beside it differ too" in text


def test_smooth_noise_is_no_evidence_though_the_textbook_disagrees():
    values = gs.simulate_lattice((32, 32), effect=0, correlation_range=1.5, rng=0).values
    text = read(gs.scan_lattice(values, **QUICK), "no evidence")
    assert text.startswith("No evidence of an anomaly")
    assert "A textbook test would sound the alarm" in text


def test_a_small_p_value_on_a_grid_that_cannot_decide_is_explained(scan):
    text = read(replace(scan, decisive=False), "undecided")
    assert "no p-value can be trusted, large or small" in text
    assert "stands out" not in text


def test_of_two_classes_only_the_commoner_is_named():
    values = (np.random.default_rng(0).random((16, 16)) < 0.1) * 1.0
    values[2:8, 2:8] = 1
    lattice = gs.Lattice(
        values, ("trees",), gs.Axis("north", 150, -10), gs.Axis("east"), {"trees": {0: "well", 1: "ill"}}
    )
    text = read(gs.scan_lattice(lattice, shape="rectangle", **QUICK), "found")
    assert "around east = 4.5, north = 105" in text
    assert "the share of “ill” in trees is higher (100% against" in text
    assert "well" not in text


def test_a_probe(scan):
    on, off = (probe_text(gs.probe_disk(scan.cells.lattice, at, 3, **QUICK)) for at in ((15, 6), (5, 18)))
    assert on.startswith("The 29 cells around row 15, column 6 have p = 0.01: the level is higher")
    assert "chosen before looking" in on
    assert off.endswith(": no evidence that they differ from the rest.")


def test_two_samples():
    result = gs.crossmatch_test([0.0, 0.1, 1.0, 1.1, 8.0, 8.1, 9.0, 9.1], list("aaaabbbb"), **QUICK)
    assert read(result, "no evidence").startswith("No evidence that “a” and “b” differ (p = 0.086).")
    text = read(result, "found", alpha=0.1)
    assert "Of 4 links between similar rows, none joins the two groups; about 2 would" in text
    with pytest.raises(gs.InputError, match="alpha"):
        gs.verdict(result, 5)


def test_the_second_group_is_described_against_the_first():
    values = np.random.default_rng(0).normal(size=60) + np.repeat([50, 20], 30)
    text = read(gs.mst_test(pd.DataFrame({"mass": values}), np.repeat(["x", "y"], 30), **QUICK), "found")
    assert "In “y”, the level of mass is lower (mean 20 against 50 in “x”)." in text


def test_two_correlated_samples_under_a_metric_without_variables():
    rows = gs.simulate_stream(80, 3, effect=8, autocorrelation=0.8).values
    result = gs.mst_test(rows, gs.split_groups(rows, 40), metric="cosine", dependence="auto", **QUICK)
    assert result.data.unfiltered
    assert "variable" not in read(replace(result, pvalue=0.01), "found")


def test_other_things_are_refused():
    with pytest.raises(gs.InputError, match="scan_lattice"):
        gs.verdict(0.05)
