"""Pictures, rasters and arrays."""

import io

import numpy as np
import pytest
import rasterio
from PIL import Image

from gridscan_core.data import Axis
from gridscan_core.errors import InputError
from gridscan_core.io import limits, read_lattice

GREY = np.random.default_rng(0).integers(1, 255, (6, 8), dtype=np.uint8)
ESRI = b"ncols 3\nnrows 2\nxllcorner 10\nyllcorner 20\ncellsize 2\nNODATA_value -9\n0.1 2 3\n4 -9 6\n"


def picture(pixels, form="PNG", **options):
    Image.fromarray(pixels).save(file := io.BytesIO(), form, **options)
    return file


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file


def geotiff(bands, y_step=-10, **options):
    count, height, width = bands.shape
    to_map = rasterio.Affine(5, 0, 100, 0, y_step, 900)
    with rasterio.MemoryFile() as memory:
        with memory.open(
            "GTiff", width, height, count, "EPSG:32632", to_map, bands.dtype, **options
        ) as raster:
            raster.write(bands)
        return io.BytesIO(memory.read())


@pytest.mark.parametrize("form", ["PNG", "TIFF"])
@pytest.mark.parametrize("pixels", [GREY, GREY.astype(np.uint16) * 257, np.dstack([GREY] * 3)])
def test_grey_is_one_band_at_full_depth(pixels, form):
    np.testing.assert_array_equal(read_lattice(picture(pixels, form)).values, np.atleast_3d(pixels)[..., 0])


@pytest.mark.parametrize("form", ["PNG", "TIFF"])
def test_a_picture_is_turned_upright(form):
    exif = Image.Exif()
    exif[0x0112] = 6
    np.testing.assert_array_equal(read_lattice(picture(GREY, form, exif=exif)).values, np.rot90(GREY, -1))


@pytest.mark.parametrize("form", ["PNG", "TIFF"])
def test_transparent_pixels_are_missing(form):
    lattice = read_lattice(picture(np.dstack([GREY, GREY // 2, GREY, (GREY > 99) * np.uint8(255)]), form))
    assert lattice.bands == ("red", "green", "blue")
    np.testing.assert_array_equal(np.isnan(lattice.values[..., 1]), GREY <= 99)


def test_a_large_picture_is_offered_averaging(monkeypatch):
    monkeypatch.setattr(limits, "MAX_LATTICE_CELLS", 20)
    with pytest.raises(InputError, match="shrink=2"):
        read_lattice(picture(GREY))
    lattice = read_lattice(picture(GREY), shrink=2)
    np.testing.assert_allclose(lattice.values, GREY.reshape(3, 2, 4, 2).mean(axis=(1, 3)))
    assert lattice.x == Axis("column", 0.5, 2)


def test_a_geotiff_keeps_its_place_on_the_map():
    lattice = read_lattice(geotiff(np.stack([GREY, GREY]), nodata=GREY[0, 0]))
    assert (lattice.y, lattice.x, lattice.aspect) == (Axis("y", 895, -10), Axis("x", 102.5, 5), 2)
    assert "32632" in lattice.crs
    np.testing.assert_array_equal(lattice.values[..., 1], np.where(GREY[0, 0] == GREY, np.nan, GREY))


def test_a_raster_stored_south_up_is_turned():
    lattice = read_lattice(geotiff(GREY[None], y_step=10))
    np.testing.assert_array_equal(lattice.values, GREY[::-1])
    assert lattice.y == Axis("y", 955, -10)


def test_classes_are_not_averaged():
    codes = np.random.default_rng(0).choice([10, 50], (1, 20, 20)).astype(np.uint8)
    assert read_lattice(geotiff(codes), shrink=2).classes == {"value": {10: "10", 50: "50"}}


def test_an_esri_grid():
    lattice = read_lattice(io.BytesIO(ESRI))
    np.testing.assert_array_equal(lattice.values, [[0.1, 2, 3], [4, np.nan, 6]])
    assert (lattice.y, lattice.x) == (Axis("y", 23, -2), Axis("x", 11, 2))


@pytest.mark.parametrize("content", [ESRI + b"7 8 9\n", ESRI.replace(b" 6", b" NA")])
def test_an_esri_grid_that_belies_its_header_is_refused(content):
    with pytest.raises(InputError, match="The grid has"):
        read_lattice(io.BytesIO(content))


def test_a_raster_opens_no_other_file(tmp_path):
    (real := tmp_path / "real.tif").write_bytes(geotiff(GREY[None]).getvalue())
    nodata = f'<PAMRasterBand band="1"><NoDataValue>{GREY[0, 0]}</NoDataValue></PAMRasterBand>'
    (tmp_path / "real.tif.aux.xml").write_text(f"<PAMDataset>{nodata}</PAMDataset>")
    np.testing.assert_array_equal(read_lattice(real).values, GREY)
    (pointer := tmp_path / "pointer.tif").write_text(
        '<VRTDataset rasterXSize="8" rasterYSize="6"><VRTRasterBand dataType="Byte" band="1"><SimpleSource>'
        f"<SourceFilename>{real}</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>"
    )
    with pytest.raises(InputError):
        read_lattice(pointer)


def test_arrays():
    values = GREY.astype(np.float32)
    values[1, 2] = -9999.9
    assert np.argwhere(np.isnan(read_lattice(npy(values), missing=-9999.9).values)).tolist() == [[1, 2]]
    assert read_lattice(npy(np.ones((3, 20, 30)))).values.shape == (20, 30, 3)
    assert read_lattice(npy(GREY > 99)).classes == {"value": {0: "0", 1: "1"}}


@pytest.mark.parametrize("array", [np.array([[{}, {}]] * 2), np.ones(5), np.ones((20, 20, 17))])
def test_pickles_and_other_arrays_are_refused(array):
    with pytest.raises(InputError):
        read_lattice(npy(array))
