"""What neighbouring cells have in common when there is no anomaly, and resamples that have it too.

correlogram  measures the correlation between cells at each distance and direction
field        a Gaussian random field, and draws from it
fit          fits such a field to a correlogram
layout       lays the observed cells out in the rank order of such fields
views        turns several bands into lattices of one number each
patch        tells an anomaly from a hill of the noise
model        decides whether any of this is needed, and keeps plain anomalies out of the fit
"""

from gridscan_core.lattice.noise.field import Field
from gridscan_core.lattice.noise.model import Noise, fit_noise, null_model
from gridscan_core.lattice.noise.patch import Patch

__all__ = ["Field", "Noise", "Patch", "fit_noise", "null_model"]
