"""The two designs, independent groups and paired rows: a z for each pair of groups and each feature.

Of many rows, bundles are resampled in place of single rows. Rows that are exchangeable make bundles that
are, so the test stays exact and its cost stops growing.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import ndtri

from gridscan_core.engine.seeds import Seed
from gridscan_core.errors import InputError
from gridscan_core.inputs.grouped import FEWEST_IN_A_GROUP, Grouped
from gridscan_core.nulls.labels import SignFlips, StratifiedShuffle
from gridscan_core.scores.aspects import Feature, features

MOST_BUNDLES = 1_000  # their sums are as good as normal, so more would not alter a p-value
SINGLES = 200  # rows of each group that are never bundled, so that a small group has some to trade with
MOST_PERIODS = 256  # into which time is cut for the study of memory
ROUNDING = 1e-9  # a variance of scores below this is none


def group_pairs(data: Grouped) -> np.ndarray:
    """(pairs, 2): the positions of the two groups of each pair."""
    return np.column_stack(np.triu_indices(len(data.names), 1))


def _periods(times: np.ndarray) -> np.ndarray:
    count = times.max() + 1
    return times * min(count, MOST_PERIODS) // count


@dataclass(frozen=True, eq=False)
class IndependentGroups:
    """Each z is a difference of two groups' mean scores, over its standard error under permutation."""

    data: Grouped
    features: list[Feature]
    moments: np.ndarray = field(repr=False)  # (bundles, 3 × features): counts, sums and sums of squares
    owners: np.ndarray = field(repr=False)  # the group of each bundle
    null: StratifiedShuffle
    # (groups, periods, features): each period's part in the error of a group's mean
    influence: np.ndarray | None = field(repr=False)

    @classmethod
    def of(cls, data: Grouped, seed: Seed) -> IndependentGroups:
        bundles, null = _bundles(data, seed)
        owners = np.empty(sum(null.sizes), int)
        owners[bundles] = data.codes
        found, moments, influence = [], [], []
        for feature, scores in features(data.values):
            known = ~np.isnan(scores)
            scores = np.where(known, scores, 0)
            found.append(feature)
            moments.append([np.bincount(bundles, part) for part in (known, scores, scores**2)])
            if data.times is not None:
                influence.append(_influence(data.codes, _periods(data.times), scores, known))
        stacked = np.array(moments).transpose(2, 1, 0).reshape(len(owners), -1)
        return cls(data, found, stacked, owners, null, np.stack(influence, axis=2) if influence else None)

    @property
    def cost(self) -> float:
        return 2 * self.moments.size + 30 * len(self.data.names) ** 2 * len(self.features)

    @cached_property
    def observed(self) -> np.ndarray:
        return self.z(np.arange(len(self.owners))[None])[0]

    def z(self, orders: np.ndarray) -> np.ndarray:
        """(orders, pairs, features)"""
        members = orders[:, np.argsort(self.owners, kind="stable")].ravel()
        ends = np.cumsum(np.tile(np.bincount(self.owners), len(orders)))
        membership = csr_array(
            (np.ones(len(members)), members, np.r_[0, ends]), (len(ends), len(self.owners))
        )
        totals = (membership @ self.moments).reshape(len(orders), -1, 3, len(self.features))
        first, second = (np.moveaxis(totals[:, side], 2, 0) for side in group_pairs(self.data).T)
        is_enough = np.minimum(first[0], second[0]) >= FEWEST_IN_A_GROUP
        m, n = np.maximum(first[0], 1), np.maximum(second[0], 1)
        variance = (first[2] + second[2] - (first[1] + second[1]) ** 2 / (m + n)) / (m + n - 1)
        variance = np.where(is_enough & (variance > ROUNDING), variance, np.inf)
        return (second[1] / n - first[1] / m) / np.sqrt(variance * (1 / m + 1 / n))

    def errors(self, pair: int) -> tuple[np.ndarray, np.ndarray] | None:
        """Each period's part in the error of the differences, and their variance if rows are independent."""
        if self.influence is None:
            return None
        first, second = self.influence[group_pairs(self.data)[pair]]
        return (second - first)[:-1], first[-1] + second[-1]


def _influence(codes: np.ndarray, periods: np.ndarray, scores: np.ndarray, known: np.ndarray) -> np.ndarray:
    """(groups, periods + 1). The last column is the sum of the squares of the single rows' parts."""
    counts = np.maximum(np.bincount(codes, known), 1)
    parts = known * (scores - (np.bincount(codes, scores) / counts)[codes]) / counts[codes]
    width = periods.max() + 1
    sums = np.bincount(codes * width + periods, parts, len(counts) * width).reshape(-1, width)
    return np.column_stack([sums, np.bincount(codes, parts**2)])


def _bundles(data: Grouped, seed: Seed) -> tuple[np.ndarray, StratifiedShuffle]:
    """The bundle of each row: first the single rows, then bundles of one size, each from one group."""
    rows = len(data.codes)
    size = rows // MOST_BUNDLES
    if size < 2:
        return np.arange(rows), StratifiedShuffle((rows,))
    order = seed.child("bundles").generator().permutation(rows)
    order = order[np.argsort(data.codes[order], kind="stable")]
    place = np.arange(rows) - np.repeat(np.cumsum(data.sizes) - data.sizes, data.sizes)
    is_bundled = place < np.repeat((data.sizes - SINGLES) // size * size, data.sizes)
    singles, bundled = int((~is_bundled).sum()), int(is_bundled.sum())
    bundles = np.empty(rows, int)
    bundles[order[~is_bundled]] = np.arange(singles)
    bundles[order[is_bundled]] = singles + np.arange(bundled) // size
    return bundles, StratifiedShuffle((singles, bundled // size))


@dataclass(frozen=True, eq=False)
class PairedRows:
    """Each z is a sum of differences within pairs, over its standard error under changes of sign."""

    data: Grouped
    features: list[Feature]
    parts: np.ndarray = field(repr=False)  # (bundles, pairs, features), which add up to z
    null: SignFlips
    influence: np.ndarray | None = field(repr=False)  # (pairs, periods + 1, features)

    @classmethod
    def of(cls, data: Grouped, seed: Seed) -> PairedRows:
        assert data.blocks is not None
        count = data.blocks.max() + 1
        bundles = seed.child("bundles").generator().permutation(count) % MOST_BUNDLES
        periods = _periods(pd.factorize(block_times(data), sort=True)[0])
        found, parts, influence = [], [], []
        for feature, scores in features(data.values):
            is_level = feature.aspect == "level"
            cells = block_means(data, data.values[:, feature.variables[0]] if is_level else scores)
            gaps = [cells[second] - cells[first] for first, second in group_pairs(data)]
            gaps = [signed_scores(gap) for gap in gaps] if is_level else gaps
            found.append(feature)
            parts.append([np.bincount(bundles, _normalised(gap)) for gap in gaps])
            influence.append(
                [_influence(np.zeros(count, int), periods, np.nan_to_num(g), ~np.isnan(g))[0] for g in gaps]
            )
        stacked = np.array(parts).T
        if not stacked.any():
            raise InputError(
                "paired_by pairs no rows of different groups whose values differ. It should name the "
                "subject or the day that rows of several groups share."
            )
        in_time = None if data.times is None else np.moveaxis(np.array(influence), 0, 2)
        return cls(data, found, stacked, SignFlips(len(stacked)), in_time)

    @property
    def cost(self) -> float:
        return self.parts.size + 10 * len(self.parts)

    @cached_property
    def observed(self) -> np.ndarray:
        return self.parts.sum(axis=0)

    def z(self, signs: np.ndarray) -> np.ndarray:
        """(signs, pairs, features)"""
        return np.tensordot(signs.astype(float), self.parts, 1)

    def errors(self, pair: int) -> tuple[np.ndarray, np.ndarray] | None:
        """As for independent groups."""
        return None if self.influence is None else (self.influence[pair, :-1], self.influence[pair, -1])


def block_times(data: Grouped) -> np.ndarray:
    """When each block of paired rows begins."""
    times = np.arange(len(data.codes)) if data.times is None else data.times
    return pd.Series(times).groupby(data.blocks).min().to_numpy()


def block_means(data: Grouped, column: np.ndarray) -> np.ndarray:
    """(groups, blocks): the mean of a group's rows in each block, and NaN where it has none."""
    assert data.blocks is not None
    width, known = data.blocks.max() + 1, ~np.isnan(column)
    cells = (data.codes * width + data.blocks)[known]
    counts, sums = (np.bincount(cells, part, len(data.names) * width) for part in (None, column[known]))
    return (sums / np.where(counts > 0, counts, np.nan)).reshape(-1, width)


def signed_scores(gaps: np.ndarray) -> np.ndarray:
    """Wilcoxon's signed ranks, as normal scores. Sizes that differ only by rounding error are tied."""
    sizes = np.abs(gaps) / (np.fmax.reduce(np.abs(gaps), initial=0) or 1)
    mantissas, exponents = np.frexp(sizes)
    ranks = pd.Series(np.ldexp(mantissas.round(8), exponents)).rank()
    return np.sign(gaps) * ndtri(0.5 + 0.5 * ranks.to_numpy() / (ranks.count() + 1))


def _normalised(gaps: np.ndarray) -> np.ndarray:
    gaps = np.nan_to_num(gaps)
    return gaps / (np.sqrt(gaps @ gaps) if gaps @ gaps > ROUNDING else np.inf)
