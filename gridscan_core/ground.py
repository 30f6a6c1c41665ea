"""The ground that places lie on: a plane, or the globe."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

EARTH_RADIUS = 6371.0  # kilometres, the mean
OUTLINE_POINTS = 121


@dataclass(frozen=True, eq=False)
class Ground:
    """Positions, and distances between them: in kilometres if `degrees`, and otherwise in their own unit."""

    x: np.ndarray
    y: np.ndarray
    degrees: bool

    @cached_property
    def points(self) -> np.ndarray:
        """Coordinates in which straight lines rank the places as distances on the ground do."""
        if self.degrees:
            return EARTH_RADIUS * _frame(self.x, self.y)[2].T.copy()
        return np.column_stack([self.x, self.y]).astype(float)

    @cached_property
    def plane(self) -> np.ndarray:
        """Coordinates to the east and north. The globe is flattened about the middle of the places."""
        return _flatten(self.points, self._middle) if self.degrees else self.points

    @cached_property
    def _middle(self) -> np.ndarray:
        return _frame(*_degrees(self.points.mean(axis=0)))

    @cached_property
    def strides(self) -> np.ndarray:
        """A power of two for each place. Those with at least k are one place in k, as evenly mixed as can be.

        They are every kth leaf of a k-d tree, so they are dense where the places are.
        """
        count = len(self.x)
        leaves = np.empty(count, np.int64)
        leaves[KDTree(self.plane, leafsize=1).indices] = np.arange(1, count + 1)
        return leaves & -leaves

    def reach(self, center: int, aspect: float, angle: float) -> np.ndarray:
        """For each place, the radius of the window that just holds it; for an ellipse, the longer one."""
        if aspect > 1:
            return np.linalg.norm((self.plane - self.plane[center]) @ stretch(aspect, angle), axis=1)
        chords = np.linalg.norm(self.points - self.points[center], axis=1)
        if not self.degrees:
            return chords
        return 2 * EARTH_RADIUS * np.arcsin(np.minimum(chords / (2 * EARTH_RADIUS), 1))

    def outline(self, center: int, radius: float, aspect: float, angle: float) -> np.ndarray:
        """A closed line round a window, anticlockwise: rows of x and y."""
        turn = np.linspace(0, 2 * np.pi, OUTLINE_POINTS) % (2 * np.pi)
        ring = radius * np.column_stack([np.cos(turn), np.sin(turn)]) @ np.linalg.inv(stretch(aspect, angle))
        if not self.degrees:
            return self.plane[center] + ring
        if aspect > 1:
            lon, lat = _degrees(_unflatten(self.plane[center] + ring, self._middle).T)
        else:
            lon, lat = _degrees(_unflatten(ring, _frame(self.x[center], self.y[center])).T)
        return np.column_stack([self.x[center] + (lon - self.x[center] + 180) % 360 - 180, lat])


def stretch(aspect: float, angle: float) -> np.ndarray:
    """The matrix that makes a disk of an ellipse whose longer axis lies `angle` degrees north of east."""
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    return np.array([[cos, -sin * aspect], [sin, cos * aspect]])


def _frame(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """The directions east, north and up at a point of the globe."""
    lon, lat = np.radians(lon), np.radians(lat)
    return np.array(
        [
            [-np.sin(lon), np.cos(lon), 0 * lon],
            [-np.sin(lat) * np.cos(lon), -np.sin(lat) * np.sin(lon), np.cos(lat)],
            [np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)],
        ]
    )


def _degrees(xyz: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    x, y, z = xyz
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y)))


def _flatten(points: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """The azimuthal equidistant projection, which keeps distances and directions from its origin."""
    east, north, up = frame @ points.T
    distance, bearing = EARTH_RADIUS * np.arctan2(np.hypot(east, north), up), np.arctan2(north, east)
    return np.column_stack([distance * np.cos(bearing), distance * np.sin(bearing)])


def _unflatten(plane: np.ndarray, frame: np.ndarray) -> np.ndarray:
    arc = np.linalg.norm(plane, axis=1, keepdims=True) / EARTH_RADIUS
    return np.hstack([plane / EARTH_RADIUS * np.sinc(arc / np.pi), np.cos(arc)]) @ frame
