"""A large lattice made small, for a first look at it."""

from dataclasses import replace
from typing import Any

import numpy as np

from gridscan_core.data import Lattice
from gridscan_core.inputs.cells import as_lattice
from gridscan_core.io.cells.pixels import block_means


def block_side(lattice: Lattice, most: int) -> int:
    """Of the smallest square blocks of which about `most` cover the lattice."""
    return int(np.ceil(np.sqrt(np.prod(lattice.values.shape[:2]) / most)))


def in_blocks(values: Any, side: int) -> Lattice:
    """Each block as one cell, with its mean. Classes and known causes are those of its first cell."""
    lattice = as_lattice(values)
    grid = np.atleast_3d(lattice.values)
    is_class = [name in lattice.classes for name in lattice.bands]
    return replace(
        lattice,
        values=np.where(is_class, grid[::side, ::side], block_means(grid, side)),
        y=lattice.y.in_blocks(side),
        x=lattice.x.in_blocks(side),
        covariates={name: each[::side, ::side] for name, each in lattice.covariates.items()},
        counts=None if lattice.counts is None else block_means(lattice.counts, side) * side**2,
    )
