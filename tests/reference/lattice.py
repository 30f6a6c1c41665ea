"""Slow, obvious twins of the lattice routines."""

from itertools import product

import numpy as np


def disk(shape, center, radius, aspect=1.0):
    rows, cols = np.indices(shape[:2])
    return (rows - center[0]) ** 2 * aspect + (cols - center[1]) ** 2 / aspect <= radius**2 + 1e-6


def box(shape, top, left, bottom, right):
    rows, cols = np.indices(shape[:2])
    return (top <= rows) & (rows < bottom) & (left <= cols) & (cols < right)


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


def gram(x, y, bandwidth, kernel="gaussian"):
    distances = np.linalg.norm(x.reshape(len(x), 1, -1) - y.reshape(1, len(y), -1), axis=2)
    return np.exp(-(distances**2) / (2 * bandwidth**2) if kernel == "gaussian" else -distances / bandwidth)


def mmd2(x, y, bandwidth, kernel="gaussian"):
    """Equation (4) of Zou, Liang and Poor."""
    within = [gram(side, side, bandwidth, kernel)[~np.eye(len(side), dtype=bool)].mean() for side in (x, y)]
    return sum(within) - 2 * gram(x, y, bandwidth, kernel).mean()


def mmd2_of(values, mask, bandwidth, kernel="gaussian"):
    valid = ~np.isnan(np.atleast_3d(values)).any(axis=2)
    return mmd2(values[mask & valid], values[~mask & valid], bandwidth, kernel)


def largest_mmd2(values, least, most, bandwidth):
    """Equation (5): the statistic, and its disk's centre and radius."""
    (rows, cols), valid = values.shape, ~np.isnan(values)
    return max(
        (mmd2_of(values, mask, bandwidth), center, radius)
        for radius in range(1, min(rows, cols))
        for center in product(range(radius, rows - radius), range(radius, cols - radius))
        if least <= ((mask := disk(values.shape, center, radius)) & valid).sum() <= most
    )


def statistic(features, inside, among):
    """The squared gap in mean features, between `inside` and the rest of `among`, over its variance."""
    a, b = features[inside], features[among & ~inside]
    return ((a.mean(axis=0) - b.mean(axis=0)) ** 2).sum() / (1 / len(a) + 1 / len(b))


def template_masks(template, shape):
    """The cells under a template at each anchor, block by block."""
    (high, wide), (rows, cols) = template.block, np.indices(shape)
    for i, j in product(range(-(-shape[0] // high)), range(-(-shape[1] // wide))):
        down, across = rows // high - i, cols // wide - j
        yield np.any([(across == c) & (top <= down) & (down < end) for c, top, end in template.runs], axis=0)


def search(features, valid, template, least, most):
    """The largest statistic of one template. `features` lies on the lattice, with its features last."""
    masks = [mask & valid for mask in template_masks(template, valid.shape)]
    sliver = min(max(mask.sum() for mask in masks) / 4, most / 2)
    allowed = [mask for mask in masks if max(least, sliver) - 0.5 <= mask.sum() <= most]
    return max((statistic(features, mask, valid) for mask in allowed), default=0)


def predictors(grid, valid, cell, steps, radii):
    """A cell, those at its steps, and the means of the earlier cells in each box. NaN where there is none."""
    rows, cols = np.indices(grid.shape)
    earlier = valid & ((rows < cell[0]) | ((rows == cell[0]) & (cols < cell[1])))
    sets = [(rows == cell[0] - up) & (cols == cell[1] - left) for up, left in steps]
    sets += [np.maximum(abs(rows - cell[0]), abs(cols - cell[1])) <= radius for radius in radii]
    return [grid[cell], *(grid[each & earlier].mean() if (each & earlier).any() else np.nan for each in sets)]


def best_set(ratios, edge_price):
    """Of all sets of cells, the largest sum of ratios less the price of its edge."""
    masks = (np.reshape(bits, ratios.shape) for bits in product([False, True], repeat=ratios.size))
    return max(ratios[mask].sum() - edge_price(mask) for mask in masks)


def bounds(n, t, mmd2, least, most):
    """Equations (6) to (8), with K = 1 and η = 0."""
    balance = min(least * (n**2 - least), most * (n**2 - most))
    misses = [np.exp(-((mmd2 - t) ** 2) * a * (n**2 - a) / (8 * n**2)) for a in range(least, most + 1)]
    return n**3 * np.exp(-(t**2) * balance / (8 * n**2)), max(misses), 24 * np.log(n) / t**2


def normal_mmd2(shift, spread, bandwidth):
    """Between N(0, 1) and N(shift, spread²), in closed form."""

    def mean_kernel(gap, variance):
        return (
            bandwidth / np.sqrt(bandwidth**2 + variance) * np.exp(-(gap**2) / (2 * (bandwidth**2 + variance)))
        )

    return mean_kernel(0, 2) + mean_kernel(0, 2 * spread**2) - 2 * mean_kernel(shift, 1 + spread**2)
