"""What each analysis puts in its report and its files. A new one is a file here, and a line in `CONTENTS`."""

from collections.abc import Callable
from typing import Any

from gridscan_core.analyses.grids.result import ScanResult
from gridscan_core.analyses.groups import GroupsResult
from gridscan_core.analyses.maps.result import MapResult
from gridscan_core.analyses.series import ChangesResult
from gridscan_core.errors import InputError
from gridscan_core.published.two_samples import TwoSampleResult
from gridscan_core.report.exports.contents.grid import grid_contents
from gridscan_core.report.exports.contents.groups import groups_contents
from gridscan_core.report.exports.contents.map import map_contents
from gridscan_core.report.exports.contents.parts import Contents, File, Picture
from gridscan_core.report.exports.contents.samples import samples_contents
from gridscan_core.report.exports.contents.series import series_contents

__all__ = ["Contents", "File", "Picture", "contents"]

CONTENTS: dict[type, Callable[..., Contents]] = {
    ScanResult: grid_contents,
    MapResult: map_contents,
    ChangesResult: series_contents,
    GroupsResult: groups_contents,
    TwoSampleResult: samples_contents,
}


def contents(result: Any, **shown: Any) -> Contents:
    """`shown` holds the choices that a page offers beside its pictures, such as the band or the subgraph."""
    for kind, assemble in CONTENTS.items():
        if isinstance(result, kind):
            return assemble(result, **shown)
    raise InputError(
        f"A report needs a result that has a verdict, such as that of scan_lattice or detect_changes, not a "
        f"{type(result).__name__}."
    )
