"""The scan of a map. `scan.py` is the entry; it runs `kulldorff.py`, `adjusted.py` or both."""
