import numpy as np
import pytest

from gridscan_core.power.table import power_table
from gridscan_core.report.figures.power import false_alarm_chart, power_chart, sweep_axis

COLOURS = {"<b>a</b>": "#000000", "b": "#ff0000"}
TABLE = power_table(
    [{"effect": x} for x in (0, 1, 2)],
    list(COLOURS),
    np.array([10, 10, 0]),
    np.array([[1, 3], [9, 5], [0, 0]]),
)
X = sweep_axis("Effect", TABLE["effect"])


def test_curves_show_the_points_that_have_been_run():
    curves = [trace for trace in power_chart(TABLE, "effect", X, COLOURS, goal=0.8).data if trace.name]
    assert {c.name: list(c.y) for c in curves} == {"&lt;b&gt;a&lt;/b&gt;": [0.1, 0.9], "b": [0.3, 0.5]}


def test_false_alarm_bars_reach_the_ends_of_their_intervals():
    quiet = TABLE[TABLE["effect"] == 0]
    picture = false_alarm_chart(quiet, "effect", X, COLOURS, alpha=0.05)
    bars = picture.data[0]
    assert bars.y + bars.error_y.array == pytest.approx(quiet["high"])
    assert picture.layout.yaxis.range[1] > quiet["high"].max()
