"""Whether, where and how a series changes."""

from gridscan_core.analyses.series.detect import detect_changes
from gridscan_core.analyses.series.results import Change, ChangesResult, Spike, Story
from gridscan_core.analyses.series.screen import screen_series

__all__ = ["Change", "ChangesResult", "Spike", "Story", "detect_changes", "screen_series"]
