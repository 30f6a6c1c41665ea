"""Matrices, long tables and points give grids the right way up, in the file's coordinates."""

import io
from string import ascii_uppercase

import numpy as np
import pandas as pd
import pytest

from gridscan_core.data import Axis
from gridscan_core.errors import InputError
from gridscan_core.io import read_lattice

GRID = np.random.default_rng(0).normal(size=(6, 5)).round(2)
ROWS, COLUMNS = (index.ravel() for index in np.indices(GRID.shape))


def read(table, **options):
    text = table if isinstance(table, str) else pd.DataFrame(table).to_csv(index=False)
    return read_lattice(io.BytesIO(text.encode()), **options)


@pytest.mark.parametrize("title", ["", "Yields of the east field\n\n"])
@pytest.mark.parametrize("rows", [None, range(6), range(60, 0, -10), list("ABCDEF")])
@pytest.mark.parametrize("columns", [None, range(1, 6), list("ABCDE"), [f"V{j}" for j in range(5)]])
def test_a_matrix_with_or_without_labels(title, rows, columns):
    if columns is None and rows == range(60, 0, -10):
        rows = range(6, 0, -1)
    text = pd.DataFrame(GRID, rows, columns).to_csv(index=rows is not None, header=columns is not None)
    np.testing.assert_array_equal(read(title + text).values, GRID)


@pytest.mark.parametrize("corner", ["", "0\t", "row\t"])
def test_the_corner_of_a_pasted_matrix(corner):
    text = pd.DataFrame(GRID, range(1, 7), range(1, 6)).to_csv(sep="\t").lstrip()
    np.testing.assert_array_equal(read(corner + text).values, GRID)


def test_a_matrix_lettered_from_a_to_z_has_no_coordinates():
    values = np.random.default_rng(0).normal(size=(4, 26))
    assert read(pd.DataFrame(values, columns=list(ascii_uppercase))).values.shape == (4, 26)


def test_a_list_of_records_is_not_taken_for_a_matrix():
    table = {"along": ROWS + GRID.ravel(), "across": COLUMNS + GRID.ravel(), "zinc": GRID.ravel()}
    with pytest.raises(InputError, match="layout"):
        read(table)
    assert read(table, x="along", y="across").bands == ("zinc",)


def test_the_wells_of_a_plate():
    wells = [f"{ascii_uppercase[i]}{j + 1:02}" for i, j in zip(ROWS, COLUMNS, strict=True)]
    np.testing.assert_array_equal(read({"Well": wells, "od": GRID.ravel()}).values, GRID)


def test_a_grid_is_found_under_other_names():
    table = pd.DataFrame({"bed": ROWS + 1, "place": COLUMNS + 1, "weight": GRID.ravel()})
    np.testing.assert_array_equal(read(table.to_csv()).values, GRID)


def test_a_matrix_keeps_its_coordinates():
    lattice = read(pd.DataFrame(GRID, range(60, 0, -10), list("ABCDE")).to_csv())
    assert (lattice.y, lattice.x.labels) == (Axis("row", 60, -10), tuple("ABCDE"))


def test_missing_corners_rows_and_columns_keep_their_place():
    grid = GRID.copy()
    grid[0, :4] = grid[3] = grid[:, 2] = grid[5, 1:] = np.nan
    np.testing.assert_array_equal(read(pd.DataFrame(grid).to_csv(index=False, header=False)).values, grid)


def test_classes():
    words = read("yes,no,no\nno,Yes,\nyes,no,no\n")
    assert words.classes == {"value": {0: "no", 1: "yes"}}
    np.testing.assert_array_equal(words.values, [[1, 0, 0], [0, 1, np.nan], [1, 0, 0]])
    codes = pd.DataFrame(np.sign(GRID) + 2).to_csv(index=False, header=False)
    assert read(codes).classes == {"value": {1: "1", 3: "3"}}
    assert read(codes, classes=False).classes == {}


def test_numbered_rows_run_down():
    table = pd.DataFrame({"plot": range(30), "Row": ROWS + 1, "Col": COLUMNS + 1, "yield": GRID.ravel()})
    lattice = read(table.sample(frac=1, random_state=0))
    np.testing.assert_array_equal(lattice.values, GRID)
    assert (lattice.y, lattice.bands) == (Axis("Row", 1, 1), ("yield",))


def test_north_is_up_and_cells_can_be_oblong():
    lattice = read({"x": 100 + 2 * COLUMNS, "y": 50 - 5 * ROWS, "z": GRID.ravel()})
    np.testing.assert_array_equal(lattice.values, GRID)
    assert (lattice.y, lattice.x, lattice.aspect) == (Axis("y", 50, -5), Axis("x", 100, 2), 2.5)


def test_rounded_degrees_make_a_grid():
    lattice = read({"lon": (COLUMNS / 120).round(4), "lat": (60 - ROWS / 120).round(4), "z": GRID.ravel()})
    np.testing.assert_array_equal(lattice.values, GRID)
    assert lattice.aspect == pytest.approx(2, abs=0.02)


def test_lettered_rows_and_absent_cells():
    table = pd.DataFrame({"row": np.array(list("ABCDEF"))[ROWS], "column": COLUMNS, "od": GRID.ravel()})
    lattice = read(table[table.column != 2])
    assert lattice.y.labels == tuple("ABCDEF")
    np.testing.assert_array_equal(lattice.values, np.where(np.arange(5) == 2, np.nan, GRID))


def test_repeated_coordinates_need_a_choice():
    years = [pd.DataFrame({"row": ROWS, "col": COLUMNS, "year": k, "z": GRID.ravel() * k}) for k in (1, 3)]
    table = pd.concat(years)
    with pytest.raises(InputError, match="year 1, year 3"):
        read(table)
    np.testing.assert_allclose(read(table, where={"year": 3}).values, 3 * GRID)
    np.testing.assert_allclose(read(table, combine="mean").values, 2 * GRID)
    with pytest.raises(InputError, match="Row 32 repeats"):
        read(table.drop(columns="year"))


def test_points_are_counted_summed_or_averaged():
    points = {"x": [0.13, 0.4, 1.7, 1.21], "y": [0.2, 0.77, 1.5, 0.31]}
    counts = read(points, cell_size=1)
    assert (counts.values.tolist(), counts.y, counts.classes) == ([[0, 1], [2, 1]], Axis("y", 1.5, -1), {})
    assert read(points | {"deaths": [1, 2, 7, 4]}, cell_size=1).values.tolist() == [[0, 7], [3, 4]]
    means = read(points | {"zinc": [1, 2, 7, 4]}, cell_size=1)
    np.testing.assert_array_equal(means.values, [[np.nan, 7], [1.5, 4]])


def test_the_default_cell_holds_about_one_point():
    x, y = np.random.default_rng(1).uniform(0, 1000, (2, 400))
    lattice = read({"id": range(400), "x": x, "y": y})
    assert (lattice.values.sum(), lattice.x.step) == (400, 50)


@pytest.mark.parametrize("options", [{"cell_size": 1e-6}, {"cell_size": 0}, {"x": "y"}, {"layout": "wide"}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        read({"x": [0.13, 0.4, 1.7], "y": [0.2, 0.77, 1.5]}, **options)
