"""The answer of a lattice scan, and the background that it allowed for."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import ndtri

from gridscan_core.analyses.grids.evidence import Evidence
from gridscan_core.analyses.grids.region import Region
from gridscan_core.display import Displayed
from gridscan_core.engine.calibrate import NullModel
from gridscan_core.engine.seeds import Rng, Seed
from gridscan_core.inputs.cells import Cells
from gridscan_core.nulls.grids.bands import baseline_term, covariate_terms
from gridscan_core.nulls.grids.layout import Layout
from gridscan_core.nulls.grids.regression import least_squares
from gridscan_core.nulls.shuffle import Shuffle
from gridscan_core.scaling import centre_and_scale

PATTERNS = "gradient", "vignette", "rows", "columns", "weave"
WILD = 8  # standard deviations at which values are cut off before their background is fitted
STRIPE_CHANCE = 0.1  # that one of many rows with normal levels is called an outlier
MOST_STRIPES = 4  # that are named, of the rows and of the columns


@dataclass(frozen=True)
class Stripe:
    """A row or column that reads higher or lower than the others.

    Attributes
    ----------
    axis : str
        "rows" or "columns".
    index : int
        Counted from 0.
    band : str
    shift : float
        From the median row or column, in the data's units.
    is_outlier : bool
        Whether it lies far beyond the other rows or columns, and is not merely the furthest of them.
    """

    axis: str
    index: int
    band: str
    shift: float
    is_outlier: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class GridAllowance:
    """What the null model allowed for."""

    patterns: tuple[str, ...]
    stripes: tuple[Stripe, ...]
    background: np.ndarray  # (cells, bands), in the data's units; NaN for classes
    layout: Layout | None  # None where plain shuffles are the model
    effective_cells: float
    patchy: bool

    @classmethod
    def of(
        cls, cells: Cells, before: np.ndarray | None, evidence: Evidence, regions: tuple[Region, ...]
    ) -> GridAllowance:
        """The background does not follow the `regions`."""
        found = np.any([np.zeros_like(cells.valid), *(region.mask for region in regions)], axis=0)
        fits, causes = [model.fit for model in evidence.models], covariate_terms(cells)
        known = len(causes) + (before is not None)
        terms = {(term.name, term.size): term for fit in fits for term in fit.terms[known:]}
        patterns = tuple(name for name in PATTERNS if any(term.name == name for term in terms.values()))
        fitted = fits[0].neighbours.valid & ~found
        fitted = fitted if fitted.any() else cells.valid
        background, stripes = np.full(cells.values.shape, np.nan), []
        for j in np.flatnonzero(~cells.is_class):
            centre, scale = (float(part[0]) for part in centre_and_scale(cells.values[:, [j]]))
            columns = [cells.values[:, j]] if before is None else [cells.values[:, j], before[:, j]]
            grid, *earlier = (
                cells.on_grid(((v - centre) / scale).clip(-WILD, WILD).astype("f4"), 0) for v in columns
            )
            parts = [*causes, *(baseline_term(each, cells.valid) for each in earlier), *terms.values()]
            fit = least_squares(grid, parts, fitted)
            background[:, j] = centre + scale * fit[cells.valid].astype(float)
            for axis in ("rows", "columns"):
                own = [part.size for part in terms.values() if part.name == axis]
                others = least_squares(fit, [part for part in parts if part.name != axis], fitted)
                left = np.where(fitted if own else cells.valid, grid - others, np.nan).astype(float)
                stripes += _worth_naming(_stripes(scale * left, axis, cells.names[j]), own, regions)
        return cls(
            patterns=patterns,
            stripes=tuple(stripes),
            background=background,
            layout=layout_of(evidence),
            effective_cells=evidence.effective_cells,
            patchy=any(model.spread is not None for model in evidence.models),
        )


def layout_of(evidence: Evidence) -> Layout | None:
    fits = [model.fit for model in evidence.models]
    return Layout.of(fits, evidence.valid) if any(fit.terms or fit.correlated for fit in fits) else None


def _stripes(residuals: np.ndarray, axis: str, band: str) -> list[Stripe]:
    """The furthest row or column, and any others that are outliers among their kind."""
    table = residuals if axis == "rows" else residuals.T
    lines = np.flatnonzero(~np.isnan(table).all(axis=1))
    shifts = np.nanmedian(table[lines], axis=1)  # or one dead well would make its row read low
    shifts -= np.median(shifts)
    order = np.argsort(-np.abs(shifts))[:MOST_STRIPES]
    usual = -ndtri(STRIPE_CHANCE / 2 / len(lines)) * np.median(np.abs(shifts)) / ndtri(0.75)
    stripes = [
        Stripe(axis, int(lines[k]), band, float(shifts[k]), bool(abs(shifts[k]) > usual)) for k in order
    ]
    return [each for each in stripes if each.is_outlier or each is stripes[0]]


def _worth_naming(stripes: list[Stripe], sizes: list[int], regions: tuple[Region, ...]) -> list[Stripe]:
    """`sizes` are those of the model's terms for this axis. With none, a region must vouch for a stripe."""
    if sizes and max(sizes) == 1:  # the criterion singled one out
        return [replace(stripes[0], is_outlier=True)]
    return [each for each in stripes if sizes or _continues(each, regions)]


def _continues(stripe: Stripe, regions: tuple[Region, ...]) -> bool:
    """Whether a region lies mostly in this row or column, of which it is then just the worst part."""
    axis = int(stripe.axis == "columns")
    return stripe.is_outlier and any(
        2 * each.mask.take(stripe.index, axis).sum() > each.size for each in regions
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class ScanResult(Displayed):
    """What `scan_lattice` found.

    Attributes
    ----------
    statistic : float
        The best window's score, in standard deviations above the null of its shape and size.
    pvalue, pvalue_independent : float
        Under the fitted null model, and by plain shuffling, which is right only for independent cells.
    best : Region
        Significant or not.
    regions : tuple of Region
        The significant ones: disjoint, strongest first.
    patterns : tuple of str
        Those allowed for, of "gradient", "vignette", "rows", "columns" and "weave".
    stripes : tuple of Stripe
        The rows and columns that stand out in those patterns, or along which a region goes on more faintly.
    correlated, patchy : bool
        Whether likeness of neighbours, and spread that comes in patches, were allowed for.
    effective_cells : float
        How many independent cells would give the lattice's mean as precisely.
    decisive : bool
        False where the cells are too few to learn their correlation from.
    border : numpy.ndarray
        The cells of a constant border, which were left out.
    """

    statistic: float
    pvalue: float
    pvalue_independent: float
    best: Region
    regions: tuple[Region, ...] = field(repr=False)
    decisive: bool
    correlated: bool
    null_distribution: np.ndarray = field(repr=False)
    alpha: float = field(repr=False)
    cells: Cells = field(repr=False)
    border: np.ndarray = field(repr=False)
    baseline: bool = field(repr=False)  # whether there was one
    more_regions: bool = field(repr=False)  # whether the search stopped at `max_regions`
    allowance: GridAllowance = field(repr=False)

    @property
    def patterns(self) -> tuple[str, ...]:
        return self.allowance.patterns

    @property
    def stripes(self) -> tuple[Stripe, ...]:
        return self.allowance.stripes

    @property
    def patchy(self) -> bool:
        return self.allowance.patchy

    @property
    def effective_cells(self) -> float:
        return self.allowance.effective_cells

    @property
    def causes(self) -> tuple[str, ...]:
        """The names of the covariates."""
        return tuple(self.cells.lattice.covariates)

    @property
    def has_background(self) -> bool:
        """Whether `background` is more than one level."""
        return bool(self.patterns or self.causes or self.baseline) and not self.cells.is_class.all()

    @property
    def background(self) -> np.ndarray:
        """What the patterns and known causes lead one to expect, shaped as the values. NaN for classes."""
        values = self.cells.lattice.values
        grid = np.atleast_3d(values).astype(float)
        grid[..., self.cells.bands] = self.cells.on_grid(self.allowance.background)
        return grid.reshape(values.shape)

    @property
    def remainder(self) -> np.ndarray:
        """The values less the background."""
        return self.cells.lattice.values - self.background

    def null_model(self, *, independent: bool = False) -> NullModel:
        return Shuffle(len(self.cells)) if independent or not self.allowance.layout else self.allowance.layout

    def surrogate(self, rng: Rng = 0, *, independent: bool = False) -> np.ndarray:
        """Draw a lattice of the same values, placed as they might be with no anomaly.

        Parameters
        ----------
        rng : int, numpy.random.Generator or None
        independent : bool
            Shuffle the cells, and keep neither the background nor the correlation.

        Returns
        -------
        numpy.ndarray
            Shaped as the values.

        Examples
        --------
        >>> import gridscan_core as gs
        >>> gs.scan_lattice(gs.simulate_lattice((20, 30)).values, n_resamples=19).surrogate().shape
        (20, 30)
        """
        order = self.null_model(independent=independent).draw(Seed.of(rng).generator(), 1)[0]
        return self.cells.on_grid(self.cells.lattice.values[self.cells.valid][order].astype(float))
