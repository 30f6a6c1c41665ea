"""Several bands, or classes, as a few lattices of one number each.

No layout of whole cells can follow several smooth fields at once: a cell with just the right values is
seldom at hand. One number for each cell can. So correlated bands are scanned view by view, and since the
views are resampled apart, whatever ties them together in the data can only make the test cautious.
"""

from dataclasses import replace

import numpy as np

from gridscan_core.inputs.cells import Cells
from gridscan_core.scaling import principal_axes, varies

MOST_CLASS_VIEWS = 12
FAINTEST = 0.01  # of the first principal component's variance; a weaker one is mostly rounding


def views(cells: Cells) -> list[Cells]:
    amounts = int((~cells.is_class).sum())
    scores, indicators = cells.scores[:, :amounts], cells.scores[:, amounts:]
    if len(cells.bands) == 1 and indicators.shape[1] <= 2:
        return [cells]
    if amounts > 1:
        variances, axes = principal_axes(scores)
        # Where the bands are all but unrelated their principal axes are arbitrary, and a change is likelier
        # to be in one band or in all alike.
        unrelated = len(variances) == amounts and variances[0] < 2 * variances[-1]
        weights = (
            np.c_[np.ones(amounts), np.eye(amounts)]
            if unrelated
            else axes[:, variances > FAINTEST * variances[0]]
        )
        scores = np.round(scores @ weights, 9)  # so that equal cells stay tied
    columns = np.hstack([scores, indicators[:, :MOST_CLASS_VIEWS]])
    plain = replace(cells.lattice, classes={})
    return [
        Cells(plain, cells.valid, column[:, None], cells.bands[:1]) for column in columns.T[varies(columns)]
    ]
