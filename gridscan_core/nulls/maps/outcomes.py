"""What is expected at each place and period, and how chance scatters the outcomes about that."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import chdtrc, expit, gammaln, logit, xlog1py, xlogy

from gridscan_core.compiled import inner, kernel
from gridscan_core.places import Places
from gridscan_core.scaling import normal_scores

# Added to a count before its logarithm is taken. A few cases then count in proportion, as is best for
# Poisson noise, and many by their logarithm, as is best for rates that vary by a factor.
PSEUDOCOUNT = 30.0
RAKINGS = 30  # rounds of matching the totals; a few are enough unless factors nearly coincide
CASES_DEALT_SINGLY = 25  # in the mean cell; beyond this, a binomial draw for each cell is faster
TREND_LEVEL = 0.01  # at which a trend is mentioned; no p-value depends on it
SUPPORT = np.arange(-12, 13)  # steps of half a standard deviation, or of one case, about a count's mean


class Outcomes(ABC):
    """The outcomes of a map, given their totals at each level of some `factors` (a label for each record).

    Arrays of cells have the shape (places, periods). A batch of data has one row for each resample, and
    `observed` is the batch of the data themselves.
    """

    observed: np.ndarray
    expected: np.ndarray  # of each cell
    information: np.ndarray  # of each cell about a shift in its log rate, log odds or normal score
    weights: np.ndarray  # of each place, by which a window's share of the population is measured
    skewness = 0.0  # of a sum whose information is 1
    most_variance = 4.0  # of a log rate between places: a factor of seven either way, as a rule

    def __init__(self, places: Places, factors: Sequence[np.ndarray]) -> None:
        self.places, self.factors = places, tuple(factors)

    @staticmethod
    def of(places: Places, *, trend: bool) -> Outcomes:
        """Adjusted for the strata, and with `trend` for what all places share in each period."""
        return KINDS[places.model](
            places, [places.stratum, *[places.period] * (trend and places.shape[1] > 1)]
        )

    def allowing_for(self, inside: np.ndarray) -> Outcomes:
        """With a level of their own for the cells where `inside` is true."""
        return type(self)(self.places, [inside.ravel()[self.places.cell].astype(int), *self.factors])

    def has_trend(self) -> bool:
        """Whether the periods' totals differ by more than chance, by Pearson's test."""
        if self.places.shape[1] == 1:
            return False
        steady = Outcomes.of(self.places, trend=False)
        excess, information = (
            (steady.sums(steady.observed)[0] - steady.expected).sum(axis=0),
            steady.information.sum(axis=0),
        )
        return bool(chdtrc(len(excess) - 1, _ratio(excess**2, information).sum()) < TREND_LEVEL)

    @abstractmethod
    def draw(self, rng: np.random.Generator, count: int, effects: np.ndarray | None = None) -> np.ndarray:
        """A batch of data. `effects`, of shape (count, places, periods or 1), shift each cell's level."""

    def sums(self, data: np.ndarray) -> np.ndarray:
        """The cases, or the sum of the normal scores, in each cell of each resample."""
        return data

    @abstractmethod
    def scores(self, data: np.ndarray) -> np.ndarray:
        """Each cell's departure from what is expected: mean 0, variance `information`, and nearly normal."""

    @cached_property
    def _groups(self) -> np.ndarray:
        """A number for each record, which is the same where all the factors are."""
        groups = np.zeros(len(self.places.place), np.int64)
        for factor in self.factors:
            groups = np.unique(groups * (factor.max() + 1) + factor, return_inverse=True)[1]
        return groups

    @cached_property
    def _to_cells(self) -> sparse.csr_array:
        records = np.arange(len(self.places.place))
        ones = np.ones(len(records), np.float32)
        return sparse.csr_array((ones, (self.places.cell, records)), (self.expected.size, len(records)))

    def _total(self, amounts: np.ndarray) -> np.ndarray:
        """A batch of amounts for each record, summed in each cell."""
        return (self._to_cells @ amounts.T).T.reshape(len(amounts), *self.places.shape)


class Cases(Outcomes):
    """What counts in a population and cases among trials have in common."""

    trials: np.ndarray | float = np.inf

    @abstractmethod
    def _transform(self, cases: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def _log_chance(self, cases: np.ndarray) -> np.ndarray:
        """Of so many cases in each cell, up to a constant."""

    def scores(self, data: np.ndarray) -> np.ndarray:
        mean, factor = self._standard
        return (self._transform(data) - mean) * factor

    @cached_property
    def _standard(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean of the transformed count, and what brings its variance to the information."""
        centre, step = np.rint(self.expected), np.ceil(np.sqrt(self.information) / 2).clip(1)
        peak, middle = self._log_chance(centre), self._transform(centre)
        moments = np.zeros((3, *centre.shape))
        for offset in SUPPORT:
            cases = centre + offset * step
            possible = (cases >= 0) & (cases <= self.trials)
            cases = np.where(possible, cases, centre)
            chance, value = possible * np.exp(self._log_chance(cases) - peak), self._transform(cases) - middle
            moments += [chance, chance * value, chance * value**2]
        mean, square = moments[1:] / moments[0]
        return middle + mean, np.sqrt(_ratio(self.information, square - mean**2))


class Counts(Cases):
    """Cases in proportion to the population. Strata enter by indirect standardisation."""

    skewness = 1.0

    def __init__(self, places: Places, factors: Sequence[np.ndarray]) -> None:
        super().__init__(places, factors)
        fitted = places.population
        for _ in range(RAKINGS if len(factors) > 1 else 1):
            for factor in factors:
                fitted = _matched(fitted, places.outcome, factor)
        self.observed = places.total(places.outcome)[None]
        self.expected = self.information = places.total(fitted)
        self.weights = self.expected.sum(axis=1)

    def draw(self, rng: np.random.Generator, count: int, effects: np.ndarray | None = None) -> np.ndarray:
        rates = self.expected[None] if effects is None else self.expected * np.exp(effects)
        # Resamples keep the cases of each period if the trend is allowed for, and otherwise their total.
        by_period = self.factors[-1] is self.places.period
        pools = self.places.shape[1] if by_period else 1
        totals = np.rint(self.observed.reshape(-1, pools).sum(axis=0)).astype(np.int64)
        shares = np.ascontiguousarray(rates.reshape(len(rates), -1, pools).transpose(0, 2, 1))
        shares = _ratio(shares, shares.sum(axis=2, keepdims=True))
        if totals.sum() > CASES_DEALT_SINGLY * self.expected.size:
            cases = rng.multinomial(totals, shares, (count, pools))
        else:
            cases = _deal(rng, totals, shares, count)
        return cases.transpose(0, 2, 1).reshape(count, *self.places.shape)

    def _transform(self, cases: np.ndarray) -> np.ndarray:
        return np.log(cases + PSEUDOCOUNT)

    def _log_chance(self, cases: np.ndarray) -> np.ndarray:
        return xlogy(cases, self.expected) - gammaln(cases + 1)


class Trials(Cases):
    """Cases and controls. The chance of a case is fitted as a logistic regression on the factors would."""

    def __init__(self, places: Places, factors: Sequence[np.ndarray]) -> None:
        super().__init__(places, factors)
        trials, cases = places.population, places.outcome
        self._chance = np.full(len(trials), 0.5)
        for _ in range(RAKINGS if len(factors) > 1 else 1):
            for factor in factors:
                ill = _matched(trials * self._chance, cases, factor)
                well = _matched(trials * (1 - self._chance), trials - cases, factor)
                self._chance = _ratio(ill, ill + well)
        self.observed, self.trials = places.total(cases)[None], places.total(trials)
        self.expected = places.total(trials * self._chance)
        self.information = places.total(trials * self._chance * (1 - self._chance))
        self.weights = self.trials.sum(axis=1)
        self.skewness = float(1 - 2 * cases.sum() / trials.sum())

    def draw(self, rng: np.random.Generator, count: int, effects: np.ndarray | None = None) -> np.ndarray:
        trials = self.places.population.astype(np.int64)
        if effects is not None:
            shifts = effects[:, self.places.place, self.places.period % effects.shape[2]]
            return self._total(rng.binomial(trials, expit(logit(self._chance) + shifts)))
        cases = np.empty((count, len(trials)))
        order = np.argsort(self._groups, kind="stable")
        for group in np.split(order, np.cumsum(np.bincount(self._groups))[:-1]):
            total = int(self.places.outcome[group].sum())
            cases[:, group] = rng.multivariate_hypergeometric(trials[group], total, count)
        return self._total(cases)

    def _transform(self, cases: np.ndarray) -> np.ndarray:
        return np.log((cases + PSEUDOCOUNT) / (self.trials - cases + PSEUDOCOUNT))

    def _log_chance(self, cases: np.ndarray) -> np.ndarray:
        chance, others = _ratio(self.expected, self.trials).clip(0, 1), self.trials - cases
        return xlogy(cases, chance) + xlog1py(others, -chance) - gammaln(cases + 1) - gammaln(others + 1)


class Measurements(Outcomes):
    """Values as normal scores within each combination of the factors. A batch says which value lies where."""

    most_variance = 1e4  # of places against the noise of one measurement, which a smooth surface hardly has

    def __init__(self, places: Places, factors: Sequence[np.ndarray]) -> None:
        super().__init__(places, factors)
        self._ranked = np.lexsort((places.outcome, self._groups))
        self.normal = np.empty(len(self._ranked))
        for group in np.split(self._ranked, np.cumsum(np.bincount(self._groups))[:-1]):
            self.normal[group] = normal_scores(places.outcome[group])
        self.observed = np.arange(len(self._ranked))[None]
        self.information = places.total(places.population)
        self.expected = np.zeros(places.shape)
        self.weights = self.information.sum(axis=1)

    def draw(self, rng: np.random.Generator, count: int, effects: np.ndarray | None = None) -> np.ndarray:
        latent = rng.standard_normal((count, len(self._ranked)))
        if effects is not None:
            latent += effects[:, self.places.place, self.places.period % effects.shape[2]]
        order = np.argsort(latent + 2 * np.ptp(latent) * self._groups, axis=1)
        items = np.empty_like(order)
        np.put_along_axis(items, order, self._ranked[None], axis=1)
        return items

    def sums(self, data: np.ndarray, feature: np.ndarray | None = None) -> np.ndarray:
        return self._total((self.normal if feature is None else feature)[data])

    def scores(self, data: np.ndarray) -> np.ndarray:
        return self.sums(data)

    def centred(self, features: np.ndarray) -> np.ndarray:
        """Columns with a row for each record, less their means within each combination of the factors."""
        means = [np.bincount(self._groups, column) / np.bincount(self._groups) for column in features.T]
        return features - np.column_stack(means)[self._groups]

    def within_cells(self, scores: np.ndarray) -> tuple[np.ndarray, int]:
        """The sum of squares between repeats in a cell, for each resample, and its degrees of freedom."""
        between = (scores**2 / np.maximum(self.information, 1)).sum(axis=(1, 2))
        repeats = len(self.normal) - np.count_nonzero(self.information)
        return (self.normal @ self.normal - between).clip(0), int(repeats)


KINDS: dict[str, type[Outcomes]] = {"poisson": Counts, "bernoulli": Trials, "values": Measurements}


def _ratio(above: np.ndarray, below: np.ndarray | float) -> np.ndarray:
    """0 where there is nothing to divide by."""
    return above / np.where(below > 0, below, np.inf)


def _matched(fitted: np.ndarray, actual: np.ndarray, factor: np.ndarray) -> np.ndarray:
    """`fitted`, scaled to the `actual` total at each level of the factor."""
    return fitted * _ratio(np.bincount(factor, actual), np.bincount(factor, fitted))[factor]


@kernel
def _deal(rng: np.random.Generator, totals: np.ndarray, shares: np.ndarray, count: int) -> np.ndarray:
    """Multinomial counts, a case at a time, by Walker's alias method. `shares` has 1 or `count` rows."""
    size = shares.shape[2]
    cases = np.zeros((count, len(totals), size), np.int64)
    kept, alias, stack = np.empty(size), np.empty(size, np.int64), np.empty(size, np.int64)
    for pool in range(len(totals)):
        for row in range(count):
            if row < len(shares):
                _pair_up(shares[row, pool], kept, alias, stack)
            own = cases[row, pool]
            for uniform in rng.random(totals[pool]):
                spot = uniform * size
                cell = int(spot)
                at = np.uint64(cell)
                # By arithmetic, since no processor could predict this as a branch.
                own[np.uint64(cell + (alias[at] - cell) * (spot - cell >= kept[at]))] += 1
    return cases


@inner
def _pair_up(shares: np.ndarray, kept: np.ndarray, alias: np.ndarray, stack: np.ndarray) -> None:
    """Top up each cell that has less than an even share from one that has more, its alias."""
    small, large = 0, len(shares)  # they are stacked from either end
    for cell in range(len(shares)):
        kept[cell], alias[cell] = shares[cell] * len(shares), cell
        if kept[cell] < 1:
            stack[small], small = cell, small + 1
        else:
            stack[large - 1], large = cell, large - 1
    while small and large < len(shares):
        cell, giver = stack[small - 1], stack[large]
        alias[cell] = giver
        kept[giver] -= 1 - kept[cell]
        if kept[giver] < 1:
            stack[small - 1], large = giver, large + 1
        else:
            small -= 1
