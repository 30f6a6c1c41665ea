"""What one window of a stream holds: nothing, a trend, or a break."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gridscan_core.engine.progress import Progress, report, stage
from gridscan_core.published.prepared import PreparedStream
from gridscan_core.stream.changes.features import Channel, Scores
from gridscan_core.stream.changes.scan import WindowTest, scan_window, shortest_piece
from gridscan_core.stream.changes.shapes import WORTH_OF_A_WALK, Form, Shape, fit_shape
from gridscan_core.stream.pieces import polynomial
from gridscan_core.stream.spikes import despiked

MOST_FEATURE_VALUES = 10_000_000  # for placing a change; a wider channel is reduced to its main direction


@dataclass(frozen=True)
class Finding:
    """What a window holds. Places count the stream's complete rows."""

    shape: Shape
    aspect: str
    pvalue: float

    def from_start(self, start: int) -> "Finding":
        """The trend that leads up to this break, from row `start`."""
        return replace(self, shape=Shape(Form.TREND, start, (start, max(self.shape.interval[0] - 1, start))))


class Detrending(NamedTuple):
    """What is taken out of a window before it is tested."""

    degree: int = 0  # of the polynomial through its rows
    features: bool = False  # whether a line through each feature goes too


class Windows:
    """Tests each window of a stream at most once."""

    def __init__(self, data: PreparedStream, whole: WindowTest, alpha: float, progress: Progress) -> None:
        self.data, self.alpha, self.progress = data, alpha, progress
        self.series = data.noise.cleaned if data.noise else despiked(data.coordinates)
        self.size, self.lags = len(self.series), len(self.series) - len(data)
        self.inflation = np.maximum(data.noise.inflation, 1) if data.noise else np.ones(1)
        self.shortest, self.floor = shortest_piece(self.size), whole.joint.pvalue
        self._tests: dict[tuple[int, int, Detrending, bool], WindowTest] = {
            (0, self.size, Detrending(), False): whole
        }
        self.channel, self.plain = whole.channel, list(data.noise.breaks) if data.noise else []
        self._findings: dict[tuple[int, int, bool], Finding | None] = {}
        self.slopes = False

    def reconsider(self, plain: list[int]) -> None:
        """The stream seems to slope: judge every window again with that, and these plain steps, in mind."""
        self.slopes, self.plain, self._findings = True, plain, {}

    def examine(self, start: int, stop: int, *, alone: bool = False) -> Finding | None:
        """Nothing, a trend throughout, or the best break of the rows from `start` up to `stop`."""
        if (start, stop, alone) not in self._findings:
            self._findings[start, stop, alone] = self._examine(start, stop, alone)
        return self._findings[start, stop, alone]

    def _examine(self, start: int, stop: int, alone: bool) -> Finding | None:
        trend, removed = None, Detrending()
        # A trend is taken out and the window tested again, so that it neither hides a break nor mimics one.
        while (test := self._significant(start, stop, removed)) is not None:
            pvalue = max(test.joint.pvalue * self.size / (stop - start), self.floor)
            level = test.channel.aspect == "level"
            if level:  # a staircase of plain steps is no trend, but a trend does step across a gap
                steps = [at for at in self._plain_within(start, stop) if not self._follows_gap(at)]
                allow_trend = not removed.degree and not steps
            else:
                allow_trend = not removed.features
            shape = self._shape(start, stop, test.channel, removed, allow_trend=allow_trend, alone=alone)
            found = Finding(shape, test.channel.aspect, pvalue)
            if shape.form is not Form.TREND:
                if removed.degree or not level or not self._may_be_trend(shape, start, stop):
                    return found
                found = found.from_start(start)
            trend, removed = (
                trend or found,
                Detrending(max(shape.degree * level, removed.degree, 1), not level),
            )
        return trend

    def _plain_within(self, start: int, stop: int) -> list[int]:
        return [at for at in self.plain if start + self.shortest <= at <= stop - self.shortest]

    def _follows_gap(self, at: int) -> bool:
        return bool(self.data.sample.rows[at] - self.data.sample.rows[at - 1] > self.shortest)

    def _may_be_trend(self, shape: Shape, start: int, stop: int) -> bool:
        """Whether the window's evidence could all be for a trend, so that its break needs its own."""
        if shape.sheer or any(abs(at - shape.at) < self.shortest for at in self.plain):
            return False
        wandering = self.inflation.max() > (stop - start) / WORTH_OF_A_WALK
        return shape.form in (Form.BEND, Form.BROKEN) or (wandering and shape.form is not Form.STEP)

    def best_guess(self) -> Finding:
        """The one shape that fits the whole stream best, significant or not."""
        channel = self.channel
        shape = self._shape(0, self.size, channel, Detrending(), allow_trend=True, alone=True)
        return Finding(shape, channel.aspect, self.floor)

    def _shape(
        self, start: int, stop: int, channel: Channel, removed: Detrending, *, allow_trend: bool, alone: bool
    ) -> Shape:
        features, inflation = self._features(start, stop, channel, removed)
        # A step wins a close call with a trend, unless the stream as a whole is known to slope.
        bonus = (5 if self.slopes else -1) if allow_trend else -np.inf
        times = self.data.sample.rows[start:stop]
        shape = fit_shape(features, inflation, self.shortest, trend_bonus=bonus, alone=alone, times=times)
        low, high = shape.interval
        return replace(shape, at=start + shape.at, interval=(start + low, start + high))

    def _significant(self, start: int, stop: int, removed: Detrending) -> WindowTest | None:
        """Each window gets the share of the false-alarm rate that it has of the rows."""
        share = (stop - start) / self.size
        # A few rows can bear only so much evidence. Around a plain step, none is spent on other aspects.
        plain = share < 1 and self._plain_within(start, stop)
        for level_only in (True, False) if plain else (False,):
            test = self._test(start, stop, removed, level_only)
            if test and test.joint.pvalue <= self.alpha * share:
                return test
        return None

    def _test(self, start: int, stop: int, removed: Detrending, level_only: bool) -> WindowTest | None:
        key, share = (start, stop, removed, level_only), (stop - start) / self.size
        if key not in self._tests:
            rows = self._whitened(start, stop, removed)
            if len(rows) < 2 * self.shortest or not np.ptp(rows, axis=0).any():
                return None
            done = 1 - 0.9 ** len(self._tests)  # how many windows there will be is not known
            self._tests[key] = scan_window(
                rows,
                min(max(self.data.n_resamples, int(4 / (self.alpha * share))), 200_000),
                self.data.seed.child("window", start, stop, *removed),
                block=self.data.noise.block(len(rows)) if self.data.noise else 1,
                detrend=removed.features,
                level_only=level_only,
                give_up_above=max(self.alpha * share, 0.007),  # a first look can resolve no less
                progress=stage(self.progress, done, done + 0.1 * (1 - done)),
            )
            report(self.progress, done + 0.1 * (1 - done))
        return self._tests[key]

    def _whitened(self, start: int, stop: int, removed: Detrending) -> np.ndarray:
        """The window's filtered rows, without the first few, whose past lies before the window."""
        rows = self.data.coordinates[start : max(stop - self.lags, start)]
        if not removed.degree:
            return rows
        times = self.data.rows[start : start + len(rows)]
        return _without_trend(rows if self.data.noise else self.series[start:stop], removed.degree, times)

    def _features(
        self, start: int, stop: int, channel: Channel, removed: Detrending
    ) -> tuple[np.ndarray, np.ndarray | float]:
        """What a change is placed by, and how many rows of it are worth an independent one."""
        if channel.aspect == "level":  # the values place a large step more sharply than their ranks
            return self.series[start:stop], self.inflation
        scores = Scores(self._whitened(start, stop, removed))
        if channel.features(scores, slice(1)).size * (stop - start) > MOST_FEATURE_VALUES:
            features = _main_direction(channel, scores)
        else:
            features = channel.features(scores, slice(None))
        return np.concatenate([np.tile(features.mean(axis=0), (self.lags, 1)), features]), 1.0


def _without_trend(rows: np.ndarray, degree: int, times: np.ndarray) -> np.ndarray:
    left = rows - polynomial(rows, degree, times)
    for _ in range(4):  # a few rows of the next regime must not tilt the fit
        limit = 2.5 * np.abs(left).mean(axis=0)
        left -= polynomial(left.clip(-limit, limit), degree, times)
    return np.where(left.std(axis=0) > 1e-5 * rows.std(axis=0), left, 0)  # rounding is not noise


def _main_direction(channel: Channel, scores: Scores) -> np.ndarray:
    """The one combination of the channel's features that moves most over time."""
    chunks = [slice(a, b) for a, b in pairwise(np.linspace(0, len(scores.normal), 129).astype(int))]
    means = np.array([channel.features(scores, chunk).mean(axis=0) for chunk in chunks])
    direction = np.linalg.svd(np.cumsum(means - means.mean(axis=0), axis=0), full_matrices=False)[2][0]
    return np.concatenate([channel.features(scores, chunk) @ direction for chunk in chunks])[:, None]
