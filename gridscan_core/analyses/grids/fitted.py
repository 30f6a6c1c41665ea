"""The null model of a lattice, fitted to the cells that its suspects leave."""

from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from gridscan_core.analyses.grids.evidence import KERNEL_LEAST, Evidence
from gridscan_core.analyses.grids.suspects import FittedGrid, Suspect, leaves_enough, suspects
from gridscan_core.engine.progress import Progress, report
from gridscan_core.engine.seeds import Seed
from gridscan_core.inputs.cells import Cells
from gridscan_core.nulls.grids.bands import Band, bands_of
from gridscan_core.nulls.grids.latent import scattered
from gridscan_core.nulls.grids.margin import Curve
from gridscan_core.nulls.grids.model import BandModel
from gridscan_core.nulls.grids.regression import GridRegression
from gridscan_core.nulls.grids.whitening import Neighbours
from gridscan_core.scaling import centre_and_scale, normal_scores
from gridscan_core.scores.windows import Scope

MOST_SUSPECTS = 10  # a few more than the regions that are reported by default


@dataclass(frozen=True)
class Settings:
    scope: Scope
    kernel: tuple[str, float | None]  # its name, and its bandwidth in the data's units
    auto: bool


def fit_null(
    cells: Cells,
    before: np.ndarray | None,
    settings: Settings,
    seed: Seed,
    known: tuple[Suspect, ...] = (),
    progress: Progress = None,
) -> tuple[Evidence, tuple[Suspect, ...]]:
    """The evidence under the null model, and the suspects that it was fitted without, `known` ones first."""
    bands = bands_of(cells, before, settings.auto)
    found: list[Suspect] = []
    around = everywhere = Neighbours(cells.valid)
    for each in known:
        if leaves_enough(rest := around.valid & ~each.footprint, len(cells)):
            around = Neighbours(rest)
            found.append(each)

    @cache
    def regression(band: Band, neighbours: Neighbours) -> tuple[Curve, GridRegression]:
        report(progress, 1 - 0.8 ** regression.cache_info().currsize)
        return band.regression(neighbours)

    def level(band: Band, neighbours: Neighbours) -> FittedGrid:
        return _levels(band, *regression(band, neighbours), seed.child("ties").generator())

    def models() -> list[BandModel]:
        rng = seed.child("latent").generator()
        return [BandModel.of(band, *regression(band, around), everywhere, rng) for band in bands]

    for band in bands * settings.auto:
        more, around = suspects(
            partial(level, band), around, settings.scope, MOST_SUSPECTS - len(found), len(cells)
        )
        found += more
    fitted, amounts = models(), np.array([len(band.margin.levels) > 2 for band in bands])
    compact = replace(
        settings.scope, shapes=settings.scope.shapes[:1], least=max(settings.scope.least, KERNEL_LEAST)
    )
    for model in [
        model for model, varied in zip(fitted, amounts, strict=True) if varied and model.spread is not None
    ]:
        more, around = suspects(
            partial(_sizes, model), around, compact, MOST_SUSPECTS - len(found), len(cells)
        )
        found += more
    if around is not fitted[0].fit.neighbours:
        fitted = models()
    name, bandwidth = settings.kernel
    if bandwidth is not None and amounts.any():
        bandwidth /= float(centre_and_scale(cells.values[:, ~cells.is_class])[1].mean())
    return Evidence.of(fitted, everywhere, amounts, (name, bandwidth), seed.child("pool").generator()), tuple(
        found
    )


def _levels(band: Band, curve: Curve, fit: GridRegression, rng: np.random.Generator) -> FittedGrid:
    known = band.known(curve)
    if not band.margin.tied:
        return FittedGrid(fit, known, fit.values)
    # Tied values have no likelihood of their own: among many zeros, any two ones would be a patch.
    broken = scattered(*band.intervals(curve), rng)
    return FittedGrid(GridRegression.of(broken, fit.neighbours, known), known, fit.values)


def _sizes(model: BandModel, neighbours: Neighbours) -> FittedGrid:
    """The sizes of a band's innovations, in which a patch of another spread is a shift."""
    sizes = np.zeros(neighbours.valid.shape, np.float32)
    sizes[neighbours.valid] = normal_scores(np.abs(model.fit.innovations[neighbours.valid]))
    return FittedGrid(GridRegression.of(sizes, neighbours, among=()), (), sizes, in_level=False)
