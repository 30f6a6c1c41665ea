"""The second stage: where the data lie in a sheet, and the value that each cell spells."""
