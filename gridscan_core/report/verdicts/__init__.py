"""Results in plain sentences: what, where, and how surprising."""

from dataclasses import replace

from gridscan_core.analyses.grids.result import ScanResult
from gridscan_core.analyses.groups import GroupsResult
from gridscan_core.analyses.maps.result import MapResult
from gridscan_core.analyses.series import ChangesResult
from gridscan_core.errors import InputError
from gridscan_core.published.two_samples import TwoSampleResult
from gridscan_core.report.verdicts.changes import changes_verdict
from gridscan_core.report.verdicts.groups import groups_verdict
from gridscan_core.report.verdicts.maps import map_verdict
from gridscan_core.report.verdicts.regions import scan_verdict
from gridscan_core.report.verdicts.samples import samples_verdict
from gridscan_core.report.verdicts.scope import groups_scope, lattice_scope, map_scope, stream_scope
from gridscan_core.report.verdicts.words import Verdict
from gridscan_core.simulate.whatif import what_if

__all__ = ["Verdict", "verdict"]


def verdict(
    result: ScanResult | MapResult | ChangesResult | GroupsResult | TwoSampleResult, alpha: float = 0.05
) -> Verdict:
    """Put a result into plain words.

    Parameters
    ----------
    result
        Of `scan_lattice`, `scan_map`, `detect_changes`, `compare_groups`, `mst_test` or `crossmatch_test`.
    alpha : float
        The level for the last two. The other results have their own.

    Returns
    -------
    Verdict
        Its `status` is "found", "no evidence", "undecided" or, for a map, "uneven". Printing it gives the
        `headline`, the `details` and the `scope`.

    Examples
    --------
    >>> import gridscan_core as gs
    >>> gs.verdict(gs.detect_changes(gs.load_example("nile"), n_resamples=99)).status
    'found'
    """
    if isinstance(result, ScanResult):
        cells = result.cells
        scope = lattice_scope(cells.lattice, cells.names, len(cells))
        return _marked(scan_verdict(result), cells.lattice.notes, scope)
    if isinstance(result, MapResult):
        return _marked(map_verdict(result), result.places.notes, map_scope(result.places))
    if isinstance(result, ChangesResult):
        sample = result.data.sample
        return _marked(changes_verdict(result), sample.stream.notes, stream_scope(sample))
    if isinstance(result, GroupsResult):
        return _marked(groups_verdict(result), result.data.stream.notes, groups_scope(result.data))
    if isinstance(result, TwoSampleResult):
        sample = result.data.sample
        return _marked(
            samples_verdict(result, alpha), sample.stream.notes, stream_scope(sample, in_order=False)
        )
    raise InputError(
        "verdict takes the result of scan_lattice, scan_map, detect_changes, compare_groups, mst_test or "
        "crossmatch_test."
    )


def _marked(plain: Verdict, notes: tuple[str, ...], scope: str = "") -> Verdict:
    """The headline is marked too, since it is often quoted alone."""
    planted, plain = what_if(notes), replace(plain, scope=scope)
    return replace(plain, headline=f"What if: {plain.headline}", what_if=planted) if planted else plain
