"""Latitudes and longitudes, as in 71.2W or 42°21′30″N."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gridscan_core.io.cells.numbers import is_missing, matches
from gridscan_core.io.names import LATITUDE, LONGITUDE, named

_PART = r"\d+(?:\.\d+)?"
_ANGLE = (
    rf"(?i)^[-+NSEW ]*(?P<degrees>{_PART})"
    rf"(?:[°º˚d: -]+(?P<minutes>{_PART})(?:['′’m: -]+(?P<seconds>{_PART}))?)?"
    r"""[°º˚'′’"″” ]*(?:[NSEWO]|north|south|east|west)?$"""
)


def read_angles(name: str, text: pa.Array) -> np.ndarray | None:
    """Degrees north or east, if the column is one of coordinates that are more than plain numbers."""
    if not _holds_angles(name, text):
        return None
    text = pc.replace_substring(pc.replace_substring(text, ",", "."), "−", "-")
    parts = [pc.if_else(pc.equal(part, ""), "0", part) for part in pc.extract_regex(text, _ANGLE).flatten()]
    degrees, minutes, seconds = (part.cast(pa.float64()).to_numpy(zero_copy_only=False) for part in parts)
    angles = degrees + minutes / 60 + seconds / 3600
    if 2 * ((angles <= 360) & (minutes < 60)).sum() <= (~is_missing(text)).sum():
        return None
    # O is ouest or oeste, but in German it is Ost.
    west = "w" if named(name, "länge(ngrad)?") else "[wo]"
    return np.where(matches(text, rf"(?i)^[-SW]|[^a-z](s|{west}|south|west)$"), -angles, angles)


def _holds_angles(name: str, text: pa.Array) -> bool:
    if named(name, f"{LATITUDE}|{LONGITUDE}"):
        return bool(matches(text, r"(?i)[NSWO°º˚:]|E$|^E|\d[ -]\d").any())
    # Anything can be called x or y, so the cells must show it.
    sides = {"x": "EW", "y": "NS"}.get(name.casefold())
    return sides is not None and matches(text, f"^[{sides}]|[{sides}]$|°.*['′]").mean() > 0.8
