"""What successive rows have in common when nothing is changing, and how to filter it out.

A change makes rows look correlated, and correlation makes rows look as if they changed. So the noise is
fitted around the changes that are too plain to doubt (`levels`) and around any cycle (`cycles`), and only
where the data show dependence at all (`serial`). The filter (`filters`) is then applied to the rows *with*
their changes, which leaves rows that may be reordered if nothing changed.
"""

from gridscan_core.stream.noise.model import Noise, fit_noise

__all__ = ["Noise", "fit_noise"]
