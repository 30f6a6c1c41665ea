"""Small real data sets to try the methods on."""

from gridscan_core.examples.catalogue import EXAMPLES, Example, load_example

__all__ = ["EXAMPLES", "Example", "load_example"]
