"""On-line process control: learn from a baseline, then judge each new row as it comes.

A row is put on the baseline's own scale (`margins`), cleared of what earlier rows predict (`surprises`), and
added to moving averages of level and spread (`chart`). The height at which they raise an alarm comes from
rehearsing all of that, the learning included, on lookalikes of the baseline (`limit`).
"""

from gridscan_core.stream.monitor.online import Alarm, MonitorTrace, StreamMonitor

__all__ = ["Alarm", "MonitorTrace", "StreamMonitor"]
