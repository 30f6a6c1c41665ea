"""What `compare_groups` hands back. Sizes are in the user's units."""

from dataclasses import dataclass, field

import numpy as np

from gridscan_core.display import Displayed
from gridscan_core.inputs.grouped import Grouped


@dataclass(frozen=True, kw_only=True)
class Contrast:
    """One aspect of one variable, in two groups."""

    variables: tuple[str, ...]  # one name; two for a correlation
    aspect: str  # "level", "spread", "shape" or "correlation"
    measure: str  # what the numbers are, such as "mean". A shape has none, and quotes the level
    first: float
    second: float
    difference: float  # second minus first; where rows are paired, within the pairs
    interval: tuple[float, float]  # 95%, for this difference alone
    pvalue: float  # allows for every variable, aspect and pair of groups that was tried
    significant: bool
    z: float = field(repr=False)  # the rank statistic, in standard errors


@dataclass(frozen=True, kw_only=True)
class GroupPair:
    """Two of the groups, compared."""

    first: str
    second: str
    pvalue: float  # allows for the other pairs
    significant: bool
    # The level of every variable, and whatever else differs. The strongest first.
    contrasts: tuple[Contrast, ...] = field(repr=False)


@dataclass(frozen=True, eq=False, kw_only=True)
class GroupsResult(Displayed):
    """`statistic` is the most surprising of all that was tried, in null standard deviations."""

    statistic: float
    pvalue: float
    pvalue_independent: float  # if rows that follow each other were independent
    groups: tuple[str, ...]
    pairs: tuple[GroupPair, ...] = field(repr=False)  # every pair of groups, the strongest first
    decisive: bool = field(repr=False)  # False where the rows are too few for any p-value to reach alpha
    serial: bool = field(repr=False)  # whether rows were found to depend on their neighbours in time
    null_distribution: np.ndarray = field(repr=False)
    data: Grouped = field(repr=False)
    alpha: float = field(repr=False)
