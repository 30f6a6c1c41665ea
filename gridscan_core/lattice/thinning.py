"""Large, smooth pictures repeat themselves from one cell to the next, and can be searched at every few cells.

Only the search and its resamples are thinned. Regions are fitted and described on all the cells.
"""

import numpy as np

from gridscan_core.engine.progress import Progress
from gridscan_core.inputs.cells import Cells
from gridscan_core.lattice.noise import Noise, fit_noise
from gridscan_core.lattice.noise.correlogram import correlogram
from gridscan_core.lattice.noise.views import views
from gridscan_core.lattice.search import Sizes
from gridscan_core.lattice.windows import Shape

LONGEST_STEP = 4
FEWEST_KEPT = 20_000
LEAST_CORRELATION = 0.75  # between the neighbours that are kept


def fit_thinned(
    cells: Cells, shape: Shape, sizes: Sizes, progress: Progress = None
) -> tuple[int, Noise | None]:
    """The step between the rows and columns to search, and the noise of the cells that it keeps."""
    step = _step(cells, sizes)
    if step > 1 and (kept := cells.thinned(step)).testable:
        noise = fit_noise(kept, shape, progress)
        # Flat shapes on a noisy or flat ground look smooth too, until they are set aside.
        if noise and all(
            field.correlation(*np.eye(2)).min() > LEAST_CORRELATION**2 for field in noise.fields
        ):
            return step, noise
    return 1, fit_noise(cells, shape, progress)


def _step(cells: Cells, sizes: Sizes) -> int:
    room = min(np.sqrt(len(cells) / FEWEST_KEPT), np.sqrt(sizes.most / 200), min(cells.valid.shape) / 32)
    steps = np.arange(1, int(min(room, LONGEST_STEP)) + 1)
    if len(steps) < 2:
        return 1
    lags = (steps[:, None, None] * np.eye(2, dtype=int)).reshape(-1, 2)
    found = [correlogram(cells.valid, view.scores[:, 0], lags)[0].reshape(-1, 2) for view in views(cells)]
    variogram = 1 - np.stack(found, axis=1).reshape(len(steps), -1)
    # Where the next cell differs as much as one further off, each brings noise of its own to average over.
    smooth = (variogram <= 1 - LEAST_CORRELATION) & (variogram >= np.sqrt(steps)[:, None] * variogram[0])
    return int(steps[smooth.all(axis=1)].max(initial=1))
