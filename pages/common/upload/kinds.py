"""For each kind of data: its reader, its page, and how to ask for a file of it."""

from collections.abc import Callable
from dataclasses import dataclass

from gridscan_core.io import read_lattice, read_map, read_stream
from pages.common.upload.state import Reader
from pages.common.upload.templates import lattice_template, map_template, stream_template

_TABLES = "CSV, text, Excel, .ods, Parquet, Stata or .npy"


@dataclass(frozen=True)
class Kind:
    reader: Reader
    noun: str  # as in "This file looks like a grid"
    page: str  # its title in the menu
    key: str  # of that page's Data control
    formats: str
    template: Callable[[], str]


# Under the names that `kinds_of` gives, which are also those of the pages' folders.
KINDS = {
    "lattice": Kind(
        read_lattice,
        "a grid",
        "Grids",
        "grid",
        f"A matrix, a table of cells or points ({_TABLES}), a picture, a GeoTIFF or an ESRI ASCII grid.",
        lattice_template,
    ),
    "map": Kind(
        read_map,
        "a map",
        "Maps",
        "map",
        f"A row for each place, with its position and its cases and population, or a value: {_TABLES}.",
        map_template,
    ),
    "stream": Kind(
        read_stream,
        "a series",
        "Series",
        "series",
        f"A row for each observation and a column for each variable: {_TABLES}.",
        stream_template,
    ),
}
