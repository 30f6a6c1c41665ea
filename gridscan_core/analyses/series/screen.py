"""Many series, each searched on its own, with the false discovery rate held over them all."""

from dataclasses import dataclass, fields, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
lazy from scipy.stats import false_discovery_control

from gridscan_core.analyses.series.changes import name_changes
from gridscan_core.analyses.series.detect import FEWEST_EFFECTIVE_ROWS, FEWEST_ROWS
from gridscan_core.analyses.series.faint import faint_findings
from gridscan_core.analyses.series.findings import Finding
from gridscan_core.analyses.series.plain import plain_findings
from gridscan_core.analyses.series.scan import Scan
from gridscan_core.analyses.series.search import SeriesSearch
from gridscan_core.analyses.series.story import Fitted
from gridscan_core.checks import choice, number
from gridscan_core.data import Stream
from gridscan_core.engine.calibrate import JointTest, check_resamples, tail_pvalue
from gridscan_core.engine.progress import Progress, report
from gridscan_core.engine.seeds import Rng, Seed
from gridscan_core.errors import InputError
from gridscan_core.inputs.rows import as_stream, check_values, order_key
from gridscan_core.inputs.subsets import one_column
from gridscan_core.io.limits import MAX_SERIES
from gridscan_core.published.prepared import PreparedStream, prepare_stream

FIRST_LOOK = 99  # resamples, which settle nine series in ten that have no change
LAST_LOOK = 10  # times `n_resamples`, for a series whose p-value is still in doubt
ENOUGH_HITS = 10  # resamples that beat the data: the p-value is then known to a third of its size


@dataclass(frozen=True)
class _Row:
    """Of the result. The fields from `kind` on tell of the series' strongest change."""

    series: str
    rows: int
    pvalue: float = np.nan
    note: str = ""
    decisive: bool = False
    changes: int = 0
    kind: str | None = None
    index: int | None = None
    label: Any = None
    aspect: str | None = None
    measure: str | None = None
    before: float | None = None
    after: float | None = None


def screen_series(
    rows: Any,
    *,
    alpha: float = 0.05,
    dependence: Literal["auto", "none"] = "auto",
    n_resamples: int = 999,
    rng: Rng = 0,
    progress: Progress = None,
) -> pd.DataFrame:
    """Find which of many series changed: shops, sensors or patients, each on its own.

    Each series is modelled and searched as by `detect_changes`, without ESPM. Benjamini and Hochberg's rule
    then picks those that are found.

    Parameters
    ----------
    rows : array, DataFrame or Stream
        A column for each series, at most 20,000; `read_stream` makes that of a long table. A series may
        start late, end early or have gaps.
    alpha : float
        The false discovery rate: the accepted share, among the series found, of those that did not change.
    dependence : {"auto", "none"}
        "auto" allows for each series' own cycles and memory. "none" takes the rows to be independent.
    n_resamples : int
        For a series that looks promising. One that is plainly quiet gets fewer, and a close call ten times
        as many.
    rng : int or numpy.random.Generator
        The source of the resamples.
    progress : callable, optional
        Told the share of the work that is done. Raising from it stops the work.

    Returns
    -------
    pandas.DataFrame
        A row for each column, in order: its name (``series``), whether it is ``found``, its ``pvalue``, its
        ``qvalue`` (the lowest false discovery rate at which it is found) and its ``rows``. For a series that
        is found, the number of ``changes``, and of the strongest the ``kind``, ``index``, ``label``,
        ``aspect``, and its ``measure`` ``before`` and ``after``. A ``note`` says why a series was not tested.
        ``decisive`` is false for those, and for one that wanders too much for "not found" to mean anything.

    References
    ----------
    Benjamini and Hochberg, "Controlling the false discovery rate".
    Besag and Clifford, "Sequential Monte Carlo p-values".

    Examples
    --------
    >>> import numpy as np, gridscan_core as gs
    >>> shops = np.random.default_rng(0).normal(size=(100, 12))
    >>> shops[60:, 7] += 5
    >>> gs.screen_series(shops).query("found")[["series", "kind", "index"]].values.tolist()
    [['variable 7', 'step', 60]]
    """
    check_resamples(n_resamples, number("alpha", alpha, 0, 1))
    choice("dependence", dependence, ("auto", "none"))
    stream, seed = as_stream(rows), Seed.of(rng)
    check_values(stream, MAX_SERIES)
    screen = _Screen(alpha, alpha / len(stream.columns), dependence, n_resamples, seed)
    found = []
    for j in range(len(stream.columns)):
        found.append(screen.row(one_column(stream, j)))
        report(progress, (j + 1) / len(stream.columns))
    return _with_discoveries(found, alpha)


@dataclass(frozen=True)
class _Screen:
    alpha: float
    sure: float  # a p-value that is found whatever the other series show
    dependence: Literal["auto", "none"]
    n_resamples: int
    seed: Seed

    def row(self, series: Stream) -> _Row:
        (name,), values = series.columns, series.values[~np.isnan(series.values)]
        if len(values) < FEWEST_ROWS:
            return _Row(name, len(values), note=f"fewer than {FEWEST_ROWS} values")
        if values.min() == values.max():
            return _Row(name, len(values), note="constant")
        data = prepare_stream(series, dependence=self.dependence)
        plain = plain_findings(data.model)
        scan = SeriesSearch(data, tuple(plain)).scan
        # Rows that are declared independent get the p-value of the resamples alone.
        bound = plain[0].pvalue if plain and not data.model.independent else 1.0
        if bound <= self.sure:
            return _described(data, plain, bound)
        # Seeded by the series itself, so that its place among the columns plays no part.
        test = self._resampled(scan, self.seed.child(order_key(values)))
        pvalue = min(bound, tail_pvalue(test.statistic, test.null_distribution))
        if pvalue > self.alpha:
            return _judged(data, pvalue)
        return _described(data, plain or faint_findings(scan, test, pvalue), pvalue)

    def _resampled(self, scan: Scan, seed: Seed) -> JointTest:
        """With more resamples for as long as they could alter what is found."""
        for count in (min(FIRST_LOOK, self.n_resamples), self.n_resamples, LAST_LOOK * self.n_resamples):
            test = scan.test(None, count, seed.child(count), None, None)
            is_known = test.pvalue * (count + 1) > ENOUGH_HITS
            if is_known or tail_pvalue(test.statistic, test.null_distribution) <= self.sure / ENOUGH_HITS:
                break
        return test


def _judged(data: PreparedStream, pvalue: float) -> _Row:
    decisive = data.allowed.effective_rows >= FEWEST_EFFECTIVE_ROWS
    return _Row(data.sample.names[0], len(data), pvalue, decisive=decisive)


def _described(data: PreparedStream, findings: list[Finding], pvalue: float) -> _Row:
    row, named = _judged(data, pvalue), name_changes(Fitted(data, findings))
    if not named:
        return row
    change = max(named, key=lambda pair: pair[1].strength)[0]
    row = replace(row, changes=len(named), kind=change.kind, index=change.index, label=change.label)
    if not change.differences:
        return replace(row, aspect=change.aspect)
    main = change.differences[0]
    return replace(row, aspect=main.aspect, measure=main.measure, before=main.reference, after=main.value)


def _with_discoveries(rows: list[_Row], alpha: float) -> pd.DataFrame:

    pvalues = np.array([row.pvalue for row in rows])
    tested, qvalues = ~np.isnan(pvalues), np.full(len(rows), np.nan)
    if not tested.any():
        raise InputError(f"No series has {FEWEST_ROWS} values that vary, so there is nothing to test.")
    qvalues[tested] = false_discovery_control(pvalues[tested])
    found = qvalues <= alpha
    # The change of a series that is not found may well be chance, and is not described.
    rows = [
        replace(row, decisive=True)
        if is_found
        else _Row(row.series, row.rows, row.pvalue, row.note, row.decisive)
        for row, is_found in zip(rows, found, strict=True)
    ]
    table = pd.DataFrame({each.name: [getattr(row, each.name) for row in rows] for each in fields(_Row)})
    table["label"] = pd.array([row.label for row in rows])  # so that years stay whole beside the gaps
    table = table.assign(found=found, qvalue=qvalues).astype(
        {"index": "Int64", "before": float, "after": float}
    )
    leading = ["series", "found", "pvalue", "qvalue"]
    return table[[*leading, *table.columns.drop([*leading, "note"]), "note"]]
