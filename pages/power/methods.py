"""The tests that the power page can set against one another."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Any

import streamlit as st

import gridscan_core as gs
from gridscan_core.published.prepared import PreparedStream
from gridscan_core.report.figures.style import DATA, FOUND, RIVAL, SERIES
from pages.common.controls import several

RESAMPLES = 199
OURS, CLASSICAL = "gridscan", "Classical"


@dataclass(frozen=True)
class Contender:
    test: Callable[..., Any]
    colour: str
    about: str
    most: float = inf  # rows or cells, beyond which hundreds of runs would take hours


def _textbook_jjs(data: PreparedStream) -> Any:
    return gs.jjs_test(data.published)


SERIES_TESTS = {
    OURS: Contender(gs.detect_changes, FOUND, "The test behind the verdict on the Series page."),
    "ESPM": Contender(
        gs.espm_test,
        DATA,
        "Ensemble sum of pair maxima. It pairs similar rows many times over, and asks if partners "
        "are close in time.",
        500,
    ),
    "Relaxed ESPM": Contender(
        gs.relaxed_espm_test, SERIES[4], "ESPM where a row may be split between two partners.", 500
    ),
    "SPM": Contender(
        gs.spm_test,
        SERIES[3],
        "Sum of pair maxima. It pairs similar rows once, and asks if partners are close in time.",
        2000,
    ),
    "SCM": Contender(
        gs.scm_test,
        SERIES[5],
        "Simultaneous cross-match. It pairs similar rows once, and asks if too few pairs straddle "
        "some moment.",
        2000,
    ),
    CLASSICAL: Contender(
        _textbook_jjs,
        RIVAL,
        "The test of James, James and Siegmund (JJS) for a jump in the mean. It assumes bell-shaped, "
        "independent rows.",
    ),
}
GRID_TESTS = {
    OURS: Contender(
        partial(gs.scan_lattice, n_resamples=RESAMPLES, max_regions=1),
        FOUND,
        "The test behind the verdict on the Grids page.",
    ),
    "Paper": Contender(
        partial(gs.max_mmd_test, n_resamples=RESAMPLES, max_size=1009),
        DATA,
        "The test of Zou, Liang and Poor: the largest raw difference between a disk's values and the "
        "rest. It is slow.",
        10_000,
    ),
    CLASSICAL: Contender(
        partial(gs.gaussian_scan_test, n_resamples=RESAMPLES),
        RIVAL,
        "The likelihood scan for a disk with another mean. It assumes bell-shaped, independent cells.",
    ),
}


def glossary(tests: dict[str, Contender]) -> str:
    return "\n".join(f"- **{name}.** {each.about}" for name, each in tests.items())


def chosen_tests(key: str, tests: dict[str, Contender], size: int) -> dict[str, Contender]:
    """Those that the visitor picks and that can cope with `size`; ours if that leaves none."""
    usual = [name for name in tests if name in (OURS, "ESPM", CLASSICAL)]
    pills = partial(st.pills, "Tests", selection_mode="multi")
    names = several(pills, f"power_{key}_tests", list(tests), usual, help=glossary(tests))
    if slow := [name for name in names if size > tests[name].most]:
        st.caption(f"Left out as too slow at this size: {', '.join(slow)}.")
    return {name: each for name, each in tests.items() if name in names and name not in slow} or {
        OURS: tests[OURS]
    }
