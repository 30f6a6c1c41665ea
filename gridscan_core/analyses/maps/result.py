"""What a scan of a map found, in the user's terms."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from gridscan_core.analyses.maps.plan import Cylinder, Plan
from gridscan_core.candidates.nearest import SHAPES
from gridscan_core.differences import Difference, differences
from gridscan_core.display import Displayed
from gridscan_core.nulls.maps.mixed import Variation
from gridscan_core.nulls.maps.outcomes import Outcomes
from gridscan_core.places import Places
from gridscan_core.scores.ratios import kulldorff_ratio

Direction = Literal["high", "low", "different"]
DIRECTIONS: dict[int, Direction] = {1: "high", -1: "low", 0: "different"}


@dataclass(frozen=True, eq=False, kw_only=True)
class Cluster:
    """The places in one window, over one run of periods.

    Attributes
    ----------
    members : tuple
        The places' names, nearest to the centre first. Without a column of names, their rows, from 0.
    observed, expected : float
        The cases, and those expected with no cluster. For measured values, the mean inside and outside.
    relative_risk : float
        Observed over expected inside, divided by the same outside. NaN for measured values.
    log_likelihood_ratio : float
        Kulldorff's, from `observed` and `expected`. NaN for measured values.
    pvalue : float
        It allows for every window that was tried.
    direction : {"high", "low", "different"}
        The last is for measured values that differ otherwise than in level.
    period : tuple or None
        The first and last period, if the map has time.
    center : tuple of float
        The x and y of the place at the centre.
    radius : float
        In kilometres for longitude and latitude, and otherwise in the unit of x. Of an ellipse, the longer.
    aspect, angle : float
        The longer axis over the shorter, which is 1 for a disk, and its degrees north of east.
    outline : numpy.ndarray
        Rows of x and y, once round the window.
    indices : numpy.ndarray
        The members' positions in the `Places`, nearest to the centre first.
    run : tuple of int
        The positions of the first period and of the one after the last.
    differences : tuple of Difference
        For measured values, the ways in which those inside differ.
    """

    members: tuple[str | int, ...]
    observed: float
    expected: float
    relative_risk: float = np.nan
    log_likelihood_ratio: float = np.nan
    pvalue: float
    direction: Direction
    period: tuple[Any, Any] | None
    center: tuple[float, float]
    radius: float
    aspect: float = field(repr=False)
    angle: float = field(repr=False)
    outline: np.ndarray = field(repr=False)
    indices: np.ndarray = field(repr=False)
    run: tuple[int, int] = field(repr=False)
    differences: tuple[Difference, ...] = field(default=(), repr=False)

    @property
    def shape(self) -> Literal["disk", "ellipse"]:
        """Which kind of window it is."""
        return "disk" if self.aspect == 1 else "ellipse"


@dataclass(frozen=True, eq=False, kw_only=True)
class MapResult(Displayed):
    """The result of `scan_map`.

    Attributes
    ----------
    statistic : float
        The largest log-likelihood ratio of a window against the variation that is allowed for, less 2.5 for
        an ellipse. For cases with ``dependence="none"`` it is Kulldorff's.
    pvalue : float
        Of the hypothesis that there is no cluster.
    pvalue_independent : float
        That of the published test, which takes the risk to be the same everywhere and at all times.
    best : Cluster or None
        The strongest candidate, significant or not. None only if no window departs from what is expected.
    regions : tuple of Cluster
        The significant clusters, strongest first. They share no place.
    uneven : tuple of Cluster
        The published test's clusters, where that test alone is significant.
    null_distribution : numpy.ndarray
        The statistic in each resample.
    expected : numpy.ndarray
        The cases expected in each place and period, with no cluster. Zeros for measured values.
    variation : Variation or None
        The variation beyond chance that was allowed for. None with ``dependence="none"``.
    more_regions : bool
        Whether the search stopped at `max_regions`.
    places : Places
    alpha : float
    """

    statistic: float
    pvalue: float
    pvalue_independent: float
    best: Cluster | None
    regions: tuple[Cluster, ...] = field(repr=False)
    uneven: tuple[Cluster, ...] = field(repr=False)
    null_distribution: np.ndarray = field(repr=False)
    expected: np.ndarray = field(repr=False)
    variation: Variation | None = field(repr=False)
    more_regions: bool = field(repr=False)
    places: Places = field(repr=False)
    alpha: float = field(repr=False)

    @property
    def shown(self) -> tuple[Cluster, ...]:
        """The clusters that the verdict speaks of: the significant ones, or else the nearest to that."""
        return self.regions or self.uneven or ((self.best,) if self.best else ())


def describe(cylinder: Cylinder, plan: Plan, outcomes: Outcomes) -> Cluster:
    """A cylinder in the user's terms, against what `outcomes` expects."""
    places, center, (start, stop) = plan.places, cylinder.center, cylinder.run
    aspect, angle = SHAPES[cylinder.shape]
    radius = float(plan.ground.reach(center, aspect, angle)[cylinder.members].max())
    inside = cylinder.inside(places.shape)
    amounts = (
        _values(places, inside) if places.model == "values" else _cases(places, inside, outcomes.expected)
    )
    # The MMD has no direction of its own, but what it found may be above all a difference in level.
    levels = [int(np.sign(d.z)) for d in amounts.get("differences", ())[:1] if d.aspect == "level"]
    return Cluster(
        members=places.called(cylinder.members),
        pvalue=cylinder.pvalue,
        direction=DIRECTIONS[cylinder.sign or sum(levels)],
        period=None if places.periods is None else tuple(places.periods[[start, stop - 1]].tolist()),
        center=(float(places.x[center]), float(places.y[center])),
        radius=radius,
        aspect=aspect,
        angle=angle,
        outline=plan.ground.outline(center, radius, aspect, angle),
        indices=cylinder.members,
        run=cylinder.run,
        **amounts,
    )


def _cases(places: Places, inside: np.ndarray, expectation: np.ndarray) -> dict[str, Any]:
    held = inside.ravel()[places.cell]
    cases, observed, expected = places.outcome.sum(), places.outcome[held].sum(), expectation[inside].sum()
    trials = places.population * (places.model == "bernoulli")
    with np.errstate(divide="ignore", invalid="ignore"):  # all the cases can be inside
        risk = (observed / expected) / ((cases - observed) / (cases - expected))
    return {
        "observed": int(observed),
        "expected": float(expected),
        "relative_risk": float(risk),
        "log_likelihood_ratio": kulldorff_ratio(observed, expected, cases, trials[held].sum(), trials.sum()),
    }


def _values(places: Places, inside: np.ndarray) -> dict[str, Any]:
    held = inside.ravel()[places.cell]
    within, outside = places.outcome[held, None], places.outcome[~held, None]
    return {
        "observed": float(within.mean()),
        "expected": float(outside.mean()),
        "differences": differences(outside, within, [places.columns["outcome"]]),
    }
