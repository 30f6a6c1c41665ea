"""Several plain steps in a variable's spread, which the scan would take for calm and wild spells."""

from collections.abc import Iterator

import numpy as np

from gridscan_core.analyses.series.findings import Finding, Place
from gridscan_core.candidates.breaks import SHORTEST
from gridscan_core.nulls.series.noise import SPELL, NoiseFamily
from gridscan_core.piecewise.model import Model
from gridscan_core.piecewise.places import step_profiles
from gridscan_core.piecewise.regression import Regression
from gridscan_core.piecewise.search import LEVEL, StorySearch

UNEVEN = 1.5  # times the calm spread, which a tenth of the rows must reach for a search to be worth its time
FLOOR = 0.5  # of the sizes' lower quartile. It is added, or the logarithms of the least would be outliers


def spread_findings(model: Model, known: list[Finding]) -> list[Finding]:
    """Those that lie apart from the `known` findings and from each other, the strongest first."""
    if not model.has_spells:
        return []
    steps = [step for j in range(len(model.variables)) for step in _steps(model, j)]
    found: list[Finding] = []
    for step in sorted(steps, key=lambda each: each.pvalue):
        low, high = step.place.interval
        others = (each.place.at for each in (*known, *found) if not each.place.kink)
        if not any(low - SHORTEST <= at <= high + SHORTEST for at in others):
            found.append(step)
    return found


def _steps(model: Model, j: int) -> Iterator[Finding]:
    """On a log scale they are steps in level, and spells are memory. One step alone is left to the scan."""
    noise, sizes = model.variables[j].fit.noise, np.abs(model.innovations[:, j])
    if np.quantile(noise.spread / noise.stale, 0.9) < UNEVEN * noise.scale:
        return
    logs = np.log(sizes / sizes.mean() + FLOOR * np.quantile(sizes / sizes.mean(), 0.25) + 1e-3)
    logs -= logs.mean()
    regression = Regression.of(logs, np.zeros((0, len(logs))), NoiseFamily.of(logs, model.clock))
    fit = (search := StorySearch(regression, len(model.variables))).best()
    lengths = np.diff(fit.breaks.steps, prepend=0, append=len(logs))
    if len(lengths) < 3 or len(fit.breaks.kinks) or lengths.min() < 2 * SPELL:  # anything briefer is a spell
        return
    margins = search.margins(fit).clip(0, search.evidence(fit))
    for at, profile, size, margin in zip(
        fit.breaks.steps.tolist(), step_profiles(fit), fit.sizes, margins, strict=True
    ):
        low, high = profile.interval()
        yield Finding(
            place=Place(kink=False, at=at, interval=(min(low, at), max(high, at))),
            pvalue=LEVEL * np.exp(-margin / 2),
            aspect="spread",
            sizes={-1 - j: size / fit.noise.scale},
            strength=margin,
        )
