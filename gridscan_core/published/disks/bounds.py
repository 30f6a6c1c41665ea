"""Theorem 1 of Zou, Liang and Poor. Both of our kernels have K = 1."""

from dataclasses import dataclass

import numpy as np

from gridscan_core.checks import number, whole_number


@dataclass(frozen=True)
class ErrorBounds:
    false_alarm: float  # equation (6)
    miss: float  # equation (7), for the allowed size that is worst; 1 if the threshold is not below MMD²
    least_size: float  # equation (8): the D_min from which the test is consistent
    cells: int

    @property
    def empty(self) -> bool:
        """Whether the bounds promise nothing: a coin has a risk of 1."""
        return self.false_alarm + self.miss >= 1


def error_bounds(
    n: int, *, threshold: float, mmd2: float, min_size: int, max_size: int | None = None, eta: float = 0.0
) -> ErrorBounds:
    """The bounds of the paper's Theorem 1 on false alarms and misses.

    Parameters
    ----------
    n : int
        The side of the lattice, in cells.
    threshold : float
        Of the largest MMD².
    mmd2 : float
        The population MMD² between the disk and the rest.
    min_size, max_size : int
        The cells of the smallest and the largest disk; by default the largest that fits.
    eta : float
        Consistency needs some value above 0. The default gives the limit that the smallest disk must exceed.

    Returns
    -------
    ErrorBounds
        The bounds, and the least size of disk that they ask for.

    References
    ----------
    Zou, Liang and Poor, "Nonparametric detection of an anomalous disk over a two-dimensional lattice
    network".

    Examples
    --------
    >>> import gridscan_core as gs
    >>> bounds = gs.error_bounds(100, threshold=0.1, mmd2=0.2, min_size=500)
    >>> round(bounds.least_size), bounds.cells, bounds.empty
    (11052, 10000, True)
    """
    cells, t = whole_number("n", n, 3) ** 2, number("threshold", threshold, 0)
    max_size = (
        disk_size((n - 1) // 2) if max_size is None else whole_number("max_size", max_size, 2, cells - 1)
    )
    whole_number("min_size", min_size, 1, max_size)
    balance = min(size * (cells - size) for size in (min_size, max_size)) / (8 * cells)
    margin = max(number("mmd2", mmd2, 0, ends=True) - t, 0)
    return ErrorBounds(
        false_alarm=float(np.exp(3 * np.log(n) - t**2 * balance)),
        miss=float(np.exp(-(margin**2) * balance)),
        least_size=float(24 * (1 + number("eta", eta, 0, ends=True)) / t**2 * np.log(n)),
        cells=cells,
    )


def disk_size(radius: int) -> int:
    return int((2 * np.floor(np.sqrt(radius**2 - np.arange(-radius, radius + 1) ** 2)) + 1).sum())
