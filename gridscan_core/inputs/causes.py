"""Known causes of a lattice's values: covariates, and a baseline taken before."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gridscan_core.data import Lattice
from gridscan_core.errors import InputError
from gridscan_core.inputs.cells import Cells, as_lattice


def adjusted_cells(values: Any, adjust_for: Any, baseline: Any) -> tuple[Cells, np.ndarray | None]:
    """The cells that have a value and all their causes, and the baseline as (cells, bands) if there is one.

    The cells' lattice holds every covariate, and no longer has as bands those that became covariates.
    """
    lattice = _with_covariates(as_lattice(values), adjust_for)
    cells = Cells.of(lattice)
    gaps = {repr(name): pd.isna(grid) for name, grid in lattice.covariates.items()}
    before = None if baseline is None else _matching(as_lattice(baseline), lattice)[..., cells.bands]
    if before is not None:
        gaps["the baseline"] = np.isnan(before).any(axis=2)
    for name, missing in gaps.items():
        if not (cells := cells.without(missing)).testable:
            raise InputError(f"Too few cells have both a value and {name}, so there is nothing to test.")
    return cells, None if before is None else before[cells.valid]


def _with_covariates(lattice: Lattice, adjust_for: Any) -> Lattice:
    covariates, grid = dict(lattice.covariates), np.atleast_3d(lattice.values)
    names = [adjust_for] if isinstance(adjust_for, str) else adjust_for
    if isinstance(adjust_for, Mapping):
        covariates |= {str(name): _covariate(name, each, grid.shape[:2]) for name, each in adjust_for.items()}
    elif isinstance(names, list | tuple) and all(isinstance(name, str) for name in names):
        covariates |= {name: _band(lattice, name) for name in names if name not in covariates}
    elif adjust_for is not None:
        covariates["covariate"] = _covariate("adjust_for", adjust_for, grid.shape[:2])
    taken = [] if isinstance(adjust_for, Mapping) else [name for name in covariates if name in lattice.bands]
    if not taken:
        return replace(lattice, covariates=covariates) if covariates else lattice
    kept = [b for b, name in enumerate(lattice.bands) if name not in taken]
    if not kept:
        raise InputError(f"Adjusting for {', '.join(map(repr, taken))} would leave no band to test.")
    return replace(
        lattice,
        values=grid[..., kept] if len(kept) > 1 else grid[..., kept[0]],
        bands=tuple(lattice.bands[b] for b in kept),
        classes={name: labels for name, labels in lattice.classes.items() if name not in taken},
        covariates=covariates,
    )


def _band(lattice: Lattice, name: str) -> np.ndarray:
    if name not in lattice.bands:
        known = ", ".join(map(repr, [*lattice.bands, *lattice.covariates]))
        raise InputError(
            f"adjust_for names {name!r}, and this lattice has only {known}. "
            "For another column of a file, give adjust_for to read_lattice."
        )
    band = np.atleast_3d(lattice.values)[..., lattice.bands.index(name)]
    return np.where(np.isnan(band), None, band.astype(str)) if name in lattice.classes else band  # type: ignore[call-overload]


def _covariate(name: Any, values: Any, shape: tuple[int, ...]) -> np.ndarray:
    try:
        grid = np.atleast_2d(np.asarray(values))
    except ValueError:
        raise InputError(f"The covariate {name!r} must have rows of one length.") from None
    if grid.shape != shape:
        raise InputError(f"The covariate {name!r} has shape {grid.shape}, and the lattice has {shape}.")
    if grid.dtype.kind == "f" and np.isinf(grid).any():
        raise InputError(f"The covariate {name!r} holds an infinite value. Correct it, or make it NaN.")
    return grid.astype(float) if grid.dtype.kind in "biuf" else grid.astype(object)


def _matching(before: Lattice, after: Lattice) -> np.ndarray:
    """The baseline's values, with the lattice's bands in their order and its codes for classes."""
    grid, shape = np.atleast_3d(before.values).astype(float), np.atleast_3d(after.values).shape
    if set(after.bands) <= set(before.bands):
        order = [before.bands.index(name) for name in after.bands]
    else:
        order = list(range(grid.shape[2]))
    if (*grid.shape[:2], len(order)) != shape:
        sizes = [
            f"{rows:,} × {cols:,} cells of {bands} band{'s' * (bands > 1)}"
            for rows, cols, bands in (grid.shape, shape)
        ]
        raise InputError(
            f"The baseline has {sizes[0]}, and the lattice has {sizes[1]}. They must match cell for cell."
        )
    grid = grid[..., order]
    for band, name, old in zip(np.moveaxis(grid, 2, 0), after.bands, order, strict=True):
        if name in after.classes and before.bands[old] in before.classes:
            codes, was = {label: code for code, label in after.classes[name].items()}, band.copy()
            for code, label in before.classes[before.bands[old]].items():
                band[was == code] = codes.get(label, -1)
    return grid
