"""Times order and label the rows, and are never tested."""

import io

import numpy as np
import pandas as pd
import pytest

from gridscan_core.errors import InputError
from gridscan_core.io import limits, read_stream, stream_from_frame

FLOW = [2.5, 1.5, 3.5, 0.5, 4.5, 1.0]


def read(columns, /, **options):
    return read_stream(io.BytesIO(pd.DataFrame(columns).to_csv(index=False).encode()), **options)


@pytest.mark.parametrize(
    ("form", "step"),
    [
        *(
            (form, "D")
            for form in ("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%a, %B %d, %Y")
        ),
        *((form, "MS") for form in ("%Y-%m", "%b %Y", "%YM%m", "%Y%m%d")),
        *((form, "37h") for form in ("%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %I:%M %p", "%d.%m.%Y %H:%M")),
    ],
)
def test_spellings_of_dates(form, step):
    times = pd.date_range("2023-12-29", periods=6, freq=step)
    stream = read({"flow": FLOW[::-1], "date": times.strftime(form)[::-1]})
    assert (stream.index.tz_localize(None) == times).all()
    assert stream.values[:, 0].tolist() == FLOW


def test_dates_that_can_be_read_two_ways():
    columns = {"date": ["01/02/2024", "03/02/2024", "02/03/2024"], "flow": FLOW[:3]}
    with pytest.raises(InputError, match="day or the month"):
        read(columns)
    assert read(columns, day_first=False).values[:, 0].tolist() == [2.5, 3.5, 1.5]


def test_times_spread_over_columns():
    parts = read({"year": [2020] * 3 + [2021] * 3, "month": [10, 11, 12, 1, 2, 3], "flow": FLOW})
    assert (parts.columns, parts.index[3]) == (("flow",), pd.Timestamp("2021-01-01"))
    months = read({"year": 2020, "month": ["May", "June", "July"], "flow": FLOW[:3]})
    assert months.index[1] == pd.Timestamp("2020-06-01")
    clock = read({"date": "2024-05-01", "time": [f"{h}:30" for h in range(8, 14)], "flow": FLOW})
    assert (clock.groups, clock.index[2]) == ({}, pd.Timestamp("2024-05-01 10:30"))


def test_counters_are_not_variables():
    stream = read({"id": range(6), "Year": range(1990, 1996), "k": range(3, 9), "flow": FLOW})
    assert (stream.columns, stream.index[0]) == (("flow",), 1990)
    assert any("id, k" in note for note in stream.notes)


@pytest.mark.parametrize("name", ["time", "index", "price index", "hours", "minutes"])
def test_a_measurement_with_a_name_like_time_is_a_variable(name):
    assert name in read({name: [512, 498, 730, 455, 610, 533], "flow": FLOW}).columns


def test_a_row_without_a_time_keeps_its_place():
    stream = read({"year": [1990, 1991, None, 1993, 1994, 1995], "flow": FLOW})
    assert stream.values[:, 0].tolist() == FLOW


def test_groups_follow_the_sorted_rows():
    stream = read({"year": [1992, 1990, 1991], "site": ["North", "south", "north."], "flow": FLOW[:3]})
    assert stream.groups["site"].tolist() == ["south", "North", "North"]


def test_every_guess_can_be_corrected():
    columns = {"year": range(1995, 1989, -1), "arm": [0, 1] * 3, "flow": FLOW}
    assert read(columns, sort=False).index[0] == 1995
    assert read(columns, time=False, columns=("year", "flow")).columns == ("year", "flow")
    assert read(columns, groups=("arm",)).groups["arm"].tolist() == ["1", "0"] * 3
    with pytest.raises(InputError, match="Choose from: arm, flow"):
        read(columns, columns=("rain",))


def test_a_frame_keeps_its_order_and_rows():
    frame = pd.DataFrame({"flow": [1, None, 3], "ok": [True, False, True]}, index=[7, 5, 6])
    stream = stream_from_frame(frame)
    assert (list(stream.index), stream.columns, list(stream.groups)) == ([7, 5, 6], ("flow", "ok"), ["ok"])
    stream = stream_from_frame(frame.assign(year=[2002, 2001, 2000]))
    assert list(stream.index) == [2002, 2001, 2000]
    np.testing.assert_array_equal(stream.values[:, 0], [1, np.nan, 3])


def test_too_many_rows(monkeypatch):
    monkeypatch.setattr(limits, "MAX_STREAM_ROWS", 5)
    with pytest.raises(InputError, match="limit of 5 rows"):
        read({"flow": FLOW})
