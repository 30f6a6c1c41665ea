"""The monitor's chart, from the definitions, for rows without gaps."""

import numpy as np


def heights(levels, spreads, common, rates):
    """Each moving average as one weighted sum over all earlier rows."""
    out = np.empty((len(levels), len(rates)))
    for k, (series, rate) in enumerate(zip([levels, levels, spreads, common[:, None]], rates, strict=True)):
        for t in range(len(series)):
            average = rate * (1 - rate) ** np.arange(t, -1, -1) @ series[: t + 1]
            chi_square = average @ average / (rate / (2 - rate))
            out[t, k] = np.sqrt(2 * chi_square) - np.sqrt(2 * series.shape[1] - 1)
    return out


def conditional_means(rows, covariance):
    out = rows.copy()
    for row in out:
        gaps = np.isnan(row)
        row[gaps] = covariance[gaps][:, ~gaps] @ np.linalg.solve(covariance[~gaps][:, ~gaps], row[~gaps])
    return out
