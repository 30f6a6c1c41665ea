"""Find anomalies in grids and changes in series, without assuming a distribution."""

from gridscan_core.data import Axis, Lattice, Stream
from gridscan_core.errors import InputError

__all__ = ["Axis", "InputError", "Lattice", "Stream"]
