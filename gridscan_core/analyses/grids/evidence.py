"""The null model's scores under every window, in the data and in resamples.

There are two channels. The level channel sums the scores themselves, sent back through each band's filter.
The kernel channel sums their kernel features, which is the MMD, and sees spread and shape.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gridscan_core.candidates.tables import lay_out
from gridscan_core.engine.calibrate import resample
from gridscan_core.engine.progress import Progress
from gridscan_core.engine.seeds import Seed
from gridscan_core.nulls.grids.model import BandModel
from gridscan_core.nulls.grids.whitening import Neighbours, WhiteningFilter
from gridscan_core.nulls.shuffle import Shuffle
from gridscan_core.scores.features import FeatureMap, decorrelation
from gridscan_core.scores.kernels import Kernel
from gridscan_core.scores.windows import Scope, WindowNet

# Under a filter a window counts by its edge, which a block places only roughly. So its edge is made soft.
BLUR = 0.25
GUMBEL = 0.7  # the standard deviations by which a peak must be higher to be e times as rare
KERNEL_SHARE = 0.5  # of the false alarms, beside the shapes' shares of the level channel
KERNEL_LEAST = 16  # cells in a window, since spread and shape show only in many
KERNEL_COARSENESS, LARGE = 1.8, 10_000  # the kernel's many features get a coarser net past this many cells
TABLE_STEP = 1 / 128  # the features of one band are looked up at scores this far apart
PILOT_CELLS = 20_000  # shuffled in all, to learn each template's usual statistic
FEW_PLACES = 60  # a template that fits this often into the lattice is half trusted to judge itself
# A large picture shows even slight, broad swings that no model of near neighbours holds. They are ordinary:
LEVEL_DRIFT = 0.05  # standard deviations of level, where cells are correlated,
SPREAD_DRIFT = (
    0.005  # and for each cell, what a tenth more spread adds to the MMD's variance, where it is patchy
)
MOST_FITTED = 20_000  # cells that the kernel is fitted to


def penalties(windows: WindowNet, share: float | None = None) -> np.ndarray:
    """For each template, the log of how much less of the false alarms it may use than a disk does."""
    shapes = [template.window.shape for template in windows.templates]
    counts = Counter(shape for shape, fits in zip(shapes, windows.fits, strict=True) if fits)
    return np.array([np.log(max(counts[shape], 1) / 40 / (share or shape.share)) for shape in shapes])


@dataclass(frozen=True, eq=False)
class Evidence:
    """Features of the cells' scores: first the level's, one for each band, and then the kernel's."""

    models: list[BandModel]
    filters: list[WhiteningFilter]
    mixing: np.ndarray  # decorrelates the bands' scores
    kernel: Callable[[np.ndarray], np.ndarray] | None
    pool: np.ndarray  # (cells, features): what resamples shuffle. Fitted cells stand in for the others

    @classmethod
    def of(
        cls,
        models: list[BandModel],
        around: Neighbours,
        amounts: np.ndarray,
        kernel: tuple[str, float | None],
        rng: np.random.Generator,
    ) -> Evidence:
        """`amounts` says which bands have a spread and a shape. A bandwidth is in standard deviations."""
        filters, fitted = [model.filter(around) for model in models], models[0].fit.neighbours.valid
        donors = np.flatnonzero(around.valid)
        absent = ~fitted.ravel()[donors]
        donors[absent] = rng.choice(donors[~absent], absent.sum(), replace=2 * absent.sum() > len(donors))
        scores = np.column_stack(
            [
                model.scores(model.fit.filter).ravel()[donors]
                if model.ranked is None
                else model.ranked[around.valid]
                for model in models
            ]
        )
        mixing = decorrelation(scores - scores.mean(axis=0))
        evidence = cls(models, filters, mixing, _kernel_features(scores @ mixing, amounts, kernel), scores)
        return replace(evidence, pool=evidence._features(scores))

    @property
    def valid(self) -> np.ndarray:
        return self.filters[0].neighbours.valid

    @property
    def pooled(self) -> np.ndarray:
        """The cells whose scores the resamples shuffle."""
        is_ranked = any(model.ranked is not None for model in self.models)
        return self.valid if is_ranked else self.models[0].fit.neighbours.valid

    @property
    def correlated(self) -> bool:
        return any(model.fit.correlated for model in self.models)

    @property
    def effective_cells(self) -> float:
        """How many independent cells would give the first band's mean as precisely."""
        fit, cells = self.models[0].fit, int(self.valid.sum())
        worth = np.var(fit.residuals[fit.neighbours.valid]) * np.sum(self.filters[0].whiten(self.valid) ** 2)
        return float(np.clip(worth, 1, cells)) if self.correlated else cells

    def inflation(self, mask: np.ndarray) -> float:
        """How many of the mask's cells are worth one independent cell, in the first band."""
        fit, contrast = self.models[0].fit, (mask - mask[self.valid].mean()) * self.valid
        precision = np.var(fit.residuals[fit.neighbours.valid]) * np.sum(
            self.filters[0].whiten(contrast) ** 2
        )
        return float(np.clip(np.sum(contrast**2) / precision, 1, mask.sum()))

    def among(self, around: Neighbours) -> Evidence:
        """The same model on fewer cells. It can be observed, but not resampled."""
        return replace(self, filters=[model.filter(around) for model in self.models])

    def _features(self, scores: np.ndarray) -> np.ndarray:
        level = scores @ self.mixing
        features = np.hstack([level, self.kernel(level)]) if self.kernel else level
        return features - features.mean(axis=0, dtype=float).astype(np.float32)

    @cached_property
    def observed(self) -> np.ndarray:
        """(features, rows, cols), of the data."""
        scores = [
            model.scores(each)[self.valid] for model, each in zip(self.models, self.filters, strict=True)
        ]
        grids = np.zeros((self.pool.shape[1], *self.valid.shape), np.float32)
        grids[:, self.valid] = self._features(np.column_stack(scores)).T
        return grids

    def channels(self, grids: np.ndarray, level: np.ndarray | None = None) -> list[np.ndarray]:
        """The grids that windows sum: the level's, written to `level` if given, and the kernel's if any."""
        bands = len(self.models)
        summed = grids[:bands]
        if self.correlated:
            summed = np.empty_like(summed) if level is None else level
            for each, grid, out in zip(self.filters, grids, summed, strict=False):
                each.transposed(grid, out)
        return [summed, grids[bands:]] if self.kernel else [summed]

    def windows(self, scope: Scope) -> list[WindowNet]:
        coarseness = KERNEL_COARSENESS if self.valid.size > LARGE else 1.0
        coarse = replace(
            scope, shapes=scope.shapes[:1], least=max(scope.least, KERNEL_LEAST), coarseness=coarseness
        )
        level = WindowNet.of(self.valid, scope, BLUR * self.correlated)
        return [level, WindowNet.of(self.valid, coarse)] if self.kernel else [level]

    def overdispersion(self, windows: list[WindowNet], rng: np.random.Generator) -> list[np.ndarray]:
        """For each channel and template, how much more the fitted cells' statistics vary than shuffles' do.

        No autoregression is quite right, and what it misses shows at some sizes and slants of window. This is
        the inflation factor of Devlin and Roeder, "Genomic control for association studies".
        """
        patchy = any(model.spread is not None for model in self.models)
        doubts = [self.correlated, self.correlated or patchy][: len(windows)]
        factors = [np.ones(len(each.templates)) for each in windows]
        if not any(doubts):
            return factors
        cells, grids = len(self.pool), np.zeros((self.pool.shape[1], *self.valid.shape), np.float32)
        means = []
        for turn in range(1 + int(np.clip(PILOT_CELLS // cells, 3, 12))):
            grids[:, self.valid] = (self.pool[rng.permutation(cells)] if turn else self.pool).T
            means.append(
                [each.peaks(part).means for each, part in zip(windows, self.channels(grids), strict=True)]
            )
        for k in np.flatnonzero(doubts):
            seen, *shuffled = (each[k] for each in means)
            ratios = _steadied(seen / (np.mean(shuffled, axis=0) + 1e-20), windows[k], cells)
            factors[k] = np.maximum(ratios, max(model.fit.leak for model in self.models))
        drifts = [
            LEVEL_DRIFT**2 * self.effective_cells / cells * self.correlated,
            SPREAD_DRIFT * (1 if patchy else self.correlated / 4),
        ]
        return [
            factor + drift * each.areas for factor, drift, each in zip(factors, drifts, windows, strict=False)
        ]

    def resample(
        self,
        measure: Callable[[list[np.ndarray], dict], np.ndarray],
        cost: float,
        count: int,
        seed: Seed,
        progress: Progress,
    ) -> np.ndarray:
        """`measure` of the channels of `count` shuffles. It is handed a dict in which to keep its arrays."""
        places, features = np.flatnonzero(self.valid).astype(np.int32), self.pool.shape[1]
        pool = np.ascontiguousarray(self.pool.T)

        def each(orders: np.ndarray) -> np.ndarray:
            try:
                grids, level, kept = spare.pop()
            except IndexError:
                grids, kept = np.zeros((features, *self.valid.shape), np.float32), {}
                level = np.empty_like(grids[: len(self.models)])
            rows = []
            for order in orders:
                lay_out(pool, order, places, grids.reshape(features, -1))
                rows.append(measure(self.channels(grids, level), kept))
            spare.append((grids, level, kept))
            return np.array(rows)

        spare: list[tuple] = []  # arrays to fill again: new memory is slow
        cost += (5 + 2 * features) * len(places)
        return resample(each, Shuffle(len(places)), count, seed, cost=cost, progress=progress)


def _steadied(ratios: np.ndarray, windows: WindowNet, cells: int) -> np.ndarray:
    """A large template has few places to be judged by, so it borrows from those of about its area."""
    areas = windows.areas
    alike = (np.abs(np.log(areas[:, None] / areas)) < np.log(2)) & windows.fits
    trust = 1 / (1 + FEW_PLACES * areas / cells)
    return np.maximum(trust * ratios + (1 - trust) * (alike @ ratios) / np.maximum(alike.sum(axis=1), 1), 1)


def _kernel_features(
    level: np.ndarray, amounts: np.ndarray, kernel: tuple[str, float | None]
) -> Callable[[np.ndarray], np.ndarray] | None:
    sample = level[:: len(level) // MOST_FITTED + 1, amounts].astype(float)
    fitted = Kernel.fit(sample, *kernel) if amounts.any() else None
    if fitted is None or not np.ptp(sample, axis=0).any():
        return None
    features = FeatureMap.equalised(sample, fitted)
    if amounts.sum() > 1:
        return lambda points: features(points[:, amounts], np.float32)
    table = features(np.arange(-8, 8, TABLE_STEP)[:, None], np.float32)
    return lambda points: table.take(
        ((points[:, amounts.argmax()] + 8) / TABLE_STEP + 0.5).astype(int), 0, mode="clip"
    )
