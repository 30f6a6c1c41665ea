"""Clusters of cases among people, or of measured values, at irregular places."""

from dataclasses import replace
from typing import Literal

import pandas as pd

from gridscan_core.analyses.maps.adjusted import AdjustedSearch
from gridscan_core.analyses.maps.kulldorff import KulldorffSearch
from gridscan_core.analyses.maps.plan import Plan
from gridscan_core.analyses.maps.result import Cluster, MapResult, describe
from gridscan_core.candidates.nearest import FAMILIES
from gridscan_core.checks import choice, number, whole_number
from gridscan_core.engine.calibrate import check_resamples
from gridscan_core.engine.progress import Progress, report, stage
from gridscan_core.engine.seeds import Rng, Seed
from gridscan_core.engine.select import select
from gridscan_core.errors import InputError
from gridscan_core.io.places import as_places
from gridscan_core.nulls.maps.outcomes import Outcomes
from gridscan_core.places import Places

SIGNS = {"high": (1,), "low": (-1,), "both": (1, -1)}
LARGEST_SHARE = 0.5  # of the population; a larger window is better told as the opposite cluster outside it
LONGEST_SHARE = 0.9  # of the periods, as in SaTScan
PLAINLY_LARGE = (
    0.1  # the published test stops early above this p-value, where it only stands beside the default
)


def scan_map(
    places: Places | pd.DataFrame,
    *,
    shape: Literal["any", "disk", "ellipse"] = "any",
    direction: Literal["high", "low", "both"] | None = None,
    max_population: float = 0.5,
    max_duration: float = 0.5,
    ongoing: bool = False,
    max_regions: int = 8,
    alpha: float = 0.05,
    dependence: Literal["auto", "none"] = "auto",
    n_resamples: int = 999,
    rng: Rng = 0,
    progress: Progress = None,
) -> MapResult:
    """Find clusters: neighbouring places, perhaps for a time, with more cases than their population explains.

    Parameters
    ----------
    places : Places or DataFrame
        From `read_map`, or a table that it can read with no options.
    shape : {"any", "disk", "ellipse"}
        The windows that are tried.
    direction : {"high", "low", "both"}
        By default high rates of cases, and measured values that differ in any way.
    max_population : float
        The largest share of the population in a cluster, up to 0.5.
    max_duration : float
        The largest share of the periods in a cluster, up to 0.9. The default also tries all at once.
    ongoing : bool
        Whether to try only clusters that reach the last period.
    max_regions : int
        The most clusters to report.
    alpha : float
        The accepted chance of reporting a cluster that is not there.
    dependence : {"auto", "none"}
        "auto" allows for rates that vary from place to place, and for a trend that all places share. "none"
        allows only for chance, and with ``shape="disk"`` is Kulldorff's scan as SaTScan gives it.
    n_resamples : int
        The maps with no cluster that are drawn to get the p-value.
    rng : int, numpy.random.Generator or None
        The seed.
    progress : callable
        Told the share of the work that is done. Raising from it stops the work.

    Returns
    -------
    MapResult

    References
    ----------
    Kulldorff, "A spatial scan statistic".
    Kulldorff, Athas, Feuer, Miller and Key, "Evaluating cluster alarms".

    Examples
    --------
    >>> import gridscan_core as gs
    >>> scan = gs.scan_map(gs.load_example("sids"), dependence="none", shape="disk")
    >>> sorted(scan.best.members), scan.best.observed, round(scan.best.relative_risk, 2)
    (['Bladen', 'Hoke', 'Robeson', 'Scotland'], 107, 1.92)
    """
    places = as_places(places)
    if ongoing and places.periods is None:
        raise InputError("ongoing needs a column of time, and this map has none.")
    check_resamples(n_resamples, number("alpha", alpha, 0, 1))
    usual = "both" if places.model == "values" else "high"
    plan = Plan(
        places=places,
        shapes=FAMILIES[choice("shape", shape, FAMILIES)],
        signs=SIGNS[choice("direction", usual if direction is None else direction, SIGNS)],
        max_population=number("max_population", max_population, 0, LARGEST_SHARE, ends=True),
        max_duration=number("max_duration", max_duration, 0, LONGEST_SHARE, ends=True),
        ongoing=bool(ongoing),
        max_regions=whole_number("max_regions", max_regions, 1),
        n_resamples=n_resamples,
    )
    seed = Seed.of(rng)
    if choice("dependence", dependence, ("auto", "none")) == "none":
        search = _independent_search(plan)
        return _run(search, plan.outcomes, alpha, seed.child("independent"), progress)
    adjusted = AdjustedSearch.start(plan, vary=True)
    result = _run(adjusted, adjusted.outcomes, alpha, seed.child("adjusted"), stage(progress, 0, 0.7))
    published = replace(plan, shapes=FAMILIES["disk"])
    pvalue, uneven = _published_test(published, result, seed.child("independent"), stage(progress, 0.7, 1))
    report(progress, 1)
    return replace(
        result,
        pvalue_independent=pvalue,
        uneven=uneven,
        best=result.best or next(iter(uneven), None),
        variation=adjusted.model.variation,
    )


def _independent_search(plan: Plan) -> AdjustedSearch | KulldorffSearch:
    """Measured values are simply permuted."""
    is_measured = plan.places.model == "values"
    return AdjustedSearch.start(plan, vary=False) if is_measured else KulldorffSearch.start(plan)


def _run(
    search: AdjustedSearch | KulldorffSearch, outcomes: Outcomes, alpha: float, seed: Seed, progress: Progress
) -> MapResult:
    plan, selection = search.plan, select(search, alpha, seed, progress)
    test, found = selection.first, selection.search.found
    regions = tuple(describe(cylinder, plan, outcomes) for cylinder in found)
    candidate = None if found else search.best(test, test.pvalue)
    return MapResult(
        statistic=test.statistic,
        pvalue=test.pvalue,
        pvalue_independent=test.pvalue,
        best=describe(candidate, plan, outcomes) if candidate else next(iter(regions), None),
        regions=regions,
        uneven=(),
        null_distribution=test.null_distribution,
        expected=outcomes.expected,
        variation=None,
        more_regions=len(regions) == plan.max_regions,
        places=plan.places,
        alpha=alpha,
    )


def _published_test(
    plan: Plan, default: MapResult, seed: Seed, progress: Progress
) -> tuple[float, tuple[Cluster, ...]]:
    """Its p-value, and its clusters if the `default` has none. No more is drawn than these need."""
    search, alpha = _independent_search(plan), default.alpha
    bound = search.pvalue_bound if isinstance(search, KulldorffSearch) else 1.0
    if default.regions and bound < 1 / (plan.n_resamples + 1):  # the least that resamples could give
        return 1 / (plan.n_resamples + 1), ()
    test = search.test(seed.child(0), max(alpha, PLAINLY_LARGE), progress)
    if default.regions or test.pvalue > alpha or (first := search.accept(test, test.pvalue)) is None:
        return test.pvalue, ()
    found = select(first, alpha, seed.child("further")).search.found
    return test.pvalue, tuple(describe(cylinder, plan, plan.outcomes) for cylinder in found)
