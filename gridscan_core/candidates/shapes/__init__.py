"""The shapes that a scan tries. A new shape is one file here, and one entry in `SHAPES`."""

from gridscan_core.candidates.shapes import disk, ellipse, line, rectangle, ring
from gridscan_core.candidates.shapes.base import Shape, Window

DISK = disk.Disk()
# Where two shapes describe a region about equally well, the earlier one names it.
SHAPES: dict[str, Shape] = {
    shape.name: shape for shape in (DISK, line.Line(), rectangle.Rectangle(), ellipse.Ellipse(), ring.Ring())
}

__all__ = ["DISK", "SHAPES", "Shape", "Window"]
