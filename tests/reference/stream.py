"""The stream statistics, written as the slides write them."""

from math import comb

import numpy as np
from scipy.optimize import LinearConstraint, milp

from tests.reference.matching import incidence


def espm_path(ensemble, n):
    sums = [sum(max(pair) + 1 for pair in pairs) for pairs in ensemble]
    means = [k * n * (n + 1) / 3 for k in range(1, len(sums) + 1)]
    return (means - np.cumsum(sums)) / np.sqrt(n * (n + 1) * (n - 1) ** 2 / 180)


def crossings(pairs, k):
    """How many pairs have one row among the first k. `pairs` may be a stack of matchings."""
    return ((pairs[..., 0] < k) != (pairs[..., 1] < k)).sum(axis=-1)


def within_first_group(n, k, r):
    """Rosenbaum's P(M = r), in exact arithmetic."""
    return 2 ** (k - 2 * r) * comb(n // 2, k - r) * comb(k - r, r) / comb(n, k)


def hotelling(rows, k):
    a, b = rows[:k], rows[k:]
    residuals = np.vstack([a - a.mean(axis=0), b - b.mean(axis=0)])
    gap, pooled = a.mean(axis=0) - b.mean(axis=0), residuals.T @ residuals / (len(rows) - 2)
    return len(a) * len(b) / len(rows) * gap @ np.linalg.solve(pooled, gap)


def selection_optimum(rows, n_keep, only=None):
    """The optimum of the slides' strong-duality programme, with z standing for each product w_r x_ij.

    The unknowns are w, x, the duals and z, in that order. `only` names variables that must be chosen.
    """
    n, p = rows.shape
    (i, j), sums = incidence(n)
    d, m = np.abs(rows[i] - rows[j]), len(i)
    unknowns = np.eye(p + m + n + m * p)
    w, x, duals, z = np.split(unknowns, [p, p + m, p + m + n])
    w_of_z, x_of_z = np.tile(w, (m, 1)), np.repeat(x, p, axis=0)
    constraints = [
        LinearConstraint(sums @ x, 1, 1),
        LinearConstraint(sums.T @ duals - d @ w, ub=0),
        LinearConstraint(duals.sum(axis=0) - d.ravel() @ z, 0, 0),
        LinearConstraint(w.sum(axis=0), n_keep, n_keep),
        LinearConstraint(z - w_of_z, ub=0),
        LinearConstraint(z - x_of_z, ub=0),
        LinearConstraint(z - w_of_z - x_of_z, lb=-1),
    ]
    free = duals.any(axis=0)
    low, high = np.where(free, -np.inf, 0), np.where(free, np.inf, 1)
    low[list(only or [])] = 1
    return milp((j - i) @ x, constraints=constraints, integrality=w.sum(axis=0), bounds=(low, high)).fun
