import numpy as np
import pandas as pd
import pytest

from gridscan_core import InputError
from gridscan_core.inputs.rows import Sample, as_stream

VALUES = np.random.default_rng(0).normal(size=(8, 3))


def test_incomplete_rows_and_flat_columns_are_left_out_and_named():
    frame = pd.DataFrame(VALUES, columns=["a", "b", "c"]).assign(flat=[1.0] * 7 + [np.nan])
    frame.loc[2, "b"] = np.nan
    sample = Sample.of(as_stream(frame))
    assert sample.rows.tolist() == [0, 1, 3, 4, 5, 6, 7]
    assert sorted(sample.names) == ["a", "b", "c"]
    np.testing.assert_array_equal(sample.values, frame.loc[sample.rows, sample.names])
    assert sample.notes == (
        "Left out for a missing value: 1 of 8 rows.",
        "Left out as empty or constant: flat.",
    )


@pytest.mark.parametrize(
    ("missing", "sparse"),
    [([0, 50], "b"), ([15, 0, 0, 0, 0, 0, 0, 0], ""), ([0, 30], ""), ([60, 3, 60, 0], "ac"), ([50, 50], "")],
)
def test_a_sparse_column_goes_before_it_costs_the_others_their_rows(missing, sparse):
    values = np.random.default_rng(0).normal(size=(100, len(missing)))
    values[np.arange(100)[:, None] < missing] = np.nan
    sample = Sample.of(as_stream(pd.DataFrame(values, columns=list("abcdefgh"[: len(missing)]))))
    assert sample.sparse == tuple(sparse)
    assert len(sample.rows) == 100 - max(missing[j] for j in sample.columns)


def test_a_time_column_labels_the_rows_and_is_not_tested():
    stream = as_stream(pd.DataFrame({"year": range(2001, 2009), "flow": VALUES[:, 0]}))
    assert (stream.columns, stream.index[0]) == (("flow",), 2001)


def test_masked_values_are_missing():
    assert Sample.of(as_stream(np.ma.masked_equal([1, 2, -9, 4, 3], -9))).rows.tolist() == [0, 1, 3, 4]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (VALUES[:3], "At least 4 rows"),
        (np.ones((8, 2)), "nothing to test"),
        (np.ones((4, 2, 2)), "shape"),
        (np.ones((4, 2001)), "2,000 variables"),
        (
            np.where(np.arange(8)[:, None] % 3 == np.arange(3), VALUES, np.nan),
            "Only 0 rows .* leave out 'variable 0'",
        ),
    ],
)
def test_what_cannot_be_tested_is_refused(rows, message):
    with pytest.raises(InputError, match=message):
        Sample.of(as_stream(rows))
