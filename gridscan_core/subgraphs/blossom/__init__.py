"""Minimum-weight perfect matchings, one after another, by Edmonds' blossom algorithm.

The idea
--------
Give every vertex v a *dual* Y(v), and some odd sets of vertices B, the *blossoms*, a dual z(B) >= 0. Call

    slack(u, v) = weight(u, v) - Y(u) - Y(v) + 2 * (sum of z(B) over the blossoms that hold both u and v).

While no slack is negative, every perfect matching weighs at least

    (sum of Y(v)) - (sum of (|B| - 1) * z(B)),

because at most (|B| - 1) / 2 of its pairs fit inside B. The algorithm raises that bound while it builds a
matching from *tight* edges, those of slack 0. When the matching is perfect it weighs exactly the bound,
so nothing can be lighter. Weights are even integers, and no step ever rounds.

The files, in reading order
---------------------------
state        the arrays, and what is always true of them
search       grows a tree from every unmatched vertex; two trees that meet give one more pair
forest       labels the trees' nodes, and works out what will become tight next
nesting      shrinks an odd cycle to a blossom, and opens it again
candidates   shows the search only the few edges that could become tight
events       the queue in which those events wait
certificate  proves each result against every unused edge, trusting none of the above
solve        the outline: match, certify, take the edges out, start again

Why it is fast
--------------
The duals that prove one matching are nearly right for the next, so each starts from the last one's. A
vertex looks at about a dozen candidate edges, not at all of them. And duals move with a clock, so raising
all the trees costs nothing.

Edmonds, "Paths, trees, and flowers" and "Maximum matching and a polyhedron with 0,1-vertices".
"""

from gridscan_core.subgraphs.blossom.solve import next_matchings
from gridscan_core.subgraphs.blossom.state import ABSENT, MAX_WEIGHT, new_solver

__all__ = ["ABSENT", "MAX_WEIGHT", "new_solver", "next_matchings"]
