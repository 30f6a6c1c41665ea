"""The MMD between the measured values in a cylinder and all the others, which sees spread and shape."""

import numpy as np

from gridscan_core.nulls.maps.outcomes import Measurements
from gridscan_core.scores.cylinders import Best, Cylinders
from gridscan_core.scores.features import kernel_features
from gridscan_core.scores.kernels import Kernel
from gridscan_core.scores.ratios import MMD, Score

FEATURES, LANDMARKS = 4, 32  # of a Gaussian kernel on normal scores, of which further features are tiny
RIDGE = 0.02  # of the largest variance: features weaker than this stay weak


class MmdRatio:
    """The squared length of the summed kernel features, over what it would be by chance.

    Weaker features are brought up to strength, since the plain MMD is ruled by the level.
    """

    def __init__(self, outcomes: Measurements, cylinders: Cylinders, penalties: np.ndarray) -> None:
        self.outcomes, self.cylinders, self.penalties = outcomes, cylinders, penalties
        points = outcomes.normal[:, None]
        features = kernel_features(
            points, Kernel.fit(points, "gaussian"), rank=LANDMARKS, tolerance=1e-4, keep=FEATURES
        )
        variances = features.var(axis=0)
        self._features = (outcomes.centred(features) / np.sqrt(variances + RIDGE * variances.max() + 1e-30)).T

    def __call__(self, data: np.ndarray) -> tuple[np.ndarray, Best]:
        information = self.outcomes.information
        sums = np.stack([self.outcomes.sums(data, feature) for feature in self._features])
        best = self.cylinders.best(sums, np.stack([information] * 2), Score(MMD, information.sum(), 0.0))
        return np.where(best.ratio > 0, best.ratio - self.penalties, -np.inf), best
