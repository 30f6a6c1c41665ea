"""The scan of a map: `scan.py` is the entry, over a search as published and one that allows for variation."""
