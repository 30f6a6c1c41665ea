"""What is resampled: features of the cells, each set with the null model that rearranges it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from gridscan_core.engine.calibrate import NullModel, resample
from gridscan_core.engine.progress import Progress, stage
from gridscan_core.engine.seeds import Seed
from gridscan_core.inputs.cells import Cells
from gridscan_core.lattice.features import ScanFeatures, scan_features
from gridscan_core.lattice.noise import Noise, null_model
from gridscan_core.nulls.shuffle import Shuffle


@dataclass(frozen=True, eq=False)
class Track:
    features: ScanFeatures
    null: NullModel
    view: int = 0  # which of the noise's views this is


def tracks_of(cells: Cells, noise: Noise | None, kernel: tuple[str, float | None]) -> list[Track]:
    """One track for independent cells, and one for each view of correlated ones that still varies."""
    if noise is None:
        return [Track(scan_features(cells, *kernel), Shuffle(len(cells)))]
    bandwidth = kernel[1] if noise.views[0] is noise.cells else None  # other views have no units
    views = [view.without(view.valid & ~cells.valid) for view in noise.views]
    return [
        Track(scan_features(view, kernel[0], bandwidth), null_model(view, [noise.fields[k]]), k)
        for k, view in enumerate(views)
        if view.testable
    ]


def resample_tracks(
    tracks: list[Track],
    measure: Callable[[ScanFeatures, np.ndarray], np.ndarray],
    cost: Callable[[ScanFeatures], float],
    count: int,
    seed: Seed,
    progress: Progress,
) -> np.ndarray:
    """(count, tracks, ...): `measure` of each track's features in `count` orders."""
    rows = [
        resample(
            partial(measure, track.features),
            track.null,
            count,
            seed.child(k),
            cost=cost(track.features)
            + len(track.features.values) * (5 if isinstance(track.null, Shuffle) else 20),
            progress=stage(progress, k / len(tracks), (k + 1) / len(tracks)),
        )
        for k, track in enumerate(tracks)
    ]
    return np.stack(rows, axis=1)
