"""Which whole numbers are codes for classes, and which are amounts."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from gridscan_core.io.roles.classes import looks_like_classes


def surface(rng):
    smooth = gaussian_filter(rng.normal(size=(60, 60)), 4)
    return smooth / smooth.std()


AMOUNTS = {
    "sparse counts": lambda rng: rng.poisson(0.3, 900),
    "counts": lambda rng: rng.poisson(1.2, 400),
    "counts with a hot spot": lambda rng: np.r_[rng.poisson(0.2, 2500), 9, 14, 14, 30, 55, 80, 81],
    "counts that end in 'or more'": lambda rng: np.minimum(rng.geometric(0.55, 1600) - 1, 4),
    "grades": lambda rng: 1 + rng.binomial(4, 0.6, 400),
    "a rounded surface": lambda rng: np.rint(surface(rng)),
    "measurements": lambda rng: rng.normal(size=400),
}
CLASSES = {
    "yes or no": lambda rng: rng.random(400) < 0.2,
    "spaced codes": lambda rng: rng.choice([10, 20, 50], 400, p=[0.6, 0.3, 0.1]),
    "codes with two peaks": lambda rng: rng.choice([1, 2, 3, 4], 400, p=[0.45, 0.05, 0.4, 0.1]),
    "evenly used codes": lambda rng: np.tile([3, 1, 4, 2], 100),
    "patches that meet in any order": lambda rng: np.argmax([surface(rng) - k / 3 for k in range(4)], axis=0),
    "land cover": lambda rng: rng.choice([11, 12, 21, 22, 31, 41, 42, 52, 71, 81, 90], 4000),
}


@pytest.mark.parametrize("name", [*AMOUNTS, *CLASSES])
def test_guess(name):
    draw = (AMOUNTS | CLASSES)[name]
    guesses = {looks_like_classes(draw(np.random.default_rng(seed)).astype(float)) for seed in range(8)}
    assert guesses == {name in CLASSES}
