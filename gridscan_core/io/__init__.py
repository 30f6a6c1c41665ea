"""People's own files in, a `Lattice` or a `Stream` out."""

from gridscan_core.io.lattice import read_lattice
from gridscan_core.io.log import ReadingLog
from gridscan_core.io.stream import read_stream, stream_from_frame

__all__ = ["ReadingLog", "read_lattice", "read_stream", "stream_from_frame"]
