"""From the rows to findings in the user's terms."""

from typing import Any, Unpack

from gridscan_core.analyses.series.changes import name_changes
from gridscan_core.analyses.series.faint import faint_findings
from gridscan_core.analyses.series.plain import plain_findings
from gridscan_core.analyses.series.results import ChangesResult
from gridscan_core.analyses.series.search import SeriesSearch
from gridscan_core.analyses.series.story import Fitted
from gridscan_core.checks import number
from gridscan_core.engine.calibrate import check_resamples
from gridscan_core.engine.progress import Progress, report, stage
from gridscan_core.engine.select import select
from gridscan_core.errors import InputError
from gridscan_core.published.prepared import StreamOptions, prepared

FEWEST_ROWS = 8
FEWEST_EFFECTIVE_ROWS = 3  # about where a stationary series can no longer be told from a random walk


def detect_changes(
    rows: Any, *, alpha: float = 0.05, progress: Progress = None, **options: Unpack[StreamOptions]
) -> ChangesResult:
    """Find whether, where and how a series changes: any number of steps, drifts, bends and incidents.

    Cycles, memory, heavy tails and spells in the spread are allowed for. Plain changes come from a piecewise
    model of each variable, and faint ones from ESPM and scans of level, spread, correlation and shape.

    Parameters
    ----------
    rows : array, DataFrame, Series, Stream or PreparedStream
        A row for each time, at least 8 of them complete. Dates in the index set the calendar's cycles.
    alpha : float
        The accepted chance of reporting a change that is not there.
    progress : callable, optional
        Told the share of the work that is done. Raising from it stops the work.
    **options
        Those of `prepare_stream`, such as ``adjust_for`` for columns that hold known causes.

    Returns
    -------
    ChangesResult
        The p-value, the changes, the spikes, the fitted story and what was allowed for.

    References
    ----------
    Ruth and Koyak, "Nonparametric tests for homogeneity based on non-bipartite matching".
    Siegmund, "Confidence sets in change-point problems".

    Examples
    --------
    >>> import gridscan_core as gs
    >>> [(change.label, change.kind) for change in gs.detect_changes(gs.load_example("nile")).changes]
    [(1899, 'step')]
    """
    number("alpha", alpha, 0, 1)
    data = prepared(rows, stage(progress, 0, 0.4), **options)
    if len(data) < FEWEST_ROWS:
        raise InputError(
            f"Finding changes needs at least {FEWEST_ROWS} complete rows, and there are {len(data)}."
        )
    check_resamples(data.n_resamples, alpha)
    plain, seed = plain_findings(data.model), data.seed.child("changes")
    search = SeriesSearch(data, (*plain[:1], *(each for each in plain[1:] if each.pvalue <= alpha)))
    selection = select(search, alpha, seed, stage(progress, 0.4, 0.8))
    test, fitted = selection.first, Fitted(data, selection.search.findings)
    # The same seed as the first round has, so that this is the p-value of dependence="none".
    published = (
        SeriesSearch(data.published).test(seed.child(0), None, stage(progress, 0.8, 0.95))
        if data.unfiltered
        else test
    )
    named = name_changes(fitted)
    changes, allowed = tuple(change for change, _ in named), data.allowed
    candidates = named or name_changes(
        Fitted(data, plain[:1] or faint_findings(search.scan, test, test.pvalue)[:1])
    )
    incidents = [(change.index, change.end) for change in changes if change.end is not None]
    result = ChangesResult(
        statistic=test.statistic,
        pvalue=test.pvalue,
        pvalue_independent=published.pvalue,
        null_distribution=test.null_distribution,
        data=data,
        changes=changes,
        decisive=bool(changes) or allowed.effective_rows >= FEWEST_EFFECTIVE_ROWS,
        best=min(candidates, key=lambda pair: (pair[0].pvalue, -pair[1].strength))[0],
        spikes=fitted.spikes(incidents) if data.has_variables else (),
        story=fitted.story if data.has_variables else None,
        allowed=allowed,
        alpha=alpha,
        statistics=(
            *["ESPM"] * search.is_matched,
            *dict.fromkeys(f"{channel.aspect} scan" for channel in search.scan.channels),
        ),
    )
    report(progress, 1)
    return result
