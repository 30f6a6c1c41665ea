"""A monitor's replay in words."""

from gridscan_core.io.log import counted
from gridscan_core.monitor import Alarm, Replay
from gridscan_core.monitor.limit import FALSE_ALARMS
from gridscan_core.report.verdicts.changes import moment
from gridscan_core.report.verdicts.words import Verdict, listed

MOST_NAMED = 4  # dead variables


def sign(alarm: Alarm) -> str:
    return f"the {alarm.aspect} of {alarm.variable} had {'risen' if alarm.rising else 'fallen'}"


def replay_verdict(replay: Replay, start: int | None = None, unchanged: Replay | None = None) -> Verdict:
    """`start` is the row of a known change, and `unchanged` the replay of the same rows without it."""
    if start is not None and unchanged is not None and start < len(replay.level):
        return _delay_verdict(replay, start, unchanged)
    rest = _tally(replay), *_dead(replay)
    if (alarm := replay.first_alarm()) is None:
        slide = "Each row is judged given those before it, so a slow slide can go unseen."
        headline = f"No alarm in {counted(replay.watched, 'row')}."
        return Verdict("no evidence", headline, (*rest, *[slide] * replay.correlated))
    first, plainest = moment(replay.stream, alarm.index), f"The plainest sign was that {sign(alarm)}."
    if replay.chance <= FALSE_ALARMS:
        return Verdict("found", f"First alarm at {first}.", (plainest, *rest))
    headline = f"{counted(len(replay.alarms), 'alarm')}, which is no more than chance would give."
    return Verdict("no evidence", headline, (f"The first came at {first}.", plainest, *rest))


def _delay_verdict(replay: Replay, start: int, unchanged: Replay) -> Verdict:
    """A change gets the credit only for an alarm that it brought forward."""
    alarm, anyway = replay.first_alarm(start), unchanged.first_alarm(start)
    early = sum(each.index < start for each in replay.alarms)
    before = [f"Before the change, the data raised {counted(early, 'alarm')} of their own."] * bool(early)
    rest = *before, _tally(replay), *_dead(unchanged)  # an injection would wake a stuck variable
    if alarm is None:
        headline = f"No alarm in the {counted(len(replay.level) - start, 'row')} since the change."
        return Verdict("no evidence", headline, rest)
    without = []
    if anyway is not None:
        without.append(f"Without the change, one comes at {moment(replay.stream, anyway.index)}.")
        if anyway.index <= alarm.index:
            came = f"The next alarm came at {moment(replay.stream, alarm.index)}."
            return Verdict("no evidence", "The change brought no alarm of its own.", (came, *without, *rest))
    headline = f"The alarm came {counted(alarm.index - start + 1, 'row')} into the change."
    return Verdict("found", headline, (f"The plainest sign was that {sign(alarm)}.", *without, *rest))


def _tally(replay: Replay) -> str:
    count = f"In all, {counted(len(replay.alarms), 'alarm')} in {counted(replay.watched, 'row')} watched. "
    usual = replay.expected_alarms
    chance = (
        f"chance would give about {usual:{'.2g' if usual < 10 else ',.0f'}} alarms"
        if replay.run_length
        else f"about 1 in {1 / FALSE_ALARMS:.0f} series of this length would raise an alarm"
    )
    return count * bool(replay.alarms) + f"With no change, {chance}."


def _dead(replay: Replay) -> list[str]:
    """Only of the rows that have been seen."""
    stopped = [
        f"{name} has given no new value since {moment(replay.stream, row - 1)}"
        if row
        else f"{name} never varies"
        for name, row in replay.dead.items()
        if row < len(replay.level)
    ]
    more = [f"{len(stopped) - MOST_NAMED:,} more have stopped"] * (len(stopped) > MOST_NAMED)
    return [f"Check the source: {listed(stopped[:MOST_NAMED] + more)}."] * bool(stopped) + list(replay.notes)
