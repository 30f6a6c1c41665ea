"""The likelihood ratio of a cluster against the ordinary variation of a map.

A scan under the data's own covariance proposes a few cylinders of unlike size and shape. Each is then scored
by the likelihood with it over the likelihood without it, the covariance being fitted afresh for both. So a
cluster cannot pass for variation and hide itself, and every resample gets the same favour.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from gridscan_core.candidates.nearest import Windows
from gridscan_core.compiled import kernel
from gridscan_core.nulls.maps.mixed import MixedModel, Sets
from gridscan_core.scores.cylinders import Best, Cylinders
from gridscan_core.scores.ratios import FEWEST_CASES, NORMAL, Score, ratio


class AdjustedRatio:
    """Scores `cylinders` for a level that is higher (sign 1) or lower (sign −1) than `model` explains.

    There is a penalty for each class, and the best cylinders of so many classes are `proposals`.
    """

    def __init__(
        self, model: MixedModel, cylinders: Cylinders, penalties: np.ndarray, proposals: int
    ) -> None:
        self.model, self.cylinders, self.penalties, self.proposals = model, cylinders, penalties, proposals
        self._margins = np.stack([model.outcomes.information, model.product])
        # One filter for the places' totals, and one for what varies in time: that of the middle band.
        bands = [0] if len(model.chosen) == 1 else [0, len(model.chosen) // 2]
        self._filters = [_Filter(model, band) for band in bands]
        self._norms = np.zeros((len(cylinders.windows.places), 2), np.float32)
        for column, each in enumerate(self._filters):
            each.norms(cylinders.windows, self._norms[:, column])

    def __call__(self, data: np.ndarray, sign: int) -> tuple[np.ndarray, Best]:
        """The penalised ratios of each resample's proposals, −∞ where one fails, and those proposals."""
        model, cylinders, outcomes = self.model, self.cylinders, self.model.outcomes
        scores = outcomes.scores(data)
        score = Score(NORMAL, 0.0, outcomes.skewness, float(sign))
        best = cylinders.best(self._filtered(scores)[None], self._margins, score, self._norms)
        kinds = np.argsort(self.penalties - best.ratio, axis=1, kind="stable")[:, : self.proposals]
        best, windows = best.of_classes(kinds), cylinders.windows
        sets = Sets(windows.places, windows.starts[best.row], best.size, cylinders.runs[best.run])
        gains, shifts = model.gains(scores, sets)
        information, product, expected = (
            cylinders.sums(best, each[None]) for each in (*self._margins, outcomes.expected)
        )
        observed = cylinders.sums(best, outcomes.sums(data))
        # A cluster differs from the whole map, and not just from its neighbours.
        valid = (sign * shifts > 0) & (sign * (observed - expected) > 0)
        if sign > 0 and outcomes.places.model != "values":
            valid &= observed >= FEWEST_CASES
        gains *= product / information.clip(1e-30)  # which is 1 where the product form is exact
        ratios = _allowing_for_skew(score, np.where(valid, gains, 0), information)
        return np.where(ratios > 0, ratios - self.penalties[kinds], -np.inf), best

    def _filtered(self, scores: np.ndarray) -> np.ndarray:
        """Values whose sum over a cylinder is its generalised least-squares score."""
        by_place = np.ascontiguousarray(scores.swapaxes(0, 1), np.float32)
        totals, shares = by_place.sum(axis=2, keepdims=True), self.model.shares.astype(np.float32)
        values = self._filters[0](totals) * shares
        if len(self._filters) > 1:
            values += self._filters[1](by_place - totals * shares)
        return values.swapaxes(0, 1)


class _Filter:
    """The inverse of one covariance, with the map's mean left free."""

    def __init__(self, model: MixedModel, band: int) -> None:
        loadings = np.sqrt(model.totals)
        scale = sparse.diags_array(loadings)
        self._precision = (scale @ model.predictors.precision(model.nearest_weights(band)) @ scale).tocsr()
        self._level = self._precision.sum(axis=1)
        self._totals = np.where(model.totals > 0, model.totals, np.inf)

    @cached_property
    def _single(self) -> sparse.csr_array:
        return (self._precision @ sparse.diags_array(1 / self._totals)).astype(np.float32)

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        values = self._single @ scores.reshape(len(scores), -1)
        values -= np.outer((self._level / self._level.sum()).astype(np.float32), values.sum(axis=0))
        return values.reshape(scores.shape)

    def norms(self, windows: Windows, out: np.ndarray) -> None:
        """The variance of each window's sum of filtered values."""
        matrix = self._precision
        rows = matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint16), matrix.data
        _norms(windows.places, windows.starts, windows.stops, rows, self._level, out)


@kernel
def _norms(
    places: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    matrix: tuple[np.ndarray, np.ndarray, np.ndarray],
    level: np.ndarray,
    out: np.ndarray,
) -> None:
    bounds, columns, entries = matrix
    mass = level.sum()
    pull = np.zeros(len(level))  # the matrix times the window's indicator
    for row in range(len(starts)):
        norm = overlap = 0.0
        pull[:] = 0
        for at in range(starts[row], stops[row]):
            place = max(places[at], ~places[at])
            norm += pull[place]
            for entry in range(np.uint64(bounds[place]), np.uint64(bounds[place + 1])):
                pull[columns[entry]] += entries[entry]
            norm, overlap = norm + pull[place], overlap + level[place]
            out[at] = norm - overlap**2 / mass


@kernel
def _allowing_for_skew(score: Score, gains: np.ndarray, information: np.ndarray) -> np.ndarray:
    out = np.zeros(gains.shape)
    for at in np.ndindex(gains.shape):
        if gains[at] > 0:
            out[at] = ratio(score, np.sqrt(gains[at]), information[at], 0.0, 1.0)
    return out
