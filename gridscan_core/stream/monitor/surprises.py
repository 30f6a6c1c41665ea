"""What is new in each row: the part that earlier rows do not predict, in its usual size."""

from dataclasses import dataclass

import numpy as np

from gridscan_core.compiled import kernel
from gridscan_core.scores import centre_and_scale, unit_variance
from gridscan_core.stream.noise.filters import fit_filter
from gridscan_core.stream.noise.serial import is_serial

LARGEST = 3.5  # no one value counts for more, so that a lone outlier is not taken for a change
RIDGE = 0.05  # keeps the difference of two near copies from being blown up
SWEEPS = 30


@dataclass(frozen=True, eq=False)
class Predictor:
    """An autoregression that carries on through gaps."""

    mean: np.ndarray
    variance: np.ndarray
    weights: np.ndarray  # (lags, source, target); one source stands for each variable's own past
    noise: np.ndarray  # the variance of what a full past leaves unpredicted

    @classmethod
    def of(cls, values: np.ndarray) -> "Predictor":
        mean, variance, p = np.nanmean(values, axis=0), np.nanvar(values, axis=0) + 1e-12, values.shape[1]
        fitted, gaps = cls(mean, variance, np.zeros((0, 1, p)), variance), np.isnan(values)
        filled = np.where(gaps, 0, values - mean)
        if not is_serial(filled):
            return fitted
        # Gaps filled with the mean hide correlation; gaps filled with predictions do not.
        for _ in range(3 if gaps.any() else 1):
            found = fit_filter(filled, 1)
            weights = np.ascontiguousarray(found.weights.reshape(len(found), -1, p))
            noise = found.apply(filled).var(axis=0) / (1 - gaps.mean(axis=0)) + 1e-12
            fitted = cls(mean, variance, weights, np.minimum(noise, variance))
            filled = fitted._run(values, fitted.blank_memory())[1]
        return fitted

    def blank_memory(self) -> np.ndarray:
        """The last few rows, and the variance of the error in each value. At first all are unknown."""
        memory = np.zeros((2, len(self.weights), len(self.mean)))
        memory[1] = self.variance
        return memory

    def errors(self, values: np.ndarray, memory: np.ndarray) -> np.ndarray:
        """The errors of prediction, those after a gap shrunk to the usual size. `memory` moves on."""
        return self._run(values, memory)[0]

    def series(self, errors: np.ndarray) -> np.ndarray:
        """The values whose errors of prediction these are."""
        return _undo(errors, self.weights) + self.mean

    def _run(self, values: np.ndarray, memory: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        centred = np.ascontiguousarray(values - self.mean)
        return _errors(centred, self.weights, self.noise, self.variance, memory[0], memory[1])


@kernel
def _errors(
    values: np.ndarray,
    weights: np.ndarray,
    noise: np.ndarray,
    variance: np.ndarray,
    past: np.ndarray,
    doubt: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    (lags, sources, p), errors, filled = weights.shape, values.copy(), values.copy()
    doubts = np.zeros(p)
    for t in range(len(values)):
        for j in range(p):
            guess, spread = 0.0, noise[j]
            for lag in range(lags):
                for i in range(sources):
                    weight, source = weights[lag, i, j], i if sources > 1 else j
                    guess += weight * past[lag, source]
                    spread += weight**2 * doubt[lag, source]
            spread = min(spread, variance[j])
            errors[t, j] = (values[t, j] - guess) * np.sqrt(noise[j] / spread)
            doubts[j] = 0
            if np.isnan(values[t, j]):
                # A fit may be slightly explosive, and a gap may be endless.
                filled[t, j], doubts[j] = min(max(guess, -100.0), 100.0), spread
        for lag in range(lags - 1, -1, -1):
            for j in range(p):
                past[lag, j] = past[lag - 1, j] if lag else filled[t, j]
                doubt[lag, j] = doubt[lag - 1, j] if lag else doubts[j]
    return errors, filled


@kernel
def _undo(errors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    (lags, sources, p), values = weights.shape, errors.copy()
    for t in range(len(values)):
        for j in range(p):
            for lag in range(min(lags, t)):
                for i in range(sources):
                    values[t, j] += weights[lag, i, j] * values[t - 1 - lag, i if sources > 1 else j]
            values[t, j] = min(max(values[t, j], -1e6), 1e6)
    return values


@dataclass(frozen=True, eq=False)
class Surprises:
    """From a stream of values to one whose rows are centred, bounded, and unrelated to those before."""

    predictor: Predictor
    middle: np.ndarray
    scale: np.ndarray
    offset: np.ndarray  # what is left of the mean after clipping
    whitening: np.ndarray  # symmetric, so that each decorrelated column stays close to its own variable
    precision: np.ndarray
    common: np.ndarray  # weights that sum the variables into one of variance 1

    @classmethod
    def of(cls, values: np.ndarray) -> "Surprises":
        predictor = Predictor.of(values)
        errors = predictor.errors(values, predictor.blank_memory())
        gaps = np.isnan(errors)
        if gaps.any():
            parts = [centre_and_scale(column[~np.isnan(column), None]) for column in errors.T]
            middle, scale = np.hstack(parts)
        else:
            middle, scale = centre_and_scale(errors)
        scale = np.where(scale > 1e-9, scale, 1.0)  # rounding is not spread
        clipped = ((errors - middle) / scale).clip(-LARGEST, LARGEST)
        offset = np.nanmean(clipped, axis=0)
        variances, axes = np.linalg.eigh(_correlation(np.where(gaps, 0, clipped - offset), ~gaps))
        variances = (1 - RIDGE) * variances.clip(0) + RIDGE
        common = np.full(len(axes), (axes.sum(axis=0) ** 2 @ variances) ** -0.5)
        whitening = axes / np.sqrt(variances) @ axes.T
        return cls(predictor, middle, scale, offset, whitening, whitening @ whitening, common)

    def each(self, values: np.ndarray, memory: np.ndarray) -> np.ndarray:
        """Variable by variable. Missing values stay missing, and `memory` moves on."""
        errors = self.predictor.errors(values, memory)
        return ((errors - self.middle) / self.scale).clip(-LARGEST, LARGEST) - self.offset

    def completed(self, surprises: np.ndarray) -> np.ndarray:
        """Each gap filled with what the rest of its row suggests, so that it adds no evidence."""
        return _completed(surprises, self.precision)


def _correlation(centred: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """By pairs of variables, shrunk towards none by as much as chance alone would account for."""
    scores, present = unit_variance(centred), seen.astype(float)
    power = np.square(scores).T @ present
    pairs = scores.T @ scores / np.sqrt(power * power.T).clip(1e-12)
    np.fill_diagonal(pairs, 0)
    chance = (1 - pairs**2) ** 2 / (present.T @ present).clip(1)
    kept = max(1 - (chance.sum() - chance.trace()) / max(np.square(pairs).sum(), 1e-12), 0)
    return kept * pairs + np.eye(len(pairs))


@kernel
def _completed(surprises: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """Conditional means, by Gauss–Seidel: no matrix is inverted, whichever values are missing."""
    out, gaps = surprises.copy(), np.empty(len(precision), np.int64)
    for row in out:
        count = 0
        for j in range(len(row)):
            if np.isnan(row[j]):
                row[j], gaps[count] = 0.0, j
                count += 1
        for _ in range(SWEEPS if count > 1 else count):
            for j in gaps[:count]:
                pull = 0.0
                for i in range(len(row)):
                    pull += precision[j, i] * row[i]
                row[j] -= pull / precision[j, j]
    return out
