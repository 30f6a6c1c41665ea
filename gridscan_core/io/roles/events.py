"""The dates of events -> how many fell in each calendar period."""

import pandas as pd

from gridscan_core.io import limits
from gridscan_core.io.log import ReadingLog

# Each period's code in pandas, and its usual length in seconds.
PERIODS = {
    "second": ("s", 1),
    "minute": ("min", 60),
    "hour": ("h", 3_600),
    "day": ("D", 86_400),
    "week": ("W", 604_800),
    "month": ("M", 2_629_746),
    "quarter": ("Q", 7_889_238),
    "year": ("Y", 31_556_952),
}
MOST_PERIODS = 5_000  # finer counts place a change no better, and take longer to test
LONGEST_WAIT = 3  # mean waits. One wait in twenty between random events is longer


def count_events(times: pd.DatetimeIndex, per: str | None, log: ReadingLog) -> pd.Series:
    """The count in each period from the first event's to the last's, labelled by the period's start."""
    clock = times.tz_localize(None)
    per = log.choose("per", per, _suitable_period(clock), PERIODS)
    code, seconds = PERIODS[per]
    span = clock.max() - clock.min()
    limits.check(
        span.total_seconds() / seconds, limits.MAX_STREAM_ROWS, "rows", "Choose a longer period (per)."
    )
    periods = pd.period_range(clock.min(), clock.max(), freq=code)
    counts = clock.to_period(code).value_counts().reindex(periods, fill_value=0)
    log.note(f"Each row is an event. The {len(times):,} events were counted by {per}.", matters=True)

    # A period in which the record starts or stops would pass for a dip.
    slack = LONGEST_WAIT * span / len(clock) + pd.Timedelta(seconds=PERIODS[_resolution(clock)][1])
    first = int(clock.min() - periods[0].start_time > slack)
    last = len(periods) - int(periods[-1].end_time - clock.max() > slack)
    partial = [*periods[:first], *periods[last:]]
    log.left_out(per, [str(period) for period in partial], "the record covers only a part")
    return counts.set_axis(periods.start_time.rename(times.name)).iloc[first:last]


def _resolution(times: pd.DatetimeIndex) -> str:
    """The longest period at whose start all the times lie: dates cannot be counted by the hour."""
    exact = (
        name for name in reversed(PERIODS) if (times.to_period(PERIODS[name][0]).start_time == times).all()
    )
    return next(exact, "second")


def _suitable_period(times: pd.DatetimeIndex) -> str:
    """The shortest period that holds an event on average."""
    span = (times.max() - times.min()).total_seconds()
    shortest = max(span / min(len(times), MOST_PERIODS), PERIODS[_resolution(times)][1])
    return next((name for name, (_, seconds) in PERIODS.items() if seconds >= shortest), "year")
