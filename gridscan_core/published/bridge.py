"""Critical values of the ESPM statistic: the Brownian bridge's, and simulated ones."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import ndtr

from gridscan_core.checks import number, whole_number
from gridscan_core.engine.progress import Progress, report, stage
from gridscan_core.engine.seeds import Rng, Seed
from gridscan_core.errors import InputError
from gridscan_core.published.espm import EspmResult, espm_test
from gridscan_core.simulate.streams import simulate_stream
from gridscan_core.subgraphs.structure import ensemble_structure


def bridge_pvalue(statistic: float) -> float:
    """The chance that a Brownian bridge passes `statistic` in the first half of its time."""
    height = max(number("statistic", statistic), 0)
    return float(ndtr(-2 * height) + np.exp(-2 * height**2) / 2)


def bridge_critical_value(alpha: float = 0.05) -> float:
    """The height whose `bridge_pvalue` is `alpha`. For ESPM it is too low, unless the variables are many.

    >>> round(bridge_critical_value(0.05), 3)
    1.133
    """
    number("alpha", alpha, 1e-100, 1)
    return float(brentq(lambda height: bridge_pvalue(height) - alpha, 0, 20))


def _simulated_tests(
    n: int, p: int, effect: float, runs: int, resamples: int, rng: Rng, progress: Progress
) -> Iterator[EspmResult]:
    seed = Seed.of(rng).child(whole_number("n_rows", n, 6), whole_number("n_variables", p, 1))
    for run in range(whole_number("runs", runs, 1, 100_000)):
        generator = seed.child(run).generator()
        rows = simulate_stream(n, p, effect=effect, rng=generator).values
        yield espm_test(rows, dependence="none", standardize=False, n_resamples=resamples, rng=generator)
        report(progress, (run + 1) / runs)


def espm_paths(
    n_rows: int = 200,
    n_variables: int = 2,
    *,
    effect: float = 0.0,
    runs: int = 100,
    rng: Rng = 0,
    progress: Progress = None,
) -> np.ndarray:
    """The ESPM paths of `runs` normal streams whose mean jumps by `effect` in the middle, a row each."""
    return np.array(
        [result.path for result in _simulated_tests(n_rows, n_variables, effect, runs, 1, rng, progress)]
    )


def espm_null_table(
    n_rows: Sequence[int] = (200,),
    n_variables: Sequence[int] = (1, 2, 5, 20, 100),
    *,
    alphas: Sequence[float] = (0.05, 0.01),
    runs: int = 20,
    n_resamples: int = 999,
    rng: Rng = 0,
    progress: Progress = None,
) -> pd.DataFrame:
    """How ESPM behaves on normal rows with no change, by size, dimension and level.

    Columns: the simulated `critical_value`; the `bridge_value`; `bridge_level`, the false-alarm rate that
    the bridge's value really has; and the mean number of `triangles` in the first three matchings. Each of
    `runs` data sets is relabelled `n_resamples` times.
    """
    cases = list(product(_listed("n_rows", n_rows), _listed("n_variables", n_variables)))
    bridges = {alpha: bridge_critical_value(alpha) for alpha in _listed("alphas", alphas)}
    table = []
    for done, (n, p) in enumerate(cases):
        step = stage(progress, done / len(cases), (done + 1) / len(cases))
        nulls, triangles = [], []
        for result in _simulated_tests(n, p, 0.0, runs, n_resamples, rng, step):
            nulls.append(result.null_distribution)
            triangles.append(ensemble_structure(result.subgraph).triangles)
        null = np.concatenate(nulls)
        table += [
            {
                "n_rows": n,
                "n_variables": p,
                "alpha": alpha,
                "critical_value": np.quantile(null, 1 - alpha),
                "bridge_value": bridge,
                "bridge_level": np.mean(null > bridge),
                "triangles": np.mean(triangles),
            }
            for alpha, bridge in bridges.items()
        ]
    return pd.DataFrame(table)


def _listed(name: str, values: Sequence[Any]) -> Sequence[Any]:
    if np.ndim(values) != 1 or not len(values):
        raise InputError(f"{name} must be a list of one number or more, not {values!r}.")
    return values
