"""Find anomalies in grids and changes in series, without assuming a distribution.

Start with `scan_lattice` for a grid and `detect_changes` for a series.
"""

from gridscan_core.data import Axis, Lattice, Stream
from gridscan_core.errors import InputError
from gridscan_core.examples import EXAMPLES, load_example
from gridscan_core.lattice.bounds import error_bounds, simulate_risk
from gridscan_core.lattice.exhaustive import mmd_map
from gridscan_core.lattice.paper import max_mmd_test
from gridscan_core.lattice.scan import scan_lattice
from gridscan_core.lattice.simulate import population_mmd2, simulate_lattice
from gridscan_core.readers import read_lattice, read_stream
from gridscan_core.stream.bridge import bridge_critical_value, bridge_pvalue, espm_null_table, espm_paths
from gridscan_core.stream.changes import detect_changes
from gridscan_core.stream.espm import espm_test, relaxed_espm_test
from gridscan_core.stream.jjs import jjs_test
from gridscan_core.stream.prepared import prepare_stream
from gridscan_core.stream.scm import scm_test
from gridscan_core.stream.selection import select_variables
from gridscan_core.stream.simulate import simulate_stream
from gridscan_core.stream.spearman import spearman_trends
from gridscan_core.stream.spm import spm_test
from gridscan_core.stream.two_samples import crossmatch_test, mst_test
from gridscan_core.subgraphs.ensemble import matching_ensemble
from gridscan_core.subgraphs.structure import ensemble_structure

__all__ = [
    "EXAMPLES",
    "Axis",
    "InputError",
    "Lattice",
    "Stream",
    "bridge_critical_value",
    "bridge_pvalue",
    "crossmatch_test",
    "detect_changes",
    "ensemble_structure",
    "error_bounds",
    "espm_null_table",
    "espm_paths",
    "espm_test",
    "jjs_test",
    "load_example",
    "matching_ensemble",
    "max_mmd_test",
    "mmd_map",
    "mst_test",
    "population_mmd2",
    "prepare_stream",
    "read_lattice",
    "read_stream",
    "relaxed_espm_test",
    "scan_lattice",
    "scm_test",
    "select_variables",
    "simulate_lattice",
    "simulate_risk",
    "simulate_stream",
    "spearman_trends",
    "spm_test",
]
