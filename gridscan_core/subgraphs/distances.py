"""What every subgraph starts from: a square, symmetric matrix of distances."""

from operator import length_hint
from typing import Any

import numpy as np

from gridscan_core.checks import float_array
from gridscan_core.errors import InputError

MAX_ROWS = 4_000  # the matrix and the solver's edges then take about 600 MB


def check_size(rows: int, limit: int = MAX_ROWS) -> None:
    if rows > limit:
        raise InputError(
            f"This test compares every pair of rows and takes at most {limit:,}, but there are {rows:,}. "
            "Use detect_changes, which has no such limit, or test a part of the rows."
        )


def distance_matrix(distances: Any) -> np.ndarray:
    """A checked copy, exactly symmetric, with a zero diagonal."""
    check_size(length_hint(distances))  # before the copy is made
    matrix = float_array("distances", distances)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or len(matrix) < 2:
        given = " × ".join(map(str, matrix.shape)) or "one number"
        raise InputError(
            "Distances must form a square matrix, with a row and a column for each of 2 or more items. "
            f"These are {given}. For plain rows, choose another metric."
        )
    np.fill_diagonal(matrix, 0)
    if np.isnan(matrix).any():
        i, j = np.argwhere(np.isnan(matrix))[0]
        raise InputError(
            f"The distance between rows {i} and {j} is missing. Fill it in, or drop one of them."
        )
    if (matrix < 0).any():
        raise InputError(
            "Distances cannot be negative. If these are similarities, subtract them from their maximum."
        )
    if np.array_equal(matrix, matrix.T):
        return matrix
    # Formulas that go through inner products leave the two halves different in their last digits.
    uneven = ~np.isclose(matrix, matrix.T, rtol=1e-6, atol=1e-7 * np.median(matrix))
    if uneven.any():
        i, j = np.argwhere(uneven)[0]
        raise InputError(
            f"The distance from row {i} to row {j} differs from the distance back. "
            "Make the matrix symmetric, for instance by averaging it with its transpose."
        )
    return np.minimum(matrix, matrix.T)
