"""One file, from its path to all that its report holds."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from gridscan_core.analyses.grids.scan import scan_lattice
from gridscan_core.analyses.groups import compare_groups
from gridscan_core.analyses.maps.scan import scan_map
from gridscan_core.analyses.series import detect_changes, screen_series
from gridscan_core.engine.progress import Progress
from gridscan_core.errors import InputError
from gridscan_core.examples.catalogue import READERS
from gridscan_core.inputs.rows import MAX_COLUMNS
from gridscan_core.io import TableOptions, kinds_of
from gridscan_core.report.exports.contents import Contents, contents
from gridscan_core.report.exports.contents.screen import screen_contents

# For each name that --as takes, the kind of data that is read and the function that analyses it.
ANALYSES: dict[str, tuple[str, Callable[..., Any]]] = {
    "series": ("stream", detect_changes),
    "each": ("stream", screen_series),
    "grid": ("lattice", scan_lattice),
    "map": ("map", scan_map),
    "groups": ("stream", compare_groups),
}
USUAL = {"stream": "series", "lattice": "grid", "map": "map"}


@dataclass(frozen=True)
class Request:
    analysis: str | None  # None for the one that suits each file
    reading: dict[str, Any]
    testing: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Analysed:
    analysis: str
    pvalue: float
    contents: Contents
    settings: dict[str, Any]  # every option that was used
    unused: tuple[str, ...]  # reading options that this kind of data does not have


def analyze_file(path: Path, request: Request, progress: Progress = None) -> Analysed:
    name = request.analysis or _suited(path, request.reading)
    reader = READERS[ANALYSES[name][0]]
    reading = _taken_by(reader, request.reading)
    data = reader(path, **reading)
    if name == "series" and not request.analysis and len(data.columns) > MAX_COLUMNS:
        name = "each"
    function, testing = ANALYSES[name][1], dict(request.testing)
    unused = {option: value for option, value in request.reading.items() if option not in reading}
    if "adjust_for" in unused:  # to go on without it would be to answer another question
        if name != "series":
            raise InputError("--adjust-for is for a grid, a map, or series that are taken together.")
        testing["adjust_for"] = unused.pop("adjust_for")
    result = function(data, **testing, progress=progress)
    if name == "each":
        pvalue, parts = result["qvalue"].min(), screen_contents(result, data, testing["alpha"])
    else:
        pvalue, parts = result.pvalue, contents(result)
    return Analysed(name, float(pvalue), parts, reading | testing, tuple(unused))


def _suited(path: Path, reading: dict[str, Any]) -> str:
    """As on the home page, a file that suits nothing is read as a series, so that its fault is named."""
    written = {each.name: reading[each.name] for each in fields(TableOptions) if each.name in reading}
    return USUAL[(*kinds_of(path, TableOptions(**written)), "stream")[0]]


def _taken_by(function: Callable[..., Any], options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in inspect.signature(function).parameters}
