"""`gridscan analyze`: its arguments, the analysis of one file, and the run through many."""
