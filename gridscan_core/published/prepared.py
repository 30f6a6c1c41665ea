"""A stream made ready for testing: its rows, its null model, and the work that tests can share."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypedDict, Unpack

import numpy as np

from gridscan_core.checks import choice
from gridscan_core.data import Stream
from gridscan_core.engine.calibrate import check_resamples, resample
from gridscan_core.engine.progress import Progress
from gridscan_core.engine.seeds import Rng, Seed
from gridscan_core.errors import InputError
from gridscan_core.inputs.regressors import without_causes
from gridscan_core.inputs.rows import Sample, as_stream
from gridscan_core.nulls.series.clock import Clock
from gridscan_core.nulls.shuffle import Shuffle
from gridscan_core.piecewise.allowance import Allowance
from gridscan_core.piecewise.model import Model
from gridscan_core.scaling import standardized
from gridscan_core.subgraphs.distances import distance_matrix
from gridscan_core.subgraphs.families import FAMILIES
from gridscan_core.subgraphs.metrics import GEOMETRIC, LITERAL, METRICS, embedding, pairwise_distances
from gridscan_core.subgraphs.subgraph import Subgraph


class StreamOptions(TypedDict, total=False):
    """The options of `prepare_stream`, which every stream test takes too."""

    metric: str
    standardize: bool
    dependence: Literal["auto", "none"]
    adjust_for: str | Sequence[str]
    n_resamples: int
    rng: Rng


@dataclass(frozen=True, eq=False)
class PreparedStream:
    """Pass this to several tests in place of the rows, and they share distances, subgraphs and resamples."""

    sample: Sample = field(repr=False)
    values: np.ndarray = field(repr=False)  # the rows that are tested, or their distances if precomputed
    metric: str
    n_resamples: int
    seed: Seed = field(repr=False)
    options: StreamOptions = field(repr=False)  # with which other rows are prepared alike
    causes: tuple[str, ...] = ()  # the columns that were adjusted for
    with_causes: Stream | None = field(default=None, repr=False)  # the stream that holds those too
    fitted: Model | None = field(default=None, repr=False)  # `model`, if it was needed to prepare the rows
    # Where dependence was found and filtered out of `values`, the stream as it was before.
    unfiltered: PreparedStream | None = field(default=None, repr=False)
    _subgraphs: dict[tuple[str, int], Subgraph] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def published(self) -> PreparedStream:
        """The same stream under the sources' assumption of independent rows."""
        return self.unfiltered or self

    @property
    def rows(self) -> np.ndarray:
        """The user's number of each tested row."""
        return self.sample.rows

    @cached_property
    def clock(self) -> Clock:
        return self.fitted.clock if self.fitted else Clock.of(self.sample.stream.index, self.rows)

    @cached_property
    def model(self) -> Model:
        """The story, the cycles and the noise of each variable."""
        return self.fitted or _model(self, np.zeros((0, len(self))), independent=True)

    @cached_property
    def allowed(self) -> Allowance:
        return Allowance.of(self.model, self.sample.names if self.has_variables else (), self.causes)

    @property
    def null(self) -> Shuffle:
        """Filtered rows are reordered in short runs, for whatever dependence the filter has missed."""
        n = len(self)
        return Shuffle(n, max(round(min(0.7 * n ** (1 / 3), n / 40)), 1) if self.unfiltered else 1)

    @cached_property
    def distances(self) -> np.ndarray:
        return self.values if self.metric == "precomputed" else pairwise_distances(self.values, self.metric)

    @cached_property
    def coordinates(self) -> np.ndarray:
        """The rows as points in a space where sums and differences make sense."""
        return self.values if self.metric in GEOMETRIC else embedding(self.distances)

    @property
    def has_variables(self) -> bool:
        """Whether the columns of `coordinates` are the user's variables."""
        return self.published.metric in GEOMETRIC

    def subgraph(self, family: str, levels: int | None = None, progress: Progress = None) -> Subgraph:
        """A minimum subgraph on positions 0, 1, ... of the tested rows."""
        kind = FAMILIES[choice("subgraph", family, FAMILIES)]
        key = (family, levels or kind.levels(len(self)))
        if key not in self._subgraphs:
            # Solvers break ties by position. On rows in time order that would pair neighbours in time.
            order = self.seed.child("ties").generator().permutation(len(self))
            self._subgraphs[key] = kind.build(self.distances[np.ix_(order, order)], key[1], progress).renamed(
                order
            )
        return self._subgraphs[key]

    def resample(self, measure: Any, progress: Progress = None) -> np.ndarray:
        """`measure` of the observed order (row 0) and of the resampled orders, the same for every test."""
        seed, cost = self.seed.child("orders"), 20 * len(self) + len(self) ** 2 / 30
        observed = measure(np.arange(len(self), dtype=np.int32)[None])
        return np.concatenate(
            [observed, resample(measure, self.null, self.n_resamples, seed, cost=cost, progress=progress)]
        )


def prepare_stream(
    rows: Any,
    *,
    metric: str = "euclidean",
    standardize: bool = True,
    dependence: Literal["auto", "none"] = "auto",
    adjust_for: str | Sequence[str] = (),
    n_resamples: int = 999,
    rng: Rng = 0,
    progress: Progress = None,
) -> PreparedStream:
    """Check a series and fit its null model, once for several tests.

    Parameters
    ----------
    rows : array, DataFrame, Series or Stream
        A row for each time.
    metric : str
        One of SciPy's distances, or "precomputed" if `rows` is a square matrix of distances.
    standardize : bool
        Whether to put the columns on one scale. It is never done for metrics of counts or yes/no data.
    dependence : {"auto", "none"}
        "auto" filters out cycles and correlation between successive rows where the data show them. "none"
        assumes independent rows, as the published tests do.
    adjust_for : str or list of str
        Columns that hold known causes. They are allowed for, and not tested.
    n_resamples : int
        How many reorderings a p-value rests on.
    rng : int or numpy.random.Generator
        The source of the reorderings.
    progress : callable, optional
        Told the share of the work that is done. Raising from it stops the work.

    Returns
    -------
    PreparedStream
        Tests that are given this in place of the rows share distances, subgraphs and resamples.

    Examples
    --------
    >>> import gridscan_core as gs
    >>> data = gs.prepare_stream(gs.load_example("nile"))
    >>> gs.espm_test(data).pvalue < 0.05 and gs.spm_test(data).data is data
    True
    """
    choice("metric", metric, METRICS)
    choice("dependence", dependence, ("auto", "none"))
    check_resamples(n_resamples)
    if adjust_for and metric not in GEOMETRIC:
        raise InputError(f"adjust_for needs variables, and the metric {metric!r} gives only distances.")
    if metric == "precomputed":
        values = distance_matrix(rows if isinstance(rows, list | tuple) else getattr(rows, "values", rows))
        if not values.any():
            raise InputError("All the distances are zero, so there is nothing to test.")
        sample = Sample.of(as_stream(values[:, [values.max(axis=0).argmax()]]))
        sample = replace(sample, stream=replace(sample.stream, columns=("distance to the remotest row",)))
    else:
        stream, causes = without_causes(whole := as_stream(rows), adjust_for)
        sample = Sample.of(stream)
        if metric in GEOMETRIC or (standardize and metric not in LITERAL):
            values = standardized(sample.values, sample.units) if standardize else sample.values
        else:  # a constant column counts in an angle or a share
            values = sample.stream.values[sample.rows]
            values = values[:, ~np.isnan(values).any(axis=0)]
    seed = Seed.of(rng)
    options = StreamOptions(
        metric=metric,
        standardize=standardize,
        dependence=dependence,
        adjust_for=adjust_for,
        n_resamples=n_resamples,
        rng=seed.entropy,
    )
    plain = PreparedStream(sample, values, metric, n_resamples, seed, options)
    if dependence == "none" and not adjust_for:
        return plain
    known = causes.design(sample.rows) if adjust_for else np.zeros((0, len(plain)))
    model = _model(plain, known, independent=dependence == "none", progress=progress)
    if adjust_for:
        plain = replace(plain, values=values - model.explained, causes=causes.names, with_causes=whole)
    plain = replace(plain, fitted=model)
    if model.is_exchangeable:
        return plain
    return replace(
        plain, values=model.filtered, metric=metric if plain.has_variables else "euclidean", unfiltered=plain
    )


def filtered_around(plain: PreparedStream, second: np.ndarray) -> PreparedStream:
    """Rows in two groups, with their memory filtered out and the difference between the groups left in.

    The filter is fitted with the group as a known cause, or it would take the difference for memory or for a
    cycle. That difference is then put back, at the size that it has after the filter.
    """
    contrast = second - second.mean()
    model = _model(plain, contrast[None], independent=False)
    if model.is_exchangeable:
        return plain
    gains = [np.linalg.norm(each.fit.noise.memory.whiten(contrast)) for each in model.variables]
    kept = np.minimum(np.array(gains) / np.linalg.norm(contrast), 1) if model.has_memory else 1.0
    plain = replace(plain, fitted=model)
    metric = plain.metric if plain.has_variables else "euclidean"
    return replace(plain, values=model.filtered + kept * model.explained, metric=metric, unfiltered=plain)


def _model(
    data: PreparedStream, causes: np.ndarray, *, independent: bool, progress: Progress = None
) -> Model:
    period = None if independent else data.sample.stream.period
    centre, scale = data.sample.units
    zeros = -centre / scale if data.has_variables else np.full(data.coordinates.shape[1], np.inf)
    return Model.of(
        data.coordinates,
        zeros,
        data.clock,
        causes,
        independent=independent,
        seasonal_spread=period,
        progress=progress,
    )


def prepared(rows: Any, progress: Progress = None, **options: Unpack[StreamOptions]) -> PreparedStream:
    if not isinstance(rows, PreparedStream):
        return prepare_stream(rows, progress=progress, **options)
    if options:
        raise InputError(
            f"These rows are prepared already. Give {', '.join(options)} to prepare_stream instead."
        )
    return rows
