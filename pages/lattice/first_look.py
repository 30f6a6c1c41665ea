"""A quick answer from a coarser grid, on the screen while a large one is searched in full."""

from contextlib import suppress

import streamlit as st

import gridscan_core as gs
from gridscan_core.inputs.blocks import block_side, in_blocks
from gridscan_core.report.exports.recipe import Step
from gridscan_core.report.figures.lattice import found_outlines, value_map
from pages.common.charts import chart
from pages.common.running import is_ready, run
from pages.common.text import plain

MOST_BLOCKS = 192**2  # which are searched in about a second
LEAST_SIDE = 3  # of a block; a grid that needs smaller ones is soon searched in full
RESAMPLES = 199
SEARCHING = "Searching the grid, and its resamples"


def scan_with_first_look(step: Step, lattice: gs.Lattice) -> gs.ScanResult:
    place, side = st.empty(), block_side(lattice, MOST_BLOCKS)
    if side >= LEAST_SIDE and not is_ready(step):
        # What cannot be searched in blocks, such as a thin strip, may still be searched in full.
        with place.container(), suppress(gs.InputError):
            _show(step, side)
    scan = run(step, SEARCHING)
    place.empty()
    return scan


def _show(step: Step, side: int) -> None:
    options = step.options | {"n_resamples": RESAMPLES}
    if "baseline" in options:
        options["baseline"] = Step("baseline", in_blocks, (options["baseline"], side))
    blocks = Step("blocks", in_blocks, (*step.arguments, side))
    look = run(Step("look", gs.scan_lattice, (blocks,), options), "Taking a first look")
    st.info(
        f"**A first look,** with blocks of {side} × {side} as the cells. {plain(gs.verdict(look).headline)} "
        "The full search is under way, and may say otherwise.",
        icon=":material/hourglass_top:",
    )
    chart(value_map(look.cells.lattice, found_outlines(look)), "first_look")
