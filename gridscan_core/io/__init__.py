"""People's own files in, a `Lattice` or a `Stream` out."""

from gridscan_core.io.columns import as_text, is_number, is_text, is_whole, named
from gridscan_core.io.coordinates import Coordinates, find_coordinates
from gridscan_core.io.lattice import read_lattice
from gridscan_core.io.log import ReadingLog
from gridscan_core.io.source import Source
from gridscan_core.io.stream import read_stream, stream_from_frame
from gridscan_core.io.table import Table, TableOptions, read_table
from gridscan_core.io.timeline import Timeline, bookkeeping, find_timeline, timeline_of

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
    "is_number",
    "is_text",
    "is_whole",
    "named",
    "read_lattice",
    "read_stream",
    "read_table",
    "stream_from_frame",
    "timeline_of",
]
