"""Where one break fits best, and how sure that place is: the likelihood at every row of a window."""

from dataclasses import dataclass

import numpy as np

# The 95% point of twice the log-likelihood ratio for a change's place (Siegmund, "Confidence sets in
# change-point problems").
PLACE_BAR = 7.35


@dataclass(frozen=True, eq=False)
class Profile:
    """How far the deviance falls with the break at row `first`, at the next row, and so on."""

    first: int
    gains: np.ndarray

    @property
    def at(self) -> int:
        return self.first + int(self.gains.argmax())

    @property
    def gain(self) -> float:
        return float(self.gains.max())

    def interval(self, bar: float = PLACE_BAR) -> tuple[int, int]:
        """The first and last row that fit within `bar` of the best."""
        close = np.flatnonzero(self.gains >= self.gain - bar)
        return self.first + int(close[0]), self.first + int(close[-1])

    def within(self, margin: int) -> Profile:
        """Without the rows that would leave fewer than `margin` to either side, if there are others."""
        margin = min(margin, len(self.gains) // 2)
        return Profile(self.first + margin, self.gains[margin : len(self.gains) - max(margin - 1, 0)])


def least_squares_profile(
    values: np.ndarray, times: np.ndarray, first: int, *, kink: bool, sloping: bool
) -> Profile:
    """For a step or a kink in the mean of `values`, (rows, features), whose noise is white and of variance 1.

    The gain is over one level, or with `sloping` over one line. `first` numbers the window's first row.
    """
    n = len(values)
    line = (times - times.mean()) / (np.linalg.norm(times - times.mean()) + 1e-300)
    rest = values - values.mean(axis=0)
    if sloping:
        rest -= np.outer(line, line @ rest)
    counts, sums, lines, products = np.arange(n, 0, -1), _onwards(rest), _onwards(line), None
    if kink:  # the ramp is line - start, from each row on
        start, squares = np.r_[line[0], line[:-1]], _onwards(line**2)
        products = _onwards(line[:, None] * rest) - start[:, None] * sums
        norms = squares - 2 * start * lines + start**2 * counts - (lines - start * counts) ** 2 / n
        norms -= sloping * (squares - start * lines) ** 2
    else:
        products, norms = sums, counts * (1 - counts / n) - sloping * lines**2
    return Profile(first, np.einsum("tj,tj->t", products, products) / np.where(norms > 1e-12, norms, np.inf))


def _onwards(values: np.ndarray) -> np.ndarray:
    return np.cumsum(values[::-1], axis=0)[::-1]
