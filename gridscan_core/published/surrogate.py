"""One resample of a stream, in the user's units, for seeing what the tests take chance to look like."""

import numpy as np

from gridscan_core.engine.seeds import Rng, Seed
from gridscan_core.errors import InputError
from gridscan_core.published.prepared import PreparedStream


def surrogate(data: PreparedStream, rng: Rng = 0) -> np.ndarray:
    """Shaped like the stream's values, with NaN in the rows and columns that are not tested."""
    if not data.has_variables:
        raise InputError(
            f"With the metric {data.published.metric!r}, resamples are of distances, not of variables. "
            "Prepare the stream with the default metric to see one."
        )
    sample, order = data.sample, data.null.draw(Seed.of(rng).generator(), 1)[0]
    if data.unfiltered is None:
        values = sample.values[order]
    else:
        (centre, scale), model = sample.units, data.model
        values = centre + (model.resampled(order) - model.centre) * scale / model.scale
    out = np.full(sample.stream.values.shape, np.nan)
    out[np.ix_(sample.rows, sample.columns)] = values
    return out
