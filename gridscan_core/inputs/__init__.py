"""From whatever the user passed to the observations that can be tested."""
