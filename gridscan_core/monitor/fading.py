"""Small regressions of one variable on its last two values and on a fading average of all earlier ones.

The average catches a slow wander under fast noise, ARMA(1, 1), for which plain lags would be needed by the
dozen. That is how most measured series look, and it is the noise that is most easily taken for steps.
"""

from dataclasses import dataclass

import numpy as np

from gridscan_core.compiled import kernel

FADES = np.array([0.5, 0.7, 0.84, 0.93])  # the share of the average that survives each row
# Which of (last value, the one before, each average) each regression uses.
_AVERAGES = np.eye(len(FADES))
_USES = np.array(
    [[*lags, *0 * FADES] for lags in ((0, 0), (1, 0), (1, 1))]
    + [[last, 0, *average] for last in (0, 1) for average in _AVERAGES]
)


@dataclass(frozen=True, eq=False)
class FadingMemory:
    lags: np.ndarray  # the weights of the last two values
    slow: float  # the weight of the fading average
    fade: float
    parameters: float
    total_variance: float  # of the estimated sum of all the weights
    innovations: np.ndarray  # from the third row on

    @property
    def total(self) -> float:
        return float(self.lags.sum() + self.slow)


def fit_memory(column: np.ndarray, penalty: float) -> FadingMemory:
    """The best regression for a centred series, at a price of `penalty` for each parameter."""
    n, table = len(column), np.empty((3 + len(FADES), len(column) - 2))
    table[0], table[1], table[2] = column[2:], column[1:-1], column[:-2]
    for row, fade in zip(table[3:], FADES, strict=True):
        row[:] = fading_average(column, fade)[1:-1]
    gram = table @ table.T
    tiny = 1e-12 * gram[0, 0] + 1e-150
    inverses = np.linalg.inv(gram[1:, 1:] * _USES[:, :, None] * _USES[:, None] + tiny * np.eye(len(gram) - 1))
    weights = np.einsum("mij,mj->mi", inverses, gram[0, 1:] * _USES)
    left = np.maximum(gram[0, 0] - weights @ gram[0, 1:], tiny)
    slow, parameters = weights[:, 2:].sum(axis=1), _USES.sum(axis=1) + _USES[:, 2:].sum(axis=1) / 2
    best = np.where(slow < 0, np.inf, n * np.log(left) + penalty * parameters).argmin()
    uses = _USES[best]
    return FadingMemory(
        lags=weights[best, :2],
        slow=float(slow[best]),
        fade=float(FADES @ uses[2:]),
        parameters=parameters[best],
        total_variance=float(left[best] / n * uses @ inverses[best] @ uses),
        innovations=table[0] - weights[best] @ table[1:],
    )


@kernel
def fading_average(column: np.ndarray, fade: float) -> np.ndarray:
    """Of each row and all before it. The weights always add up to 1, so a level leaves no transient."""
    out, total, weight = np.empty(len(column)), 0.0, 0.0
    for t in range(len(column)):
        total, weight = fade * total + column[t], fade * weight + 1
        out[t] = total / weight
    return out
