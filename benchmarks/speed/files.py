"""Every reader and every export."""

import io
import sys
from functools import partial
from subprocess import run
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import rasterio
from PIL import Image

import gridscan_core as gs
from benchmarks.speed.functions import GRID, LONG, MAP, SERIES, WIDE_MAP, lattice, on, stream
from benchmarks.speed.measure import small_and_large
from gridscan_core.report.exports import shapes, tables
from gridscan_core.report.exports.contents import contents
from gridscan_core.report.exports.report import html_report


def dated(shape, rng):
    times = pd.date_range("2020", periods=shape[0], freq="min", name="time")
    return pd.DataFrame(stream(shape, rng).round(4), times).add_prefix("sensor ").reset_index()


def matrix(shape, rng):
    return pd.DataFrame(lattice(shape, rng).round(4))


def long_table(shape, rng):
    return matrix(shape, rng).rename_axis(index="row", columns="col").stack().rename("yield").reset_index()


def points(count, rng):
    return pd.DataFrame(rng.normal(0, 100, (count, 2)).round(2), columns=["x", "y"])


def picture(shape, rng):
    return Image.fromarray(rng.integers(100, 156, shape, np.uint8))


def write_raster(values, file, driver):
    place = {"crs": "EPSG:32633", "transform": rasterio.Affine(10, 0, 500_000, 0, -10, 5_000_000)}
    rows, cols = values.shape
    with rasterio.open(file, "w", driver, cols, rows, 1, dtype="float32", **place) as raster:
        raster.write(values, 1)


def reading(reader, make, write, **options):
    def case(size, rng):
        write(make(size, rng), file := io.BytesIO())
        return partial(reader, io.BytesIO(file.getvalue()), **options)

    return case


def scanned(shape, rng):
    geotiff = reading(gs.read_lattice, lattice, partial(write_raster, driver="GTiff"))
    return gs.scan_lattice(geotiff(shape, rng)(), n_resamples=99)


def report(result):
    return html_report(contents(result), "Report")


def mapped(size, rng):
    return gs.scan_map(cases_at_places(size, rng), n_resamples=99)


def cases_at_places(size, rng):
    return gs.simulate_map(*size, rng=rng).table


def command(count, rng):
    """The whole process, on as many series, grids and maps."""
    folder = TemporaryDirectory()
    for k in range(count):
        dated(SERIES, rng).to_csv(f"{folder.name}/series-{k}.csv", index=False)
        long_table(GRID, rng).to_csv(f"{folder.name}/grid-{k}.csv", index=False)
        cases_at_places(MAP, rng).to_csv(f"{folder.name}/map-{k}.csv", index=False)
    analyze = [sys.executable, "-m", "gridscan_core", "analyze"]
    return lambda: run(
        [*analyze, folder.name, "--out", f"{folder.name}/out"], check=True, capture_output=True
    )


def as_csv(table):
    return lambda result: tables.to_csv(pd.DataFrame(table(result)))


def cases():
    csv, big = partial(pd.DataFrame.to_csv, index=False), (1024, 1024)
    series, grid = partial(reading, gs.read_stream, dated), partial(reading, gs.read_lattice)
    found = lambda size, rng: gs.detect_changes(dated(size, rng))  # noqa: E731
    return {
        "read a series, CSV": (series(csv), SERIES, LONG),
        "read a series, decimal commas": (series(partial(csv, sep=";", decimal=",")), SERIES, LONG),
        "read a series, Excel": (series(partial(pd.DataFrame.to_excel, index=False)), SERIES, (20_000, 10)),
        "read a series, Parquet": (series(pd.DataFrame.to_parquet), SERIES, LONG),
        "read a matrix, CSV": (grid(matrix, partial(csv, header=False)), GRID, big),
        "read a long table, CSV": (grid(long_table, csv), GRID, big),
        "read points, CSV": (grid(points, csv), 500, 1_000_000),
        "read a map, CSV": (reading(gs.read_map, cases_at_places, csv), MAP, (2000, 52)),
        "read .npy": (grid(lattice, lambda values, file: np.save(file, values)), GRID, (2048, 2048)),
        "read PNG": (grid(picture, partial(Image.Image.save, format="png")), GRID, (2048, 2048)),
        "read JPEG, averaged down": (
            grid(picture, partial(Image.Image.save, format="jpeg"), shrink=2),
            GRID,
            (3000, 4000),
        ),
        "read GeoTIFF": (grid(lattice, partial(write_raster, driver="GTiff")), GRID, (2048, 2048)),
        "read ESRI ASCII": (grid(lattice, partial(write_raster, driver="AAIGrid")), GRID, big),
        "write regions, CSV": (on(scanned, as_csv(tables.regions_table)), GRID, big),
        "write the mask, CSV": (on(scanned, as_csv(tables.region_labels)), GRID, big),
        "write a grid, CSV": (
            on(scanned, as_csv(lambda s: tables.lattice_table(s.cells.lattice))),
            GRID,
            big,
        ),
        "write GeoJSON": (on(scanned, shapes.regions_geojson), GRID, big),
        "write a grid's report": (on(scanned, report), GRID, big),
        "write a map's report": (on(mapped, report), MAP, WIDE_MAP),
        "write a series' report": (on(found, report), SERIES, LONG),
        "write changes, CSV": (on(found, as_csv(tables.changes_table)), SERIES, LONG),
        "write a series, CSV": (
            on(found, as_csv(lambda each: tables.stream_table(each.data.sample.stream))),
            SERIES,
            LONG,
        ),
        "write all pairs, GraphML": (
            on(lambda size, rng: gs.espm_test(stream(size, rng)), shapes.graphml),
            SERIES,
            (600, 5),
        ),
        "`gridscan analyze`, by files of each kind": (command, 1, 10),
    }


def every_format(seed, only):
    small_and_large(cases, seed, only)
