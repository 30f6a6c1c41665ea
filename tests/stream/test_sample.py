import numpy as np
import pandas as pd
import pytest

from gridscan_core import InputError
from gridscan_core.stream.sample import Sample, as_stream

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
        (np.column_stack([VALUES, [1, 2] + [np.nan] * 6]), "leave out 'variable 3'"),
    ],
)
def test_what_cannot_be_tested_is_refused(rows, message):
    with pytest.raises(InputError, match=message):
        Sample.of(as_stream(rows))
