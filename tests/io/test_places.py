"""Coordinates are coordinates, and a grid's extras are no part of it."""

import io

import numpy as np
import pandas as pd
import pytest

import gridscan_core as gs

RNG = np.random.default_rng(0)
# Whole seconds of arc, which every spelling can hold exactly.
LAT, LON = RNG.integers(1, 3600, (2, 200)) / 3600 + [[42], [-72]]
PLATE = pd.DataFrame(RNG.normal(1, 0.1, (8, 12)).round(2), list("ABCDEFGH"), range(1, 13))


def read(table, /, **options):
    text = table if isinstance(table, str) else pd.DataFrame(table).to_csv(index=False)
    return gs.read_lattice(io.StringIO(text), **options)


def written(angles, form, letters):
    seconds = np.rint(np.abs(angles) * 3600).astype(int)
    return [
        form.format(
            a=s / 3600, d=s // 3600, m=s // 60 % 60, s=s % 60, f=s % 3600 / 60, h=letters[int(angle < 0)]
        )
        for s, angle in zip(seconds, angles, strict=True)
    ]


@pytest.mark.parametrize(
    "form", ["{a}{h}", "{a}° {h}", "{d}°{m}'{s}\"{h}", "{h} {d}° {f}′", "{d} {m} {s} {h}"]
)
def test_spellings_of_angles(form):
    plain = read({"lat": LAT, "lon": LON})
    spelled = read({"Latitude": written(LAT, form, "NS"), "Longitude": written(LON, form, "EW")})
    assert (spelled.values.tolist(), spelled.x.start) == (plain.values.tolist(), plain.x.start)


@pytest.mark.parametrize(
    "table",
    [
        {"location": [f"({y}, {x})" for y, x in zip(LAT, LON, strict=True)], "id": range(200)},
        {"lat": np.r_[LAT, [0] * 30], "lon": np.r_[LON, [0] * 30]},
        {"lat": np.r_[LAT, -9999], "lon": np.r_[LON, -9999]},
        {"lat": np.r_[LAT, 42.5], "lon": np.r_[LON, 71.5]},
        {"lat": LAT, "lon": (LON + 251.5 + 180) % 360 - 180},
        {"lat": LAT, "lon": (LON + 71.5) % 360},
    ],
    ids=["one column", "at zero", "codes", "a lost sign", "date line", "Greenwich"],
)
def test_the_same_points_give_the_same_cells(table):
    np.testing.assert_array_equal(read(table).values, read({"lat": LAT, "lon": LON}).values)


def test_an_angle_spread_over_columns():
    rows = [f"41,{30 - i},N,71,{40 - j},W,{i * j + 0.5}" for i in range(3) for j in range(4)]
    lattice = read("\n".join(["lat_deg,lat_min,ns,lon_deg,lon_min,ew,z", *rows]))
    assert (lattice.values.shape, lattice.y.start, lattice.x.start) == ((3, 4), 41.5, -(71 + 40 / 60))


def test_the_origin_of_a_field_is_a_place():
    y, x = np.indices((5, 6)).reshape(2, -1)
    assert not np.isnan(read({"x": x, "y": y, "z": RNG.normal(size=30)}).values).any()


def test_cases_among_a_population_are_sent_to_the_maps():
    with pytest.raises(gs.InputError, match="as a map"):
        read({"lat": LAT, "lon": LON, "cases": RNG.poisson(3, 200), "population": RNG.integers(50, 900, 200)})


def test_means_know_how_many_points_they_are_of():
    lattice = read({"x": [0.1, 0.4, 1.7, 1.2], "y": [0.2, 0.7, 1.5, 0.3], "z": [1, 2, 7, 4]}, cell_size=1)
    assert lattice.counts.tolist() == [[0, 1], [2, 1]]


def test_known_causes_are_laid_out_as_the_cells_are():
    y, x = np.indices((4, 5)).reshape(2, -1)
    table = {"x": x, "y": y, "block": y // 2, "slope": y / 4, "z": RNG.normal(size=20)}
    lattice = read(table, adjust_for=("block", "slope"))
    assert lattice.bands == ("z",)
    assert lattice.covariates["block"][:, 0].tolist() == ["1", "1", "0", "0"]
    assert lattice.covariates["slope"][:, 0].tolist() == [0.75, 0.5, 0.25, 0]
    with pytest.raises(gs.InputError, match="adjust_for"):
        read(table, adjust_for="variety")


@pytest.mark.parametrize(
    "text",
    [
        PLATE.assign(**{"": 450}).to_csv(),
        PLATE.assign(nm=450).to_csv(),
        "Plate 7\nRead at,450\n\n" + PLATE.to_csv() + "\nEnd time,10:32\n",
        pd.concat([PLATE, PLATE.mean().to_frame("Mean").T]).assign(Total=12).to_csv(),
        np.round(pd.DataFrame(np.c_[PLATE, PLATE.sum(axis=1)]), 9).to_csv(header=False, index=False),
    ],
    ids=["unnamed column", "named column", "details", "margins", "an unnamed margin"],
)
def test_a_matrix_without_its_extras(text):
    np.testing.assert_array_equal(read(text).values, PLATE)


@pytest.mark.parametrize("labelled", [True, False])
def test_two_matrices_are_asked_about(labelled):
    first, second = (grid.to_csv(header=labelled, index=labelled) for grid in (PLATE, 2 * PLATE))
    text = f"Before\n{first}\nAfter\n{second}" if labelled else f"{first}\n{second}"
    with pytest.raises(gs.AmbiguityError, match="several grids") as caught:
        read(text)
    assert caught.value.choices[1] == (("table", "After" if labelled else "2"),)
    np.testing.assert_array_equal(read(text, where=caught.value.choices[1]).values, 2 * PLATE)


@pytest.mark.parametrize(("cell", "value"), [("<LOD", 0), ("<0.2", 0.1), ("-9999", np.nan)])
def test_a_whole_column_of_one_spelling(cell, value):
    text = PLATE.astype(str).T.assign(A=cell, D=cell).to_csv(header=False, index=False)
    np.testing.assert_array_equal(read(text).values, PLATE.T.assign(A=value, D=value))
