"""The same work by gridscan and by the fastest other way that Python offers, in one run."""

from functools import partial

import numpy as np
import ruptures
import rustworkx
from scipy import fft

import gridscan_core as gs
from benchmarks.markdown import header, line
from benchmarks.speed.functions import distances, lattice, on, stream
from benchmarks.speed.measure import shown, typical

FEATURES = 8  # of the kernel, for each cell
TIMED_RESAMPLES = 10  # of the 1,000 searches that a scan makes


def rustworkx_ensemble(matrix):
    graph, heaviest = rustworkx.PyGraph(), matrix.max() + 1
    pairs = zip(*np.triu_indices(len(matrix), 1), strict=True)
    graph.extend_from_weighted_edge_list([(a, b, int(1e9 * (heaviest - matrix[a, b]))) for a, b in pairs])
    for _ in range(len(matrix) // 2):
        graph.remove_edges_from([*rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)])


def convolutions(shape, rng):
    """Disk sums by FFT for radii that grow by a fifth. The disks' spectra are made once, and not timed."""
    radii = np.unique(np.rint(2 * 1.2 ** np.arange(40)))
    squares = sum((axis - side // 2) ** 2 for axis, side in zip(np.indices(shape), shape, strict=True))
    disks = [fft.rfft2(np.float32(squares <= radius**2)) for radius in radii[2 * radii < min(shape)]]

    def search(resamples):
        for spectrum in map(fft.rfft2, resamples):
            for disk in disks:
                np.square(fft.irfft2(spectrum * disk, shape)).sum(axis=0).max()

    return partial(search, rng.standard_normal((TIMED_RESAMPLES, FEATURES, *shape), np.float32))


def kernel_cpd(rows):
    return ruptures.KernelCPD("rbf").fit(rows).predict(pen=3)


def ratios(seed, only):
    matrix, scan = distances(stream), on(lattice, gs.scan_lattice)
    smooth = on(partial(lattice, correlation_range=1), gs.scan_lattice)
    by_fft = "FFT convolution", convolutions, 1000 / TIMED_RESAMPLES
    contests = {
        "exact ensemble, 200 rows": (
            (200, 5),
            on(matrix, gs.matching_ensemble),
            ("rustworkx", on(matrix, rustworkx_ensemble), 1),
        ),
        "scan, 128 × 128": ((128, 128), scan, by_fft),
        "scan, 256 × 256": ((256, 256), scan, by_fft),
        "scan, 256 × 256, correlated": ((256, 256), smooth, by_fft),
        "`detect_changes`, 20,000 × 10": (
            (20_000, 10),
            on(stream, gs.detect_changes),
            ("ruptures' KernelCPD", on(stream, kernel_cpd), 1),
        ),
    }
    header("work", "seconds", "peer", "its seconds", "ratio")
    for name, (size, ours, (peer, theirs, factor)) in contests.items():
        if only in name:
            typical(ours, size, seed + 1, 1)  # loads the compiled code
            fast, slow = typical(ours, size, seed, 5), factor * typical(theirs, size, seed)
            line(name, shown(fast), peer, shown(slow), f"{slow / fast:.0f}×")
