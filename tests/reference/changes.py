"""Slow, obvious twins of the scan over stretches, the piecewise regression and the noise filters."""

import numpy as np


def scan_peaks(rows, stretches, widths):
    """Of one channel: each group's statistic, and the variance ratios without the best stretch."""
    n, groups = len(rows), {}
    insides = [np.isin(np.arange(n), np.arange(start, stop)) for start, stop, _ in stretches]
    gains = np.array([explained(rows, [inside]) for inside in insides])
    for gain, group in zip(gains, stretches[:, 2], strict=True):
        groups.setdefault(group, []).append(gain)
    peaks = [max(each) if group else np.mean(np.power(each, 6)) ** (1 / 6) for group, each in groups.items()]
    weighed = gains * np.where(stretches[:, 2], 0.6, 1)
    share = max(1 - np.sqrt(40 * rows.var(axis=0).mean() / weighed.max()), 0)
    rest = rows - share * regression(rows, [insides[weighed.argmax()]])
    return peaks, [allan_variance(rest, width).sum() / rows.var(axis=0).sum() for width in widths]


def allan_variance(rows, width):
    starts = range(0, len(rows) - 2 * width + 1, max(width // 3, 1))
    gaps = [rows[t : t + width].sum(axis=0) - rows[t + width : t + 2 * width].sum(axis=0) for t in starts]
    return np.mean(np.square(gaps), axis=0) / (2 * width)


def regression(values, columns):
    design = np.column_stack([np.ones(len(values)), *columns])
    return design @ np.linalg.lstsq(design, values)[0]


def explained(values, columns):
    return ((regression(values, columns) - values.mean(axis=0)) ** 2).sum()


def ramp(times, at):
    return np.maximum(times - times[max(at - 1, 0)], 0)


def whitening_matrix(spans, weights, n):
    matrix = np.eye(n)
    for t in range(n):
        for span, weight in zip(spans, weights, strict=True):
            matrix[t, max(t - span, 0) : t] -= weight / span
    return matrix


def filtered(values, weights, slow, fade):
    """The monitor's filter: each variable by its own past alone."""
    out = []
    for t in range(len(weights), len(values)):
        shares = fade ** np.arange(t)[::-1, None]
        average = (shares * values[:t]).sum(axis=0) / shares.sum(axis=0)
        lagged = sum(weight * values[t - lag] for lag, weight in enumerate(weights, 1))
        out.append(values[t] - lagged - slow * average)
    return np.array(out)
