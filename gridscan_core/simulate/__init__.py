"""Data with a known anomaly: made from nothing, or planted in the user's own."""
