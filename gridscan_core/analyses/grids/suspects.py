"""Plain anomalies, which are kept out of the null model's fit.

An anomaly makes a lattice look correlated, and a model fitted to that would hide it. Leaving out the best
window every time has the opposite fault: in pure noise it is just the highest hill, and the rest looks calmer
than the noise is. So a patch is one more term for the criterion to judge, at the price of having been sought.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from gridscan_core.analyses.grids.evidence import BLUR, penalties
from gridscan_core.analyses.grids.patches import Patch, ShiftField, profile
from gridscan_core.candidates.outlines import widened
from gridscan_core.candidates.shapes import Window
from gridscan_core.inputs.cells import MIN_CELLS
from gridscan_core.nulls.grids.regression import GridRegression, least_squares
from gridscan_core.nulls.grids.structure import GRADIENT, VIGNETTE, Amounts, Term
from gridscan_core.nulls.grids.whitening import PAD, Neighbours
from gridscan_core.scores.windows import Scope, WindowNet

# Prices and gains are chi-squares.
SEARCH = 16.0  # the price of any window, beyond twice the log of the places that it could have had
HILL = 7.5  # and the further price where the rest is correlated, since its hills reward a fitted outline
SWING = 0.001  # and then for each cell, since large pictures have slight, broad swings that no filter holds
BREADTH = 40.0  # times its share of the cells, since a broad patch can stand in for any trend
TEXTURE = (
    0.08  # for each cell of a patch in spread, where spread varies anyway: what a quarter more would gain
)
PROMISING = 0.5  # a window that gains less than this share of its price is not worth fitting,
DISTINCT = 2.5  # unless its cells lie this many standard deviations from those round it
HOPELESS = 0.3  # a fitted patch that gains less than this share of its price is not worth a new regression,
OBVIOUS = 6.0  # and one whose profit is this many times its price needs no rival
# A ragged anomaly fits no flat patch, and passes for heavy tails in the likelihood ratio. Wald's statistic
# sees it, but flatters hills too, so it counts divided by this.
WALD = 2.5
SMALL = 0.05  # but not for more than this share of the cells beside a trend, which such a patch can mimic
BELT = 2  # cells, beyond the filter's steps, in which the spread round a patch is measured
LEAST_FITTED = 0.4  # of the cells must be left for the null model
PILOT_CELLS = 30_000  # of white noise, from which each template's scale under a filter is learnt
TAMEST = 5.0  # standard deviations at which cells are cut off when windows are proposed
# Noise alone gives a suspect about this often, and its profit passes x with a chance of exp(-x / this).
# Both are rounded up from simulations; benchmarks/lattice_rates.py shows the p-values that they give.
NOISE_CHANCE, NOISE_PROFIT = 0.04, 6.0


@dataclass(frozen=True, eq=False)
class Suspect:
    patch: Patch
    profit: float  # what it takes off the criterion, less its price
    surcharge: float  # the part of that price which is for the correlation of the rest
    in_level: bool  # or else in spread

    @property
    def footprint(self) -> np.ndarray:
        """The patch with its blurred edge."""
        return widened(self.patch.mask, round(self.patch.blur))

    @property
    def least_pvalue(self) -> float:
        """The model was fitted in its favour and the resamples' was not, so they cannot vouch for less."""
        return NOISE_CHANCE * float(np.exp(-max(self.profit, 0) / NOISE_PROFIT))


@dataclass(frozen=True, eq=False)
class FittedGrid:
    """One grid, fitted to some of its cells."""

    fit: GridRegression
    known: tuple[Term, ...]
    recorded: np.ndarray  # the fit's values before any ties were broken
    in_level: bool = True  # or else it holds the sizes of innovations, which have no patterns


def suspects(
    fitted_to: Callable[[Neighbours], FittedGrid], around: Neighbours, scope: Scope, most: int, cells: int
) -> tuple[list[Suspect], Neighbours]:
    """Up to `most` patches that the criterion wants in the model, and what they leave of all `cells`."""
    kept: list[Suspect] = []
    on_trial: list[Suspect] = []
    rest = around
    while len(kept) + len(on_trial) < most and (tried := _tried(fitted_to(rest), scope)):
        on_trial.append(best := max(tried, key=lambda each: each.profit))
        # Anomalies hide each other, so several may pay together. Only the last then pays for the correlation.
        balance = sum(each.profit + each.surcharge for each in on_trial)
        valid = rest.valid & ~best.footprint
        if not leaves_enough(valid, cells) or best.profit + best.surcharge < 0:
            break
        rest = Neighbours(valid)
        if (profit := balance - best.surcharge) > 0:
            kept += [replace(each, profit=min(profit, each.profit + each.surcharge)) for each in on_trial]
            on_trial, around = [], rest
    return kept, around


def leaves_enough(fitted: np.ndarray, cells: int) -> bool:
    return bool(fitted.sum() >= max(LEAST_FITTED * cells, MIN_CELLS))


def _tried(grid: FittedGrid, scope: Scope) -> list[Suspect]:
    """The proposed patches that could pay, with their profits."""
    fit, valid = grid.fit, grid.fit.neighbours.valid
    residuals = ShiftField(fit.residuals[None], [fit.filter], valid, scope)
    recorded = ShiftField((grid.recorded - fit.background)[None], [fit.filter], valid, scope)
    found, seen = [], set()
    for window, price, bare in _proposals(grid, scope):
        field = recorded if bare is None else ShiftField(bare[None], [fit.filter], valid, scope)
        if window in seen:
            continue
        seen.add(window)
        rough = field.patch(window)
        if rough.gain < PROMISING * price and field.separation(rough.mask) < DISTINCT:
            continue
        for patch in field.forms(window):
            cost = price + patch.price + BREADTH * patch.mask.sum() / valid.sum()
            if patch.mask.any() and (
                bare is not None or residuals.gain(patch.mask, patch.blur) > HOPELESS * cost
            ):
                found.append(_judged(grid, patch, cost))
                if found[-1].profit > OBVIOUS * price:
                    return found
    return found


def _judged(grid: FittedGrid, patch: Patch, price: float) -> Suspect:
    """Beside the patch, the autoregression is fitted afresh, and each pattern must earn its place again."""
    fit, term = grid.fit, Amounts("patch", profile(patch.mask, patch.blur)[None])
    patterns = list(dict.fromkeys([*fit.terms[len(grid.known) :], *(GRADIENT, VIGNETTE) * grid.in_level]))
    other = GridRegression.of(
        fit.values, fit.neighbours, (*grid.known, term), among=patterns, start=fit.filter
    )
    gain = fit.criterion(robust=True) - other.criterion(robust=True)
    size = int(patch.mask.sum())
    if gain < OBVIOUS * price:
        # Wald's statistic bounds the likelihood ratio, unless that gained by a mere change of filter.
        wald = other.wald(term)
        is_trend = size > SMALL * fit.neighbours.count and {GRADIENT, VIGNETTE} & {*fit.terms, *other.terms}
        gain = max(min(gain, wald), 0 if is_trend else wald / WALD)
    if grid.in_level:
        gain /= max(_variance_round(patch, other), other.leak)
    surcharge = (HILL + SWING * size if grid.in_level else price + TEXTURE * size) * other.correlated
    return Suspect(patch, gain - price - surcharge, surcharge, grid.in_level)


def _variance_round(patch: Patch, fit: GridRegression) -> float:
    """Of the innovations near the patch, where that is plainly above their usual 1."""
    valid, sizes = fit.neighbours.valid, np.abs(fit.innovations)
    belt = sizes[widened(patch.mask, PAD + BELT) & ~widened(patch.mask, 1) & valid]
    ratio = belt.mean() / (sizes[valid].mean() + 1e-12) - belt.size**-0.5 if belt.size else 1
    return float(max(ratio, 1)) ** 2


def _proposals(grid: FittedGrid, scope: Scope) -> Iterator[tuple[Window, float, np.ndarray | None]]:
    """The best window without the patterns, with them, and under the filter too, as either may hide a patch.

    Each comes with its price, and the first with the grid that it shows in.
    """
    fit, valid = grid.fit, grid.fit.neighbours.valid
    windows = WindowNet.of(valid, scope, BLUR * fit.correlated)
    if not windows.fits.any():
        return
    prices = SEARCH + 2 * np.log(np.maximum(valid.sum() / windows.areas, 2)) + 2 * penalties(windows)

    def best(values: np.ndarray, scales: np.ndarray | float = 1.0) -> tuple[Window, float] | None:
        peaks = windows.peaks(values[None])
        gains = peaks.roots**2 / scales
        k = int(np.argmax(np.where(windows.fits, gains - prices, -np.inf)))
        return (windows.window(peaks, k), prices[k]) if gains[k] > PROMISING * prices[k] else None

    if len(fit.terms) > len(grid.known):
        bare = grid.recorded - least_squares(grid.recorded, grid.known, valid)
        if found := best(_tamed(bare, valid)):
            yield *found, bare
    if found := best(_tamed(grid.recorded - fit.background, valid)):
        yield *found, None
    if fit.correlated:
        count = PILOT_CELLS // valid.size + 1
        noise = np.random.default_rng(0).standard_normal((count, *valid.shape), np.float32)
        scales = windows.peaks(np.array([fit.filter.transposed(each) for each in noise])).means / count
        if found := best(fit.filter.transposed(_tamed(fit.innovations, valid)), scales + 1e-9):
            yield *found, None


def _tamed(grid: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """Centred and scaled, and cut off so that no one cell makes a window."""
    for _ in range(2):
        values = grid[valid]
        grid = ((grid - values.mean()) / (values.std() + np.float32(1e-20))).clip(-TAMEST, TAMEST)
    return grid * valid
