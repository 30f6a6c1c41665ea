"""Autoregressive filters: what each row's past predicts of it."""

from dataclasses import dataclass

import numpy as np

from gridscan_core.scores import principal_axes
from gridscan_core.stream.noise.serial import ROWS_PER_VARIABLE

MAX_CROSSED = 30  # variables, for filters in which they predict one another


@dataclass(frozen=True, eq=False)
class Filter:
    """Row t is predicted by the sum over lags k of row[t - k] @ weights[k - 1].

    `weights` is (lags, p, p), or (lags, p) where each variable has only its own past.
    """

    weights: np.ndarray
    parameters: int

    def __len__(self) -> int:
        return len(self.weights)

    def _times(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return rows @ weights if weights.ndim == 2 else rows * weights

    def apply(self, values: np.ndarray) -> np.ndarray:
        """The unpredicted part of each row that has enough of a past."""
        lags, out = len(self), values[len(self) :].copy()
        for lag, weights in enumerate(self.weights, 1):
            out -= self._times(values[lags - lag : len(values) - lag], weights)
        return out

    def undo(self, first: np.ndarray, shocks: np.ndarray) -> np.ndarray:
        """The rows that start with `first` and whose unpredicted parts are `shocks`."""
        values = np.concatenate([first, shocks])
        for t in range(len(self), len(values)):
            for lag, weights in enumerate(self.weights, 1):
                values[t] += self._times(values[t - lag], weights)
        return values

    def inflation(self, residuals: np.ndarray) -> np.ndarray:
        """For each variable, how many rows are worth one independent row when they are averaged."""
        total, shocks = self.weights.sum(axis=0), self.apply(residuals)
        lasting = (
            shocks @ np.linalg.pinv(np.eye(len(total)) - total) if total.ndim == 2 else shocks / (1 - total)
        )
        return (lasting.var(axis=0) + 1e-300) / (residuals.var(axis=0) + 1e-300)


def fit_filter(residuals: np.ndarray, terms: float) -> Filter:
    """The best of a few kinds of filter. `terms` were fitted to each variable to get `residuals`."""
    n, p = residuals.shape
    own = _own_past(residuals, terms)
    if not 1 < p <= min(n // ROWS_PER_VARIABLE, MAX_CROSSED) or not residuals.std(axis=0).all():
        return own
    scale = residuals.std(axis=0)
    variances, axes = principal_axes(residuals / scale)
    into, back = axes / scale[:, None], axes.T * scale
    components, k = residuals @ into, len(variances)
    # One slow factor under fast noise shows in a principal component; a lead of one variable over another
    # needs the full regression.
    factors = _own_past(components, terms)
    rivals = [own, Filter(into @ (factors.weights[:, :, None] * back), factors.parameters)]
    for lags in range(1, min(n // (ROWS_PER_VARIABLE * p), 3) + 1):
        rivals.append(Filter(into @ _regression(components, lags, terms) @ back, lags * k**2))
    skip = max(map(len, rivals))

    def cost(rival: Filter) -> float:
        shocks = rival.apply(residuals)[skip - len(rival) :] @ into
        return float(len(shocks) * np.linalg.slogdet(shocks.T @ shocks)[1] + 3 * rival.parameters)

    return min(rivals, key=cost)


def _own_past(residuals: np.ndarray, terms: float) -> Filter:
    """Burg's method for each column, at the order that Akaike's criterion, a little stiffened, prefers."""
    n, p = residuals.shape
    most = int(np.clip(1.2 * n ** (1 / 3), 1, 20))
    chosen = [_burg(np.ascontiguousarray(column), most) for column in residuals.T]
    weights = np.zeros((max(map(len, chosen)), p))
    for j, column in enumerate(chosen):
        weights[: len(column), j] = column
    weights[0] += _bias(weights.sum(axis=0), np.array([len(column) for column in chosen]), terms, n)
    return Filter(weights, sum(map(len, chosen)))


def _burg(column: np.ndarray, most: int) -> np.ndarray:
    n, penalty = len(column), max(3, np.log(len(column)) / 2)
    forward = backward = column
    weights = best = np.zeros(0)
    cost, least = 0.0, np.inf
    for order in range(1, most + 1):
        forward, backward = forward[1:], backward[:-1]
        partial = np.clip(
            2 * forward @ backward / (forward @ forward + backward @ backward + 1e-300), -0.999999, 0.999999
        )
        forward, backward = forward - partial * backward, backward - partial * forward
        weights = np.r_[weights - partial * weights[::-1], partial]
        cost += n * np.log1p(-(partial**2)) + penalty
        if cost < least:
            best, least = weights, cost
    return best


def _regression(components: np.ndarray, lags: int, terms: float) -> np.ndarray:
    n, p = components.shape
    past = np.hstack([components[lags - lag : n - lag] for lag in range(1, lags + 1)])
    weights = np.linalg.lstsq(past.T @ past, past.T @ components[lags:])[0].reshape(lags, p, p)
    roots, vectors = np.linalg.eig(weights.sum(axis=0))
    weights[0] += (vectors * _bias(roots.real, lags + (p - 1) / 2, terms, n) @ np.linalg.pinv(vectors)).real
    return weights


def _bias(total: np.ndarray, order: np.ndarray | float, terms: float, n: int) -> np.ndarray:
    """By how much a fit understates the sum of the weights: (1 + 3 phi) / n at order 1 around one mean."""
    bias = (terms * (1 + total) + 2 * total + (order - 1) * (1 - total)) / n
    return np.minimum(np.maximum(bias, 0), 1 - 0.5 / n - total)
