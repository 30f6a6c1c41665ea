"""The findings as one piecewise model of each variable, in the user's units."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gridscan_core.analyses.series.findings import Finding
from gridscan_core.analyses.series.results import Spike, Story
from gridscan_core.candidates.breaks import Breaks
from gridscan_core.engine.threads import THREADED_ROWS, each_of
from gridscan_core.piecewise.regression import Fit, Terms
from gridscan_core.published.prepared import PreparedStream

SHARED = 2.0  # standard errors, from which a variable takes part in a finding that is not its own
MOST_SPIKES = 5
TAIL = 0.01  # of the rows: their distance from the story is what a spike is measured by
EXTREME = 1.75  # times that distance
BRIEF = 0.05  # of the rows: the ups and downs of a shorter incident are part of it
FAR = 5.0  # standard deviations of the innovations, for series too short to show their tail


@dataclass(frozen=True, eq=False)
class Fitted:
    data: PreparedStream
    findings: Sequence[Finding]

    @cached_property
    def fits(self) -> list[Fit]:
        return self._for_each(self._refit)

    @cached_property
    def drawn(self) -> list[Terms]:
        """The same by ordinary least squares. Through a filter, the levels could drift away from the data."""
        variables, fits = self.data.model.variables, self.fits
        return self._for_each(
            lambda j: variables[j].regression.terms(fits[j].breaks) if len(fits[j].breaks) else fits[j]
        )

    def _for_each[Result](self, work: Callable[[int], Result]) -> list[Result]:
        return each_of(work, range(len(self.data.model.variables)), threaded=len(self.data) > THREADED_ROWS)

    def _refit(self, j: int) -> Fit:
        """With the findings in place of the variable's own breaks."""
        variable = self.data.model.variables[j]
        moves = [each for each in self.findings if each.aspect == "level"]
        rows = [
            np.unique([each.place.at for each in moves if each.place.kink == kink]) for kink in (False, True)
        ]
        offered = Breaks(*(part.astype(np.int64) for part in rows))
        if offered == variable.fit.breaks:
            return variable.fit
        fit = variable.regression.fit(offered, variable.fit.noise)
        own = {
            (each.place.kink, each.place.at)
            for each in moves
            if j in each.sizes or len(self.data.model.variables) == 1
        }
        kept = np.array([(kink, at) in own for kink in (False, True) for at in rows[kink]], bool)
        kept |= np.abs(fit.z) > SHARED
        return fit if kept.all() else variable.regression.fit(offered.only(kept), fit.noise)

    def in_units(self, j: int, values: np.ndarray) -> np.ndarray:
        """From the scale on which variable `j` was fitted, to the user's."""
        centre, scale = self.data.sample.units
        return centre[j] + scale[j] * self.data.model.variables[j].untransformed(values)

    @cached_property
    def story(self) -> Story:
        sample = self.data.sample
        level, expected, adjusted = np.full((3, *sample.stream.values.shape[::-1]), np.nan)
        for j, (column, variable, fit) in enumerate(
            zip(sample.columns, self.data.model.variables, self.drawn, strict=True)
        ):
            ordinary = variable.seasonal + fit.explained
            level[column, sample.rows] = self.in_units(j, fit.story)
            expected[column, sample.rows] = self.in_units(j, fit.story + ordinary)
            own = sample.stream.values[sample.rows, column]
            adjusted[column, sample.rows] = (
                self.in_units(j, variable.values - ordinary) if ordinary.any() else own
            )
        return Story(level=level.T, expected=expected.T, adjusted=adjusted.T)

    def spikes(self, incidents: Sequence[tuple[int, int]]) -> tuple[Spike, ...]:
        """The few furthest from the story, outside brief `incidents`, given as pairs of the user's rows."""
        sample, found = self.data.sample, []
        outside = np.ones(len(sample.rows), bool)
        for first, last in incidents:
            rows = slice(*np.searchsorted(sample.rows, [first - 1, last + 2]))
            outside[rows] = rows.stop - rows.start > max(BRIEF * len(outside), 12)
        for j, (variable, fit) in enumerate(zip(self.data.model.variables, self.drawn, strict=True)):
            scales = [fit.residuals + variable.spikes]
            if variable.transform:  # a logarithm plays down what is plain in the user's own units
                scales.append(
                    variable.untransformed(variable.values)
                    - variable.untransformed(variable.values - scales[0])
                )
            for residuals in scales:
                found += [
                    (-ratio, at, j) for ratio, at in _extremes(residuals, variable.fit.noise.scale, outside)
                ]
        chosen: dict[int, int] = {}
        for _, at, j in sorted(found):
            if len(chosen) < MOST_SPIKES and all(abs(at - other) > 2 for other in chosen):
                chosen[at] = j
        return tuple(
            self._spike(int(sample.rows[at]), int(sample.columns[j])) for at, j in sorted(chosen.items())
        )

    def _spike(self, row: int, column: int) -> Spike:
        stream = self.data.sample.stream
        value, expected = float(stream.values[row, column]), float(self.story.expected[row, column])
        return Spike(
            index=row,
            label=stream.label(row),
            variable=stream.columns[column],
            value=value,
            expected=expected,
        )


def _extremes(residuals: np.ndarray, scale: float, outside: np.ndarray) -> list[tuple[float, int]]:
    """Each run of rows in the tail counts once: how far its furthest is past the bar, and that row."""
    away, rank = np.abs(residuals), max(int(TAIL * len(residuals)), min(MOST_SPIKES, len(residuals) // 4))
    tail = np.partition(away, -1 - rank)[-1 - rank]
    bar, rows = max(EXTREME * tail, FAR * scale), np.flatnonzero((away > tail) & outside)
    if not (away[rows] > bar).any():
        return []
    runs = np.split(rows, np.flatnonzero(np.diff(rows) > max(len(away) // 500, 2)) + 1)
    peaks = [int(run[away[run].argmax()]) for run in runs]
    return [(away[at] / bar, at) for at in peaks if away[at] > bar]
