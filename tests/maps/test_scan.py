"""What the scan of a map finds, what it does not, and what it says."""

import json
from concurrent.futures import CancelledError

import numpy as np
import pandas as pd
import pytest

import gridscan_core as gs
from gridscan_core.report.exports import maps
from gridscan_core.report.exports.contents import contents

PUBLISHED = {"dependence": "none", "shape": "disk"}


def scanned(table, **options):
    return gs.scan_map(table, **{"n_resamples": 99, **options})


def points(seed, count=120):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.uniform(0, 10, (count, 2)), columns=["x", "y"])
    return table, np.hypot(table.x - 3, table.y - 6) < 2.5, rng


def test_north_carolina_has_its_classic_clusters_and_varies_everywhere():
    places = gs.load_example("sids")
    first, second, *_ = scanned(places, **PUBLISHED).regions
    assert (first.observed, round(first.expected, 1), round(first.log_likelihood_ratio, 3)) == (
        107,
        57.7,
        17.632,
    )
    assert set(second.members) == {"Northampton", "Halifax", "Hertford", "Bertie"}
    verdict = gs.verdict(scanned(places))
    assert verdict.status == "uneven"
    assert "Robeson" in verdict.headline
    assert "(p = 0.01)" in verdict.dependence
    assert "rates vary all over the map" in verdict.dependence


def test_rates_that_merely_vary_fool_only_the_published_scan():
    worlds = [gs.simulate_map(60, risk=1.0, cases=30.0, variation=0.3, rng=seed) for seed in range(30)]
    scans = [scanned(world.table, n_resamples=39) for world in worlds]
    assert sum(bool(scan.regions) for scan in scans) <= 4
    assert sum(scan.pvalue_independent <= 0.05 for scan in scans) >= 24
    assert all(gs.verdict(scan).status != "no evidence" for scan in scans if scan.pvalue_independent <= 0.05)


def test_the_published_p_value_is_uniform_under_chance():
    tables = [gs.simulate_map(25, risk=1.0, rng=seed).table for seed in range(50)]
    assert np.mean([scanned(table, **PUBLISHED).pvalue for table in tables]) == pytest.approx(0.5, abs=0.11)


def test_an_outbreak_is_dated_and_a_shared_trend_is_none():
    truth = gs.simulate_map(50, 12, size=5, risk=4.0, cases=60.0, trend=3.0)
    (cluster,) = scanned(truth.table).regions
    assert (set(cluster.members), cluster.period) == (set(truth.members), truth.period)
    assert scanned(truth.table, ongoing=True).best.period[1] == 12
    verdict = gs.verdict(scanned(gs.simulate_map(50, 12, risk=1.0, cases=60.0, trend=3.0).table))
    assert verdict.status == "uneven"
    assert "trend in time" in verdict.dependence


def test_two_clusters_are_both_found_and_a_low_one_only_if_asked_for():
    truth = gs.simulate_map(150, risk=0.2, size=10, cases=40.0)
    high = gs.plant_cluster(truth.table, center=int(truth.table.x.argmin()), size=6, risk=3.0)
    assert [region.direction for region in scanned(high).regions] == ["high"]
    regions = {region.direction: region for region in scanned(high, direction="both").regions}
    assert len(set(regions["low"].members) ^ set(truth.members)) <= 1
    assert len(regions["high"].members) == 6


def test_a_valley_is_an_ellipse():
    table, _, rng = points(0, 300)
    valley = np.hypot((table.x - 5) / 4, table.y - 5) < 1
    best = scanned(table.assign(population=100, cases=rng.poisson(10 + 12 * valley))).best
    assert (best.aspect, best.angle) == (4, 0)
    assert len(set(best.members) ^ set(np.flatnonzero(valley))) <= 8


@pytest.mark.parametrize("against", ["population", "trials"])
def test_strata_explain_a_district_of_old_people(against):
    table, district, rng = points(1, 60)
    old = np.where(district, 800, 200)
    table = pd.concat(
        [table.assign(age="under 65", n=1000 - old), table.assign(age="65+", n=old)], ignore_index=True
    )
    table["cases"] = rng.binomial(table.n, np.where(table.age == "65+", 0.05, 0.005))
    table = table.rename(columns={"n": against})
    assert scanned(table).regions
    assert gs.verdict(scanned(gs.read_map(table, adjust_for="age"))).status == "no evidence"


@pytest.mark.parametrize("aspect", ["level", "spread"])
def test_measured_values_differ_in_level_or_in_spread(aspect):
    table, district, rng = points(2, 200)
    noise = rng.normal(size=200)
    table["lead"] = noise + 2 * district if aspect == "level" else noise * (1 + 5 * district)
    scan = scanned(table)
    found = np.isin(table.index, scan.regions[0].members)
    assert (found & district).sum() / (found | district).sum() > 0.6  # no place lies at the district's centre
    assert f"the {aspect} of lead" in str(gs.verdict(scan))


def test_the_answer_depends_on_the_seed_and_not_on_units():
    table = gs.simulate_map(60, risk=1.3, variation=0.2).table
    first, scaled = (
        scanned(table),
        scanned(table.assign(x=table.x * 1024, y=table.y * 1024, population=table.population / 64)),
    )
    assert (scaled.pvalue, scaled.best.members) == (first.pvalue, first.best.members)
    assert not np.array_equal(scanned(table, rng=1).null_distribution, first.null_distribution)


@pytest.mark.parametrize("options", [{}, PUBLISHED])
def test_rates_that_are_exactly_equal_give_no_candidate(options, tmp_path):
    scan = scanned(points(0, 20)[0].assign(cases=5, population=100), **options)
    assert (scan.best, scan.pvalue, gs.verdict(scan).status) == (None, 1, "no evidence")
    assert len(contents(scan).pictures()) == 2


@pytest.mark.parametrize(
    "options",
    [
        {"shape": "star"},
        {"max_population": 0.7},
        {"max_population": 1e-6},
        {"ongoing": True},
        {"direction": 1},
    ],
    ids=str,
)
def test_a_bad_option_is_named(options):
    with pytest.raises(gs.InputError, match=next(iter(options))):
        scanned(gs.load_example("sids"), **options)


def test_progress_rises_to_one_and_can_stop_the_work():
    shares = []
    scanned(gs.load_example("sids"), progress=shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1

    def cancel(_):
        raise CancelledError

    with pytest.raises(CancelledError):
        scanned(gs.load_example("sids"), progress=cancel)


def test_geojson_is_cut_at_the_date_line_and_says_what_was_planted():
    table, _, rng = points(3)
    table = pd.DataFrame({"lon": (table.x + 355) % 360 - 180, "lat": table.y, "population": 100})
    places = gs.read_map(table.assign(cases=rng.poisson(10, 120)))
    center = int(np.hypot(places.x - 180, places.y - 5).argmin())
    scan = scanned(gs.plant_cluster(places, center=center, size=12, risk=4.0))
    window, *members = json.loads(maps.clusters_geojson(scan))["features"]
    west, east = sorted((np.array(part[0])[:, 0] for part in window["geometry"]["coordinates"]), key=min)
    assert (east.max(), west.min(), len(members)) == (180, -180, 12)
    assert east.min() > 175
    assert "4 times the usual risk" in window["properties"]["what_if"]


def test_names_stay_text_in_figures_and_files(tmp_path):
    table = gs.simulate_map(30, 4, size=3, risk=5.0, cases=40.0).table
    scan = scanned(table.assign(place="=<img src=x>" + table.place))
    gs.save_report(scan, tmp_path / "report.html")
    parts = contents(scan)
    assert "<img src=x>" not in (tmp_path / "report.html").read_text("utf-8")
    assert all("<img" not in text for text in parts.pictures()[0].figure.data[0].text)
    assert all(b"\n=" not in file.make() for file in parts.files)


def test_the_data_that_are_shared_give_the_same_scan():
    places = gs.read_map(gs.simulate_map(30, 4).table)
    assert scanned(maps.records_table(places)).statistic == scanned(places).statistic
