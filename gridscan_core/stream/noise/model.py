"""Putting the parts of the noise model together."""

from dataclasses import dataclass, field

import numpy as np

from gridscan_core.scaling import unit_variance
from gridscan_core.stream.noise.cycles import fit_cycle
from gridscan_core.stream.noise.evening import by_season, clusters, unclustered
from gridscan_core.stream.noise.filters import Filter, fit_filter
from gridscan_core.stream.noise.parts import Parts, take_apart
from gridscan_core.stream.noise.serial import autocorrelations, is_serial, is_tied
from gridscan_core.stream.noise.shared import without_shared
from gridscan_core.stream.spikes import despiked

FEWEST_ROWS = 16  # below this, correlation cannot be estimated at all
BLOCKS_PER_REGIME = 13
HAIR = 0.05  # in standard deviations of the shocks
DITHER = 0.6  # in standard deviations of the shocks


@dataclass(frozen=True, eq=False)
class Noise:
    """The dependence that was found in a stream. Arrays are in the units and column order of its input."""

    autocorrelation: float  # the strongest between successive rows, around the plain changes and the cycle
    period: float | None  # of the strongest cycle, in rows
    spells: bool  # whether the spread comes and goes, by itself or with the seasons
    cycle: np.ndarray = field(repr=False)
    cleaned: np.ndarray = field(repr=False)  # the rows without cycle or spikes, their spread evened out
    filter: Filter = field(repr=False)
    whitened: np.ndarray = field(repr=False)  # `cleaned` after the filter, which uses up len(filter) rows
    inflation: np.ndarray = field(repr=False)  # for each variable, the rows that are worth an independent one
    breaks: tuple[int, ...] = field(repr=False)  # where some variable plainly steps; candidates, not findings

    @property
    def effective_rows(self) -> float:
        """How many independent rows the most persistent variable is worth."""
        return float(len(self.cleaned) / max(self.inflation.max(), 1))

    def block(self, rows: int) -> int:
        """Resamples keep runs of this many rows together, for whatever dependence the filter has missed."""
        if not (len(self.filter) or self.spells):
            return 1
        # Chance can line up a regime that is only a few blocks long, however large its steps are.
        regime = len(self.cleaned) / (len(self.breaks) + 1)
        return max(round(min(0.7 * rows ** (1 / 3), rows / 40, regime / BLOCKS_PER_REGIME)), 1)

    def lookalike(self, order: np.ndarray) -> np.ndarray:
        """A stream with this noise and no change: the whitened rows in `order`, with the filter undone."""
        mean, shocks = self.cleaned.mean(axis=0), self.whitened - self.whitened.mean(axis=0)
        return self.filter.undo(self.cleaned[: len(self.filter)] - mean, shocks[order]) + mean + self.cycle


def fit_noise(values: np.ndarray, rows: np.ndarray, known_period: float | None = None) -> Noise | None:
    """The noise of `values`, which are the user's `rows`; None if they may be taken as independent.

    `known_period` is that of a cycle which has left the level already, but perhaps not the spread.
    """
    n, p = values.shape
    if n < FEWEST_ROWS:
        return None
    cleaned, times = despiked(values), rows - rows[0]
    if not (
        known_period
        or is_serial(values)
        or any(clusters(column, p) or fit_cycle(column, times, p) for column in cleaned.T)
    ):
        return None
    residuals, cycle = np.zeros((2, p, n)).mT
    parts = [take_apart(cleaned[:, j], times, p, cycle[:, j], residuals[:, j]) for j in range(p)]
    serial, terms = is_serial(residuals), np.array([part.terms for part in parts])
    chosen = fit_filter(residuals, terms) if serial else Filter.plain(np.zeros((0, p)))
    residuals, chosen = without_shared(residuals, terms, chosen)
    period = parts[int(cycle.std(axis=0).argmax())].period
    season = known_period or period
    whitened, spells = _whitened(cleaned, residuals, parts, chosen, times / season % 1 if season else None)
    # Compound growth may need no filter, but only on the evened scale is it one trend.
    if not (serial or period or spells or any(part.compounds for part in parts)):
        return None
    lagged = autocorrelations(unit_variance(residuals), 1)[0]
    return Noise(
        autocorrelation=float(lagged[np.abs(lagged).argmax()].clip(-1, 1)),
        period=period,
        spells=spells,
        cycle=cycle,
        cleaned=cleaned,
        filter=chosen,
        whitened=whitened,
        inflation=chosen.inflation(residuals),
        breaks=tuple(sorted({at for part in parts for at in part.breaks})),
    )


def _whitened(
    cleaned: np.ndarray, residuals: np.ndarray, parts: list[Parts], chosen: Filter, phases: np.ndarray | None
) -> tuple[np.ndarray, bool]:
    """Rows that may be reordered if nothing changed, and whether spells had to be taken out of them."""
    lags, spells = len(chosen), False
    smooth = cleaned.copy(order="F") if any(part.rest is not None for part in parts) else cleaned
    for j, part in enumerate(parts):
        if part.rest is not None:
            smooth[:, j] = part.rest
    whitened, all_shocks = chosen.apply(smooth), chosen.apply(residuals)
    for j, part in enumerate(parts):
        shocks = all_shocks[:, j]
        filtered = part.tied and shocks.std() < 0.98 * residuals[:, j].std()
        if filtered or (phases is not None and is_tied(residuals[:, j], HAIR * shocks.std())):
            # Ties, less a filter or a cycle, differ by a hair that follows the level. Ranks would magnify it.
            shocks = shocks + DITHER * shocks.std() * np.random.default_rng(j).standard_normal(len(shocks))
        if phases is not None and (even := by_season(shocks, phases[lags:])) is not None:
            shocks, spells = even, True
        if (even := unclustered(shocks, len(parts))) is not None:
            shocks, spells = even, True
        whitened[:, j] += shocks - all_shocks[:, j] + (0 if part.passed is None else part.passed[lags:])
    return whitened, spells
