"""What the tests of order have in common."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
lazy import networkx as nx

from gridscan_core.engine.progress import Progress, stage
from gridscan_core.published.prepared import PreparedStream
from gridscan_core.subgraphs.subgraph import Subgraph


@dataclass(frozen=True, eq=False, kw_only=True)
class StreamResult:
    """Everything but `pvalue_independent` belongs with `pvalue`: it is of the filtered rows, if any."""

    statistic: float
    pvalue: float
    pvalue_independent: float = np.nan  # as published, for independent rows
    null_distribution: np.ndarray = field(repr=False)  # the statistic of each resample
    data: PreparedStream = field(repr=False)


@dataclass(frozen=True, eq=False, kw_only=True)
class GraphResult(StreamResult):
    subgraph: Subgraph = field(repr=False)  # on the user's row numbers

    def graph(self, levels: int | None = None) -> nx.Graph:
        """The first `levels` matchings or trees, or all, as a networkx graph on the user's row numbers."""
        return self.subgraph.to_networkx(levels)


def laws_hold(data: PreparedStream) -> bool:
    """Whether every order of the rows is equally likely under the null, as the exact laws assume."""
    return data.null.block == 1


def with_published[Result: StreamResult](
    test: Callable[[PreparedStream, Progress], Result], data: PreparedStream, progress: Progress
) -> Result:
    """Run `test`, and where the rows were filtered run it on the unfiltered ones too."""
    if data.unfiltered is None:
        result = published = test(data, progress)
    else:
        result, published = (
            test(data, stage(progress, 0, 0.5)),
            test(data.unfiltered, stage(progress, 0.5, 1)),
        )
    return replace(result, pvalue_independent=published.pvalue)
