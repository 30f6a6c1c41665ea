"""A stream made ready for testing: its rows, its null model, and the work that tests can share."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypedDict, Unpack

import numpy as np

from gridscan_core.checks import choice
from gridscan_core.engine.calibrate import check_resamples, resample
from gridscan_core.engine.progress import Progress
from gridscan_core.engine.seeds import Rng, Seed
from gridscan_core.errors import InputError
from gridscan_core.inputs.rows import Sample, as_stream
from gridscan_core.nulls.shuffle import Shuffle
from gridscan_core.scaling import standardized
from gridscan_core.stream.noise import Noise, fit_noise
from gridscan_core.subgraphs.distances import distance_matrix
from gridscan_core.subgraphs.families import FAMILIES
from gridscan_core.subgraphs.metrics import GEOMETRIC, LITERAL, METRICS, embedding, pairwise_distances
from gridscan_core.subgraphs.subgraph import Subgraph


class StreamOptions(TypedDict, total=False):
    """The options of `prepare_stream`, which every stream test takes too."""

    metric: str
    standardize: bool
    dependence: Literal["auto", "none"]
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
    noise: Noise | None = None  # the dependence that was found and filtered out of `values`
    unfiltered: "PreparedStream | None" = field(default=None, repr=False)
    _subgraphs: dict[tuple[str, int], Subgraph] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def published(self) -> "PreparedStream":
        """The same stream under the sources' assumption of independent rows."""
        return self.unfiltered or self

    @property
    def rows(self) -> np.ndarray:
        """The user's number of each tested row. A filter uses up the first few."""
        return self.sample.rows[-len(self) :]

    @property
    def null(self) -> Shuffle:
        return Shuffle(len(self), self.noise.block(len(self)) if self.noise else 1)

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
    n_resamples: int = 999,
    rng: Rng = 0,
) -> PreparedStream:
    """Check and prepare `rows`: an array, a DataFrame or a `Stream`, with a row per time.

    metric       one of SciPy's distances, or "precomputed" if `rows` is a square matrix of distances
    standardize  whether to put the columns on one scale; never done for metrics of counts or yes/no data
    dependence   "auto" filters out cycles and correlation between successive rows where the data show them;
                 "none" assumes independent rows, as the published tests do
    n_resamples  how many reorderings a p-value rests on
    rng          a seed or a numpy Generator
    """
    choice("metric", metric, METRICS)
    choice("dependence", dependence, ("auto", "none"))
    check_resamples(n_resamples)
    if metric == "precomputed":
        values = distance_matrix(rows if isinstance(rows, list | tuple) else getattr(rows, "values", rows))
        if not values.any():
            raise InputError("All the distances are zero, so there is nothing to test.")
        sample = Sample.of(as_stream(values[:, [values.max(axis=0).argmax()]]))
        sample = replace(sample, stream=replace(sample.stream, columns=("distance to the remotest row",)))
    else:
        sample = Sample.of(as_stream(rows))
        if metric in GEOMETRIC or (standardize and metric not in LITERAL):
            values = standardized(sample.values) if standardize else sample.values
        else:  # a constant column counts in an angle or a share
            values = sample.stream.values[sample.rows]
            values = values[:, ~np.isnan(values).any(axis=0)]
    plain = PreparedStream(sample, values, metric, n_resamples, Seed.of(rng))
    noise = fit_noise(plain.coordinates, sample.rows, sample.stream.period) if dependence == "auto" else None
    if noise is None:
        return plain
    metric = metric if plain.has_variables else "euclidean"
    return replace(plain, values=noise.whitened, metric=metric, noise=noise, unfiltered=plain)


def prepared(rows: Any, **options: Unpack[StreamOptions]) -> PreparedStream:
    if not isinstance(rows, PreparedStream):
        return prepare_stream(rows, **options)
    if options:
        raise InputError(
            f"These rows are prepared already. Give {', '.join(options)} to prepare_stream instead."
        )
    return rows
