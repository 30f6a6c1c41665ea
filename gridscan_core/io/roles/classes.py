"""Bands that hold classes, and not amounts."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gridscan_core.data import Lattice
from gridscan_core.errors import InputError
from gridscan_core.io.cells.columns import is_whole
from gridscan_core.io.limits import MAX_CLASSES
from gridscan_core.io.log import ReadingLog, listed
from gridscan_core.io.names import COUNT, named


def encode(labels: pd.Series) -> tuple[np.ndarray, dict[int, str]]:
    """Text as codes, NaN where it is missing, and the name of each code."""
    codes, names = pd.factorize(labels, sort=True)
    if len(names) > min(MAX_CLASSES, max(20, len(labels) / 2)):
        raise InputError(
            f"The cells hold {len(names):,} different texts, such as “{names[0][:40]}”: "
            "too many for classes. If they are numbers, check the separator and the decimal mark."
        )
    return np.where(codes < 0, np.nan, codes), dict(enumerate(names))


def looks_like_classes(values: np.ndarray) -> bool:
    """A few whole numbers in no order, each met often; or a few more, far apart as land-cover codes are."""
    known = values[np.isfinite(values)]
    codes = pd.unique(known)
    if not 2 <= len(codes) <= 20 or len(known) < 5 * len(codes) or not is_whole(codes):
        return False
    if len(codes) <= 8:
        return len(codes) == 2 or not _ordered(known)
    spaced = np.diff(np.sort(codes))
    return bool(len(known) > 100 * len(codes) and 3 * spaced.min() < spaced.mean() and not _ordered(known))


def _ordered(known: np.ndarray) -> bool:
    """Whether whole numbers, in reading order, behave as counts or grades do: 2 lies between 1 and 3."""
    if np.ptp(known) > 1000:
        return False
    numbers = (known - known.min()).astype(int)
    tally, steps = np.bincount(numbers), np.abs(np.diff(numbers))
    shares = tally / len(numbers)
    unequal_by_chance = 1 - shares @ shares
    if np.mean(steps > 0) < unequal_by_chance / 2:  # patches: those of a rounded surface meet in order
        next_by_chance = 2 * shares[1:] @ shares[:-1] / unequal_by_chance
        return bool(np.mean(steps[steps > 0] > 1) < (1 - next_by_chance) / 5)
    # Counts get commoner up to one peak and rarer beyond it, but for chance.
    roots = np.sqrt(tally)  # each has a standard error of a half
    envelope = np.minimum(np.maximum.accumulate(roots), np.maximum.accumulate(roots[::-1])[::-1])
    is_flat = np.ptp(roots) < 2.5
    return bool((envelope - roots).max() < 2 and (known.min() == 0 or not is_flat))


def with_classes(lattice: Lattice, classes: bool | None, may_guess: bool, log: ReadingLog) -> Lattice:
    """Mark the bands of numbers that are codes: all if `classes`, or if it is None those that look it."""
    bands = dict(zip(lattice.bands, np.moveaxis(np.atleast_3d(lattice.values), 2, 0), strict=True))
    numeric = {name: values for name, values in bands.items() if name not in lattice.classes}
    if classes is None:
        marked = [
            n for n, v in numeric.items() if may_guess and not named(n, COUNT) and looks_like_classes(v)
        ]
    else:
        marked = list(numeric) if classes else []
    if numeric:
        log.offer("classes", bool(marked), (True, False))
    found = dict(lattice.classes)
    for name in marked:
        codes = np.unique(bands[name][~np.isnan(bands[name])])
        if len(codes) > MAX_CLASSES or not is_whole(codes):
            raise InputError(
                f"Classes need at most {MAX_CLASSES} different whole numbers, and “{name}” has others. "
                "Read the cells as amounts."
            )
        found[name] = {int(code): str(int(code)) for code in codes}
    for name, names in found.items():
        log.note(f"“{name}” is compared as classes, not amounts: {listed(list(names.values()), 8)}.")
    return replace(lattice, classes=found)
