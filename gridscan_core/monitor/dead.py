"""Variables that have stopped: a gap adds no evidence, so a monitor would pass over one in silence."""

import numpy as np
import pandas as pd

from gridscan_core.data import Stream

FEWEST_STILL = 10  # rows at the end; fewer may be late in coming
LONGER = 3  # than the stillest stretch before it, so that the zeros of rare events do not count


def dead_columns(stream: Stream) -> dict[str, int]:
    """By name, the row from which a variable is missing or stuck to the end. It is 0 if it never varies."""
    dead = {}
    for name, column in zip(stream.columns, stream.values.T, strict=True):
        held = pd.Series(column).ffill().bfill().to_numpy()
        moves = np.flatnonzero(np.abs(np.diff(held)) > 0) + 1
        if not moves.size:
            dead[name] = 0
            continue
        stillest = np.diff(moves, prepend=0).max()
        if len(held) - 1 - moves[-1] >= max(FEWEST_STILL, LONGER * stillest):
            dead[name] = int(moves[-1]) + 1
    return dead
