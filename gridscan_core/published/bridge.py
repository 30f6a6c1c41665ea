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
    """The chance that a Brownian bridge passes `statistic` in the first half of its time.

    Parameters
    ----------
    statistic : float
        A height, such as the peak of an ESPM path.

    Returns
    -------
    float
        The chance.

    References
    ----------
    Ruth and Koyak, "Nonparametric tests for homogeneity based on non-bipartite matching".

    Examples
    --------
    >>> import gridscan_core as gs
    >>> round(gs.bridge_pvalue(1.133), 2)
    0.05
    """
    height = max(number("statistic", statistic), 0)
    return float(ndtr(-2 * height) + np.exp(-2 * height**2) / 2)


def bridge_critical_value(alpha: float = 0.05) -> float:
    """The height whose `bridge_pvalue` is `alpha`. For ESPM it is too low, unless the variables are many.

    Parameters
    ----------
    alpha : float
        The accepted chance of a false alarm.

    Returns
    -------
    float
        The height.

    References
    ----------
    Ruth and Koyak, "Nonparametric tests for homogeneity based on non-bipartite matching".

    Examples
    --------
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
    """The ESPM paths of simulated normal streams.

    Parameters
    ----------
    n_rows, n_variables : int
        The size of each stream.
    effect : float
        The length of a jump in the mean, at the middle row.
    runs : int
        How many data sets are simulated.
    rng : int or numpy.random.Generator
        The source of the random draws.
    progress : callable, optional
        Told the share of the work that is done. Raising from it stops the work.

    Returns
    -------
    ndarray
        A row for each run, and a column for each matching.

    References
    ----------
    Ruth and Koyak, "Nonparametric tests for homogeneity based on non-bipartite matching".

    Examples
    --------
    >>> import gridscan_core as gs
    >>> gs.espm_paths(20, runs=3).shape
    (3, 10)
    """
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

    Parameters
    ----------
    n_rows, n_variables : sequence of int
        The sizes, tried in every combination.
    alphas : sequence of float
        The levels.
    runs : int
        How many data sets are simulated.
    n_resamples : int
        How often each data set is relabelled.
    rng : int or numpy.random.Generator
        The source of the random draws.
    progress : callable, optional
        Told the share of the work that is done. Raising from it stops the work.

    Returns
    -------
    DataFrame
        The simulated `critical_value`; the `bridge_value`; `bridge_level`, the false-alarm rate that the
        bridge's value really has; and the mean number of `triangles` in the first three matchings.

    References
    ----------
    Ruth and Koyak, "Nonparametric tests for homogeneity based on non-bipartite matching".

    Examples
    --------
    >>> import gridscan_core as gs
    >>> gs.espm_null_table([20], [2], alphas=[0.05], runs=2)["bridge_value"].round(2).tolist()
    [1.13]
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
