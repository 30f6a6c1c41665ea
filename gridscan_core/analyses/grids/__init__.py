"""The default analysis of a grid.

scan       the public function
fitted     the null model, fitted to the cells that the suspects leave
suspects   plain anomalies, which are kept out of the null model's fit
evidence   the null model's scores under every window, in the data and in resamples
search     one round of the engine: test every window, and take the best as a region
patches    from a window to the cells that differ
region     a finding, as results report it
result     the whole answer, and the background that was allowed for
probe      the same test of one disk
"""
