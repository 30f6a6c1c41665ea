"""The solver's arrays, and what is always true of them.

A *node* is a vertex (numbers 0 to n - 1) or a blossom (n and up). A blossom is an odd ring of nodes, joined
by tight edges, that the search treats as one vertex. Blossoms nest; a node inside none is a *top* node.
"""

from typing import NamedTuple

import numpy as np

MAX_WEIGHT = 2**51  # leaves room in 64 bits for the total of a matching of 4,000 vertices
UNLIMITED = 2**57  # above any dual
ABSENT = 2**61  # the weight of an edge that is used up, and of a vertex to itself
NEVER = 2**62  # later than any event
NONE = -1

# A label is also the speed at which the node's dual moves with the clock.
OUTER = 1  # in a tree, an even number of steps from its root
INNER = -1  # in a tree, an odd number of steps from its root
UNSEEN = 0  # in no tree

NODE = np.dtype(
    [
        # The dual at time t is `dual + label * t`. A vertex carries the label of its top node; a blossom
        # inside another is UNSEEN, which freezes its dual. Between matchings everything is UNSEEN.
        ("dual", "i8"),
        ("label", "i8"),
        ("top", "i8"),  # of a vertex: the top node that holds it, which may be the vertex itself
        # The node's next event.
        ("due", "i8"),  # its key in the queue, or NEVER
        ("slot", "i8"),  # its place in the queue, or NONE
        ("source", "i8"),  # the other end of the edge that will be tight then
        # The matching is kept between top nodes only: `base` is the vertex through which a top node is
        # matched, and that vertex's `mate` is right. Pairs inside a blossom are settled when it opens.
        ("mate", "i8"),  # NONE while the vertex is unmatched
        ("base", "i8"),
        ("degree", "i8"),  # of a vertex: how many candidate edges it has
        # Of an INNER top node: the edge by which its tree reached it, from `via_outer` to `via_inner`.
        ("via_outer", "i8"),
        ("via_inner", "i8"),
        # The vertices in a node are the chain `first`, its `next`, and so on up to `last`.
        ("first", "i8"),
        ("last", "i8"),
        ("next", "i8"),
        # A blossom's ring starts at `child` (NONE while the number is spare) and goes round by `sibling`,
        # over the edge from `link_here`, in this node, to `link_there`, in the sibling.
        ("child", "i8"),
        ("sibling", "i8"),
        ("link_here", "i8"),
        ("link_there", "i8"),
        ("mark", "i8"),  # equals the run's `stamp` if the latest walk towards the root passed here
        # A labelled node is in the tree of the unmatched vertex `root`, and on that tree's circular list.
        ("root", "i8"),
        ("before", "i8"),
        ("after", "i8"),
    ],
    align=True,
)
EDGE = np.dtype([("weight", "i8"), ("to", "i8")], align=True)
RUN = np.dtype(
    [
        ("now", "i8"),  # the clock
        ("stamp", "i8"),
        ("queued", "i8"),  # the entries in use of `Solver.queue`
        ("spare", "i8"),  # and of `Solver.spare`
    ],
    align=True,
)


class Solver(NamedTuple):
    weights: np.ndarray  # (n, n), symmetric: even numbers from 0 to MAX_WEIGHT, or ABSENT
    nodes: np.ndarray  # NODE; n vertices, then room for the n / 2 blossoms that can exist at once
    edges: np.ndarray  # EDGE; row v starts with v's candidates, and each edge is listed at both ends
    caps: np.ndarray  # Y(v) <= caps[v], and an edge that is no candidate weighs at least its ends' caps
    queue: np.ndarray  # nodes, as a binary heap on `due`
    spare: np.ndarray  # blossom numbers not in use
    scratch: np.ndarray  # (3, n + 1) numbers that mean nothing between calls
    run: np.ndarray  # one RUN


def new_solver(weights: np.ndarray) -> Solver:
    """A solver with nothing matched and no candidates. It takes `weights` over, to mark used edges."""
    n = len(weights)
    size = n + n // 2
    nodes = np.zeros(size, NODE)
    for name in ("top", "base", "first", "last"):
        nodes[name] = np.arange(size)
    for name in ("slot", "mate", "child"):
        nodes[name] = NONE
    nodes["due"] = NEVER
    nodes["dual"][:n] = duals = _first_duals(weights)
    run = np.zeros(1, RUN)
    run["spare"] = size - n
    return Solver(
        weights=weights,
        nodes=nodes,
        edges=np.empty((n, n + 1), EDGE),
        caps=duals,
        queue=np.empty(size, np.int64),
        spare=np.arange(n, size, dtype=np.int64),
        scratch=np.empty((3, n + 1), np.int64),
        run=run,
    )


def _first_duals(weights: np.ndarray) -> np.ndarray:
    """Half of each vertex's lightest edge, and then whatever slack is left to it.

    The second step lets an outlier pay for its own distance. Otherwise the whole crowd's duals would have
    to rise to meet it.
    """
    duals = weights.min(axis=1) // 4 * 2
    for vertex in np.argsort(-duals, kind="stable"):
        duals[vertex] = (weights[vertex] - duals).min()
    return duals
