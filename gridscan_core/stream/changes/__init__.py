"""The recommended analysis of a stream: whether it changed, where, and how.

features  what can change about a row: level, spread, correlation, shape
scan      one p-value for a window of rows, over all features, splits and stretches
shapes    the step, ramp or trend that fits a window best, and how sure its place is
windows   what one window holds: nothing, a trend, or a break
segment   splits the stream until no window is significant, then confirms each break
detect    turns the breaks into findings in the user's terms
"""

from gridscan_core.stream.changes.detect import Change, ChangesResult, detect_changes

__all__ = ["Change", "ChangesResult", "detect_changes"]
