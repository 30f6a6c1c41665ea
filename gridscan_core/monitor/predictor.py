"""The baseline's filter, run a row at a time and carried on through gaps."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gridscan_core.compiled import inner, kernel
from gridscan_core.monitor.filters import Filter, fit_filter
from gridscan_core.nulls.series.serial import is_serial

WIDEST = 1e3  # a fit may be slightly explosive, and a gap or a surrogate may be very long


class Weights(NamedTuple):
    """A `Filter` on the variables themselves. A matrix of one row stands for a diagonal one."""

    lags: np.ndarray  # (lags, source, target)
    into: np.ndarray  # from the variables to the components that have fading averages
    fade: np.ndarray
    back: np.ndarray  # from those averages to the prediction

    @classmethod
    def of(cls, found: Filter) -> Weights:
        p = len(found.slow)
        if found.axes is None and found.weights.ndim == 2:
            parts = [found.weights[:, None], np.ones((1, p)), found.fade, found.slow[None]]
        else:
            into, back = found.axes or (np.eye(p), np.eye(p))
            lags = found.weights if found.weights.ndim == 3 else found.weights[:, None] * np.eye(p)
            parts = [into @ lags @ back, into, found.fade, found.slow[:, None] * back]
        return cls(*(np.array(part, float, order="C") for part in parts))


class Past(NamedTuple):
    """All that a predictor remembers. It is moved on in place."""

    rows: np.ndarray  # the last few, latest first, with predictions in the gaps
    doubts: np.ndarray  # the variance of the error in each of those values
    averages: np.ndarray


@dataclass(frozen=True, eq=False)
class Predictor:
    mean: np.ndarray
    variance: np.ndarray
    noise: np.ndarray  # the variance of what a full past leaves unpredicted
    weights: Weights

    @classmethod
    def of(cls, values: np.ndarray) -> Predictor:
        mean, variance, p = np.nanmean(values, axis=0), np.nanvar(values, axis=0) + 1e-12, values.shape[1]
        fitted = cls(mean, variance, variance, Weights.of(Filter.plain(np.zeros((0, p)))))
        gaps = np.isnan(values)
        filled = np.where(gaps, 0, values - mean)
        if not is_serial(filled):
            return fitted
        # Gaps filled with the mean hide correlation; gaps filled with predictions do not.
        for _ in range(3 if gaps.any() else 1):
            found = fit_filter(filled, np.ones(p))
            noise = found.apply(filled).var(axis=0) / (1 - gaps.mean(axis=0)) + 1e-12
            fitted = replace(fitted, noise=np.minimum(noise, variance), weights=Weights.of(found))
            filled = fitted._run(values, fitted.no_past())[1]
        return fitted

    @property
    def lags(self) -> int:
        return len(self.weights.lags)

    def no_past(self) -> Past:
        doubts = np.tile(self.variance, (self.lags, 1))
        return Past(np.zeros_like(doubts), doubts, np.zeros(len(self.weights.fade)))

    def errors(self, values: np.ndarray, past: Past) -> np.ndarray:
        """The errors of prediction, those after a gap shrunk to the usual size."""
        return self._run(values, past)[0] if self.lags else values - self.mean

    def series(self, errors: np.ndarray) -> np.ndarray:
        """The values whose errors of prediction these are."""
        rows, _, averages = self.no_past()
        return _undo(np.ascontiguousarray(errors), *self.weights, rows, averages) + self.mean

    def _run(self, values: np.ndarray, past: Past) -> tuple[np.ndarray, np.ndarray]:
        return _errors(
            np.ascontiguousarray(values - self.mean), self.noise, self.variance, *self.weights, *past
        )


@kernel
def _errors(
    values: np.ndarray,
    noise: np.ndarray,
    variance: np.ndarray,
    lags: np.ndarray,
    into: np.ndarray,
    fade: np.ndarray,
    back: np.ndarray,
    rows: np.ndarray,
    doubts: np.ndarray,
    averages: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    errors, filled, doubt, squares = values.copy(), values.copy(), noise.copy(), lags * lags
    for t in range(len(values)):
        for j in range(len(noise)):
            guess = _times(averages, back, j) + _lagged(rows, lags, j)
            spread = min(noise[j] + _lagged(doubts, squares, j), variance[j])
            errors[t, j], doubt[j] = (values[t, j] - guess) * np.sqrt(noise[j] / spread), 0
            if np.isnan(values[t, j]):
                filled[t, j], doubt[j] = min(max(guess, -WIDEST), WIDEST), spread
        _push(rows, filled[t])
        _push(doubts, doubt)
        _fade(averages, filled[t], into, fade)
    return errors, filled


@kernel
def _undo(
    errors: np.ndarray,
    lags: np.ndarray,
    into: np.ndarray,
    fade: np.ndarray,
    back: np.ndarray,
    rows: np.ndarray,
    averages: np.ndarray,
) -> np.ndarray:
    values = errors.copy()
    for row in values:
        for j in range(len(row)):
            row[j] = min(max(row[j] + _times(averages, back, j) + _lagged(rows, lags, j), -WIDEST), WIDEST)
        _push(rows, row)
        _fade(averages, row, into, fade)
    return values


@inner
def _times(row: np.ndarray, matrix: np.ndarray, j: int) -> float:
    """Entry j of row @ matrix."""
    if len(matrix) < len(row):
        return row[j] * matrix[0, j]
    total = 0.0
    for i in range(len(row)):
        total += row[i] * matrix[i, j]
    return total


@inner
def _lagged(rows: np.ndarray, lags: np.ndarray, j: int) -> float:
    total = 0.0
    for lag in range(len(lags)):
        total += _times(rows[lag], lags[lag], j)
    return total


@inner
def _push(rows: np.ndarray, row: np.ndarray) -> None:
    for lag in range(len(rows) - 1, -1, -1):
        for j in range(len(row)):
            rows[lag, j] = rows[lag - 1, j] if lag else row[j]


@inner
def _fade(averages: np.ndarray, row: np.ndarray, into: np.ndarray, fade: np.ndarray) -> None:
    for k in range(len(averages)):
        averages[k] += (1 - fade[k]) * (_times(row, into, k) - averages[k])
