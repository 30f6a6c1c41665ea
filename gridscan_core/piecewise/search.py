"""Choosing one variable's steps and kinks by penalised likelihood.

A break's price is twice the logarithm of the places that it could have had, of the variables that it could
have been in, and of 1 / LEVEL. What the breaks gain beyond their price, halved, is then minus the logarithm
of a Bonferroni bound on the chance that noise made them.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gridscan_core.candidates.breaks import SHORTEST, Breaks, best_pair, propose
from gridscan_core.piecewise.places import relocated
from gridscan_core.piecewise.regression import Fit, Regression

LEVEL = 0.05
FIRST_PRICE = 1.5  # leaves most of the level to the scan for faint changes
WANDERING_RELIEF = 4.5  # the first price, and the 3 by which the bound overstates a normal's tail
TREND_PRICE = 4.0  # about what a line gains by chance from a random walk, beyond what it does from noise
EDGE_PRICE = 5.0  # for the length of a step that takes several rows
STEADY = 12  # independent rows, from which a series counts as not wandering at all
VISIBLE = 0.06  # of the story's standard deviation: how far a kink must move it
MOST_ROUNDS = 4
PROMISING = 13.0  # in deviance: breaks that fall this little short of paying are worth another round
CLOSE = 12.0  # in deviance: a break this near to paying is judged again, once others have gone
HOPELESS = 25.0  # in deviance: the elimination stops this far behind its best


@dataclass(frozen=True, eq=False)
class StorySearch:
    regression: Regression
    variables: int

    @cached_property
    def empty(self) -> Fit:
        fit = self.regression.fit(Breaks())
        uneven = fit.noise.spread[1:].max() > 2 * fit.noise.scale
        return self.regression.fit(Breaks(), fit.noise) if len(self.regression.causes) or uneven else fit

    def best(self, start: Breaks | None = None) -> Fit:
        """Propose many breaks, drop the weakest one by one, keep the best set on the way, and repeat."""
        best = self._grown(self._settled(start) if start else self.empty)
        if self.evidence(best) < PROMISING:
            best = max(best, self._jump(), key=self.evidence)
        if -PROMISING < self.evidence(best) < PROMISING:  # a close call deserves a second start
            pair = self._settled(best_pair(self.empty.residuals, self.regression.family.clock.times))
            best = self._grown(pair) if self.evidence(pair) > self.evidence(best) else best
        best = self._simplified(best) if self.evidence(best) > 0 else self.empty
        return best if self.evidence(best) > 0 else self.empty

    def _jump(self) -> Fit:
        """One step, at the largest shock. In a random walk, the many that are proposed can hide it."""
        noise = self.empty.noise
        shocks = np.abs(noise.innovations / noise.spread)[SHORTEST : 1 - SHORTEST]
        if shocks.max(initial=0) ** 2 < PROMISING + 2 * np.log(len(noise.spread)):
            return self.empty
        return self.regression.fit(Breaks(np.array([shocks.argmax() + SHORTEST])), noise)

    def _grown(self, best: Fit) -> Fit:
        times, least = self.regression.family.clock.times, self.regression.family.least
        for _ in range(MOST_ROUNDS):
            offered = best.breaks.joined(propose(best.residuals, times, least))
            if (
                offered == best.breaks
                or self.evidence(fit := self._settled(offered)) <= self.evidence(best) + 1
            ):
                break
            best = fit
        return best

    def _simplified(self, fit: Fit) -> Fit:
        """Without the kinks that hardly show. A smooth curve would else get ever more of them."""
        times = self.regression.family.clock.times
        while len(fit.breaks.kinks) > 1:
            plain, steps = self.regression.terms(fit.breaks), len(fit.breaks.steps)
            shown = plain.sizes[steps:] ** 2 / plain.covariance.diagonal()[steps:] / len(times)
            shown[fit.breaks.kinks == 0] = np.inf
            if shown.min() > VISIBLE**2 * plain.story.var():
                break
            fewer = fit.breaks.only(np.arange(len(fit.breaks)) != steps + shown.argmin())
            fewer = replace(fewer, kinks=relocated(self.regression.fit(fewer), times).kinks)
            fit = self.regression.fit(fewer, fit.noise)
            while len(fit.breaks.steps) and (margins := self.margins(fit)[:steps]).min() < 0:
                steps -= 1
                fit = self.regression.fit(
                    fit.breaks.only(np.arange(len(fit.breaks)) != margins.argmin()), fit.noise
                )
        return fit

    def evidence(self, fit: Fit) -> float:
        """What the breaks of `fit` gain over none, beyond their price."""
        if not len(fit.breaks):
            return -PROMISING
        gain = (self.empty.noise.deviance - fit.noise.deviance) * self._freedom(fit)
        return float(gain - self._first_price(fit.breaks) - self._prices(fit.breaks, marginal=False).sum())

    def _first_price(self, breaks: Breaks) -> float:
        """For having any break at all.

        Steps pay less in a series that wanders: the faint scan can find next to nothing there, so none of the
        level is left to it. Kinks pay more, since a random walk is full of trends.
        """
        share = len(breaks.steps) / len(breaks)
        relief = _wandering(self.empty) * (WANDERING_RELIEF * share - TREND_PRICE * (1 - share))
        return float(2 * np.log(self.variables) + FIRST_PRICE - relief)

    def margins(self, fit: Fit) -> np.ndarray:
        """What each break gains beyond its price, given the others."""
        return self._margins(fit, fit.breaks, fit.sizes, fit.covariance.diagonal())

    def _freedom(self, fit: Fit) -> float:
        """As in Student's t, a few rows make a fitted variance less sure."""
        return max(1 - (len(fit.breaks) + len(self.regression.causes) + 2) / len(fit.residuals), 0)

    def _prices(self, breaks: Breaks, *, marginal: bool) -> np.ndarray:
        """Of them all, or with `marginal` of each as the last to come.

        A break soon after another is cheap: few places are that near, and incidents end.
        """
        n, prices = len(self.regression.values), []
        for rows in breaks.steps, breaks.kinks:
            gaps = np.diff(rows, prepend=-np.inf)
            if marginal:
                gaps = np.minimum(gaps, np.append(gaps[1:], np.inf))
            # The order in which k places are picked is of no account, so the k-th has n / k to pick from.
            ranks = len(rows) if marginal else np.arange(1, len(rows) + 1)
            prices.append(-2 * np.log(ranks / n + SHORTEST / max(len(rows), 2) / gaps**2))
        prices[0] += EDGE_PRICE * (self.regression.edges.holding(breaks.steps) >= 0)
        prices[1][breaks.kinks == 0] = np.log(n)
        return np.concatenate(prices) - 2 * np.log(LEVEL)

    def _margins(self, fit: Fit, breaks: Breaks, sizes: np.ndarray, variances: np.ndarray) -> np.ndarray:
        noise, steps = fit.noise, len(breaks.steps)
        gains = (sizes / noise.scale) ** 2 / np.maximum(variances, 1e-300)
        # Wald's statistic takes the noise for normal. The rows at a step's edge could be in its tail instead.
        z = sizes[:steps] / noise.spread[breaks.steps]
        gains[:steps] -= np.minimum(gains[:steps] / (z**2 + 1e-300), SHORTEST) * (z**2 - noise.loss(z))
        return gains - self._prices(breaks, marginal=True)

    def _settled(self, breaks: Breaks) -> Fit:
        """The best fit among the subsets that backward elimination passes through."""
        times = self.regression.family.clock.times
        fit = self.regression.fit(breaks)
        fit = self.regression.fit(relocated(fit, times), fit.noise)
        best, most = fit, -np.inf
        while True:
            if (evidence := self.evidence(fit)) > most:
                best, most = fit, evidence
            if evidence < most - HOPELESS or not len(fewer := self._thinned(fit)):
                break
            fit = self.regression.fit(fewer, fit.noise)
            if len(fit.breaks.kinks) and (moved := relocated(fit, times)) != fit.breaks:
                fit = max(fit, self.regression.fit(moved, fit.noise), key=self.evidence)
        rivals = [relocated(best, times)] if most > -HOPELESS else []
        if rivals and len(best.breaks.steps) and len(best.breaks.kinks):
            rivals.append(Breaks(best.breaks.steps))  # kinks that trace a random walk hold each other up
        refits = [self.regression.fit(breaks, best.noise) for breaks in rivals if breaks != best.breaks]
        return max(self.empty, best, *refits, key=self.evidence)

    def _thinned(self, fit: Fit) -> Breaks:
        """Without the breaks that do not pay, or at least the weakest few, which the noise may flatter."""
        sizes, covariance = fit.sizes.copy(), fit.covariance.copy()
        kept, fewest = np.ones(len(sizes), bool), len(sizes) // 8 + 1
        for dropped in range(len(sizes)):
            margins = self._margins(fit, fit.breaks.only(kept), sizes[kept], covariance.diagonal()[kept])
            if not dropped and margins.min() < 0:
                fewest = 1
            if dropped >= fewest and (
                margins.min() >= 0 or (2 * dropped >= len(sizes) and margins.min() > -CLOSE)
            ):
                break
            weakest = np.flatnonzero(kept)[margins.argmin()]
            share = covariance[weakest] / max(covariance[weakest, weakest], 1e-300)
            sizes -= share * sizes[weakest]
            covariance -= np.outer(share, covariance[weakest])
            kept[weakest] = False
        return fit.breaks.only(kept)


def _wandering(fit: Fit) -> float:
    """From 0 for noise that returns to its level time and again, to 1 for a random walk."""
    effective = len(fit.residuals) / fit.noise.inflation
    return (
        float(np.clip(1 - np.log(effective) / np.log(STEADY), 0, 1)) if len(fit.residuals) > STEADY else 0.0
    )
