"""The fast parts of the scan of a map, against slow and obvious ones."""

import numpy as np
import pandas as pd
import pytest

import gridscan_core as gs
from gridscan_core.analyses.maps import kulldorff
from gridscan_core.analyses.maps.adjusted import AdjustedSearch
from gridscan_core.analyses.maps.plan import Plan
from gridscan_core.candidates.nearest import FAMILIES, SHAPES
from gridscan_core.nulls.maps.mixed import Sets
from gridscan_core.nulls.maps.outcomes import Outcomes
from gridscan_core.scores.cylinders import Cylinders
from gridscan_core.scores.ratios import MMD, NORMAL, Score
from tests.reference import maps as slow

PUBLISHED = {"dependence": "none", "shape": "disk"}


def world(seed, count=14, periods=1, against="population", ground="plane", rate=0.2, **options):
    rng = np.random.default_rng(seed)
    spots = rng.uniform(0, 40, (count, 2)) + np.array([150, 35])
    if ground == "grid":  # on which many places are equally far
        spots = np.array(np.divmod(rng.permutation(49)[:count], 7), float).T
    table = pd.DataFrame(
        np.repeat(spots, periods, 0), columns=["lon", "lat"] if ground == "globe" else list("xy")
    )
    table[against] = rng.integers(1, 60, len(table))
    table["cases"] = rng.binomial(table[against], rate * rng.uniform(0.6, 1.1, len(table)))
    if periods > 1:
        table["year"] = np.tile(range(2000, 2000 + periods), count)
    return gs.read_map(table, **options)


def plan_of(places, shape="disk", sign=1, ongoing=False):
    limits = {"max_population": 0.5, "max_duration": 0.5, "max_regions": 8, "n_resamples": 99}
    return Plan(places=places, shapes=FAMILIES[shape], signs=(sign,), ongoing=ongoing, **limits)


@pytest.mark.parametrize("against", ["population", "trials"])
@pytest.mark.parametrize("ground", ["plane", "grid", "globe"])
@pytest.mark.parametrize(("periods", "ongoing"), [(1, False), (7, False), (7, True)])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_published_scan_finds_the_best_cylinder(against, ground, periods, ongoing, sign):
    places = world(periods + sign, 14, periods, against, ground)
    options = {"direction": "high" if sign > 0 else "low", "max_population": 0.4, "ongoing": ongoing}
    best = gs.scan_map(places, n_resamples=19, **PUBLISHED, **options).best
    ratio, members, run = slow.kulldorff(places, sign=sign, share=0.4, ongoing=ongoing)[0]
    assert (set(best.indices), best.run) == (members, run)
    assert best.log_likelihood_ratio == pytest.approx(ratio)


@pytest.mark.parametrize(("count", "periods"), [(45, 1), (10, 9)])
@pytest.mark.parametrize(("against", "rate"), [("population", 0.03), ("trials", 0.1), ("trials", 0.9)])
@pytest.mark.parametrize("sign", [1, -1])
def test_no_bound_skips_the_best_cylinder_of_any_resample(count, periods, against, rate, sign):
    plan = plan_of(world(3, count, periods, against, rate=rate))
    cylinders = Cylinders.by_row(plan.neighbourhoods.every([0]), plan.runs, np.zeros(count, int))
    data = plan.outcomes.draw(np.random.default_rng(0), 4)
    wanted = [slow.kulldorff(plan.places, cases, sign=sign)[0][0] for cases in data]
    assert kulldorff._scan(plan, cylinders, data, sign).ratio[:, 0] == pytest.approx(wanted)


def test_further_clusters_are_the_best_of_other_centres_that_share_no_place():
    places, taken, wanted = gs.load_example("sids"), set(), []
    for _, members, _ in slow.kulldorff(places):
        if not members & taken:
            taken |= members
            wanted.append(members)
    regions = gs.scan_map(places, alpha=0.9, n_resamples=99, **PUBLISHED).regions
    assert len(regions) >= 4
    assert [set(region.indices) for region in regions] == wanted[: len(regions)]


@pytest.mark.parametrize(
    ("kind", "features", "skewness"), [(NORMAL, 1, 0.0), (NORMAL, 1, 1.0), (MMD, 3, 0.0)]
)
def test_the_adjusted_scan_finds_the_best_cylinder_of_each_class(kind, features, skewness):
    rng, plan = np.random.default_rng(1), plan_of(world(1, 12, 8), "any")
    cylinders = AdjustedSearch.start(plan, vary=True)._cylinders
    windows, margins = cylinders.windows, rng.uniform(0.5, 2, (2, 12, 8))
    values, norms = (
        rng.normal(size=(features, 5, 12, 8)),
        rng.uniform(5, 9, (len(windows.places), 2)).astype("f"),
    )
    wanted = np.zeros((5, cylinders.classes))
    for row in range(len(windows)):
        for at in np.flatnonzero(windows.places[windows.starts[row] : windows.stops[row]] >= 0):
            members, (lasting, passing) = windows.members(row, at + 1), norms[windows.starts[row] + at]
            for (start, stop), run_class in zip(cylinders.runs, cylinders.run_class, strict=True):
                sums = values[:, :, members, start:stop].sum(axis=(2, 3))
                first, second = margins[:, members, start:stop].sum(axis=(1, 2))
                share = second / margins[1, members].sum()
                variance = (share**2 * lasting + share * (1 - share) * passing) * first / second
                ratios = sums[0].clip(0) ** 2 / variance / 2
                if skewness:
                    cases = first + np.sqrt(2 * ratios * first)
                    ratios = cases * np.log(cases / first) - cases + first
                if kind == MMD:
                    ratios = (sums**2).sum(axis=0) / (2 * first * (1 - first / margins[0].sum()))
                own = cylinders.row_class[row] + cylinders.size_class[at + 1] + run_class
                wanted[:, own] = np.maximum(wanted[:, own], ratios)
    best = cylinders.best(values, margins, Score(kind, margins[0].sum(), skewness), norms)
    assert best.ratio == pytest.approx(wanted, rel=1e-3, abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_a_cluster_gains_what_the_dense_likelihood_says(seed):
    """With eleven places each is predicted from all before it, so only the interpolation differs."""
    places = gs.read_map(gs.simulate_map(11, size=3, risk=2.5, variation=0.3, rng=seed).table)
    search = AdjustedSearch.start(plan_of(places), vary=True)
    model, members = search.model, np.array([2, 5, 6], np.int16)
    scores, loadings = search.outcomes.scores(search.outcomes.observed), np.sqrt(model.totals)
    covariances = [
        slow.covariance(search.plan.ground.points, loadings, correlation, variance)
        for correlation in model.predictors.correlations
        for variance in model.variances
    ]
    gains, _ = model.gains(scores, Sets(members, np.array([[0]]), np.array([[3]]), np.array([[[0, 1]]])))
    assert gains[0, 0] == pytest.approx(
        slow.gain(scores[0, :, 0] / loadings, loadings, members, covariances), abs=0.02
    )


@pytest.mark.parametrize("ground", ["plane", "globe"])
def test_a_window_holds_the_places_within_its_outline(ground):
    plan = plan_of(world(0, 60, ground=ground), "any")
    windows = plan.neighbourhoods.net(plan.shapes)
    for row in range(0, len(windows), 23):
        members, center = windows.members(row, windows.stops[row] - windows.starts[row]), windows.centers[row]
        shape = SHAPES[windows.shapes[row]]
        radius = plan.ground.reach(center, *shape)[members].max()
        inner, outer = (
            within(plan.places, plan.ground.outline(center, radius * k, *shape)) for k in (0.99, 1.01)
        )
        assert inner <= set(members) <= outer


def within(places, outline):
    """The places that an anticlockwise outline winds round."""
    away = outline @ [1, 1j] - (places.x + 1j * places.y)[:, None]
    return set(np.flatnonzero(np.angle(away[:, 1:] / away[:, :-1]).sum(axis=1) > np.pi))


@pytest.mark.parametrize("against", ["population", "trials"])
def test_resamples_keep_each_period_s_cases_and_scatter_as_chance_would(against):
    outcomes = Outcomes.of(world(0, 14, 4, against), trend=True)
    data = outcomes.draw(np.random.default_rng(0), 4000)
    assert (data.sum(axis=1) == outcomes.observed.sum(axis=1)).all()
    assert data.mean(axis=0) == pytest.approx(outcomes.expected, abs=0.25)
    assert outcomes.scores(data).var(axis=0).sum() == pytest.approx(
        outcomes.information.sum() * 0.91, rel=0.05
    )
