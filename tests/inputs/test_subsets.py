import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gridscan_core as gs
from gridscan_core.inputs.subsets import group_names
from gridscan_core.published.surrogate import surrogate

LABELS = np.array(["b", "c", None, "a", "c", "b", "a", "c", "once", "", ""], object)
STREAM = gs.Stream(
    np.arange(11.0)[:, None], ("x",), pd.Index(range(1990, 2001), name="year"), {"kind": LABELS}
)


def test_a_split_puts_its_row_in_the_second_group():
    assert gs.split_groups([1, 2, 3], 2).tolist() == ["before", "before", "after"]


@pytest.mark.parametrize("start", [0, 11, 2.5])
def test_a_split_needs_rows_on_both_sides(start):
    with pytest.raises(gs.InputError, match="from 1 to 10"):
        gs.split_groups(STREAM, start)


def test_groups_come_commonest_first_without_blanks_and_singles():
    assert group_names(STREAM, "kind") == ["c", "a", "b"]


@pytest.mark.parametrize("rows", [STREAM, pd.DataFrame({"x": np.arange(11.0), "kind": LABELS})])
def test_rows_of_other_groups_get_no_label(rows):
    assert gs.column_groups(rows, "kind", "a", "b").tolist() == [
        "b",
        None,
        None,
        "a",
        None,
        "b",
        "a",
        *[None] * 4,
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((STREAM, "x", "a", "b"), "one of 'kind'"),
        ((STREAM, "kind", "a", "a"), "two different groups"),
        ((STREAM, "kind", "a", "z"), "No row has 'z'.*such as 'c', 'a', 'b'"),
        (([1, 2, 3], "kind", "a", "b"), "no column of labels"),
    ],
)
def test_groups_that_are_not_there_are_refused(arguments, message):
    with pytest.raises(gs.InputError, match=message):
        gs.column_groups(*arguments)


def test_every_nth_row_keeps_its_label_and_group():
    fewer = gs.every_nth(STREAM, 4)
    assert fewer.values.ravel().tolist() == [0, 4, 8]
    assert (fewer.index.tolist(), fewer.index.name) == ([1990, 1994, 1998], "year")
    assert fewer.groups["kind"].tolist() == ["b", "c", "once"]
    with pytest.raises(gs.InputError, match="step"):
        gs.every_nth(STREAM, 0)


def test_a_surrogate_of_independent_rows_reorders_the_complete_ones():
    values = np.random.default_rng(0).normal(size=(20, 3)) * (1, 0, 50)
    values[4, 0] = np.nan
    data = gs.prepare_stream(values, dependence="none")
    drawn = surrogate(data)
    assert np.isnan(drawn[4]).all()
    assert np.isnan(drawn[:, 1]).all()
    before, after = (np.delete(each, 4, axis=0)[:, ::2].tolist() for each in (values, drawn))
    assert before != after
    assert sorted(before) == sorted(after)
    assert_array_equal(drawn, surrogate(data))
    assert not np.array_equal(drawn, surrogate(data, 1), equal_nan=True)


@pytest.mark.parametrize("standardize", [True, False])
def test_a_surrogate_keeps_each_variables_units_and_memory(standardize):
    units, centres = np.array([1e4, 0.01]), np.array([-5e5, 3])
    values = gs.simulate_stream(600, 2, effect=0, autocorrelation=0.7).values * units + centres
    drawn = (surrogate(gs.prepare_stream(values, standardize=standardize)) - centres) / units
    assert_allclose([drawn.mean(axis=0), drawn.std(axis=0)], [(0, 0), (1, 1)], atol=0.3)
    assert_allclose([np.corrcoef(column[1:], column[:-1])[0, 1] for column in drawn.T], 0.7, atol=0.1)


def test_distances_have_no_surrogate():
    with pytest.raises(gs.InputError, match="default metric"):
        surrogate(gs.prepare_stream(gs.simulate_stream(30, 3).values, metric="cosine"))
