"""The scan of a map, one cylinder at a time, with dense matrices."""

from itertools import combinations

import numpy as np
from scipy.special import xlogy


def distances(places):
    x, y = places.x, places.y
    if not places.degrees:
        return np.hypot(x[:, None] - x, y[:, None] - y)
    lon, lat = np.radians(x), np.radians(y)
    across = np.cos(lat[:, None]) * np.cos(lat) * np.sin((lon[:, None] - lon) / 2) ** 2
    return 2 * 6371 * np.arcsin(np.sqrt(np.sin((lat[:, None] - lat) / 2) ** 2 + across))


def expected_cases(places):
    """By indirect standardisation."""
    fitted = np.zeros(len(places.outcome))
    for stratum in set(places.stratum):
        own = places.stratum == stratum
        fitted[own] = places.population[own] * places.outcome[own].sum() / places.population[own].sum()
    return places.total(fitted)


def log_likelihood_ratio(c, e, cases, n=None, trials=None):
    if n is None:
        return xlogy(c, c / e) + xlogy(cases - c, (cases - c) / (cases - e))

    def binomial(k, m):
        return xlogy(k, k / m) + xlogy(m - k, 1 - k / m)

    return binomial(c, n) + binomial(cases - c, trials - n) - binomial(cases, trials)


def kulldorff(places, cases=None, *, sign=1, share=0.5, duration=0.5, ongoing=False):
    """The best cylinder about each centre, strongest first: its ratio, members and run."""
    cases = places.total(places.outcome) if cases is None else cases
    expected, trials, periods = expected_cases(places), places.total(places.population), places.shape[1]
    size = (expected if places.model == "poisson" else trials).sum(axis=1)
    runs = [
        (start, stop)
        for start, stop in combinations(range(periods + 1), 2)
        if stop - start <= max(duration * periods, 1) and (stop == periods or not ongoing)
    ]
    found = []
    for away in distances(places):
        best = (0.0, frozenset(), (0, 0))
        for radius in np.unique(away.round(9)):
            members = np.flatnonzero(away.round(9) <= radius)
            for start, stop in runs if size[members].sum() <= share * size.sum() + 1e-9 else ():
                c, e, n = (part[members, start:stop].sum() for part in (cases, expected, trials))
                if sign * (c - e) > 1e-9 and (sign < 0 or c >= 2):
                    among = (n, trials.sum()) if places.model == "bernoulli" else ()
                    if (ratio := log_likelihood_ratio(c, e, cases.sum(), *among)) > best[0] + 1e-12:
                        best = ratio, frozenset(members.tolist()), (start, stop)
        found.append(best)
    return sorted(found, key=lambda each: -each[0])


def covariance(points, loadings, correlation, variance):
    reach, share, smooth = correlation
    lag = np.linalg.norm(points[:, None] - points, axis=2) / reach * (1 + smooth)
    shared = share * (1 + smooth * lag) * np.exp(-lag)
    np.fill_diagonal(shared, 1)
    return np.eye(len(points)) + variance * np.outer(loadings, loadings) * shared


def gain(values, loadings, members, covariances):
    """What a shift in `members` adds to the restricted log-likelihood, at the best covariance for each."""

    def best(design):
        likelihoods = []
        for matrix in covariances:
            inverse = np.linalg.inv(matrix)
            left = values - design @ np.linalg.solve(design.T @ inverse @ design, design.T @ inverse @ values)
            size = np.linalg.slogdet(matrix)[1] + np.log(loadings @ inverse @ loadings)
            likelihoods.append(-(left @ inverse @ left + size) / 2)
        return max(likelihoods)

    shift = loadings * np.isin(np.arange(len(values)), members)
    return best(np.column_stack([loadings, shift])) - best(loadings[:, None])
