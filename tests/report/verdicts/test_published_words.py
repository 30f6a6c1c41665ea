"""The words beside the ESPM path and Theorem 1."""

from dataclasses import replace

import pytest

import gridscan_core as gs
from gridscan_core.published.disks.bounds import ErrorBounds
from gridscan_core.report.verdicts.bounds import bounds_text
from gridscan_core.report.verdicts.pairs import path_text


@pytest.mark.parametrize(
    ("effect", "pvalue", "subgraph", "reason"),
    [
        (6, 0.01, "matching", None),
        (6, 0.4, "matching", "It stays under “Needed”, yet the verdict finds a change."),
        (0, 0.4, "matching", None),
        (0, 0.01, "matching", "pays for each try"),
        (0, 0.01, "trees", "one more try"),
    ],
)
def test_a_path_that_contradicts_the_verdict_says_why(effect, pvalue, subgraph, reason):
    found = gs.detect_changes(gs.simulate_stream(60, 2, effect=effect).values, n_resamples=99)
    assert bool(found.changes) == bool(effect)
    text = path_text(found, replace(gs.espm_test(found.data), pvalue=pvalue), subgraph)
    assert reason in text if reason else "verdict" not in text


def test_a_bound_above_one_is_not_quoted():
    text = bounds_text(ErrorBounds(94_561, 0.9, 11_052, 10_000))
    assert "promises nothing" in text
    assert "94,561" not in text
    assert "more than the whole grid" in text


def test_a_useful_bound_is_quoted_as_a_chance():
    text = bounds_text(ErrorBounds(0.002, 0.25, 400, 10_000))
    assert (
        "a false alarm has a chance of at most 1 in 500 and that a miss has a chance of at most 25%" in text
    )
