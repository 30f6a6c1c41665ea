"""From the statistics of a pair of groups to what differs between them."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gridscan_core.analyses.groups.designs import block_means
from gridscan_core.analyses.groups.estimates import MEASURES, Estimate, needs_quantiles
from gridscan_core.analyses.groups.result import Contrast
from gridscan_core.inputs.grouped import FEWEST_IN_A_GROUP, Grouped
from gridscan_core.scores.aspects import Feature


@dataclass(frozen=True)
class FeatureTest:
    """What the test says of one feature in one pair of groups."""

    feature: Feature
    z: float
    pvalue: float
    factor: float  # the design effect
    freedom: float


@dataclass(frozen=True, eq=False)
class Describer:
    data: Grouped
    alpha: float
    _estimates: dict[tuple[int, tuple[int, ...], str], Estimate | None] = field(default_factory=dict)

    def contrasts(self, pair: tuple[int, int], evidence: list[FeatureTest]) -> tuple[Contrast, ...]:
        """Every level, and the other aspects that differ in their own right."""
        wanted = [each for each in evidence if each.feature.aspect == "level" or each.pvalue <= self.alpha]
        found = [contrast for each in wanted if (contrast := self._contrast(pair, each))]
        return tuple(sorted(_plainest(found), key=lambda c: (not c.significant, c.pvalue, -abs(c.z))))

    @cached_property
    def _is_wild(self) -> list[bool]:
        """For each variable, so that all its contrasts are of one measure."""
        data = self.data
        samples = ([data.sample(g, j) for g in range(len(data.names))] for j in range(len(data.variables)))
        return [needs_quantiles([each for each in group if len(each)]) for group in samples]

    def _measure(self, feature: Feature) -> str:
        is_wild = self._is_wild[feature.variables[0]]
        if feature.aspect == "correlation":
            return "rank correlation"
        if feature.aspect == "spread":
            return "interquartile range" if is_wild else "standard deviation"
        return "median" if is_wild else "mean"

    def _estimate(self, group: int, variables: tuple[int, ...], measure: str) -> Estimate | None:
        if (key := (group, variables, measure)) not in self._estimates:
            values = self.data.values[np.ix_(self.data.codes == group, variables)]
            values = values[~np.isnan(values).any(axis=1)]
            is_enough = len(values) >= FEWEST_IN_A_GROUP
            self._estimates[key] = MEASURES[measure](values.squeeze()) if is_enough else None
        return self._estimates[key]

    def _sizes(self, pair: tuple[int, int], feature: Feature, measure: str) -> list[Estimate]:
        """Of the first group, the second and their difference; empty if either has too few values."""
        if self.data.blocks is not None and feature.aspect == "level":
            cells = block_means(self.data, self.data.values[:, feature.variables[0]])[list(pair)]
            cells = cells[:, ~np.isnan(cells).any(axis=0)]
            samples = (*cells, cells[1] - cells[0]) if cells.shape[1] >= FEWEST_IN_A_GROUP else ()
            return [MEASURES[measure](sample) for sample in samples]
        first, second = (self._estimate(group, feature.variables, measure) for group in pair)
        return [first, second, second.minus(first)] if first and second else []

    def _contrast(self, pair: tuple[int, int], evidence: FeatureTest) -> Contrast | None:
        feature, is_significant = evidence.feature, evidence.pvalue <= self.alpha
        sizes = self._sizes(pair, feature, measure := self._measure(feature))
        if not sizes:
            return None
        if is_significant and feature.aspect == "level" and sizes[2].value * evidence.z <= 0:
            # The ranks found the difference, so quote the measure that sides with them.
            sizes = self._sizes(pair, feature, measure := "mean" if measure == "median" else "median")
        return Contrast(
            variables=tuple(self.data.variables[j] for j in feature.variables),
            aspect=feature.aspect,
            measure=measure,
            first=sizes[0].value,
            second=sizes[1].value,
            difference=sizes[2].value,
            interval=sizes[2].interval(evidence.factor, evidence.freedom),
            pvalue=evidence.pvalue,
            significant=is_significant,
            z=evidence.z,
        )


def _plainest(found: list[Contrast]) -> list[Contrast]:
    """A shift moves the squares and products of the scores too, and a wider spread their mean and waves.

    So where several aspects of a variable are significant, those count that their own measure bears out.
    """
    kept = [each for each in found if not each.significant]
    ranked = sorted(
        (each for each in found if each.significant),
        key=lambda each: (each.aspect == "correlation", not _is_borne_out(each), -abs(each.z)),
    )
    named: set[str] = set()
    for each in ranked:
        if _is_borne_out(each) or named.isdisjoint(each.variables):
            kept.append(each)
            named.update(each.variables)
        elif each.aspect == "level":
            kept.append(replace(each, significant=False))
    return kept


def _is_borne_out(contrast: Contrast) -> bool:
    low, high = contrast.interval
    return contrast.aspect != "shape" and (low > 0 if contrast.z > 0 else high < 0)
