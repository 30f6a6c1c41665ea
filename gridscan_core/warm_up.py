"""Compiling the fast routines before anyone waits for them: `python -m gridscan_core.warm_up [NAME ...]`."""

import sys

from gridscan_core.analyses.grids.scan import scan_lattice
from gridscan_core.analyses.maps.scan import scan_map
from gridscan_core.analyses.series import detect_changes
from gridscan_core.examples import load_example

# The first example of each page, which is what a newcomer opens.
FIRST_RUNS = {"snow": scan_lattice, "nile": detect_changes, "sids": scan_map}


def warm_up(*names: str) -> None:
    """Analyse these examples, or all the first ones. Where the code is compiled already, that loads it."""
    for name in names or FIRST_RUNS:
        FIRST_RUNS[name](load_example(name), n_resamples=99)  # type: ignore[operator]


if __name__ == "__main__":
    warm_up(*sys.argv[1:])
