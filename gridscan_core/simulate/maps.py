"""Maps with a known cluster: made up from nothing, or planted in the user's own."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from gridscan_core.checks import number, whole_number
from gridscan_core.engine.seeds import Rng, Seed
from gridscan_core.errors import InputError
from gridscan_core.ground import Ground
from gridscan_core.io import limits
from gridscan_core.io.log import counted
from gridscan_core.io.places import FEWEST_PLACES, as_places
from gridscan_core.nulls.maps.outcomes import Outcomes
from gridscan_core.places import Places
from gridscan_core.scaling import centre_and_scale
from gridscan_core.simulate.whatif import MARK

SIDE = 100.0  # of the square that is made up
TOWNS, TOWN_RADIUS, URBAN_SHARE = 4, 6.0, 0.4  # of the places, which are also the more populous
USUAL_POPULATION, TOWN_FACTOR, POPULATION_SPREAD = 2000, 3.0, 0.6  # the last is of its logarithm
WAVES = 300  # whose sum is a smooth field
MOST_RISK = 1000.0


@dataclass(frozen=True, eq=False)
class SimulatedMap:
    """The result of `simulate_map`.

    Attributes
    ----------
    table : pandas.DataFrame
        With the columns place, x, y, cases and population, and week if there are several periods.
    members : tuple of str
        The names of the places in the cluster, nearest to its centre first.
    center : int
        The position of the first of them among all the places.
    period : tuple of int or None
        The cluster's first and last week.
    """

    table: pd.DataFrame = field(repr=False)
    members: tuple[str, ...]
    center: int
    period: tuple[int, int] | None


def simulate_map(
    places: int = 200,
    periods: int = 1,
    *,
    risk: float = 2.0,
    size: int = 12,
    cases: float = 10.0,
    variation: float = 0.0,
    correlation_range: float = 0.0,
    trend: float = 1.0,
    rng: Rng = 0,
) -> SimulatedMap:
    """Make up towns and countryside on a square of side 100, with cases, and a district at another risk.

    Parameters
    ----------
    places, periods : int
        With several periods, the cluster lasts for a quarter of them, from the middle on.
    risk : float
        The district's relative risk. At 1 there is no cluster.
    size : int
        The places in the district.
    cases : float
        Those that a place of average size expects, in all the periods together.
    variation : float
        The standard deviation of the log rate between places, cluster aside.
    correlation_range : float
        The distance over which that variation is shared. At 0 the places are independent.
    trend : float
        The rate in the last period over that in the first, everywhere.
    rng : int, numpy.random.Generator or None
        The seed. It keeps the same places while the other options change.

    Returns
    -------
    SimulatedMap

    Examples
    --------
    >>> import gridscan_core as gs
    >>> truth = gs.simulate_map(risk=3.0)
    >>> set(gs.scan_map(truth.table).best.members) == set(truth.members)
    True
    """
    whole_number("places", places, FEWEST_PLACES, limits.MAX_PLACES)
    whole_number("periods", periods, 1, min(limits.MAX_PERIODS, limits.MAX_PLACE_PERIODS // places))
    seed = Seed.of(rng)
    ground, population = _country(places, seed.child("country").generator())
    center = int(seed.child("center").generator().integers(places))
    members = nearest(ground, center, size)
    field = _field(ground, number("correlation_range", correlation_range, 0, ends=True), seed)
    rates = np.outer(
        np.exp(number("variation", variation, 0, 2, ends=True) * field),
        np.geomspace(1, number("trend", trend, 0, MOST_RISK), periods),
    )
    rates *= number("cases", cases, 0, 1e4, ends=True) / (population * rates.sum(axis=1)).mean()
    start, stop = periods // 2, periods // 2 + max(periods // 4, 1)
    rates[members, start:stop] *= number("risk", risk, 0, MOST_RISK, ends=True)
    names = np.array([f"Place {k}" for k in range(1, places + 1)])
    table = pd.DataFrame({"place": names, "x": ground.x, "y": ground.y}).loc[
        np.repeat(range(places), periods)
    ]
    if periods > 1:
        table["week"] = np.tile(np.arange(1, periods + 1), places)
    table["cases"] = seed.child("cases").generator().poisson(rates * population[:, None]).ravel()
    table["population"] = np.repeat(population, periods)
    period = (start + 1, stop) if periods > 1 else None
    return SimulatedMap(table.reset_index(drop=True), tuple(names[members].tolist()), center, period)


def plant_cluster(
    places: Places | pd.DataFrame,
    *,
    center: int | str,
    size: int,
    risk: float = 2.0,
    effect: float = 1.0,
    run: tuple[int, int] | None = None,
    rng: Rng = 0,
) -> Places:
    """Put a cluster into a copy of a map, to see whether the scan would find one like it.

    Parameters
    ----------
    places : Places or DataFrame
    center : int or str
        The place at the centre, by its position among the places or by its name.
    size : int
        The places in the cluster: the centre and its nearest.
    risk : float
        For cases: further ones are drawn, so that the risk there is so many times the usual. At least 1.
    effect : float
        For measured values: what is added there, in units of their usual spread.
    run : tuple of int
        The positions of the first period and of the one after the last. By default all.
    rng : int, numpy.random.Generator or None
        The seed.

    Returns
    -------
    Places
        Its notes, and every verdict on it, say what was planted.

    Examples
    --------
    >>> import gridscan_core as gs
    >>> altered = gs.plant_cluster(gs.load_example("sids"), center="Wake", size=3, risk=4.0)
    >>> gs.scan_map(altered).best.members
    ('Wake', 'Durham', 'Johnston')
    """
    places = as_places(places)
    members = nearest(Ground(places.x, places.y, places.degrees), position_of(places, center), size)
    periods = places.shape[1]
    start, stop = run or (0, periods)
    whole_number("run's stop", stop, whole_number("run's start", start, 0, periods - 1) + 1, periods)
    inside = np.isin(places.place, members) & (start <= places.period) & (places.period < stop)
    if places.model == "values":
        added = number("effect", effect) * centre_and_scale(places.outcome)[1]
        what = f"a change in level (by {effect:g} times the usual spread)"
    else:
        added = _further_cases(
            places, number("risk", risk, 1, MOST_RISK, ends=True), Seed.of(rng).generator()
        )
        what = f"{risk:g} times the usual risk"
    during = f", for {counted(stop - start, 'period')}" * (stop - start < periods)
    note = f"{MARK}{what} was planted in {counted(size, 'place')}{during}."
    return replace(places, outcome=places.outcome + inside * added, notes=(*places.notes, note))


def position_of(places: Places, center: int | str) -> int:
    if not isinstance(center, str):
        return whole_number("center", center, 0, len(places) - 1)
    if center not in (places.names or ()):
        raise InputError(f"No place is called “{center}”. Give a place's name, or its position from 0.")
    return (places.names or ()).index(center)


def nearest(ground: Ground, center: int, size: int) -> np.ndarray:
    """The centre's `size` nearest places."""
    return np.argsort(ground.reach(center, 1, 0), kind="stable")[
        : whole_number("size", size, 1, len(ground.x))
    ]


def _further_cases(places: Places, risk: float, rng: np.random.Generator) -> np.ndarray:
    """For each record. Among trials they are taken from the controls."""
    outcomes = Outcomes.of(places, trend=True)
    people = places.total(places.population).ravel()[places.cell]
    rate = outcomes.expected.ravel()[places.cell] / np.where(people > 0, people, np.inf)
    if places.model == "poisson":
        return rng.poisson((risk - 1) * rate * places.population)
    chance = ((risk - 1) * rate / (1 - rate).clip(1e-12)).clip(0, 1)
    return rng.binomial((places.population - places.outcome).astype(np.int64), chance)


def _country(count: int, rng: np.random.Generator) -> tuple[Ground, np.ndarray]:
    is_urban = rng.random(count) < URBAN_SHARE
    towns = rng.uniform(2 * TOWN_RADIUS, SIDE - 2 * TOWN_RADIUS, (TOWNS, 2))[rng.integers(TOWNS, size=count)]
    spots = np.where(is_urban[:, None], rng.normal(towns, TOWN_RADIUS), rng.uniform(0, SIDE, (count, 2)))
    people = USUAL_POPULATION * TOWN_FACTOR**is_urban * rng.lognormal(0, POPULATION_SPREAD, count)
    return Ground(spots[:, 0].round(3), spots[:, 1].round(3), degrees=False), np.ceil(people).astype(np.int64)


def _field(ground: Ground, reach: float, seed: Seed) -> np.ndarray:
    """Of variance 1 and correlation exp(−distance / reach), whose spectrum is a Cauchy law."""
    rng = seed.child("field").generator()
    if not reach:
        return rng.standard_normal(len(ground.x))
    frequencies = rng.standard_normal((2, WAVES)) / np.abs(rng.standard_normal(WAVES)) / reach
    return np.cos(ground.points @ frequencies + rng.uniform(0, 2 * np.pi, WAVES)).sum(axis=1) * np.sqrt(
        2 / WAVES
    )
