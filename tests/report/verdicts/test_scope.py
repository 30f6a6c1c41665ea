"""A verdict says what was tested, and what was left out."""

import io

import numpy as np
import pandas as pd

import gridscan_core as gs
from gridscan_core.inputs.rows import Sample, as_stream
from gridscan_core.report.verdicts.scope import lattice_scope, stream_scope

VALUES = np.random.default_rng(0).normal(-5, 1, 40).round(2)


def read(reader, **columns):
    return reader(io.StringIO(pd.DataFrame(columns).to_csv(index=False)))


def test_a_verdict_names_its_variables_rows_and_caveats_in_a_windows_console():
    flow = np.r_[-9999, VALUES[1:20], VALUES[20:] - 9]
    stream = read(gs.read_stream, year=range(1961, 2001), id=range(40), flow=flow)
    verdict = gs.verdict(gs.detect_changes(stream, n_resamples=39))
    assert verdict.scope.startswith("Tested: flow, in 39 rows from 1962 to 2000. Left out 1 row")
    assert all(part in str(verdict).encode("cp1252") for part in (b"(id)", b"-9999 as missing"))


def test_the_direction_is_given_where_the_dates_are_in_doubt():
    stream = read(
        gs.read_stream, day=pd.date_range("2023-03-01", periods=40).strftime("%b %d")[::-1], x=VALUES
    )
    assert "in order from “Apr 09” to “Mar 01”" in stream_scope(Sample.of(stream))


def test_an_array_needs_no_account():
    assert stream_scope(Sample.of(as_stream(VALUES))) == ""


def test_a_grid_says_which_columns_were_left_out():
    rows, columns = np.divmod(np.arange(40), 8)
    lattice = read(gs.read_lattice, row=rows, col=columns, seconds=np.arange(40) / 4, grain=VALUES)
    assert lattice_scope(lattice, ["grain"], 40).startswith(
        "Tested: grain, in 5 × 8 cells. Left out 1 column (sec"
    )


def test_a_day_without_a_midnight():
    times = pd.date_range("2023-09-02", periods=40, freq="h", tz="America/Santiago")
    assert "to 2023-09-03 16:00" in stream_scope(Sample.of(as_stream(pd.Series(VALUES, times))))


def test_the_rows_of_a_third_group_are_not_said_to_lack_a_value():
    stream = read(gs.read_stream, year=range(1961, 2001), flow=VALUES)
    result = gs.mst_test(stream, ["a", "b", None, "a"] * 10, n_resamples=39)
    assert "Left out 10 rows in neither group" in gs.verdict(result).scope
