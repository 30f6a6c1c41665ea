"""The tidy table of a study, and what can be read from it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression
from scipy.special import ndtri

from gridscan_core.checks import choice, number

RESULT_COLUMNS = ("test", "runs", "detections", "power", "low", "high")
LEAP = 0.5  # in power from one setting to the next; a straight line says little about what lies between


def wilson_interval(hits: Any, runs: Any, confidence: float = 0.95) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's interval for a share. With no runs it is all of 0 to 1."""
    z = ndtri((1 + confidence) / 2)
    half = z * np.sqrt(hits * (runs - hits) / np.maximum(runs, 1) + z**2 / 4)
    low, high = ((hits + z**2 / 2 + side * half) / (runs + z**2) for side in (-1, 1))
    return np.where(hits == 0, 0.0, low), np.where(hits == runs, 1.0, high)


def power_table(
    settings: Sequence[Mapping[str, Any]], tests: Sequence[str], runs: np.ndarray, detections: np.ndarray
) -> pd.DataFrame:
    """A row for each setting and test. `runs` is by setting, `detections` by setting and test."""
    table = pd.DataFrame([{**setting, "test": test} for setting in settings for test in tests])
    done, hits = np.repeat(runs, len(tests)), detections.flatten()
    low, high = wilson_interval(hits, done)
    power = hits / np.where(done, done, np.nan)
    return table.assign(runs=done, detections=hits, power=power, low=low, high=high)


def setting_names(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if name not in RESULT_COLUMNS]


def smallest_detectable(table: pd.DataFrame, along: str = "effect", *, power: float = 0.8) -> pd.DataFrame:
    """Where each curve of a study first reaches a power, as one setting rises.

    Parameters
    ----------
    table : DataFrame
        From `power_study`.
    along : str
        The setting.
    power : float
        The goal.

    Returns
    -------
    DataFrame
        A row for each test and each combination of the other settings. `smallest` is read off straight lines
        between the settings tried, once dips have been levelled. `low` and `high` are where the ends of the
        95% intervals cross, or the settings on either side of a leap. Each is infinite if `power` is never
        reached, and the least setting if it is reached there already.

    Examples
    --------
    >>> import gridscan_core as gs
    >>> table = gs.power_study(gs.simulate_stream, gs.spm_test, {"effect": [0, 8], "n_rows": 40}, runs=10)
    >>> bool(0 < gs.smallest_detectable(table)["smallest"][0] < 8)
    True
    """
    choice("along", along, setting_names(table))
    number("power", power, 0, 1)
    keys = [*(name for name in setting_names(table) if name != along), "test"]
    rows = []
    for key, curve in table[table["runs"] > 0].groupby(keys, sort=False, dropna=False):
        curve = curve.sort_values(along)
        smallest, steep = _crossing(curve, along, "power", power)
        low, high = (_crossing(curve, along, end, power)[0] for end in ("high", "low"))
        rows.append((*key, smallest, min([low, *steep]), max([high, *steep])))
    return pd.DataFrame(rows, columns=[*keys, "smallest", "low", "high"])


def _crossing(curve: pd.DataFrame, along: str, column: str, target: float) -> tuple[float, list[float]]:
    """Where `column` reaches `target`, and the settings on either side if it leaps between them."""

    rising = isotonic_regression(curve[column].to_numpy(), weights=curve["runs"].to_numpy(float)).x
    first = int(np.searchsorted(rising, target))
    if first == len(rising):
        return np.inf, []
    around = slice(max(first - 1, 0), first + 1)
    shares, settings = rising[around], curve[along].to_numpy(float)[around]
    return float(np.interp(target, shares, settings)), list(settings) if np.ptp(shares) > LEAP else []
