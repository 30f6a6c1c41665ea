"""Each variable's rank correlation with time: the slides' first look at a stream."""

from typing import Any, Unpack

import numpy as np
import pandas as pd

from gridscan_core.engine.calibrate import pvalue
from gridscan_core.engine.progress import Progress, stage
from gridscan_core.errors import InputError
from gridscan_core.published.prepared import PreparedStream, StreamOptions, prepared
from gridscan_core.scaling import unit_variance


def spearman_trends(
    rows: Any, *, progress: Progress = None, **options: Unpack[StreamOptions]
) -> pd.DataFrame:
    """Each variable's rank correlation with time, and how surprising it is.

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
    DataFrame
        A row for each variable, with its `correlation`. `pvalue` is two-sided and allows for having looked at
        every variable, and under dependence="auto" for correlation between rows. `pvalue_independent` is the
        textbook one, which allows for neither.

    References
    ----------
    Spearman, "The proof and measurement of association between two things".

    Examples
    --------
    >>> import gridscan_core as gs
    >>> gs.spearman_trends(gs.load_example("nile"))["correlation"].round(2).tolist()
    [-0.44]
    """
    data = prepared(rows, **options)
    if not data.has_variables:
        raise InputError(
            f"The {data.published.metric} metric has no separate variables. Use the Euclidean one."
        )
    # The user's own numbers are ranked, since standardising rounds very small ones and caps very large ones.
    share = 1 if data.unfiltered is None else 0.5
    published = tested = _correlations(data.published, data.sample.values, stage(progress, 0, share))
    if data.unfiltered is not None:
        tested = _correlations(data, data.values, stage(progress, share, 1))
    sizes = np.abs(tested)
    table = pd.DataFrame(
        {
            "variable": data.sample.names,
            "correlation": published[0],
            "pvalue": [pvalue(size, sizes[1:].max(axis=1)) for size in sizes[0]],
            "pvalue_independent": [pvalue(column[0], column[1:]) for column in np.abs(published).T],
        },
        index=data.sample.columns,
    )
    return table.sort_index()


def _correlations(data: PreparedStream, values: np.ndarray, progress: Progress) -> np.ndarray:
    ranks = unit_variance(pd.DataFrame(values).rank().to_numpy())
    time = unit_variance(np.arange(len(data)))

    def correlations(orders: np.ndarray) -> np.ndarray:
        times = np.empty(orders.shape)
        np.put_along_axis(times, orders, time, axis=1)
        return times @ ranks / len(data)

    return data.resample(correlations, progress)
