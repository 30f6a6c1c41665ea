"""Slow, obvious twins of the scan over splits, the fits by pieces, and the noise filter."""

import numpy as np


def scan_peaks(features, bounds, stretches, order):
    """(channels, groups), from the means inside and outside each stretch of the reordered features."""
    rows, n = features[:, order].T.astype(float), len(order)
    peaks = np.zeros((len(bounds) - 1, stretches[:, 2].max() + 1))
    for channel in range(len(peaks)):
        part, groups = rows[:, bounds[channel] : bounds[channel + 1]], {}
        for start, stop, group in stretches:
            inside = np.isin(np.arange(n), np.arange(start, stop))
            groups.setdefault(group, []).append(explained(part, [inside]))
        for group, gains in groups.items():
            peaks[channel, group] = max(gains) if group else np.mean(np.power(gains, 6)) ** (1 / 6)
    return peaks


def regression(values, columns):
    design = np.column_stack([np.ones(len(values)), *columns])
    return design @ np.linalg.lstsq(design, values)[0]


def explained(values, columns):
    return ((regression(values, columns) - values.mean(axis=0)) ** 2).sum()


def pieces(values, breaks, sloping):
    parts = np.split(values, breaks)
    return np.concatenate([regression(part, [np.arange(len(part))] * sloping) for part in parts])


def filtered(values, weights, slow, fade):
    """Each variable by its own past alone."""
    out = []
    for t in range(len(weights), len(values)):
        shares = fade ** np.arange(t)[::-1, None]
        average = (shares * values[:t]).sum(axis=0) / shares.sum(axis=0)
        lagged = sum(weight * values[t - lag] for lag, weight in enumerate(weights, 1))
        out.append(values[t] - lagged - slow * average)
    return np.array(out)
