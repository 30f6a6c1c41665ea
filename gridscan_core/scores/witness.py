"""The witness function of the MMD: at which values two samples differ."""

from typing import Any

import numpy as np

from gridscan_core.checks import float_array
from gridscan_core.errors import InputError
from gridscan_core.scores.kernels import Kernel, weighted

GRID_POINTS = 301


def witness(inside: Any, outside: Any, *, bandwidth: float | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The witness function of the MMD: positive at values that are commoner inside.

    It is the mean Gaussian kernel to `inside` less that to `outside`. Its mean inside less its mean outside
    is the (biased) MMD².

    Parameters
    ----------
    inside, outside : array
        The two samples.
    bandwidth : float, optional
        By default the median distance between unequal values of both samples.

    Returns
    -------
    grid, heights : ndarray
        Evenly spaced values, and the function at each.

    References
    ----------
    Gretton, Borgwardt, Rasch, Schölkopf and Smola, "A kernel two-sample test".

    Examples
    --------
    >>> grid, heights = witness([2.0, 2.0], [0.0, 0.0], bandwidth=0.1)
    >>> float(grid[heights.argmax()].round(1)), float(grid[heights.argmin()].round(1) + 0)
    (2.0, 0.0)
    """
    sides = [_sample("inside", inside), _sample("outside", outside)]
    kernel = Kernel.fit(np.vstack(sides), "gaussian", bandwidth)
    # Quantiles, so that one wild value does not leave the whole picture in a single step of the grid.
    ends = [np.quantile(side, [0.01, 0.99], method="nearest") for side in sides]
    grid = np.linspace(np.min(ends) - 2 * kernel.bandwidth, np.max(ends) + 2 * kernel.bandwidth, GRID_POINTS)
    means = [kernel(grid[:, None], points) @ counts / counts.sum() for points, counts in map(weighted, sides)]
    return grid, means[0] - means[1]


def _sample(name: str, data: Any) -> np.ndarray:
    values = float_array(name, data)
    if values.ndim != 1 or np.isnan(values).all():
        raise InputError(f"{name} must be a list of numbers, one for each cell, with at least one in it.")
    return values[~np.isnan(values), None]
