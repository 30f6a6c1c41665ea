"""What ordinary data look like: fit, whiten, sample. A null model knows no analysis."""
