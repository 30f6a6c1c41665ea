"""The kinds of subgraph that a test can be run on. A new kind is one more entry here."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gridscan_core.engine.progress import Progress
from gridscan_core.subgraphs.ensemble import matching_ensemble
from gridscan_core.subgraphs.relaxed import relaxed_ensemble
from gridscan_core.subgraphs.shortcuts import greedy_matchings, nearest_neighbours
from gridscan_core.subgraphs.subgraph import Subgraph
from gridscan_core.subgraphs.trees import orthogonal_trees


@dataclass(frozen=True)
class Family:
    build: Callable[[np.ndarray, int, Progress], Subgraph]  # from distances and a number of levels
    degree: int  # about how many edges a level gives each row

    def levels(self, rows: int) -> int:
        """How many levels use half of all edges, as the full ensemble of matchings does."""
        return max(rows // (2 * self.degree), 1)


def _exact_matchings(matrix: np.ndarray, size: int, progress: Progress) -> Subgraph:
    return Subgraph.of(len(matrix), list(matching_ensemble(matrix, size, progress=progress)))


FAMILIES = {
    "matching": Family(_exact_matchings, 1),
    "relaxed": Family(relaxed_ensemble, 1),
    "greedy": Family(greedy_matchings, 1),
    "neighbours": Family(nearest_neighbours, 2),
    "trees": Family(orthogonal_trees, 2),
}
