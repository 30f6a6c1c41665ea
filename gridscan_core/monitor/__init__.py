"""On-line process control: learn from a baseline, then judge each new row as it comes.

margins    puts a row on the baseline's own scale
predictor  says what earlier rows predict of it, and `surprises` keeps the rest
chart      adds that to moving averages of level and spread
limit      finds the height for an alarm, by rehearsing all this on surrogates of the baseline
dead       finds variables that have stopped
online     is the monitor as users meet it, and `replay` runs it over a recorded stream
"""

from gridscan_core.monitor.online import Alarm, MonitorTrace, StreamMonitor
from gridscan_core.monitor.replay import Replay, replay_stream

__all__ = ["Alarm", "MonitorTrace", "Replay", "StreamMonitor", "replay_stream"]
