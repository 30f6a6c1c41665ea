"""Several findings from one search: accept the best, put it in the model, and search again."""

from dataclasses import dataclass
from itertools import count
from typing import Protocol, Self

from gridscan_core.engine.calibrate import JointTest
from gridscan_core.engine.progress import Progress, report, stage
from gridscan_core.engine.seeds import Seed

# How many rounds will follow is not known, so each takes this share of what is left of the progress bar.
FIRST_SHARE = 0.6


class Search(Protocol):
    """The data, their null model and the findings so far. An analysis supplies one; it is never altered."""

    def test(self, seed: Seed, give_up_above: float | None, progress: Progress) -> JointTest:
        """The best score of all the candidates, in the data and in every resample."""

    def accept(self, test: JointTest, pvalue: float) -> Self | None:
        """The search with the best candidate of `test` among its findings; None if it can take no more."""


@dataclass(frozen=True, eq=False)
class Selection[S: Search]:
    first: JointTest  # of whether there is anything at all
    search: S  # holds the findings


def select[S: Search](search: S, alpha: float, seed: Seed, progress: Progress = None) -> Selection[S]:
    """Accept findings until the best candidate that is left could be chance.

    A finding's p-value is that of its round, or of an earlier round if that is larger. A false finding needs
    the first round in which nothing true is left to go wrong, so `alpha` covers all the rounds together.
    """
    pvalue = 0.0
    for done in count():
        start, stop = (1 - (1 - FIRST_SHARE) ** rounds for rounds in (done, done + 1))
        # Only the first p-value is reported when it is large, so the later rounds may give up early.
        test = search.test(seed.child(done), alpha if done else None, stage(progress, start, stop))
        if not done:
            first = test
        pvalue = max(pvalue, test.pvalue)
        if pvalue > alpha or (larger := search.accept(test, pvalue)) is None:
            break
        search = larger
    report(progress, 1)
    return Selection(first, search)
