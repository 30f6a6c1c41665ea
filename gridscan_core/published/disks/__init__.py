"""The test of Zou, Liang and Poor as published, with its bounds and its risk."""
