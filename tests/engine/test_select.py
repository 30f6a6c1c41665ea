from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pytest

from gridscan_core.engine.calibrate import joint_test
from gridscan_core.engine.seeds import Seed
from gridscan_core.engine.select import select


@dataclass(frozen=True)
class LargeMeans:
    """Which of some standard normal numbers do not have mean zero?"""

    values: np.ndarray
    found: tuple = ()
    most: int = 99

    def test(self, seed, give_up_above, progress):
        def draw(count, part, step):
            return part.generator().normal(size=(count, len(self.values)))

        return joint_test(self.values, draw, 199, seed, give_up_above=give_up_above)

    def accept(self, test, pvalue):
        if len(self.found) == self.most:
            return None
        best = int(test.scores.argmax())
        left = np.where(np.arange(len(self.values)) == best, -9, self.values)
        return replace(self, values=left, found=(*self.found, (best, pvalue)))


def test_findings_come_strongest_first_until_chance_could_give_the_next():
    shares = []
    chosen = select(LargeMeans(np.array([0.3, 7, -1, 20, 0.5])), 0.05, Seed(0), shares.append)
    assert chosen.search.found == ((3, 1 / 200), (1, 1 / 200))
    assert chosen.first.scores.argmax() == 3
    assert all(a <= b for a, b in pairwise(shares))
    assert shares[-1] == 1


def test_a_search_can_be_full():
    assert len(select(LargeMeans(np.array([9.0, 8, 7]), most=2), 0.05, Seed(0)).search.found) == 2


@pytest.mark.parametrize("true", [0, 2])
def test_alpha_is_the_chance_of_any_false_finding_however_many_are_true(true):
    rng, shift = np.random.default_rng(1), 20 * (np.arange(8) < true)
    counts = [
        len(select(LargeMeans(rng.normal(size=8) + shift), 0.2, Seed(k)).search.found) for k in range(300)
    ]
    assert min(counts) == true
    assert 0.1 < np.mean(np.array(counts) > true) < 0.26
