"""A sequence of subgraphs on the same rows, level by level."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
lazy import networkx as nx

from gridscan_core.checks import whole_number


@dataclass(frozen=True, eq=False)
class Subgraph:
    """Each level is one matching or tree, or what a relaxed matching gains and loses with one more degree."""

    rows: np.ndarray = field(repr=False)  # the vertices
    edges: np.ndarray = field(repr=False)  # (edges, 2)
    halves: np.ndarray = field(repr=False)  # each edge's weight in halves: 2, or ±1 in a relaxed matching
    starts: np.ndarray = field(repr=False)  # level k is edges[starts[k] : starts[k + 1]]

    @classmethod
    def of(cls, size: int, levels: Sequence[np.ndarray], halves: np.ndarray | None = None) -> Subgraph:
        edges = np.concatenate(levels).astype(np.int32)
        halves = np.full(len(edges), 2) if halves is None else halves
        return cls(np.arange(size), edges, halves.astype(np.int32), np.cumsum([0, *map(len, levels)]))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __repr__(self) -> str:
        return f"Subgraph({len(self.rows)} rows, {len(self)} levels)"

    def renamed(self, names: np.ndarray) -> Subgraph:
        """The same, with vertex i called `names[i]`."""
        return replace(self, rows=np.sort(names[self.rows]), edges=names[self.edges].astype(np.int32))

    def between(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """The distinct edges of levels `start` to `stop` (exclusive), and each one's net weight."""
        part = slice(self.starts[start], self.starts[min(stop, len(self))])
        ends, size = np.sort(self.edges[part], axis=1).astype(np.int64), self.rows[-1] + 1
        codes, which = np.unique(ends[:, 0] * size + ends[:, 1], return_inverse=True)
        weights = np.bincount(which, self.halves[part]) / 2
        return np.column_stack(np.divmod(codes, size))[weights != 0], weights[weights != 0]

    def to_networkx(self, levels: int | None = None) -> nx.Graph:
        """The first `levels` levels, or all.

        An edge's `weight` is 1; or 0.5 for a relaxed half-edge, and 2 for mutual nearest neighbours.
        """

        edges, weights = self.between(0, len(self) if levels is None else whole_number("levels", levels, 1))
        graph = nx.Graph()
        graph.add_nodes_from(self.rows.tolist())
        graph.add_weighted_edges_from(zip(*edges.T.tolist(), weights.tolist(), strict=True))
        return graph
