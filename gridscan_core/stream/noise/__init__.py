"""What successive rows have in common when nothing is changing, and how to filter it out.

A change makes rows look correlated, and correlation makes rows look as if they changed. So the noise is
fitted around the changes that are too plain to doubt. The filter is then applied to the rows *with* their
changes, which leaves rows that may be reordered if nothing changed.

serial   whether the data show dependence at all
parts    takes one variable apart into `jumps`, `cycles`, `levels` (with `ramps`), `climbs` and noise
shared   changes that are plain only in many variables together
filters  the linear filter, with plain lags or a fading `memory`
evening  spread that follows the level, the season or its own past
model    puts these together
"""

from gridscan_core.stream.noise.model import Noise, fit_noise

__all__ = ["Noise", "fit_noise"]
