"""A series as the engine searches it: first the plain findings, then faint ones in what is left."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gridscan_core.analyses.series.faint import faint_findings
from gridscan_core.analyses.series.findings import Finding
from gridscan_core.analyses.series.scan import Scan
from gridscan_core.engine.calibrate import JointTest
from gridscan_core.engine.progress import Progress, stage
from gridscan_core.engine.seeds import Seed
from gridscan_core.published.matched import most_matched
from gridscan_core.published.prepared import PreparedStream


@dataclass(frozen=True, eq=False)
class SeriesSearch:
    data: PreparedStream
    plain: tuple[Finding, ...] = ()  # those that the first round is to accept
    findings: tuple[Finding, ...] = ()

    @property
    def _taken_out(self) -> tuple[Finding, ...]:
        """A filter that was fitted around plain changes flatters them, so the scan gets what they leave."""
        return self.findings or (self.plain if self.data.unfiltered else ())

    @property
    def is_matched(self) -> bool:
        """Whether ESPM joins the scan."""
        return not self._taken_out and len(self.data) <= most_matched(self.data)

    @cached_property
    def scan(self) -> Scan:
        data, known = self.data, self._taken_out
        if not known:
            return Scan(data.coordinates, data.clock.times, data.unfiltered is not None)
        breaks = tuple(sorted({each.place.at for each in known} - {0}))
        sloping = any(each.place.kink for each in known)
        return Scan(data.model.innovations, data.clock.times, True, breaks, sloping)

    def test(self, seed: Seed, give_up_above: float | None, progress: Progress) -> JointTest:
        ensemble = (
            self.data.subgraph("matching", progress=stage(progress, 0, 0.5)) if self.is_matched else None
        )
        test = self.scan.test(ensemble, self.data.n_resamples, seed, give_up_above, stage(progress, 0.5, 1))
        # Rows that are declared independent get the exact p-value of the resamples alone.
        if self.plain and not self.findings and not self.data.model.independent:
            score = _score(self.plain[0].pvalue, test.null_distribution)
            return replace(test, scores=np.append(test.scores, score))
        return test

    def accept(self, test: JointTest, pvalue: float) -> SeriesSearch | None:
        if self.plain and not self.findings:
            lead, *others = self.plain
            found = [
                replace(lead, pvalue=pvalue),
                *(replace(each, pvalue=max(each.pvalue, pvalue)) for each in others),
            ]
        else:
            found = faint_findings(self.scan, test, pvalue)
        known = {(each.place.at, each.place.kink) for each in self.findings}
        if not found or any((each.place.at, each.place.kink) in known for each in found):
            return None
        return replace(self, findings=(*self.findings, *found))


def _score(pvalue: float, null: np.ndarray) -> float:
    """The score that has this p-value among the resamples. Beyond them all, the tail is a normal's."""
    ordered, allowed = np.sort(null), int(pvalue * (len(null) + 1))
    beyond = np.sqrt(-2 * np.log(max(pvalue, 1e-300))) - np.sqrt(2 * np.log(len(null) + 1))
    return float(ordered[-max(allowed, 1)] + max(beyond, 1e-3))
