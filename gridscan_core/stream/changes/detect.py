"""From the rows to findings in the user's terms."""

from dataclasses import dataclass, field
from typing import Any, Unpack

import numpy as np

from gridscan_core.checks import number
from gridscan_core.differences import Difference, differences
from gridscan_core.engine.calibrate import check_resamples
from gridscan_core.engine.progress import Progress, report, stage
from gridscan_core.errors import InputError
from gridscan_core.published.prepared import PreparedStream, StreamOptions, prepared
from gridscan_core.published.results import StreamResult
from gridscan_core.scaling import centre_and_scale
from gridscan_core.stream.changes.features import channels
from gridscan_core.stream.changes.scan import WindowTest, pooling, scan_window
from gridscan_core.stream.changes.segment import find_breaks
from gridscan_core.stream.changes.shapes import WORTH_OF_A_WALK, Form
from gridscan_core.stream.changes.windows import Finding, Windows

FEWEST_ROWS = 8
MOST_MATCHED = 600  # rows up to which ESPM joins the scans; it costs time in N³
MOST_MATCHED_ALONE = 200  # for one variable, whose matchings are all but tied and far slower
FEWEST_EFFECTIVE_ROWS = 5  # about where a stationary series can no longer be told from a random walk


@dataclass(frozen=True, kw_only=True)
class Change:
    index: int  # the first row of the new regime
    label: Any  # that row's time, or other label
    interval: tuple[int, int]  # 95%, for `index`; both ends included
    pvalue: float  # allows for the search, and for the other changes
    kind: str  # "step" or "drift"
    aspect: str  # what changed: "level", "spread", "correlation" or "shape"
    drift_end: int | None = field(repr=False)  # the last row of the drift that starts here, if one does
    differences: tuple[Difference, ...] = field(repr=False)  # the variables that stand out one by one


@dataclass(frozen=True, eq=False, kw_only=True)
class ChangesResult(StreamResult):
    """`statistic` is the most surprising of all that was tried, in null standard deviations."""

    changes: tuple[Change, ...]  # the significant ones, in time order; empty just when pvalue > alpha
    decisive: bool  # False where the rows wander so slowly that finding nothing says next to nothing
    best: Change = field(repr=False)  # the strongest candidate, significant or not
    alpha: float = field(repr=False)
    statistics: tuple[str, ...] = field(repr=False)  # what served at this size
    resolution: int = field(repr=False)  # the rows that were summed into one for the first scan


def detect_changes(
    rows: Any, *, alpha: float = 0.05, progress: Progress = None, **options: Unpack[StreamOptions]
) -> ChangesResult:
    """Find whether, where and how a stream changes: any number of steps and drifts, or none.

    ESPM and scans for level, spread, correlation and shape share one p-value. `alpha` is the accepted chance
    of reporting a change that is not there. For the other options, see `prepare_stream`.

    >>> import gridscan_core as gs
    >>> [change.label for change in gs.detect_changes(gs.load_example("nile")).changes]
    [1899]
    """
    number("alpha", alpha, 0, 1)
    data = prepared(rows, **options)
    if len(data) < FEWEST_ROWS:
        raise InputError(
            f"Finding changes needs at least {FEWEST_ROWS} complete rows, and there are {len(data)}."
        )
    check_resamples(data.n_resamples, alpha)
    whole = _test_whole(data, stage(progress, 0, 0.3))
    published = _test_whole(data.unfiltered, stage(progress, 0.3, 0.5)) if data.unfiltered else whole
    windows = Windows(data, whole, alpha, stage(progress, 0.5, 1))
    changes = _changes(windows, find_breaks(windows))
    best = min(changes, key=lambda change: change.pvalue) if changes else _candidate(windows)
    report(progress, 1)
    scans = dict.fromkeys(f"{channel.aspect} scan" for channel in channels(*data.coordinates.shape))
    return ChangesResult(
        statistic=whole.joint.statistic,
        pvalue=whole.joint.pvalue,
        pvalue_independent=published.joint.pvalue,
        null_distribution=whole.joint.null_distribution,
        data=data,
        changes=changes,
        decisive=bool(changes) or not data.noise or data.noise.effective_rows >= FEWEST_EFFECTIVE_ROWS,
        best=best,
        alpha=alpha,
        statistics=(*["ESPM"] * _is_matched(data), *scans),
        resolution=pooling(len(data)),
    )


def most_matched(data: PreparedStream) -> int:
    """The rows up to which ESPM joins the scans."""
    return MOST_MATCHED if data.coordinates.shape[1] > 1 else MOST_MATCHED_ALONE


def _is_matched(data: PreparedStream) -> bool:
    return len(data.published) <= most_matched(data)


def _test_whole(data: PreparedStream, progress: Progress) -> WindowTest:
    ensemble = data.subgraph("matching", progress=stage(progress, 0, 0.5)) if _is_matched(data) else None
    seed, step = data.seed.child("whole"), stage(progress, 0.5, 1)
    return scan_window(
        data.coordinates, data.n_resamples, seed, block=data.null.block, ensemble=ensemble, progress=step
    )


def _candidate(windows: Windows) -> Change:
    guess = windows.best_guess()
    if guess.shape.form is Form.END:
        return _change(windows, guess.from_start(0), 0, guess.shape.at, sloping=None)
    return _change(windows, guess, 0, windows.size, sloping=None)


def _changes(windows: Windows, breaks: list[Finding]) -> tuple[Change, ...]:
    """A drift is one finding, from where it starts. That it stops again is part of it."""
    edges = [0, *(found.shape.at for found in breaks), windows.size]
    changes = []
    for k in range(len(edges) - 1):
        opening, closing = breaks[k - 1] if k else None, breaks[k] if k < len(breaks) else None
        inside = windows.examine(edges[k], edges[k + 1], alone=True)
        trend = inside if inside and inside.shape.form is Form.TREND else None
        if closing and closing.shape.form is Form.END:
            trend = trend or closing.from_start(edges[k])
        if opening is None or opening.shape.form is Form.END:
            opening = trend
        if opening:
            changes.append(_change(windows, opening, edges[max(k - 1, 0)], edges[k + 1], sloping=trend))
    return tuple(changes)


def _change(windows: Windows, found: Finding, start: int, stop: int, *, sloping: Finding | None) -> Change:
    """The change at `found`, described by the rows from `start` up to `stop`."""
    sample, at, form = windows.data.sample, found.shape.at, found.shape.form
    jump = form in (Form.STEP, Form.BROKEN)
    ends = max((stop - at) // (5 if jump else 3), 2)
    if form is Form.STEP and not sloping:
        before, after = slice(start, at), slice(at, stop)
    elif jump:  # on a slope, only the rows nearby show the size of the jump
        before, after = slice(at - max((at - start) // 5, 2), at), slice(at, at + ends)
    else:
        before, after = (
            slice(start, at) if form is Form.ONSET else slice(at, at + ends),
            slice(stop - ends, stop),
        )
    low, high = found.shape.interval
    index = int(sample.rows[at])
    label, described = sample.stream.index[index], _differences(windows, before, after)
    return Change(
        index=index,
        label=label.item() if isinstance(label, np.generic) else label,
        # The new regime may have begun in a gap, just after the last row that is surely of the old one.
        interval=(
            int(sample.rows[low - 1]) + 1 if low else index,
            int(sample.rows[min(high, windows.size - 1)]),
        ),
        pvalue=found.pvalue,
        kind="step" if jump else "drift",
        aspect=_aspect(found, described),
        drift_end=int(sample.rows[stop - 1]) if sloping or not jump else None,
        differences=described,
    )


def _aspect(found: Finding, described: tuple[Difference, ...]) -> str:
    """A large change excites the scans for other aspects too. What can be measured gives the true name."""
    measured = [difference.aspect for difference in described]
    return measured[0] if measured and found.aspect not in [*measured, "level"] else found.aspect


def _differences(windows: Windows, before: slice, after: slice) -> tuple[Difference, ...]:
    data, sample = windows.data, windows.data.sample
    if not data.has_variables:
        return ()
    order = np.argsort(sample.columns)
    sides = [
        sample.stream.values[np.ix_(sample.rows[part], sample.columns[order])].astype(float)
        for part in (before, after)
    ]
    if data.noise and data.noise.period:
        units = (centre_and_scale(sample.values)[1] / centre_and_scale(data.published.values)[1])[order]
        sides = [
            side - data.noise.cycle[part][:, order] * units
            for side, part in zip(sides, (before, after), strict=True)
        ]
    most = max(windows.size / WORTH_OF_A_WALK, 1)
    inflation = np.broadcast_to(windows.inflation, len(order))[order].clip(max=most)
    return differences(sides[0], sides[1], [sample.names[j] for j in order], inflation=inflation)
