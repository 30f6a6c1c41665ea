"""Linear filters: what each row's past predicts of it."""

from dataclasses import dataclass, replace

import numpy as np

from gridscan_core.monitor.fading import fading_average, fit_memory
from gridscan_core.nulls.series.serial import ROWS_PER_VARIABLE
from gridscan_core.scaling import principal_axes

MAX_CROSSED = 30  # variables, for filters in which they predict one another
CAUTION = 1.0  # how far an unsure weight is raised, in units of the bias that fitting a mean causes


@dataclass(frozen=True, eq=False)
class Filter:
    """Row t is predicted by the sum over lags k of row[t - k] @ weights[k - 1], and by a fading average.

    `weights` is (lags, p, p), or (lags, p) where each variable has only its own past. With `axes`, all this
    is of the components rows @ axes[0], and axes[1] leads back.
    """

    weights: np.ndarray
    slow: np.ndarray  # the weight of each variable's own fading average
    fade: np.ndarray
    parameters: float
    axes: tuple[np.ndarray, np.ndarray] | None = None

    @classmethod
    def plain(cls, weights: np.ndarray) -> Filter:
        return cls(weights, np.zeros(weights.shape[1]), np.zeros(weights.shape[1]), weights.size)

    def __len__(self) -> int:
        return len(self.weights)

    def apply(self, values: np.ndarray) -> np.ndarray:
        """The unpredicted part of each row that has enough of a past."""
        lags, parts = len(self), values @ self.axes[0] if self.axes else values
        predicted = np.zeros_like(parts[lags:])
        for lag, weights in enumerate(self.weights, 1):
            predicted += _times(parts[lags - lag : len(parts) - lag], weights)
        for j in np.flatnonzero(self.slow):
            average = fading_average(np.ascontiguousarray(parts[:, j]), self.fade[j])
            predicted[:, j] += self.slow[j] * average[lags - 1 : -1]
        predicted = predicted @ self.axes[1] if self.axes else predicted
        return np.subtract(values[lags:], predicted, out=predicted)

    def undo(self, first: np.ndarray, shocks: np.ndarray) -> np.ndarray:
        """The rows that start with `first` and whose unpredicted parts are `shocks`."""
        values = np.concatenate([first, shocks])
        parts, (total, weight) = np.empty((len(values), len(self.slow))), np.zeros((2, len(self.slow)))
        for t in range(len(values) if len(self) else 0):
            if t >= len(self):
                predicted = self.slow * total / weight
                predicted += sum(_times(parts[t - lag], w) for lag, w in enumerate(self.weights, 1))
                values[t] += predicted @ self.axes[1] if self.axes else predicted
            parts[t] = values[t] @ self.axes[0] if self.axes else values[t]
            total, weight = self.fade * total + parts[t], self.fade * weight + 1
        return values

    def cost(self, residuals: np.ndarray, skip: int, axes: np.ndarray | None) -> float:
        """The penalised deviance of the rows after `skip`: along `axes`, or else variable by variable."""
        shocks = self.apply(residuals)[skip - len(self) :]
        gram = shocks.T @ shocks
        size = (
            np.log(gram.diagonal() + 1e-300).sum()
            if axes is None
            else np.linalg.slogdet(axes.T @ gram @ axes)[1]
        )
        return float(len(shocks) * size + 3 * self.parameters)

    def inflation(self, residuals: np.ndarray) -> np.ndarray:
        """For each variable, how many rows are worth one independent row when they are averaged."""
        total, shocks = self.weights.sum(axis=0), self.apply(residuals)
        total = total + (self.slow if total.ndim == 1 else np.diag(self.slow))
        if self.axes:
            total = _times(self.axes[0], total) @ self.axes[1]
        lasting = (
            shocks @ np.linalg.pinv(np.eye(len(total)) - total) if total.ndim == 2 else shocks / (1 - total)
        )
        return (lasting.var(axis=0) + 1e-300) / (residuals.var(axis=0) + 1e-300)


def _times(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return rows @ weights if weights.ndim == 2 else rows * weights


def fit_filter(residuals: np.ndarray, terms: np.ndarray) -> Filter:
    """The best of a few kinds of filter. `terms` were fitted to each variable to get `residuals`."""
    n, p = residuals.shape
    own = _own_past(residuals, terms)
    if not 1 < p <= min(n // ROWS_PER_VARIABLE, MAX_CROSSED) or not residuals.std(axis=0).all():
        return own
    scale = residuals.std(axis=0)
    axes = principal_axes(residuals / scale)[1]
    into, back = axes / scale[:, None], axes.T * scale
    components, shared = residuals @ into, terms @ axes**2
    # One slow factor under fast noise shows in a principal component; a lead of one variable over another
    # needs the full regression.
    crossed = [_own_past(components, shared)]
    for lags in range(1, min(n // (ROWS_PER_VARIABLE * p), 3) + 1):
        crossed.append(Filter.plain(_regression(components, lags, terms.mean())))
    rivals = [own, *(replace(rival, axes=(into, back)) for rival in crossed)]
    skip = max(map(len, rivals))
    return min(rivals, key=lambda rival: rival.cost(residuals, skip, into))


def _own_past(residuals: np.ndarray, terms: np.ndarray) -> Filter:
    p = residuals.shape[1]
    each = [_one_variable(np.ascontiguousarray(residuals[:, j]), terms[j], p) for j in range(p)]
    weights = np.zeros((max(map(len, each)), len(each)))
    for j, one in enumerate(each):
        weights[: len(one), j] = one.weights[:, 0]
    slow, fade = np.concatenate([one.slow for one in each]), np.concatenate([one.fade for one in each])
    return Filter(weights, slow, fade, sum(one.parameters for one in each))


def _one_variable(column: np.ndarray, terms: float, variables: int) -> Filter:
    """Plain lags or a fading average, whichever Akaike's criterion, a little stiffened, prefers."""
    n, penalty = len(column), max(3, np.log(len(column)) / 2)
    weights, cost = _burg(column, int(np.clip(1.2 * n ** (1 / 3), 1, 20)), penalty)
    memory = fit_memory(column, penalty / 2)
    left = np.mean(memory.innovations**2) / (np.mean(column[2:] ** 2) + 1e-300)
    if (
        memory.slow
        and n * np.log(left + 1e-12) + penalty * (memory.parameters - 1) + np.log(variables) < cost
    ):
        bias = (terms + 1 + CAUTION) * memory.total_variance / max(1 - memory.total, 1 / n)
        slow = memory.slow + min(bias, 1 - 0.5 / (n * (1 - memory.fade)) - memory.total)
        return Filter(memory.lags[:1, None], np.array([slow]), np.array([memory.fade]), memory.parameters)
    weights[0] += _bias(weights.sum(), len(weights), terms, n)
    return Filter.plain(weights[:, None])


def _burg(column: np.ndarray, most: int, penalty: float) -> tuple[np.ndarray, float]:
    """Burg's weights at the best order, and the penalised deviance that they add to that of white noise."""
    forward = backward = column
    weights = best = np.zeros(0)
    cost, least = 0.0, np.inf
    for _ in range(most):
        forward, backward = forward[1:], backward[:-1]
        partial = np.clip(
            2 * forward @ backward / (forward @ forward + backward @ backward + 1e-300), -0.999999, 0.999999
        )
        forward, backward = forward - partial * backward, backward - partial * forward
        weights = np.r_[weights - partial * weights[::-1], partial]
        cost += len(column) * np.log1p(-(partial**2)) + penalty
        if cost < least:
            best, least = weights, cost
    return best, least


def _regression(components: np.ndarray, lags: int, terms: float) -> np.ndarray:
    n, p = components.shape
    pasts = [components[lags - lag : n - lag] for lag in range(1, lags + 1)]
    gram = np.block([[a.T @ b for b in pasts] for a in pasts])
    products = np.vstack([a.T @ components[lags:] for a in pasts])
    weights = np.linalg.lstsq(gram, products)[0].reshape(lags, p, p)
    roots, vectors = np.linalg.eig(weights.sum(axis=0))
    weights[0] += (vectors * _bias(roots.real, lags + (p - 1) / 2, terms, n) @ np.linalg.pinv(vectors)).real
    return weights


def _bias(total: np.ndarray, order: float, terms: float, n: int) -> np.ndarray:
    """What to add to the sum of the weights.

    A fit understates it, by (1 + 3 phi) / n at order 1 around one mean. And as too little costs more false
    alarms than too much saves, an unsure estimate is raised further, much as Student's t widens a normal.
    """
    bias = ((terms + CAUTION * total.clip(0)) * (1 + total) + 2 * total + (order - 1) * (1 - total)) / n
    return np.minimum(np.maximum(bias, 0), 1 - 0.5 / n - total)
