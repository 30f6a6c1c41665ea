"""What the first matchings of an ensemble look like together."""

from dataclasses import dataclass

import numpy as np
lazy import networkx as nx

from gridscan_core.errors import InputError
from gridscan_core.subgraphs.subgraph import Subgraph


@dataclass(frozen=True)
class EnsembleStructure:
    cycles: tuple[tuple[int, ...], ...]  # of the first two matchings, longest first; each has an even length
    triangles: int  # in the first three


def ensemble_structure(ensemble: Subgraph) -> EnsembleStructure:
    """The cycles of two matchings and the triangles of three, for the `subgraph` of an ESPM result.

    With an odd number of rows, the two that were left out end one path, which is not listed.

    Parameters
    ----------
    ensemble : Subgraph
        At least three matchings.

    Returns
    -------
    EnsembleStructure
        The `cycles`, and the number of `triangles`.

    Examples
    --------
    >>> import gridscan_core as gs
    >>> espm = gs.espm_test(gs.simulate_stream(20, 2).values)
    >>> sum(map(len, gs.ensemble_structure(espm.subgraph).cycles))
    20
    """

    if not isinstance(ensemble, Subgraph) or len(ensemble) < 3 or not _starts_with_matchings(ensemble):
        raise InputError(
            "This needs three matchings or more: pass espm_test(rows).subgraph, for 6 rows or more."
        )
    cycles = sorted(map(tuple, nx.cycle_basis(ensemble.to_networkx(2))), key=len, reverse=True)
    return EnsembleStructure(tuple(cycles), sum(nx.triangles(ensemble.to_networkx(3)).values()) // 3)


def _starts_with_matchings(ensemble: Subgraph) -> bool:
    levels = np.split(ensemble.edges, ensemble.starts[1:4])[:3]
    return all(len(np.unique(edges)) == edges.size for edges in levels)
