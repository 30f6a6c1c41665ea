"""The parametric comparator of James, James and Siegmund: the largest Hotelling T² over all splits."""

from dataclasses import dataclass, field
from typing import Any, Unpack

import numpy as np

from gridscan_core.engine.calibrate import pvalue, resample
from gridscan_core.engine.progress import Progress
from gridscan_core.errors import InputError
from gridscan_core.published.prepared import PreparedStream, StreamOptions, prepared
from gridscan_core.published.results import StreamResult, with_published
from gridscan_core.scaling import sphered
from gridscan_core.subgraphs.metrics import unit_range


@dataclass(frozen=True, eq=False, kw_only=True)
class JjsResult(StreamResult):
    index: int  # the first row after the best split
    profile: np.ndarray = field(repr=False)  # T² for the split before each of `data.rows[1:]`


def jjs_test(rows: Any, *, progress: Progress = None, **options: Unpack[StreamOptions]) -> JjsResult:
    """Test for a jump in the mean, *assuming normal data*. On heavy tails it raises false alarms.

    Parameters
    ----------
    rows : array, DataFrame, Series, Stream or PreparedStream
        A row for each time.
    progress : callable, optional
        Told the share of the work that is done. Raising from it stops the work.
    **options
        Those of `prepare_stream`.

    Returns
    -------
    JjsResult
        The p-value, and Hotelling's T² at every split.

    References
    ----------
    James, James and Siegmund, "Asymptotic approximations for likelihood ratio tests and confidence regions
    for a change-point in the mean of a multivariate normal distribution".

    Examples
    --------
    >>> import gridscan_core as gs
    >>> gs.jjs_test(gs.load_example("nile")).pvalue < 0.01
    True
    """
    return with_published(_run, prepared(rows, **options), progress)


@dataclass(frozen=True)
class _NormalRows:
    shape: tuple[int, ...]

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        return rng.standard_normal((count, *self.shape))


def _run(data: PreparedStream, progress: Progress) -> JjsResult:
    values = sphered(unit_range(data.coordinates))
    n, p = values.shape
    if n < p + 3:
        raise InputError(
            f"Hotelling's T² needs 3 more rows than variables, and there are only {n}. Use espm_test."
        )
    profile = _profiles(values[None])[0]
    # T² is unchanged by any linear map, so standard normal rows stand for all normal ones.
    null = resample(
        lambda samples: _profiles(samples).max(axis=1),
        _NormalRows((n, p)),
        data.n_resamples,
        data.seed.child("normal"),
        cost=n * p * (40 + p),
        progress=progress,
    )
    return JjsResult(
        statistic=float(profile.max()),
        pvalue=pvalue(profile.max(), null),
        null_distribution=null,
        data=data,
        index=int(data.rows[profile.argmax() + 1]),
        profile=profile,
    )


def _profiles(samples: np.ndarray) -> np.ndarray:
    """T² at every split of each sample, from the share of the total scatter that the split explains."""
    n = samples.shape[1]
    centred = samples - samples.mean(axis=1, keepdims=True)
    sums, k = centred.cumsum(axis=1)[:, :-1], np.arange(1, n)
    share = np.einsum("skp,skp->sk", sums @ np.linalg.inv(centred.mT @ centred), sums) * n / (k * (n - k))
    return (n - 2) * share / np.maximum(1 - share, 1e-15)
