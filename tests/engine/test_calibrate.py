import numpy as np
import pytest
from scipy.stats import chisquare

from gridscan_core import InputError
from gridscan_core.engine import threads
from gridscan_core.engine.calibrate import JointTest, critical_value, joint_test, pvalue, resample
from gridscan_core.engine.progress import stage
from gridscan_core.engine.seeds import Seed
from gridscan_core.nulls.shuffle import Shuffle


def test_a_pvalue_counts_the_data_and_ties_and_is_never_zero():
    null = np.array([1.0, 2.0, 3.0 - 1e-7, 4.0])
    assert [pvalue(value, null) for value in (0.0, 3.0, 3.1, 9.0)] == [1, 0.6, 0.4, 0.2]
    assert pvalue(-3.0, -np.array([3.0 + 1e-7, 4.0])) == 2 / 3


@pytest.mark.parametrize("count", [9, 19, 50, 99])
@pytest.mark.parametrize("alpha", [0.05, 0.07, 0.29])
def test_passing_the_critical_value_is_a_pvalue_of_at_most_alpha(count, alpha):
    null = np.random.default_rng(count).integers(30, size=count)
    for value in np.arange(0, 32, 0.5):
        assert (value > critical_value(null, alpha)) == (pvalue(value, null) <= alpha)


def test_every_order_is_equally_likely():
    orders, counts = np.unique(Shuffle(4).draw(np.random.default_rng(0), 12_000), axis=0, return_counts=True)
    assert np.sort(orders).tolist() == [[0, 1, 2, 3]] * 24
    assert chisquare(counts).pvalue > 0.001


def test_blocks_keep_neighbours_together_and_favour_no_place():
    orders = Shuffle(23, block=5).draw(np.random.default_rng(0), 5000)
    assert (np.sort(orders) == np.arange(23)).all()
    assert (np.diff(orders) % 23 != 1).sum(axis=1).max() == 4
    assert chisquare(np.bincount(orders[:, 0])).pvalue > 0.001


@pytest.mark.parametrize("cores", [2, 7])
def test_the_answer_does_not_depend_on_the_threads(cores, monkeypatch):
    def draws(cores):
        monkeypatch.setattr(threads, "_cores", lambda: cores)
        return resample(np.copy, Shuffle(30), 301, Seed(5), cost=2e6)

    found = draws(cores)
    np.testing.assert_array_equal(found, draws(1))
    assert len(np.unique(found, axis=0)) == 301, "batches must not share a seed"


def test_raising_from_progress_stops_the_work(monkeypatch):
    monkeypatch.setattr(threads, "_cores", lambda: 1)
    done = []

    def stop(share):
        raise InterruptedError

    def measure(orders):
        done.append(len(orders))
        return np.sort(orders)

    with pytest.raises(InterruptedError):
        resample(measure, Shuffle(50_000), 2000, Seed(0), cost=1e8, progress=stop)
    assert sum(done) < 2000


def test_stages_nest():
    shares = []
    stage(stage(shares.append, 0.5, 1), 0, 0.5)(0.5)
    assert shares == [0.625]


def test_seeds_repeat_and_their_children_differ():
    seeds = [
        Seed.of(1),
        Seed.of(2),
        *(Seed.of(1).child(*path) for path in [(0,), (1,), ("a",), ("b",), (0, 0)]),
    ]
    assert len({seed.generator().random() for seed in seeds * 2}) == len(seeds)
    generator = np.random.default_rng(0)
    assert Seed.of(generator) == Seed.of(np.random.default_rng(0)) != Seed.of(generator)


@pytest.mark.parametrize("rng", [-1, 0.5, "seed", True])
def test_bad_seeds_are_refused(rng):
    with pytest.raises(InputError, match="rng"):
        Seed.of(rng)


def test_a_joint_test_treats_the_data_as_any_other_row():
    rows = np.random.default_rng(0).exponential(size=(40, 3)) * [1, 100, 0.01]
    tests = [JointTest.of(rows[k], np.delete(rows, k, axis=0)) for k in range(40)]
    assert sorted(test.pvalue for test in tests) == pytest.approx(np.arange(1, 41) / 40)


def test_a_joint_test_judges_each_statistic_on_its_own_scale():
    null = np.random.default_rng(0).normal(size=(999, 2)) * [1, 1000]
    test = JointTest.of(np.array([6.0, 1000.0]), null)
    assert test.scores == pytest.approx([6, 1], rel=0.1)
    assert test.pvalue == 0.001


@pytest.mark.parametrize(("observed", "drawn"), [(0.0, 49), (1.3, 999), (5.0, 999)])
def test_only_a_plainly_large_pvalue_stops_early(observed, drawn):
    def draw(count, seed, progress):
        return seed.generator().normal(size=(count, 1))

    assert (
        len(joint_test(np.array([observed]), draw, 999, Seed(0), give_up_above=0.1).null_distribution)
        == drawn
    )
