"""False alarms, power and the quality of the regions, for lattices.

    python -m benchmarks.lattice_rates [set-aside] [false-alarms] [power] [regions] [mechanisms] [--runs N]

The noise is made here, with NumPy and SciPy, and several kinds are outside the family that the scan fits.
"""

import argparse
from collections.abc import Callable
from functools import cache, partial
from unittest.mock import patch

import numpy as np
from scipy import fft
from scipy.ndimage import gaussian_filter, grey_dilation, uniform_filter, zoom
from scipy.signal import lfilter

import gridscan_core as gs
from benchmarks.markdown import header, line
from gridscan_core.candidates.shapes import SHAPES

N = 48
ALPHA = 0.05
Rng = np.random.Generator


def disk(center: tuple[int, int], radius: float, shape: tuple[int, ...] = (N, N)) -> np.ndarray:
    rows, cols = np.ogrid[: shape[0], : shape[1]]
    return (rows - center[0]) ** 2 + (cols - center[1]) ** 2 <= radius**2


def field(
    rng: Rng, length: float, other: float = 0, turn: float = 0, shape: tuple[int, int] = (N, N)
) -> np.ndarray:
    """Unit variance and exponential correlation, of range `length` one way and `other` across it."""
    root = _root_spectrum(length, other or length, turn, shape)
    torus = 4 * shape[0], 4 * shape[1]
    return fft.irfft2(root * fft.rfft2(rng.normal(size=torus)), torus)[: shape[0], : shape[1]]


@cache
def _root_spectrum(length: float, other: float, turn: float, shape: tuple[int, int]) -> np.ndarray:
    y, x = np.meshgrid(*(fft.fftfreq(4 * n, 1 / (4 * n)) for n in shape), indexing="ij")
    along, across = y * np.cos(turn) + x * np.sin(turn), x * np.cos(turn) - y * np.sin(turn)
    return np.sqrt(fft.rfft2(np.exp(-np.hypot(along / length, across / other))).real.clip(0))


def filtered(rng: Rng, blur: Callable[..., np.ndarray], width: float) -> np.ndarray:
    return blur(rng.normal(size=(N + 30, N + 30)), width)[15:-15, 15:-15]


def bands(rng: Rng, count: int, length: float) -> np.ndarray:
    common = field(rng, length)
    return np.dstack([common + field(rng, length) for _ in range(count)])


def classes(scores: np.ndarray) -> gs.Lattice:
    names = {code: str(code) for code in range(scores.shape[2])}
    return gs.Lattice(scores.argmax(axis=2).astype(float), classes={"value": names})


ROWS, COLS = np.indices((N, N))
BOWL = -((ROWS - N / 2) ** 2 + (COLS - N / 2) ** 2) / 200


def woven(rng: Rng) -> np.ndarray:
    return 2 * rng.normal(size=(5, 3))[ROWS % 5, COLS % 3]


NULLS: dict[str, Callable[[Rng], np.ndarray | gs.Lattice]] = {
    "independent, normal": lambda rng: rng.normal(size=(N, N)),
    "independent, Poisson 0.1": lambda rng: rng.poisson(0.1, (N, N)),
    "range 0.4": lambda rng: field(rng, 0.4),
    "range 0.8": lambda rng: field(rng, 0.8),
    "range 3 by 1, lognormal": lambda rng: np.exp(field(rng, 3, 1)),
    "range 4 by 1, diagonal": lambda rng: field(rng, 4, 1, np.pi / 4),
    "range 8": lambda rng: field(rng, 8),
    "range 40 (terrain)": lambda rng: field(rng, 40),
    "range 6 under noise of twice its spread": lambda rng: field(rng, 6) + 2 * rng.normal(size=(N, N)),
    "blurred, σ = 1": lambda rng: filtered(rng, gaussian_filter, 1),
    "blurred, σ = 3": lambda rng: filtered(rng, gaussian_filter, 3),
    "blurred, σ = 5": lambda rng: filtered(rng, gaussian_filter, 5),
    "averaged over 3 × 3": lambda rng: filtered(rng, uniform_filter, 3),
    "blurred plus range 10": lambda rng: filtered(rng, gaussian_filter, 1) + 0.15 * field(rng, 10),
    "range 2, 40% masked": lambda rng: np.where(field(rng, 4) > 0.25, np.nan, field(rng, 2)),
    "range 2, oblong cells": lambda rng: gs.Lattice(field(rng, 2 / 3, 2), aspect=3),
    "range 2, 3 bands": lambda rng: bands(rng, 3, 2),
    "range 2, 8 bands": lambda rng: bands(rng, 8, 2),
    "range 2, 4 classes": lambda rng: classes(bands(rng, 4, 2)),
    "range 2, yes or no": lambda rng: field(rng, 2) > 1,
    "range 2, counts": lambda rng: rng.poisson(np.exp(0.7 * field(rng, 2))),
    "range 2, rare counts": lambda rng: rng.poisson(0.2 * np.exp(field(rng, 2))),
    "range 2, counts near 5": lambda rng: rng.poisson(5 * np.exp(0.5 * field(rng, 2))),
    "range 3, one row of 400": lambda rng: field(rng, 3, shape=(1, 400)),
    "range 1, 8 × 8": lambda rng: field(rng, 1, shape=(8, 8)),
    "range 1.5, 14 × 14": lambda rng: field(rng, 1.5, shape=(14, 14)),
    "range 1, on a slope": lambda rng: field(rng, 1) + (ROWS + 2 * COLS) / 20,
    "range 1, rows and columns": lambda rng: field(rng, 1) + rng.normal(size=(N, 1)) + rng.normal(size=N),
    "range 1, woven": lambda rng: field(rng, 1) + woven(rng),
    "counts under a vignette": lambda rng: rng.poisson(20 * np.exp(BOWL / 2)),
    "range 6, coarsely rounded": lambda rng: np.round(1.5 * field(rng, 6)),
    "range 1, spread varying in patches": lambda rng: field(rng, 1) * np.exp(0.3 * field(rng, 4)),
}


def power_law(rng: Rng) -> np.ndarray:
    frequency = np.hypot(fft.fftfreq(2 * N)[:, None], fft.rfftfreq(2 * N)).clip(0.5 / N)
    return fft.irfft2(fft.rfft2(rng.normal(size=(2 * N, 2 * N))) / frequency ** rng.uniform(0.4, 1))[:N, :N]


def field_trial(rng: Rng) -> np.ndarray:
    """AR(1) × AR(1) with a nugget, the usual model of a field of plots."""
    values = rng.normal(size=(N + 30, N + 30))
    for axis, memory in enumerate(rng.uniform(0.2, 0.8, 2)):
        values = lfilter([np.sqrt(1 - memory**2)], [1, -memory], values, axis)
    return values[30:, 30:] + 0.6 * rng.normal(size=(N, N))


def speckle(rng: Rng) -> np.ndarray:
    """The amplitude in a radar or ultrasound picture."""
    return np.hypot(*(filtered(rng, gaussian_filter, 0.8) for _ in range(2)))


def grains(rng: Rng) -> np.ndarray:
    """Overlapping squares of 3 × 3 cells, under a sensor's noise."""
    return grey_dilation(1.0 * (rng.random((N, N)) < 0.06), 3) + 0.5 * rng.normal(size=(N, N))


# These kinds had no part in the design. One that comes to shape it must move to NULLS.
SET_ASIDE: dict[str, Callable[[Rng], np.ndarray]] = {
    "a power-law spectrum": power_law,
    "a field trial, AR(1) × AR(1)": field_trial,
    "speckle": speckle,
    "grains": grains,
    "a picture enlarged by half": lambda rng: zoom(rng.normal(size=(32, 32)), 1.5, order=1),
    "a gamma texture on a slope": lambda rng: filtered(rng, uniform_filter, 2) ** 2 + COLS / N,
}


def planted(
    rng: Rng, radius: int, change: Callable[[np.ndarray], np.ndarray], ground: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    values = rng.normal(size=(N, N)) if ground is None else ground
    mask = disk(tuple(rng.integers(radius, N - radius, 2)), radius)
    values[mask] = change(values[mask])
    return values, mask


def shaped(
    rng: Rng, name: str, radius: int, shift: float, ground: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    mask = gs.simulate_lattice((N, N), patch=name, radius=radius, rng=rng).mask
    return ground + shift * mask, mask


def ragged_strip(rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    mask = np.zeros((40, 8), bool)
    mask[(top := rng.integers(36)) : top + 4, rng.integers(8)] = True
    return field(rng, 2, shape=(40, 8)) + mask * rng.uniform(4, 9, mask.shape), mask


def ragged_blob(rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    """As on a wafer: a tenth of the cells fail, in small clumps, and most of those in the blob."""
    mask = np.hypot(ROWS - N / 2, COLS - N / 2) + 2 * field(rng, 3) < 6
    return field(rng, 1) + 2 * mask > 1.3, mask


def two_humps(rng: Rng) -> Callable[[np.ndarray], np.ndarray]:
    return lambda v: rng.choice([-0.97, 0.97], v.size) + 0.243 * v


ANOMALIES: dict[str, Callable[[Rng], tuple[np.ndarray, np.ndarray]]] = {
    "mean +0.4, radius 8": lambda rng: planted(rng, 8, lambda v: v + 0.4),
    "mean +1.1, radius 3": lambda rng: planted(rng, 3, lambda v: v + 1.1),
    "spread × 1.5, radius 8": lambda rng: planted(rng, 8, lambda v: v * 1.5),
    "two humps, radius 10": lambda rng: planted(rng, 10, two_humps(rng)),
    "Cauchy +0.8, radius 8": lambda rng: planted(rng, 8, lambda v: v + 0.8, rng.standard_cauchy((N, N))),
    "range 0.8, mean +1, radius 8": lambda rng: planted(rng, 8, lambda v: v + 1, field(rng, 0.8)),
    "range 3, mean +2, radius 8": lambda rng: planted(rng, 8, lambda v: v + 2, field(rng, 3)),
    "range 3, mean +4, radius 8": lambda rng: planted(rng, 8, lambda v: v + 4, field(rng, 3)),
    "range 3, mean +100, radius 8": lambda rng: planted(rng, 8, lambda v: v + 100, field(rng, 3)),
    "range 3, mean +100, radius 2": lambda rng: planted(rng, 2, lambda v: v + 100, field(rng, 3)),
    "range 40, mean +3, radius 5": lambda rng: planted(rng, 5, lambda v: v + 3, field(rng, 40)),
    "line, +1.2, 28 long": lambda rng: shaped(rng, "line", 14, 1.2, rng.normal(size=(N, N))),
    "range 2, line, +3, 28 long": lambda rng: shaped(rng, "line", 14, 3, field(rng, 2)),
    "range 2, ring, +2, radius 12": lambda rng: shaped(rng, "ring", 12, 2, field(rng, 2)),
    "range 2, ellipse, +3, 20 long": lambda rng: shaped(rng, "ellipse", 10, 3, field(rng, 2)),
    "range 2, speck, +4, 5 cells": lambda rng: planted(rng, 1, lambda v: v + 4, field(rng, 2)),
    "range 2, ragged speck, +2 to +8": lambda rng: planted(
        rng, 1, lambda v: v + rng.uniform(2, 8, v.size), field(rng, 2)
    ),
    "40 × 8, range 2, ragged strip, +4 to +9": ragged_strip,
    "range 1, yes or no, ragged blob": ragged_blob,
    "woven, mean +0.8, radius 6": lambda rng: planted(
        rng, 6, lambda v: v + 0.8, rng.normal(size=(N, N)) + woven(rng)
    ),
}


def gaussian_scan(values: np.ndarray) -> float:
    """The normal likelihood ratio for a shift in mean, at its largest over whole disks of radius 2 to 23."""
    spectrum, largest = fft.rfft2((values - values.mean()) / values.std()), 0.0
    for radius in range(2, N // 2):
        size, window = _window(radius)
        sums = fft.irfft2(spectrum * window, (N, N))[2 * radius :, 2 * radius :]
        largest = max(largest, np.abs(sums).max() / np.sqrt(size * (1 - size / N**2)))
    return largest


@cache
def _window(radius: int) -> tuple[int, np.ndarray]:
    mask = disk((radius, radius), radius)
    return mask.sum(), fft.rfft2(mask)


def paper_scan(values: np.ndarray) -> float:
    return gs.max_mmd_test(values, threshold=0, n_resamples=0).statistic


def peer_rates(lattices: list[np.ndarray], rng: Rng, peers=(gaussian_scan, paper_scan)) -> list[float]:
    """Each peer against the 95% point of shuffles, pooled over the runs, which share one distribution."""
    shuffled = [rng.permutation(values.ravel()).reshape(N, N) for values in lattices]
    return [
        float(np.mean([peer(values) for values in lattices] > np.quantile([*map(peer, shuffled)], 1 - ALPHA)))
        for peer in peers
    ]


def overlap(a: np.ndarray, b: np.ndarray) -> float:
    return float((a & b).sum() / (a | b).sum())


def row(name: str, *figures: float) -> None:
    line(name, *("" if np.isnan(x) else float(x) for x in figures))


def set_aside(options: argparse.Namespace) -> None:
    header("noise", "false alarms", "Gaussian scan", "a patch is found")
    for name, draw in SET_ASIDE.items():
        if any(text in name for text in options.only):
            rng = np.random.default_rng([options.seed, *name.encode()])
            scan = partial(gs.scan_lattice, n_resamples=options.resamples, max_regions=1, rng=rng)
            quiet, found = [draw(rng) for _ in range(options.runs)], []
            for ground in (draw(rng) for _ in range(options.runs)):
                values, mask = shaped(rng, str(rng.choice(list(SHAPES))), 8, 3 * ground.std(), ground)
                found.append(any(overlap(region.mask, mask) > 0.5 for region in scan(values).regions))
            alarms = np.mean([scan(values).pvalue <= ALPHA for values in quiet])
            row(name, alarms, *peer_rates(quiet, rng, [gaussian_scan]), np.mean(found))


def false_alarms(options: argparse.Namespace) -> None:
    header("noise", "scan", "at 0.01", "by shuffling", "cannot decide", "Gaussian scan", "paper")
    for name, draw in NULLS.items():
        if any(text in name for text in options.only):
            rng = np.random.default_rng([options.seed, *name.encode()])
            lattices = [draw(rng) for _ in range(options.runs)]
            scans = (
                gs.scan_lattice(v, n_resamples=options.resamples, max_regions=1, rng=rng) for v in lattices
            )
            rates = np.mean(
                [
                    (s.pvalue <= ALPHA, s.pvalue <= 0.01, s.pvalue_independent <= ALPHA, not s.decisive)
                    for s in scans
                ],
                axis=0,
            )
            compared = options.peers and name in ("independent, normal", "range 0.8", "blurred, σ = 1")
            row(name, *rates, *(peer_rates(lattices, rng) if compared else [np.nan] * 2))


def power(options: argparse.Namespace) -> None:
    header("patch", "scan", "overlap", "Gaussian scan", "paper")
    for name, draw in ANOMALIES.items():
        if any(text in name for text in options.only):
            rng = np.random.default_rng([options.seed, *name.encode()])
            lattices, masks = zip(*(draw(rng) for _ in range(options.runs)), strict=True)
            scans = (
                gs.scan_lattice(v, n_resamples=options.resamples, max_regions=1, rng=rng) for v in lattices
            )
            found, overlaps = np.transpose(
                [
                    (s.pvalue <= ALPHA and s.decisive, overlap(s.best.mask, m))
                    for s, m in zip(scans, masks, strict=True)
                ]
            )
            compared = (
                options.peers and "range" not in name and "woven" not in name
            )  # elsewhere the peers fire on the noise alone
            peers = peer_rates(list(lattices), rng) if compared else [np.nan] * 2
            row(name, found.mean(), float(np.median(overlaps)), *peers)


def _square(rng: Rng) -> list[np.ndarray]:
    return [np.roll(np.pad(np.ones((20, 20), bool), 14), rng.integers(-8, 9, 2), (0, 1))]


def _disks(rng: Rng, count: int, radius: int) -> list[np.ndarray]:
    """Disks with at least three cells between them."""
    while True:
        centers = rng.integers(radius, N - radius, (count, 2))
        gaps = np.linalg.norm(centers[:, None] - centers, axis=2) + N * np.eye(count)
        if gaps.min() >= 2 * radius + 4:
            return [disk(tuple(center), radius) for center in centers]


SCENES: dict[str, Callable[[Rng], tuple[np.ndarray, list[np.ndarray], float]]] = {
    "one disk, +0.7": lambda rng: (rng.normal(size=(N, N)), _disks(rng, 1, 8), 0.7),
    "one disk, +5": lambda rng: (rng.normal(size=(N, N)), _disks(rng, 1, 12), 5),
    "one square, +3": lambda rng: (rng.normal(size=(N, N)), _square(rng), 3),
    "four disks, +2": lambda rng: (rng.normal(size=(N, N)), _disks(rng, 4, 5), 2),
    "one disk, +1.5, range 1": lambda rng: (field(rng, 1), _disks(rng, 1, 8), 1.5),
    "three disks, +3, range 1": lambda rng: (field(rng, 1), _disks(rng, 3, 6), 3),
    "one disk, +3, range 3": lambda rng: (field(rng, 3), _disks(rng, 1, 8), 3),
}


def regions(options: argparse.Namespace) -> None:
    header("planted", "each found", "any extra", "truly inside, of cells 10–50% sure", "50–90%", "over 90%")
    for name, draw in SCENES.items():
        if any(text in name for text in options.only):
            rng, tallies, cells = np.random.default_rng([options.seed, *name.encode()]), [], []
            for _ in range(options.runs):
                ground, masks, shift = draw(rng)
                truth = np.any(masks, axis=0)
                found = gs.scan_lattice(
                    ground + shift * truth, n_resamples=options.resamples, rng=rng
                ).regions
                hits = sum(any(overlap(region.mask, mask) > 0.5 for region in found) for mask in masks)
                tallies.append((hits / len(masks), len(found) > max(hits, 1)))
                cells += [np.column_stack([found[0].certainty.ravel(), truth.ravel()])] if found else []
            sure, inside = np.concatenate(cells).T
            bins = [inside[(low < sure) & (sure <= high)] for low, high in ((0.1, 0.5), (0.5, 0.9), (0.9, 1))]
            row(
                name,
                *np.mean(tallies, axis=0),
                *(part.mean() if len(part) > 100 else np.nan for part in bins),
            )


NULL, SCAN = "gridscan_core.nulls.grids", "gridscan_core.analyses.grids"
# What is taken out, the name that is replaced to do so, its stand-in, and a case that needs it.
MECHANISMS = [
    ("patterns", f"{NULL}.regression.patterns", lambda *_: [], "woven, mean +0.8, radius 6"),
    ("shapes but the disk", f"{SCAN}.scan.SHAPES", {"disk": SHAPES["disk"]}, "line, +1.2, 28 long"),
    ("the MMD", f"{SCAN}.evidence._kernel_features", lambda *_: None, "two humps, radius 10"),
    ("suspects", f"{SCAN}.fitted.MOST_SUSPECTS", 0, "range 0.8, mean +1, radius 8"),
    ("Wald's statistic", f"{SCAN}.suspects.WALD", np.inf, "range 1, yes or no, ragged blob"),
    ("the price of a hill", f"{SCAN}.suspects.HILL", 0, "blurred plus range 10"),
    ("the curve", f"{NULL}.margin.STRAIGHT", np.inf, "range 3 by 1, lognormal"),
    ("latent values", f"{NULL}.model.FEW", np.inf, "range 2, yes or no"),
    ("grain", f"{NULL}.margin.GRAIN", 0, "blurred, σ = 3"),
    ("the leak", f"{NULL}.regression.GridRegression.leak", 1.0, "blurred, σ = 5"),
    ("local spread", f"{NULL}.model.local_spread", lambda *_: None, "range 1, spread varying in patches"),
    (
        "inflation factors",
        f"{SCAN}.evidence._steadied",
        lambda ratios, *_: np.ones_like(ratios),
        "averaged over 3 × 3",
    ),
]


def mechanisms(options: argparse.Namespace) -> None:
    """The share of errors with and without each, on the same lattices."""

    def is_error(values: np.ndarray, mask: np.ndarray | None = None) -> bool:
        found = gs.scan_lattice(values, n_resamples=options.resamples, max_regions=1).regions
        return bool(found) if mask is None else not any(overlap(r.mask, mask) > 0.5 for r in found)

    header("mechanism", "case", "error", "with it", "without")
    for name, target, stand_in, case in MECHANISMS:
        if any(text in name for text in options.only):
            rng = np.random.default_rng([options.seed, *case.encode()])
            worlds = [
                (NULLS[case](rng),) if case in NULLS else ANOMALIES[case](rng) for _ in range(options.runs)
            ]
            with patch(target, stand_in):
                without = np.mean([is_error(*world) for world in worlds])
            error = "false alarm" if case in NULLS else "the patch is missed"
            line(name, case, error, np.mean([is_error(*world) for world in worlds]), without)


if __name__ == "__main__":
    TABLES = {
        "set-aside": set_aside,
        "false-alarms": false_alarms,
        "power": power,
        "regions": regions,
        "mechanisms": mechanisms,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(TABLES), help=f"of {', '.join(TABLES)}")
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--resamples", type=int, default=199)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", default=[""], help="rows whose name holds one of these texts")
    parser.add_argument("--no-peers", dest="peers", action="store_false")
    arguments = parser.parse_args()
    for table in arguments.tables:
        TABLES[table](arguments)
