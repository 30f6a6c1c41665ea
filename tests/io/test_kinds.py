"""Each file finds its reader."""

import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from gridscan_core.io import kinds_of

RNG = np.random.default_rng(0)
A, B, C = RNG.normal(40, 3, (3, 96)).round(2)
DAYS = pd.date_range("2023-01-01", periods=96)
MATRIX = pd.DataFrame(A.reshape(8, 12), [*"ABCDEFGH"], range(1, 13))
ROWS, COLUMNS = np.divmod(np.arange(96), 12)


def table(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


LIKELIEST = {
    "dates": ("stream", table(date=DAYS, flow=A)),
    "dates in doubt": ("stream", "date,flow\n03/02/2024,1\n01/05/2024,2\n04/01/2024,4\n"),
    "one column": ("stream", table(flow=A)),
    "named variables": ("stream", table(flow=A, rain=B, wind=C)),
    "an accelerometer": ("stream", table(time=np.arange(96) / 50, x=A, y=B, z=C)),
    "a curve": ("stream", table(x=np.arange(96), y=A)),
    "stations": ("stream", table(date=np.repeat(DAYS[:24], 4), lat=[*A[:4]] * 24, lon=[*B[:4]] * 24, t=C)),
    "one station": ("stream", table(date=DAYS, lat=51.5, lon=0.1, rain=C)),
    "years across": ("stream", MATRIX.set_axis(range(2000, 2012), axis=1).to_csv()),
    "a calendar": ("stream", pd.DataFrame(MATRIX.values, range(2010, 2018), range(1, 13)).to_csv()),
    "a plate": ("lattice", MATRIX.to_csv()),
    "a plate with a wavelength": ("lattice", MATRIX.assign(nm=450).to_csv()),
    "a bare matrix": ("lattice", MATRIX.to_csv(header=False, index=False)),
    "a numbered matrix": ("lattice", MATRIX.reset_index(drop=True).to_csv()),
    "wells": ("lattice", table(well=[f"{r}{c}" for r in MATRIX.index for c in MATRIX], od=A)),
    "plots": ("lattice", table(row=ROWS, col=COLUMNS, grain=A)),
    "points": ("lattice", table(x=A, y=B)),
    "dated events": ("lattice", table(date=DAYS, latitude=A, longitude=B)),
}


@pytest.mark.parametrize(("kind", "text"), LIKELIEST.values(), ids=list(LIKELIEST))
def test_the_likeliest_kind_of_a_table(kind, text):
    assert kinds_of(io.StringIO(text))[0] == kind


def test_pictures_arrays_and_what_cannot_be_read():
    Image.new("L", (9, 9)).save(picture := io.BytesIO(), "PNG")
    np.save(array := io.BytesIO(), A)
    assert list(map(kinds_of, (picture, array, io.BytesIO(b"%PDF")))) == [("lattice",), ("stream",), ()]
