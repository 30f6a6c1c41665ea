"""The third stage: which columns are times, places, series and measurements."""
