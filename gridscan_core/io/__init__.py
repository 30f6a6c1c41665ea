"""People's own files in, a `Lattice`, `Stream` or `Places` out, by way of `formats`, `cells` and `roles`."""

from gridscan_core.io.cells.columns import as_text, is_number, is_text, is_whole
from gridscan_core.io.cells.table import Table, TableOptions
from gridscan_core.io.formats.source import Source
from gridscan_core.io.kinds import kinds_of
from gridscan_core.io.lattice import read_lattice
from gridscan_core.io.log import ReadingLog
from gridscan_core.io.names import named
from gridscan_core.io.places import is_map, read_map
from gridscan_core.io.roles.coordinates import Coordinates, find_coordinates
from gridscan_core.io.roles.counters import bookkeeping
from gridscan_core.io.roles.timeline import Timeline, find_timeline, timeline_of
from gridscan_core.io.stream import read_stream, stream_from_frame
from gridscan_core.io.table import read_table

__all__ = [
    "Coordinates",
    "ReadingLog",
    "Source",
    "Table",
    "TableOptions",
    "Timeline",
    "as_text",
    "bookkeeping",
    "find_coordinates",
    "find_timeline",
    "is_map",
    "is_number",
    "is_text",
    "is_whole",
    "kinds_of",
    "named",
    "read_lattice",
    "read_map",
    "read_stream",
    "read_table",
    "stream_from_frame",
    "timeline_of",
]
