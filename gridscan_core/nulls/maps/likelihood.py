"""The compiled parts of `MixedModel`: its restricted likelihood, and the covariances that maximise it."""

import numpy as np
from scipy.interpolate import CubicSpline

from gridscan_core.compiled import vector_inner, vector_kernel
from gridscan_core.nulls.maps.precision import PREDICTORS

# The likelihood is worked out at a few variances, and interpolated to so many more between each two.
LEVELS, BETWEEN_LEVELS = 8, 6
FINE_LEVELS = (LEVELS - 1) * BETWEEN_LEVELS + 1
SPLINE = CubicSpline(np.arange(LEVELS), np.eye(LEVELS))(np.arange(FINE_LEVELS) / BETWEEN_LEVELS).T.copy()
SWEEPS = 3  # over the two covariances, each chosen in turn with the other held


@vector_kernel
def moments(
    layers: np.ndarray,
    band: np.ndarray,
    graph: tuple[np.ndarray, np.ndarray, np.ndarray],
    weights: np.ndarray,
    level: np.ndarray,
    loadings: np.ndarray,
    sets: tuple[np.ndarray, np.ndarray, np.ndarray],
    in_layer: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Inner products of whitened layers and sets, with each layer's own mean taken out, for every covariance.

    They are the layers' squares in each band, each set's products with them, and each set's own square.
    """
    (table, bounds, users), (places, starts, sizes) = graph, sets
    (count, _, width), depth = weights.shape, len(band)
    squares = np.zeros((len(layers), band[-1] + 1, width))
    products = np.zeros((len(layers), sizes.shape[1], band[-1] + 1, width))
    norms = np.zeros((len(layers), sizes.shape[1], width))
    white, mean = np.empty((count, depth, width), np.float32), np.empty((depth, width))
    shape, touched = np.zeros((count, width), np.float32), np.empty(count, np.int64)
    seen, overlap = np.zeros(count, np.bool_), np.empty(width)
    product, mass = np.empty((depth, width), np.float32), np.zeros(width)
    for place in range(count):
        for k in range(width):
            mass[k] += level[place, k] ** 2
    for lane in range(len(layers)):
        mean[:] = 0
        for place in range(count):
            for layer in range(depth):
                out, values, square = white[place, layer], layers[lane, layer], squares[lane, band[layer]]
                for k in range(width):
                    total = np.float32(0)
                    for i in range(PREDICTORS + 1):
                        total += weights[place, i, k] * values[np.uint64(table[place, i])]
                    out[k] = total
                for k in range(width):
                    square[k] += out[k] * out[k]
                    mean[layer, k] += out[k] * level[place, k]
        for layer in range(depth):
            for k in range(width):
                squares[lane, band[layer], k] -= mean[layer, k] ** 2 / mass[k]
        for candidate in range(sizes.shape[1]):
            reached, start = 0, starts[lane, candidate]
            for at in range(start, start + sizes[lane, candidate]):
                member = max(places[at], ~places[at])
                for entry in range(bounds[member], bounds[member + 1]):
                    place, i = divmod(np.uint64(users[entry]), np.uint64(PREDICTORS + 1))
                    if not seen[place]:
                        seen[place], touched[reached], reached = True, place, reached + 1
                    loading = loadings[member]
                    for k in range(width):
                        shape[place, k] += weights[place, i, k] * loading
            norm = norms[lane, candidate]
            overlap[:], product[:] = 0, 0
            for place in touched[:reached]:
                for layer in range(depth):
                    for k in range(width):
                        product[layer, k] += shape[place, k] * white[place, layer, k]
                for k in range(width):
                    norm[k] += shape[place, k] ** 2
                    overlap[k] += shape[place, k] * level[place, k]
                shape[place], seen[place] = 0, False
            for k in range(width):
                norm[k] = max(norm[k] - overlap[k] ** 2 / mass[k], 1e-30)
            for layer in range(depth):
                for k in range(width):
                    net = product[layer, k] - overlap[k] * mean[layer, k] / mass[k]
                    products[lane, candidate, band[layer], k] += in_layer[lane, candidate, layer] * net
    return np.maximum(squares, 0), products, norms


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
    """From the `moments`, the best log-likelihood, the set's shift, and the two options that gave them.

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
