"""Power studies: how often tests detect a change of known size, and how often one that is not there."""

from gridscan_core.power.gaussian_scan import gaussian_scan_test
from gridscan_core.power.own_noise import lattice_noise, stream_noise
from gridscan_core.power.study import growing_power_study, power_study
from gridscan_core.power.table import smallest_detectable

__all__ = [
    "gaussian_scan_test",
    "growing_power_study",
    "lattice_noise",
    "power_study",
    "smallest_detectable",
    "stream_noise",
]
