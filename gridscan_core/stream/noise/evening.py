"""What a linear filter leaves behind: spread that follows the level, the season or its own past."""

import numpy as np
from scipy.special import chdtri, ndtri

from gridscan_core.scaling import normal_scores
from gridscan_core.stream.noise.filters import fit_filter
from gridscan_core.stream.noise.levels import fit_level
from gridscan_core.stream.noise.memory import fit_memory
from gridscan_core.stream.noise.serial import is_tied

OFFSETS = (3, 1, 0.3, 0.1, 0.03, 0.01)  # of a logarithm's zero from the data, as shares of their range
SEASONS = 12


def evened(column: np.ndarray) -> np.ndarray | None:
    """A shifted logarithm of a series that is rougher where it is high, or low; otherwise None.

    The shift is the one that leaves the roughness least related to the level. Small counts, whose ties would
    mislead that choice, get Anscombe's square root.
    """
    column = np.ascontiguousarray(column)
    some = column if len(column) < 20_000 else column[: len(column) // 100 * 100].reshape(100, -1)[:, :200]
    some = some.reshape(-1, some.shape[-1])
    height = normal_scores((some[:, 2:] + 2 * some[:, 1:-1] + some[:, :-2]).ravel())

    def tilt(series: np.ndarray) -> float:
        return float(height @ normal_scores(np.abs(np.diff(series, 2)).ravel()) / np.sqrt(len(height)))

    if abs(own := tilt(some)) < 4:
        return None
    sign, span = np.sign(own), np.ptp(column)
    low = (sign * column).min()
    if is_tied(column):
        levels = np.unique(sign * column)
        if len(levels) == 2:
            return None
        even = sign * np.sqrt(sign * column - low + 3 / 8 * (levels[1] - low))
    else:
        offset = min(OFFSETS, key=lambda share: abs(tilt(np.log(sign * some - low + share * span))))
        even = sign * np.log(sign * column - low + offset * span)
    return column.mean() + (even - even.mean()) * (column.std() / even.std())


def by_season(shocks: np.ndarray, phases: np.ndarray) -> np.ndarray | None:
    """Each shock's normal score among those of its season, if their size or skew depends on the season."""
    count = int(np.clip(len(shocks) // 30, 2, SEASONS))
    seasons = (phases * count).astype(np.int64)
    members = np.maximum(np.bincount(seasons), 1)
    sizes = _sizes(shocks)
    if (np.bincount(seasons, sizes) ** 2 / members).sum() < chdtri(count - 1, 0.01):
        return None
    scores = np.empty(len(shocks))
    for season in np.unique(seasons):
        scores[seasons == season] = normal_scores(shocks[seasons == season])
    return shocks.mean() + shocks.std() * scores


def clusters(shocks: np.ndarray, variables: int) -> bool:
    """Whether large shocks follow large shocks more than chance would have it."""
    return _clustered(_sizes(shocks), variables)


def unclustered(shocks: np.ndarray, variables: int) -> np.ndarray | None:
    """The shocks with calm and wild spells filtered out of their sizes, if there are such spells.

    The sizes are treated as levels are: fitted around their plain changes, and filtered with them.
    """
    sizes = _sizes(shocks)
    if not _clustered(sizes, variables):
        return None
    level = fit_level(sizes, variables)
    residuals = sizes - level.fitted
    if not _clustered(residuals, variables):
        return None
    chosen = fit_filter(residuals[:, None], np.array([level.terms]))
    sizes[len(chosen) :] = chosen.apply(sizes[:, None])[:, 0]
    away = shocks - np.median(shocks)
    calmed = np.empty(len(shocks))
    calmed[np.argsort(sizes, kind="stable")] = np.sort(np.abs(away))
    return np.median(shocks) + np.copysign(calmed, away)


def _sizes(shocks: np.ndarray) -> np.ndarray:
    """How far out each is, as the size of a normal score; standardised."""
    sizes = np.abs(normal_scores(shocks))
    return (sizes - sizes.mean()) / max(sizes.std(), 0.1)


def _clustered(sizes: np.ndarray, variables: int) -> bool:
    memory = fit_memory(sizes, 1.0)
    return bool(memory.total > -ndtri(0.02 / variables) * np.sqrt(memory.total_variance) > 0)
