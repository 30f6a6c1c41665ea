"""Generalised least squares for one variable's steps, kinks and known causes."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gridscan_core.candidates.breaks import Breaks
from gridscan_core.compiled import dot, vector_kernel
from gridscan_core.nulls.series.memory import Memory, whiten
from gridscan_core.nulls.series.noise import FEWEST_ROWS, Noise, NoiseFamily
from gridscan_core.nulls.series.spikes import despiked
from gridscan_core.piecewise.edges import Edges

LASTING = 10  # rows; the level of a shorter piece takes next to nothing from the noise's slow part


@dataclass(frozen=True, eq=False)
class Terms:
    """values = story + explained + residuals"""

    breaks: Breaks
    sizes: np.ndarray  # the height of each step, then the change in slope at each kink
    covariance: np.ndarray = field(repr=False)  # of `sizes`, in units of the noise's scale
    story: np.ndarray = field(repr=False)
    explained: np.ndarray = field(repr=False)  # by the known causes
    residuals: np.ndarray = field(repr=False)


@dataclass(frozen=True, eq=False)
class Fit(Terms):
    noise: Noise = field(repr=False)

    @property
    def z(self) -> np.ndarray:
        """`sizes`, in standard errors."""
        return self.sizes / (self.noise.scale * np.sqrt(np.maximum(self.covariance.diagonal(), 1e-300)))


@dataclass(frozen=True, eq=False)
class Regression:
    values: np.ndarray = field(repr=False)  # without cycles or spikes
    causes: np.ndarray = field(repr=False)  # (causes, rows), centred
    family: NoiseFamily

    @classmethod
    def of(cls, values: np.ndarray, causes: np.ndarray, family: NoiseFamily) -> Regression:
        calm = despiked(values) if len(values) >= FEWEST_ROWS else values
        return cls(calm, causes, replace(family, spikes=np.abs(values - calm)[values != calm]))

    @cached_property
    def edges(self) -> Edges:
        return Edges.of(self.values, self.family.least)

    def fit(self, breaks: Breaks, noise: Noise | None = None) -> Fit:
        """The `terms`, and then the noise around them."""
        terms, lengths = self.terms(breaks, noise), np.diff(breaks.steps, prepend=0, append=len(self.values))
        levels = int((lengths >= LASTING).sum()) + len(breaks.kinks)
        return Fit(**vars(terms), noise=self.family.fit(terms.residuals, levels))

    def terms(self, breaks: Breaks, noise: Noise | None = None) -> Terms:
        """Under `noise`, or else under white noise."""
        n, times, pieces = len(self.values), self.family.clock.times, len(breaks.steps) + 1
        edges, knots = np.r_[0, breaks.steps, n], np.r_[np.maximum(breaks.kinks - 1, 0), n - 1]
        weights, covariance = np.zeros(1), np.zeros((1, 1))
        values = self.edges.sharpened(self.values, breaks.steps) if pieces > 1 else self.values
        if len(breaks) or len(self.causes):
            weights, covariance = self._solve(values, edges, knots, noise)
        story = np.repeat(weights[:pieces], np.diff(edges))
        if len(breaks.kinks):
            story += np.interp(times, times[knots], np.r_[0, weights[pieces : len(breaks) + 1]])
        explained = weights[len(breaks) + 1 :] @ self.causes
        residuals = values - story - explained
        # Under a filter that is nearly a difference, a free level could stand in for a slope.
        level = np.average(residuals, weights=1 / np.square(noise.spread) if noise else None)
        story += level + (self.values - values)
        contrasts = _contrasts(pieces, np.diff(times[knots]), len(weights))
        covariance = contrasts @ covariance @ contrasts.T
        return Terms(breaks, contrasts @ weights, covariance, story, explained, residuals - level)

    def _solve(
        self, values: np.ndarray, edges: np.ndarray, knots: np.ndarray, noise: Noise | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """A level for each piece and a tent on each knot. Being local, they cost the same however many."""
        n, times = len(self.values), self.family.clock.times
        ends = np.r_[knots[2:], n - 1][: len(knots) - 1] + 1
        tents = [
            np.interp(times[knots[k] : end], times[knots[k : k + 3]], [0, 1, 0][: len(knots) - k])
            for k, end in enumerate(ends)
        ]
        dense = len(self.causes) + 1
        starts, stops = np.r_[edges[:-1], knots[:-1], [0] * dense], np.r_[edges[1:], ends, [n] * dense]
        memory, precision = (noise.memory, noise.scale / noise.spread) if noise else (Memory(), np.ones(n))
        if noise:  # a step that was sharpened holds the noise of all the moves that it took
            precision[edges[1:-1]] /= np.sqrt(self.edges.moves(edges[1:-1]))
        columns = np.concatenate([np.ones(n), *tents, *self.causes, values])
        gram = _gram(columns, starts, stops, memory.spans, memory.weights, precision)
        own = gram[:-1, :-1]
        inverse = np.linalg.inv(own + np.diag(1e-11 * own.diagonal() + 1e-30))
        return inverse @ gram[:-1, -1], inverse


def _contrasts(pieces: int, lengths: np.ndarray, columns: int) -> np.ndarray:
    """From the pieces' levels and the tents' heights to the steps' heights and the changes in slope."""
    slopes = (
        np.diff(np.eye(len(lengths), columns, pieces), axis=0, prepend=0) / np.maximum(lengths, 1e-9)[:, None]
    )
    return np.vstack([np.diff(np.eye(pieces, columns), axis=0), np.diff(slopes, axis=0, prepend=0)])


@vector_kernel
def _gram(
    columns: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    spans: np.ndarray,
    weights: np.ndarray,
    precision: np.ndarray,
) -> np.ndarray:
    """The products of the whitened columns, which lie end to end, each without its zeros to both sides."""
    white, offset, gram = [], 0, np.zeros((len(starts), len(starts)))
    for j in range(len(starts)):
        length, reach = stops[j] - starts[j], min(stops[j] + spans[-1], len(precision)) - starts[j]
        column, local = (
            whiten(columns[offset : offset + length], spans, weights, reach),
            precision[starts[j] :],
        )
        for t in range(reach):
            column[t] *= local[t]
        white.append(column)
        offset += length
        for i in range(j + 1):
            first, last = max(starts[i], starts[j]), min(starts[i] + len(white[i]), starts[j] + reach)
            if first < last:
                gram[i, j] = gram[j, i] = dot(
                    white[i][first - starts[i] : last - starts[i]], column[first - starts[j] :]
                )
    return gram
