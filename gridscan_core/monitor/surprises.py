"""What is new in each row: the part that earlier rows do not predict, in its usual size."""

from dataclasses import dataclass

import numpy as np

from gridscan_core.compiled import kernel
from gridscan_core.monitor.predictor import Past, Predictor
from gridscan_core.scaling import centre_and_scale, unit_variance

LARGEST = 3.5  # no one value counts for more, so that a lone outlier is not taken for a change
RIDGE = 0.05  # keeps the difference of two near copies from being blown up
SWEEPS = 30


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
    def of(cls, values: np.ndarray) -> Surprises:
        predictor = Predictor.of(values)
        errors = predictor.errors(values, predictor.no_past())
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

    def each(self, values: np.ndarray, past: Past) -> np.ndarray:
        """Variable by variable. Missing values stay missing, and `past` moves on."""
        errors = self.predictor.errors(values, past)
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
