"""The tests of the sources, as they were published."""
