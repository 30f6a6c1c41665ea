"""A background and an autoregression for one grid of numbers, with their terms chosen by one criterion.

The criterion is −2 log-likelihood plus a price for each part of the model: log N for naming it, as in BIC,
and a charge for its coefficients. A pattern's R coefficients count as random effects of one variance, which
costs R (1 + log F) where they explain F times what chance would. The autoregression's cost 2 each, as in AIC.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.ndimage import uniform_filter
from scipy.special import gammaln

from gridscan_core.nulls.grids.structure import (
    CONSTANT,
    GRADIENT,
    VIGNETTE,
    Amounts,
    Projection,
    Term,
    patterns,
)
from gridscan_core.nulls.grids.whitening import (
    ORDERS,
    STEPS,
    Autoregression,
    Neighbours,
    WhiteningFilter,
    regressions,
)

SHORTLIST = 3  # patterns that are judged in full at each step
NEAR = 8.0  # and how far the quick misfit, which is poor at the borders, may be against them
MOST_STEPS = 15  # of conjugate gradients
SETTLED = 0.3  # a step that gains less chi-square than this is the last
TAILS = np.array([3, 6, 15, 100], np.float32)  # degrees of freedom that the innovations may have
HILL_SIDE = 5  # of the boxes in which the innovations are averaged, to see what is left of the hills,
TAME = 3  # after they are cut off here, so that a speck is not taken for one


@dataclass(frozen=True, eq=False)
class GridRegression:
    """Fitted on the valid cells of `neighbours`. The background reaches the other cells too."""

    neighbours: Neighbours
    values: np.ndarray  # float32 (rows, cols), finite everywhere
    background: np.ndarray
    terms: tuple[Term, ...]
    price: float  # of the terms
    noise: Autoregression
    misfit: float  # the criterion without that price, on the sampled cells

    @classmethod
    def of(
        cls,
        values: np.ndarray,
        neighbours: Neighbours,
        known: Sequence[Term] = (),
        *,
        choose: bool = True,
        among: Sequence[Term] | None = None,
        start: WhiteningFilter | None = None,
    ) -> GridRegression:
        """The `known` terms and, with `choose`, whatever the criterion adds.

        It looks `among` some terms, or else at every pattern. `start` is an earlier filter.
        """
        background = least_squares(values, known, neighbours.valid)
        if start:
            background = _least_squares(values, background, known, neighbours.valid, start)
        noise, misfit = _autoregression(values - background, neighbours, choose)
        fit = cls(neighbours, values, background, tuple(known), 0.0, noise, misfit)
        if choose and among is None:
            fit = fit._with_patterns()
        elif choose and among:
            fit = fit._with_best(among)
        return fit.refitted(values) if fit.terms and choose else fit

    @property
    def residuals(self) -> np.ndarray:
        return self.values - self.background

    @property
    def correlated(self) -> bool:
        return bool(self.noise.used.any())

    @cached_property
    def filter(self) -> WhiteningFilter:
        return self.noise.on(self.neighbours)

    @cached_property
    def innovations(self) -> np.ndarray:
        return self.filter.whiten(self.residuals)

    @cached_property
    def leak(self) -> float:
        """How much more the innovations' local means vary than white noise's, beyond two standard errors.

        The likelihood counts every frequency alike, and so the few lowest, which hold the hills of a very
        smooth grid, are the worst fitted.
        """
        valid = self.neighbours.valid
        sums, shares = (
            uniform_filter(grid, HILL_SIDE, mode="constant")[valid]
            for grid in (self.innovations.clip(-TAME, TAME), valid.astype(np.float32))
        )
        ratio = np.mean(sums**2 / shares, dtype=float) * HILL_SIDE**2
        return float(max(ratio - 2 * HILL_SIDE / np.sqrt(len(sums)), 1)) if self.correlated else 1.0

    def refitted(self, values: np.ndarray, *, choose: bool = True) -> GridRegression:
        """The same terms by generalised least squares, and then the autoregression afresh."""
        background = _least_squares(values, self.background, self.terms, self.neighbours.valid, self.filter)
        background = background + np.mean((values - background)[self.neighbours.valid])
        noise, misfit = _autoregression(values - background, self.neighbours, choose)
        return replace(self, values=values, background=background, noise=noise, misfit=misfit)

    def wald(self, term: Term) -> float:
        """The chi-square that is lost without one of the terms, if the filter stays as it is."""
        terms, valid = [each for each in self.terms if each is not term], self.neighbours.valid
        start = least_squares(self.values, terms, valid)
        background = _least_squares(self.values, start, terms or [CONSTANT], valid, self.filter)
        return float(
            np.sum(self.filter.whiten(self.values - background) ** 2 - self.innovations**2, dtype=float)
        )

    def criterion(self, *, robust: bool) -> float:
        """On all the cells. If `robust` the innovations follow Student's t, so no cell counts for much."""
        deviance = self._student_deviance if robust else self._normal_deviance
        price = self.price + _noise_price(self.noise.used.sum(), self.neighbours.count)
        return float(deviance - 2 * self.filter.log_determinant + price)

    @cached_property
    def _student_deviance(self) -> float:
        return _student(self.innovations[self.neighbours.valid] ** 2)

    @property
    def _normal_deviance(self) -> float:
        count = self.neighbours.count
        return count * float(np.log(np.sum(self.innovations**2, dtype=float) / count + 1e-30))

    def _with_best(self, terms: Sequence[Term]) -> GridRegression:
        """Add the term that lowers the criterion most, until none does."""
        fit, unused = self, {term: term.projection(self.neighbours.valid) for term in terms}
        while (best := fit._best_of(unused)) is not fit:
            fit, term = best, best.terms[-1]
            del unused[term]
            if term is VIGNETTE:  # which holds a gradient
                unused.pop(GRADIENT, None)
        return fit

    def _with_patterns(self) -> GridRegression:
        valid = self.neighbours.valid
        fit = self._with_best(patterns(self.residuals, valid))
        if fit is self:
            return fit
        # Patterns may add up on another scale than the values'. Their square mends most of that, as in
        # Tukey, "One degree of freedom for non-additivity".
        square = (fit.background - self.background) ** 2
        term = Amounts("curvature", (square - least_squares(square, fit.terms, valid))[None])
        return fit._with_best([term])

    def _best_of(self, terms: dict[Term, Projection]) -> GridRegression:
        """This fit, or a better one with one of the terms. A quick misfit picks those worth the criterion."""
        scale = self.neighbours.count / self.neighbours.sampled
        others = [self._with(*each) for each in terms.items()]
        losses = [scale * (other.misfit - self.misfit) + other.price - self.price for other in others]
        near = [self._priced(others[k]) for k in np.argsort(losses)[:SHORTLIST] if losses[k] < NEAR]
        return min([self, *near], key=lambda fit: fit.criterion(robust=False)) if near else self

    def _with(self, term: Term, projection: Projection) -> GridRegression:
        """With the term, at the least that it can cost."""
        around = self.neighbours
        pattern = projection(np.where(around.valid, self.residuals, 0))
        noise, misfit = _autoregression(self.residuals - pattern, around, True)
        price = self.price + term.size + np.log(around.count)
        return GridRegression(
            around, self.values, self.background + pattern, (*self.terms, term), price, noise, misfit
        )

    def _priced(self, other: GridRegression) -> GridRegression:
        """F is taken under the new filter, which would otherwise profit from the gap that the term leaves."""
        term = other.terms[-1]
        ratio = np.sum(other.filter.whiten(other.background - self.background) ** 2, dtype=float) / term.size
        return replace(other, price=other.price + term.size * np.log(max(ratio, 1)) + 2 * np.log(term.rivals))


def _noise_price(coefficients: np.ndarray, cells: int) -> np.ndarray:
    return 2 * coefficients + np.log(cells) * (coefficients > 0)


def _autoregression(
    residuals: np.ndarray, neighbours: Neighbours, choose: bool
) -> tuple[Autoregression, float]:
    """The order and the number of boxes that the criterion prefers, and its value."""
    moments, counts = neighbours.moments(residuals)
    boxes, levels = len(neighbours.radii), len(counts) if choose else 1
    far = np.arange(boxes * choose + 1)
    level, far = np.arange(levels).repeat(len(far)), np.tile(far, levels)

    def predictors(orders: np.ndarray) -> np.ndarray:
        # A box whose cells all predict one by one adds nothing.
        new = 2 * neighbours.radii * (neighbours.radii + 1) > orders[:, None]
        return np.hstack([np.arange(len(STEPS)) < orders[:, None], new & (np.arange(boxes) < far[:, None])])

    # Higher orders can be fitted to fewer cells, so each is credited with its gain over the last on its own.
    used, fewer = (predictors(np.array(ORDERS)[k]) for k in (level, np.maximum(level - 1, 0)))
    logs = [-2 * np.log(regressions(moments[level], each)[:, 0]) for each in (used, fewer)]
    misfits = (counts[level] * (logs[0] - logs[1] * (level > 0))).reshape(levels, -1).cumsum(axis=0).ravel()
    misfits += _noise_price(used.sum(axis=1), neighbours.count)
    best = int(np.argmin(misfits))
    return Autoregression(moments[level[best]], used[best]), float(misfits[best])


def _least_squares(
    values: np.ndarray,
    background: np.ndarray,
    terms: Sequence[Term],
    valid: np.ndarray,
    filter: WhiteningFilter | None,
) -> np.ndarray:
    """The sum of terms that minimises |W(values − background)|², by conjugate gradients from `background`.

    Each term's own least squares is the preconditioner, so no matrix of all the coefficients is formed.
    """
    if not terms:
        return background
    projections = [term.projection(valid) for term in (CONSTANT, *terms)]
    whiten = filter.whiten if filter else lambda grid: np.where(valid, grid, np.float32(0))
    left, direction, previous = whiten(values - background), np.zeros_like(background), 1.0
    for _ in range(MOST_STEPS):
        slope = filter.transposed(left) if filter else left
        steepest = np.sum([projection(slope) for projection in projections], axis=0, dtype=np.float32)
        fall = float(np.vdot(slope, steepest))
        direction, previous = steepest + fall / previous * direction, fall
        image = whiten(direction)
        if fall <= 0 or (length := float(np.vdot(image, image))) <= 0:
            break
        background, left = background + fall / length * direction, left - fall / length * image
        if fall**2 / length < SETTLED * np.vdot(left, left) / valid.sum():
            break
    return background


def least_squares(values: np.ndarray, terms: Sequence[Term], valid: np.ndarray) -> np.ndarray:
    """The ordinary least-squares fit of a constant and the terms, at every cell."""
    level = np.full(values.shape, values[valid].mean(dtype=float), np.float32)
    return _least_squares(values, level, terms, valid, None)


def _student(squares: np.ndarray) -> float:
    """−2 log-likelihood at the best scale and degrees of freedom."""
    sample, tails = squares[:: len(squares) // 20_000 + 1], TAILS[:, None]
    scales = np.full_like(tails, np.median(sample) / 0.5 + 1e-12)
    for _ in range(6):
        scales = np.mean((tails + 1) * sample / (tails + sample / scales), axis=1, keepdims=True) + 1e-12
    constants = np.log(scales * tails) + 2 * (gammaln(tails / 2.0) - gammaln((tails + 1) / 2.0))
    k = np.argmin(np.mean(constants + (tails + 1) * np.log1p(sample / (scales * tails)), axis=1, dtype=float))
    logs = np.log1p(squares / (scales[k] * tails[k])).sum(dtype=float)
    return float(len(squares) * float(constants[k, 0]) + (float(tails[k, 0]) + 1) * logs)
