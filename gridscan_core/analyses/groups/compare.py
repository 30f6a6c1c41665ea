"""One p-value for every variable, aspect and pair of groups."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from gridscan_core.analyses.groups.contrasts import Describer, FeatureTest
from gridscan_core.analyses.groups.designs import IndependentGroups, PairedRows, group_pairs
from gridscan_core.analyses.groups.result import GroupPair, GroupsResult
from gridscan_core.analyses.groups.serial import DesignEffect
from gridscan_core.checks import choice, number
from gridscan_core.engine.calibrate import JointTest, check_resamples, pvalue, resample
from gridscan_core.engine.progress import Progress, report, stage
from gridscan_core.engine.seeds import Rng, Seed
from gridscan_core.inputs.grouped import Grouped
from gridscan_core.scores.aspects import Feature

# In null standard deviations: a rarer kind of difference gets less of the false-alarm rate.
PENALTIES = {"level": 0.0, "spread": 1.0, "correlation": 1.3, "shape": 1.6}
ALL_LEVELS_PENALTY = 0.3  # of the levels taken together, which finds many small shifts


def compare_groups(
    rows: Any,
    by: Any,
    paired_by: Any = None,
    *,
    alpha: float = 0.05,
    dependence: Literal["auto", "none"] = "auto",
    n_resamples: int = 999,
    rng: Rng = 0,
    progress: Progress = None,
) -> GroupsResult:
    """Find whether groups of rows differ, in which variables, and by how much.

    Rank statistics for the level, spread and shape of each variable, and for correlations, are compared
    between every two groups. The largest is judged by permutation, so one p-value pays for them all.

    Parameters
    ----------
    rows : array, DataFrame, Series or Stream
        A row for each observation. Each variable is compared on the rows in which it has a value.
    by : str or sequence
        The column that holds each row's group, or a label for each row. There may be 2 to 50 groups.
    paired_by : str or sequence, optional
        The column, or the labels, of the subject that rows of different groups share. A long table with a
        series for each group is paired by its times without this.
    alpha : float
        The accepted chance of reporting any difference that is not there.
    dependence : {"auto", "none"}
        "auto" allows for rows that resemble their neighbours in time. "none" takes them to be independent,
        and the p-value is then exact.
    n_resamples : int
        How many permutations the p-values rest on.
    rng : int or numpy.random.Generator
        The source of the permutations.
    progress : callable, optional
        Told the share of the work that is done. Raising from it stops the work.

    Returns
    -------
    GroupsResult
        The p-value, and for each pair of groups its own, with the differences and their intervals.

    References
    ----------
    Westfall and Young, "Resampling-based multiple testing".
    Hájek, Šidák and Sen, "Theory of rank tests".

    Examples
    --------
    >>> import gridscan_core as gs
    >>> result = gs.compare_groups([4, 6, 5, 3, 7, 11, 14, 12, 13, 15], list("aaaaabbbbb"))
    >>> result.pvalue < 0.05, result.pairs[0].contrasts[0].difference
    (True, 8.0)
    """
    check_resamples(n_resamples, number("alpha", alpha, 0, 1))
    choice("dependence", dependence, ("auto", "none"))
    data, seed = Grouped.of(rows, by, paired_by), Seed.of(rng)
    design = IndependentGroups.of(data, seed) if data.blocks is None else PairedRows.of(data, seed)
    families = _Families(design.features)
    resampled = resample(
        lambda draws: families.largest(design.z(draws)).max(axis=1),
        design.null,
        n_resamples,
        seed.child("labels"),
        cost=design.cost,
        progress=stage(progress, 0.2, 0.8),
    )
    effects = [_design_effect(design, k, dependence) for k in range(len(design.observed))]
    z = np.array([effect.deflated(own) for effect, own in zip(effects, design.observed, strict=True)])
    test, independent = (
        JointTest.of(families.largest(each).max(axis=0), resampled, families.penalties)
        for each in (z, design.observed)
    )
    result = GroupsResult(
        statistic=test.statistic,
        pvalue=test.pvalue,
        pvalue_independent=independent.pvalue,
        groups=data.names,
        pairs=_pairs(Describer(data, alpha), families, test, z, effects),
        decisive=min(test.pvalue, pvalue(test.null_distribution.max(), test.null_distribution)) <= alpha,
        serial=any((effect.factor[families.members["level"]] > 1).any() for effect in effects),
        null_distribution=test.null_distribution,
        data=data,
        alpha=alpha,
    )
    report(progress, 1)
    return result


@dataclass(frozen=True, eq=False)
class _Families:
    """The features by aspect. The largest |z| of each family is judged by that family's own null."""

    features: list[Feature]

    @cached_property
    def members(self) -> dict[str, np.ndarray]:
        aspects = np.array([feature.aspect for feature in self.features])
        return {aspect: np.flatnonzero(aspects == aspect) for aspect in PENALTIES if aspect in aspects}

    @property
    def _has_many_levels(self) -> bool:
        return len(self.members["level"]) > 1

    @property
    def penalties(self) -> np.ndarray:
        return np.array([*map(PENALTIES.get, self.members), *[ALL_LEVELS_PENALTY] * self._has_many_levels])

    def largest(self, z: np.ndarray) -> np.ndarray:
        """(..., features) to (..., families)"""
        columns = [np.abs(z[..., members]).max(axis=-1) for members in self.members.values()]
        if self._has_many_levels:
            columns.append(np.linalg.norm(z[..., self.members["level"]], axis=-1))
        return np.stack(columns, axis=-1)

    def scores(self, test: JointTest, z: np.ndarray) -> np.ndarray:
        """Of each feature, on the scale of the test's null distribution."""
        family = [list(self.members).index(feature.aspect) for feature in self.features]
        return (np.abs(z) - test.zero[family]) / test.spread[family]


def _design_effect(design: IndependentGroups | PairedRows, pair: int, dependence: str) -> DesignEffect:
    errors = design.errors(pair) if dependence == "auto" else None
    if errors is None:
        return DesignEffect.none(len(design.features))
    return DesignEffect.of(*errors, has_dates=design.data.has_dates)


def _pairs(
    describer: Describer, families: _Families, test: JointTest, z: np.ndarray, effects: list[DesignEffect]
) -> tuple[GroupPair, ...]:
    data, null, pairs = describer.data, test.null_distribution, []
    strengths = ((families.largest(z) - test.zero) / test.spread).max(axis=1)
    for k in np.argsort(-strengths, kind="stable"):
        first, second = group_pairs(data)[k].tolist()
        columns = zip(z[k], families.scores(test, z[k]), effects[k].factor, effects[k].freedom, strict=True)
        evidence = [
            FeatureTest(feature, float(own), pvalue(score, null), factor, freedom)
            for feature, (own, score, factor, freedom) in zip(families.features, columns, strict=True)
        ]
        chance = pvalue(strengths[k], null)
        pairs.append(
            GroupPair(
                first=data.names[first],
                second=data.names[second],
                pvalue=chance,
                significant=chance <= describer.alpha,
                contrasts=describer.contrasts((first, second), evidence),
            )
        )
    return tuple(pairs)
