"""The compiled parts of `MixedModel`: its restricted likelihood, and the covariances that maximise it."""

import numpy as np
from scipy.interpolate import CubicSpline

from gridscan_core.compiled import vector_inner, vector_kernel
from gridscan_core.nulls.maps.precision import PREDICTORS

# The likelihood is worked out at a few variances, and interpolated to so many more between each two.
LEVELS, BETWEEN_LEVELS = 8, 6
FINE_LEVELS = (LEVELS - 1) * BETWEEN_LEVELS + 1
SPLINE = CubicSpline(np.arange(LEVELS), np.eye(LEVELS))(np.arange(FINE_LEVELS) / BETWEEN_LEVELS).T.copy()
ABREAST = 128  # maps that are whitened side by side, within the fastest cache
SUMMED_IN_FLOAT32 = 512  # places; longer sums would lose digits
SWEEPS = 3  # over the two covariances, each chosen in turn with the other held


@vector_kernel
def whitened_squares(maps: np.ndarray, table: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(covariances, maps): the sum of squares of each column of `maps` once it is whitened."""
    count, _, width = weights.shape
    squares = np.zeros((width, maps.shape[1]))
    part, near = np.zeros((width, ABREAST), np.float32), np.empty((PREDICTORS + 1, ABREAST), np.float32)
    for first in range(0, maps.shape[1], ABREAST):
        columns = min(ABREAST, maps.shape[1] - first)
        for place in range(count):
            for i in range(PREDICTORS + 1):
                for column in range(columns):
                    near[i, column] = maps[np.uint64(table[place, i]), np.uint64(first + column)]
            for k in range(width):
                for column in range(columns):
                    white = np.float32(0)
                    for i in range(PREDICTORS + 1):
                        white += weights[place, i, k] * near[i, column]
                    part[k, column] += white * white
            if (count - 1 - place) % SUMMED_IN_FLOAT32 == 0:
                squares[:, first : first + columns] += part[:, :columns]
                part[:] = 0
    return squares


@vector_kernel
def set_products(
    layers: np.ndarray,
    band: np.ndarray,
    graph: tuple[np.ndarray, np.ndarray, np.ndarray],
    weights: np.ndarray,
    loadings: np.ndarray,
    pulled_level: np.ndarray,
    sets: tuple[np.ndarray, np.ndarray, np.ndarray],
    in_layer: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each whitened set's inner products with each band's layers, itself and the level, by covariance.

    With whitening W, the pull of a set s is WᵀWs, which is 0 but for the places near it.
    """
    (table, bounds, users), (places, starts, sizes) = graph, sets
    count, _, width = weights.shape
    products = np.zeros((*sizes.shape, band[-1] + 1, width))
    norms, overlaps = np.zeros((*sizes.shape, width)), np.zeros((*sizes.shape, width))
    white, pull = np.zeros((count, width), np.float32), np.zeros((count, width), np.float32)
    is_white, is_pulled, in_band = (
        np.zeros(count, np.bool_),
        np.zeros(count, np.bool_),
        np.empty(band[-1] + 1),
    )
    for lane, candidate in np.ndindex(sizes.shape):
        for at in range(starts[lane, candidate], starts[lane, candidate] + sizes[lane, candidate]):
            member = max(places[at], ~places[at])
            loading = loadings[member]
            for entry in range(bounds[member], bounds[member + 1]):
                user, slot = divmod(np.uint64(users[entry]), np.uint64(PREDICTORS + 1))
                is_white[user] = True
                for k in range(width):
                    white[user, k] += weights[user, slot, k] * loading
            for k in range(width):
                overlaps[lane, candidate, k] += pulled_level[member, k] * loading
        for place in np.flatnonzero(is_white):
            for i in range(PREDICTORS + 1):
                other = table[place, i]
                is_pulled[other] = True
                for k in range(width):
                    pull[other, k] += weights[place, i, k] * white[place, k]
            for k in range(width):
                norms[lane, candidate, k] += white[place, k] ** 2
            white[place], is_white[place] = 0, False
        for place in np.flatnonzero(is_pulled):
            in_band[:] = 0
            for layer in range(len(band)):
                in_band[band[layer]] += in_layer[lane, candidate, layer] * layers[place, lane, layer]
            for b in range(len(in_band)):
                amount = in_band[b]
                for k in range(width):
                    products[lane, candidate, b, k] += amount * pull[place, k]
            pull[place], is_pulled[place] = 0, False
    return products, norms, overlaps


@vector_kernel
def maximise(
    found: tuple[np.ndarray, np.ndarray, np.ndarray],
    in_band: np.ndarray,
    determinants: np.ndarray,
    options: tuple[np.ndarray, np.ndarray],
    repeats: np.ndarray,
    freedom: float,
    spline: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The best log-likelihood, the set's shift, and the two options that gave them, from what was `found`.

    Each has a row for each resample, and a column for no set and then one for each set. There are `options`
    for band 0 and for the later bands, whose rows give each band its covariance. Where `freedom` is not 0,
    the scale is fitted too, with `repeats` as further squares.
    """
    squares, products, norms = found
    (lanes, bands, _), columns = squares.shape, norms.shape[1] + 1
    likelihoods, shifts = np.empty((lanes, columns)), np.empty((lanes, columns))
    chosen = np.zeros((lanes, columns, 2), np.int64)
    # For each band and covariance, and then for each option: squares, product, norm and determinant.
    fine, terms = np.zeros((4, *determinants.shape)), np.zeros((2, max(len(options[0]), len(options[1])), 4))
    fine[3], norm = determinants, np.empty(determinants.shape[1])
    for lane in range(lanes):
        fine[1:3] = 0
        for band in range(bands):
            _interpolate(squares[lane, band], spline, fine[0, band], True)
        for column in range(columns):
            if column:
                chosen[lane, column] = chosen[lane, 0]
                _interpolate(norms[lane, column - 1], spline, norm, True)
                for band in range(bands):
                    _interpolate(
                        products[lane, column - 1, band] / norms[lane, column - 1],
                        spline,
                        fine[1, band],
                        False,
                    )
                    for k in range(len(norm)):
                        fine[1, band, k] *= norm[k]
                        fine[2, band, k] = in_band[lane, column - 1, band] * norm[k]
            for group in range(2):
                _gather(fine, options[group], group, terms[group])
            for turn in range(2 * SWEEPS if bands > 1 else 1):
                group, best = turn % 2, -1e300
                held = terms[1 - group, chosen[lane, column, 1 - group]]
                for option in range(len(options[group])):
                    square, product = held[0] + terms[group, option, 0], held[1] + terms[group, option, 1]
                    shift = product / max(held[2] + terms[group, option, 2], 1e-30)
                    left = max(square - shift * product, 1e-9 * square)
                    if freedom:
                        left = freedom * np.log(left + repeats[lane] + 1e-30)
                    likelihood = -(left + held[3] + terms[group, option, 3]) / 2
                    if likelihood > best + 1e-6:  # of equals, the first is the simplest
                        best, shifts[lane, column], chosen[lane, column, group] = likelihood, shift, option
                likelihoods[lane, column] = best
    return likelihoods, shifts, chosen


@vector_inner
def _interpolate(table: np.ndarray, spline: np.ndarray, out: np.ndarray, logarithms: bool) -> None:
    """From correlations × levels to correlations × fine levels."""
    for k in range(len(out)):
        out[k] = 0
    for k in range(len(table)):
        value, start = np.log(table[k] + 1e-30) if logarithms else table[k], k // LEVELS * FINE_LEVELS
        for level in range(FINE_LEVELS):
            out[np.uint64(start + level)] += value * spline[k % LEVELS, level]
    for k in range(len(out) * logarithms):
        out[k] = np.exp(out[k])


@vector_inner
def _gather(fine: np.ndarray, options: np.ndarray, first_band: int, out: np.ndarray) -> None:
    for option in range(len(options)):
        for term in range(4):
            total = 0.0
            for band in range(options.shape[1]):
                total += fine[term, first_band + band, np.uint64(options[option, band])]
            out[option, term] = total
