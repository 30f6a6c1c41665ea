"""The examples: what is known about each, and whose it is."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, Literal

from gridscan_core.data import Lattice, Stream
from gridscan_core.io import read_lattice, read_map, read_stream
from gridscan_core.io.log import require
from gridscan_core.places import Places

READERS: dict[str, Callable[..., Any]] = {"lattice": read_lattice, "stream": read_stream, "map": read_map}


@dataclass(frozen=True)
class Example:
    kind: Literal["lattice", "stream", "map"]
    title: str
    about: str  # what is known about the data
    credit: str  # source and licence
    file: str
    calm_rows: int | None = None  # of a stream: the first rows, which show a monitor what is normal


EXAMPLES = {
    "snow": Example(
        "lattice",
        "Cholera deaths in Soho, 1854",
        "392 deaths from John Snow's map, in metres from the Broad Street pump, to which he traced them.",
        "John Snow; digitised in libpysal, © 2007–2015 PySAL Developers, BSD 3-Clause licence.",
        "snow.csv",
    ),
    "cell": Example(
        "lattice",
        "A cell in saline",
        "A phase image of one round cell, at row 40, column 49. A dark halo surrounds it.",
        "Müller, Schürmann, Girardo, Cojoc and Guck (2018), from scikit-image; cropped and reduced. CC0.",
        "cell.png",
    ),
    "retina": Example(
        "lattice",
        "A lesion in a retina",
        "A strip of retina between two vessels. The dark speck at row 15, column 38 is a microaneurysm.",
        "Budai, Bock, Maier, Hornegger and Michelson (2013), from scikit-image; cropped. CC0.",
        "microaneurysms.png",
    ),
    "sids": Example(
        "map",
        "Infant deaths in North Carolina",
        "Sudden infant deaths and births in 100 counties, 1974–1984. The classic scan finds a cluster in the "
        "south and one in the north-east.",
        "Cressie, Statistics for Spatial Data; from libpysal, © 2007–2015 PySAL Developers, "
        "BSD 3-Clause licence.",
        "sids.csv",
    ),
    "nile": Example(
        "stream",
        "The Nile at Aswan, 1871–1970",
        "The yearly flow, in 10⁸ m³. It drops after 1898.",
        "Cobb (1978), from statsmodels. Public domain.",
        "nile.csv",
    ),
    "employment": Example(
        "stream",
        "US jobs, 2006–2015",
        "Thousands of jobs gained or lost each month in six industries. "
        "Together they lost jobs from January 2008 to February 2010 in every month but one.",
        "US Bureau of Labor Statistics, from vega-datasets. Public domain.",
        "us-employment.csv",
        calm_rows=23,  # to the end of 2007, when the recession began
    ),
    "seattle": Example(
        "stream",
        "Seattle weather, 2012–2015",
        "Daily rain, temperatures and wind, which follow the seasons. The kind of weather gives groups.",
        "NOAA, from vega-datasets. Public domain.",
        "seattle-weather.csv",
    ),
}


def load_example(name: str) -> Lattice | Stream | Places:
    """Read one of the data sets that come with gridscan.

    Parameters
    ----------
    name : str
        Its key in `EXAMPLES`.

    Returns
    -------
    Lattice, Stream or Places
        As the reader of its kind gives it.

    Examples
    --------
    >>> import gridscan_core as gs
    >>> gs.load_example("nile").columns
    ('volume',)
    """
    require("an example", [name], list(EXAMPLES))
    example = EXAMPLES[name]
    with (files(__package__) / "data" / example.file).open("rb") as file:
        return READERS[example.kind](file)
