import io

import numpy as np
import pytest

import gridscan_core as gs
from gridscan_core.inputs.table import split_columns

NEWEST_FIRST = b"date,id,shift,load,x\n2024-01-15,3,b,30,3.5\n2024-01-14,2,a,20,1.5\n2024-01-13,1,a,10,2.5\n"


def test_named_columns_follow_the_rows_and_are_no_longer_tested():
    rest, named = split_columns(gs.read_stream(io.BytesIO(NEWEST_FIRST)), ("load", "shift", "id"), "by")
    assert named.to_dict("list") == {"load": [10, 20, 30], "shift": ["a", "a", "b"], "id": [1, 2, 3]}
    assert rest.columns == ("x",)
    np.testing.assert_array_equal(rest.values, [[2.5], [1.5], [3.5]])


def test_the_table_is_thinned_with_the_rows():
    stream = gs.every_nth(gs.read_stream(io.BytesIO(NEWEST_FIRST)), 2)
    assert split_columns(stream, "id", "by")[1]["id"].tolist() == [1, 3]


def test_an_unknown_column_is_named_with_the_choices():
    with pytest.raises(gs.InputError, match=r"adjust_for names “lod”.*shift, load"):
        split_columns(gs.read_stream(io.BytesIO(NEWEST_FIRST)), "lod", "adjust_for")
