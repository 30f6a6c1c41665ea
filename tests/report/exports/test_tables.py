import csv
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gridscan_core as gs
from gridscan_core.inputs.cells import as_lattice
from gridscan_core.inputs.rows import as_stream
from gridscan_core.report.exports import tables

NOISE = np.random.default_rng(0).normal(size=(12, 9))


def cells(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def lattice_read_back(lattice):
    return gs.read_lattice(io.BytesIO(tables.to_csv(tables.lattice_table(lattice))))


def stream_read_back(stream):
    return gs.read_stream(io.BytesIO(tables.to_csv(tables.stream_table(stream))))


@pytest.mark.parametrize("options", [{}, {"bands": 3}, {"background": "cauchy"}, {"change": "rate"}])
def test_a_generated_lattice_reads_back_to_the_last_digit(options):
    values = gs.simulate_lattice((14, 11), radius=3, **options).values
    back = lattice_read_back(as_lattice(values))
    assert_array_equal(back.values, values)
    assert not back.classes


@pytest.mark.parametrize(
    ("y", "x"),
    [
        (gs.Axis("latitude", 50.05, -0.1), gs.Axis("longitude", -0.3, 0.1)),
        (gs.Axis("y", 5_812_345.5, -30), gs.Axis("x", 412_000.5, 30)),
        (gs.Axis("row", labels=tuple("ABCDEFGHIJKL")), gs.Axis("column", 1)),
    ],
)
def test_a_lattice_with_gaps_reads_back_in_its_own_coordinates(y, x):
    values = np.where(NOISE > 1, np.nan, NOISE)
    values[0] = np.nan
    back = lattice_read_back(gs.Lattice(values, ("Höhe",), y, x))
    assert_array_equal(back.values, values)
    assert (back.bands, back.y.labels) == (("Höhe",), y.labels)
    assert_allclose(
        [back.y.start, back.y.step, back.x.start, back.x.step], [y.start, y.step, x.start, x.step]
    )


def test_coordinates_are_written_as_they_would_be_typed():
    written = cells(tables.to_csv(tables.lattice_table(gs.Lattice(NOISE, x=gs.Axis("x", 0, 0.1)))))
    assert written[4][:2] == ["0", "0.3"]


def test_classes_are_written_by_name():
    lattice = gs.Lattice((NOISE > 0) * 1.0, ("cover",), classes={"cover": {0: "grass", 1: "wood"}})
    back = lattice_read_back(lattice)
    assert back.classes == lattice.classes
    assert_array_equal(back.values, lattice.values)


@pytest.mark.parametrize("shape", [(30, 1), (30, 4)])
@pytest.mark.parametrize("unit", [1, 1e-12, 1e18])
def test_a_generated_stream_reads_back_to_the_last_digit(shape, unit):
    stream = as_stream(gs.simulate_stream(*shape).values * unit)
    back = stream_read_back(stream)
    assert_array_equal(back.values, stream.values)
    assert back.columns == stream.columns


@pytest.mark.parametrize("name", ["nile", "seattle"])
def test_an_example_reads_back_with_its_times_and_groups(name):
    stream = gs.load_example(name)
    back = stream_read_back(stream)
    assert_array_equal(back.values, stream.values)
    assert list(back.index) == list(stream.index)
    assert {k: list(v) for k, v in back.groups.items()} == {k: list(v) for k, v in stream.groups.items()}


def test_no_column_is_lost_to_an_awkward_name():
    groups = {"self": np.array(["a", "b"]), "row": np.array(["c", "d"])}
    stream = gs.Stream(np.array([[1.5], [np.nan]]), ("row",), pd.RangeIndex(2), groups)
    assert cells(tables.to_csv(tables.stream_table(stream))) == [
        ["row", "row", "self", "row"],
        ["0", "1.5", "a", "c"],
        ["1", "", "b", "d"],
    ]


@pytest.mark.parametrize("dtype", [object, "str", "category"])
@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-A1", "-1+1", "-1.2.3", "@SUM(A1)", " =1", "\tx", "\rx", "＝1"]
)
def test_what_looks_like_a_formula_stays_text(text, dtype):
    table = pd.DataFrame({text: pd.Series([text, None], dtype=dtype), "n": [1, 2]})
    assert cells(tables.to_csv(table)) == [[f"'{text}", "n"], [f"'{text}", "1"], ["", "2"]]
    assert table.columns[0] == table.iloc[0, 0] == text


@pytest.mark.parametrize("text", ["a\r=1", "a\n=1", 'a",=1'])
def test_a_cell_cannot_break_out_to_start_a_formula(text):
    assert cells(tables.to_csv(pd.DataFrame({"a": [text]}))) == [["a"], [text]]


def test_negative_numbers_stay_numbers():
    table = pd.DataFrame({"-3": ["-1.5", "-1e-07"], "b": [-2.5, -1e-9]})
    assert cells(tables.to_csv(table)) == [["-3", "b"], ["-1.5", "-2.5"], ["-1e-07", "-1e-09"]]


@pytest.fixture(scope="module")
def scan():
    values = np.random.default_rng(1).normal(size=(20, 24))
    values[2:7, 3:8] += 6
    values[13:17, 15:20] -= 5
    lattice = gs.Lattice(values, y=gs.Axis("north", 100, -2), x=gs.Axis("east", 10, 0.5))
    return gs.scan_lattice(lattice, shape="rectangle", dependence="none", n_resamples=99)


def test_regions_are_listed_in_the_users_coordinates(scan):
    table = tables.regions_table(scan)
    assert table[["across: east", "down: north", "cells"]].to_numpy().tolist() == [
        [12.5, 92, 25],
        [18.5, 71, 20],
    ]
    assert table["significant"].all()
    assert "is lower" in table["how it differs"][1]


def test_the_mask_numbers_the_regions(scan):
    expected = np.zeros((20, 24), int)
    expected[2:7, 3:8], expected[13:17, 15:20] = 1, 2
    content = tables.matrix_csv(tables.region_labels(scan))
    assert_array_equal(np.array(cells(content), int), expected)


def test_a_candidate_is_listed_but_is_not_significant_and_not_in_the_mask(scan):
    quiet = replace(scan, regions=())
    assert tables.regions_table(quiet)["significant"].tolist() == [False]
    assert not tables.region_labels(quiet).any()


def test_the_table_claims_nothing_where_the_verdict_cannot_decide(scan):
    assert not tables.regions_table(replace(scan, decisive=False))["significant"].any()


def test_changes_are_listed_by_the_users_labels():
    found = gs.detect_changes(gs.load_example("nile"), n_resamples=99)
    row = tables.changes_table(found).iloc[0]
    assert (row["at"], row["kind"], row["drifts until"], row["significant"]) == ("1899", "step", "", True)
    assert row["earliest"] <= "1899" <= row["latest"]
    assert "850 against 1,098" in row["what changed"]
    assert tables.changes_table(replace(found, changes=()))["significant"].tolist() == [False]
