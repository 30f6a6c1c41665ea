"""What neighbouring cells have in common when there is no anomaly, and resamples that have it too.

correlogram  measures the correlation between cells at each distance and direction
field        fits a Gaussian random field to that, and draws from it
layout       lays the observed cells out in the rank order of such fields
model        decides whether any of this is needed, and keeps plain anomalies out of the fit
"""

from gridscan_core.lattice.noise.field import Field
from gridscan_core.lattice.noise.model import Patch, fit_fields, inflation_of, null_model

__all__ = ["Field", "Patch", "fit_fields", "inflation_of", "null_model"]
