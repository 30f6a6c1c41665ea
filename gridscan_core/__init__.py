"""Find anomalies in grids and changes in series, without assuming a distribution.

Start with `scan_lattice` for a grid, `scan_map` for cases at places, `detect_changes` for a series and
`compare_groups` for groups of rows.
"""

from gridscan_core.analyses.grids.probe import ProbeResult, probe_disk
from gridscan_core.analyses.grids.region import Region
from gridscan_core.analyses.grids.result import ScanResult, Stripe
from gridscan_core.analyses.grids.scan import scan_lattice
from gridscan_core.analyses.groups import Contrast, GroupPair, GroupsResult, compare_groups
from gridscan_core.analyses.maps.result import Cluster, MapResult
from gridscan_core.analyses.maps.scan import scan_map
from gridscan_core.analyses.series import Change, ChangesResult, Spike, Story, detect_changes, screen_series
from gridscan_core.analyses.series.patterns import Removal, remove_pattern
from gridscan_core.data import Axis, Lattice, Stream
from gridscan_core.differences import Difference
from gridscan_core.errors import AmbiguityError, InputError
from gridscan_core.examples import EXAMPLES, load_example
from gridscan_core.inputs.subsets import column_groups, every_nth, select_series, split_groups
from gridscan_core.io import read_lattice, read_map, read_stream
from gridscan_core.monitor import Alarm, Replay, StreamMonitor, replay_stream
from gridscan_core.nulls.maps.mixed import Variation
from gridscan_core.piecewise.allowance import Allowance
from gridscan_core.places import Places
from gridscan_core.power import (
    gaussian_scan_test,
    growing_power_study,
    lattice_noise,
    power_study,
    smallest_detectable,
    stream_noise,
)
from gridscan_core.power.gaussian_scan import GaussianScanResult
from gridscan_core.power.own_noise import LatticeNoise, StreamNoise
from gridscan_core.published.bridge import bridge_critical_value, bridge_pvalue, espm_null_table, espm_paths
from gridscan_core.published.disks.bounds import ErrorBounds, error_bounds
from gridscan_core.published.disks.exhaustive import mmd_map
from gridscan_core.published.disks.paper import MaxMmdResult, max_mmd_test
from gridscan_core.published.disks.risk import simulate_risk
from gridscan_core.published.espm import EspmResult, espm_test, relaxed_espm_test
from gridscan_core.published.jjs import JjsResult, jjs_test
from gridscan_core.published.prepared import PreparedStream, prepare_stream
from gridscan_core.published.results import GraphResult
from gridscan_core.published.scm import ScmResult, scm_test
from gridscan_core.published.selection import SelectionResult, select_variables
from gridscan_core.published.spearman import spearman_trends
from gridscan_core.published.spm import spm_test
from gridscan_core.published.two_samples import TwoSampleResult, crossmatch_test, mst_test
from gridscan_core.report.exports import notebook as _notebook  # noqa: F401 (gives results their pictures)
from gridscan_core.report.exports.report import findings, save_report
from gridscan_core.report.verdicts import Verdict, verdict
from gridscan_core.scores.witness import witness
from gridscan_core.simulate.lattices import SimulatedLattice, population_mmd2, simulate_lattice
from gridscan_core.simulate.maps import SimulatedMap, plant_cluster, simulate_map
from gridscan_core.simulate.streams import SimulatedStream, simulate_stream
from gridscan_core.simulate.whatif import inject_change, plant_disk
from gridscan_core.subgraphs.ensemble import matching_ensemble
from gridscan_core.subgraphs.structure import EnsembleStructure, ensemble_structure
from gridscan_core.subgraphs.subgraph import Subgraph
from gridscan_core.version import __version__

__all__ = [
    "EXAMPLES",
    "Alarm",
    "Allowance",
    "AmbiguityError",
    "Axis",
    "Change",
    "ChangesResult",
    "Cluster",
    "Contrast",
    "Difference",
    "EnsembleStructure",
    "ErrorBounds",
    "EspmResult",
    "GaussianScanResult",
    "GraphResult",
    "GroupPair",
    "GroupsResult",
    "InputError",
    "JjsResult",
    "Lattice",
    "LatticeNoise",
    "MapResult",
    "MaxMmdResult",
    "Places",
    "PreparedStream",
    "ProbeResult",
    "Region",
    "Removal",
    "Replay",
    "ScanResult",
    "ScmResult",
    "SelectionResult",
    "SimulatedLattice",
    "SimulatedMap",
    "SimulatedStream",
    "Spike",
    "Story",
    "Stream",
    "StreamMonitor",
    "StreamNoise",
    "Stripe",
    "Subgraph",
    "TwoSampleResult",
    "Variation",
    "Verdict",
    "__version__",
    "bridge_critical_value",
    "bridge_pvalue",
    "column_groups",
    "compare_groups",
    "crossmatch_test",
    "detect_changes",
    "ensemble_structure",
    "error_bounds",
    "espm_null_table",
    "espm_paths",
    "espm_test",
    "every_nth",
    "findings",
    "gaussian_scan_test",
    "growing_power_study",
    "inject_change",
    "jjs_test",
    "lattice_noise",
    "load_example",
    "matching_ensemble",
    "max_mmd_test",
    "mmd_map",
    "mst_test",
    "plant_cluster",
    "plant_disk",
    "population_mmd2",
    "power_study",
    "prepare_stream",
    "probe_disk",
    "read_lattice",
    "read_map",
    "read_stream",
    "relaxed_espm_test",
    "remove_pattern",
    "replay_stream",
    "save_report",
    "scan_lattice",
    "scan_map",
    "scm_test",
    "screen_series",
    "select_series",
    "select_variables",
    "simulate_lattice",
    "simulate_map",
    "simulate_risk",
    "simulate_stream",
    "smallest_detectable",
    "spearman_trends",
    "split_groups",
    "spm_test",
    "stream_noise",
    "verdict",
    "witness",
]
