"""Results in plain sentences: what, where, and how surprising."""

from gridscan_core.errors import InputError
from gridscan_core.lattice.scan import ScanResult
from gridscan_core.published.two_samples import TwoSampleResult
from gridscan_core.report.verdicts.changes import changes_verdict
from gridscan_core.report.verdicts.regions import scan_verdict
from gridscan_core.report.verdicts.samples import samples_verdict
from gridscan_core.report.verdicts.words import Verdict
from gridscan_core.stream.changes import ChangesResult

__all__ = ["Verdict", "verdict"]


def verdict(result: ScanResult | ChangesResult | TwoSampleResult, alpha: float = 0.05) -> Verdict:
    """The result in words. `alpha` is for the two-sample tests; the other results have their own."""
    if isinstance(result, ScanResult):
        return scan_verdict(result)
    if isinstance(result, ChangesResult):
        return changes_verdict(result)
    if isinstance(result, TwoSampleResult):
        return samples_verdict(result, alpha)
    raise InputError("verdict takes the result of scan_lattice, detect_changes, mst_test or crossmatch_test.")
