"""The sets of observations that a search tries."""
