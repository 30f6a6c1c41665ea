"""What every public test promises, whatever its method."""

from collections.abc import Callable
from dataclasses import FrozenInstanceError, dataclass
from functools import cache, partial
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import gridscan_core as gs

GROUPS = np.arange(41) < 18
STREAM_TESTS = {
    "compare_groups": partial(gs.compare_groups, by=GROUPS),
    "crossmatch_test": partial(gs.crossmatch_test, groups=GROUPS),
    "detect_changes": gs.detect_changes,
    "espm_test": gs.espm_test,
    "jjs_test": gs.jjs_test,
    "mst_test": partial(gs.mst_test, groups=GROUPS),
    "relaxed_espm_test": gs.relaxed_espm_test,
    "scm_test": gs.scm_test,
    "select_variables": gs.select_variables,
    "spm_test": gs.spm_test,
}
LATTICE_TESTS = {
    "gaussian_scan_test": gs.gaussian_scan_test,
    "max_mmd_test": gs.max_mmd_test,
    "scan_lattice": gs.scan_lattice,
}


@dataclass(frozen=True, eq=False)
class Case:
    test: Callable
    values: np.ndarray  # the last axis is the variables, or the bands

    def __call__(self, values=None, **options):
        return self.test(self.values if values is None else values, **{"n_resamples": 99, **options})

    @property
    def name(self):
        return getattr(self.test, "func", self.test).__name__


def cases(tests, shape):
    values = np.random.default_rng(0).normal(size=shape)
    return {name: Case(test, values) for name, test in tests.items()}


CASES = cases(STREAM_TESTS, (41, 3)) | cases(LATTICE_TESTS, (13, 16, 3))
every_test = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


@cache
def usual(case):
    return case()


def assert_same(result, expected):
    assert (result.statistic, result.pvalue) == pytest.approx((expected.statistic, expected.pvalue), rel=1e-4)
    np.testing.assert_allclose(result.null_distribution, expected.null_distribution, rtol=1e-4, atol=1e-4)


def test_no_public_test_is_forgotten():
    assert {name for name in gs.__all__ if name.endswith("_test")} <= set(CASES)


@every_test
def test_the_input_is_untouched_and_may_be_read_only(case):
    values = case.values.copy()
    case(values)
    np.testing.assert_array_equal(values, case.values)
    values.flags.writeable = False
    assert_same(case(values), usual(case))


@every_test
def test_the_seed_alone_decides_the_resamples(case):
    again = case(rng=0)
    assert (again.statistic, again.pvalue) == (usual(case).statistic, usual(case).pvalue)
    np.testing.assert_array_equal(again.null_distribution, usual(case).null_distribution)
    assert not np.array_equal(case(rng=1).null_distribution, again.null_distribution)
    assert_same(*(case(rng=np.random.default_rng(7)) for _ in range(2)))


@every_test
def test_a_pvalue_is_at_most_one_and_small_but_not_zero_for_a_huge_change(case):
    assert 0.01 < usual(case).pvalue <= 1
    assert usual(case).null_distribution.shape == (99,)
    values = case.values.copy()
    values[(slice(18, None),) if values.ndim == 2 else (slice(3, 9), slice(4, 10))] += 1000
    assert 0 < case(values).pvalue <= 0.02


@every_test
@pytest.mark.parametrize("tied", [False, True])
def test_units_and_the_order_of_the_columns_do_not_matter(case, tied):
    values = np.rint(case.values) if tied else case.values
    converted = values * [1e-30, 1.8, 1e30] + [0, 1000, -5e30]
    assert_same(case(converted[..., [2, 0, 1]]), case(values))


@every_test
def test_containers_do_not_matter(case):
    counts = np.rint(4 * case.values)
    forms = [counts.tolist(), counts.astype(np.int8), counts.astype(np.float32), np.asfortranarray(counts)]
    forms.append(pd.DataFrame(counts) if counts.ndim == 2 else gs.Lattice(counts, ("a", "b", "c")))
    expected = case(counts)
    for form in forms:
        assert_same(case(form), expected)


@every_test
def test_missing_values_are_allowed(case):
    values = case.values.copy()
    values[[0, 5, 12], [0, 2, 1]] = np.nan
    assert 0.01 < case(values).pvalue <= 1


@every_test
def test_bad_data_are_refused(case):
    shape, infinite = case.values.shape, case.values.copy()
    infinite.flat[7] = np.inf
    flat = [np.full(shape, value) for value in (1.0, np.nan, "text")]
    misshapen = [[], [[1, 2], [3]], 5.0, np.ones((3, 3, 3, 3)), case.values[:1, :1]]
    for values in [infinite, case.values * 1j, "data.csv", {"a": 1}, *flat, *misshapen]:
        with pytest.raises(gs.InputError):
            case(values)


@every_test
def test_bad_options_are_refused_by_name(case):
    options = [("n_resamples", -1), ("n_resamples", 9.5), ("n_resamples", 10**9), ("rng", "seed")]
    if case.name != "gaussian_scan_test":
        options.append(("dependence", "some"))
    if case.name in STREAM_TESTS.keys() - {"compare_groups"}:
        options.append(("metric", "crow"))
    for name, value in options:
        with pytest.raises(gs.InputError, match=name):
            case(**{name: value})


@every_test
def test_progress_rises_to_one_and_can_stop_the_work(case):
    shares = []
    assert_same(case(progress=shares.append), usual(case))
    assert all(a <= b + 1e-12 for a, b in pairwise([0, *shares]))
    assert shares[-1] == pytest.approx(1)

    def stop(share):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        case(progress=stop)


@every_test
def test_the_result_is_frozen_and_reads_well(case):
    text = repr(usual(case))
    assert "pvalue=" in text
    assert len(text) < 600
    assert not any(noise in text for noise in ("array(", "np.", " at 0x", "\n"))
    with pytest.raises(FrozenInstanceError):
        usual(case).pvalue = 0
