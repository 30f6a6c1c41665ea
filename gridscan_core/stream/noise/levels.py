"""The steps and trends of one variable that no correlation could account for."""

from dataclasses import dataclass

import numpy as np

from gridscan_core.stream.pieces import Pieces

SHORTEST = 5
MOST_BREAKS = 200


@dataclass(frozen=True, eq=False)
class Level:
    fitted: np.ndarray
    breaks: int
    sloping: bool
    deviance: float  # minus twice the log-likelihood, with autoregressive errors

    def cost(self, n: int, variables: int) -> float:
        """Stiffer than Schwarz's criterion: a change that is wrongly taken out makes the noise look calm."""
        unit = np.log(n)
        slopes = (self.breaks + 1) * self.sloping
        return float(
            self.deviance
            + self.breaks * 2.5 * unit
            + slopes * 1.5 * unit
            + bool(self.breaks + slopes) * 2 * np.log(variables)
        )


def innovations(column: np.ndarray) -> np.ndarray:
    """What is left of a centred series after regression on its last two values."""
    past = np.stack([column[1:-1], column[:-2]])
    gram = past @ past.T
    gram += np.eye(2) * (1e-12 * gram[0, 0] + 1e-300)
    return column[2:] - np.linalg.solve(gram, past @ column[2:]) @ past


def fit_level(column: np.ndarray, variables: int) -> Level:
    """The best of many fits by flat or sloping pieces, each judged with its own autoregressive errors."""
    n, pieces = len(column), Pieces(column)

    def fit(breaks: list[int], sloping: bool) -> Level:
        fitted = pieces.fitted(breaks, sloping=sloping)[:, 0]
        left = innovations(column - fitted)
        return Level(fitted, len(breaks), sloping, n * np.log(left @ left + 1e-14 * pieces.total + 1e-300))

    best = fit([], False)
    least_gain = np.log(n) * np.mean(np.diff(column) ** 2) / 2
    for sloping in (False, True):
        path = pieces.likely_breaks(
            SHORTEST, sloping=sloping, least_gain=least_gain, most=min(n // 10, MOST_BREAKS)
        )
        count = int(not sloping)
        while count <= len(path):
            rival = fit([at for at, _ in path[:count]], sloping)
            best = min(best, rival, key=lambda level: level.cost(n, variables))
            count = max(count + 1, min(count + count // 8, len(path)))
    return best
