"""Lessons on what the scan can see, and what can fool it."""

import streamlit as st

import gridscan_core as gs
from gridscan_core import lessons
from gridscan_core.report.exports.recipe import Step
from gridscan_core.report.figures.lattice import found_outlines, planted_outline
from gridscan_core.report.figures.lessons import WITNESS_BANDWIDTH, sizes_chart, witness_chart
from gridscan_core.report.verdicts.regions import is_found
from gridscan_core.report.verdicts.words import p_text
from pages.common.charts import chart
from pages.common.controls import slider
from pages.common.running import run
from pages.learn.frame import ask, conclude, grid, new_noise


def shape() -> None:
    with ask(
        "Same mean, same spread. Can it still be found?",
        "Inside the green disk the values split into two humps, and nothing else changes.",
    ):
        effect = slider("How far apart the humps are", "shape_effect", (0.0, 1.0), 0.95, 0.05, width=280)
        seed = new_noise()
    simulation = Step(
        "simulated",
        gs.simulate_lattice,
        ((48, 48),),
        {"change": "shape", "effect": effect, "radius": 12, "rng": seed},
    )
    truth = run(simulation)
    scan, classical = (
        run(Step("scan", test, (simulation["values"],), options), "Scanning")
        for test, options in ((gs.scan_lattice, {"shape": "disk"}), (gs.gaussian_scan_test, {}))
    )
    left, right = st.columns([2, 3])
    with left:
        marks = [planted_outline(scan.cells.lattice, truth.center, truth.radius), *found_outlines(scan)]
        grid(truth.values, "shape", "The scan's best disk is orange", marks, 300)
    with right:
        chart(witness_chart(truth.values[truth.mask], truth.values[~truth.mask]), "witness")
    exact = gs.population_mmd2(change="shape", effect=effect, bandwidth=WITNESS_BANDWIDTH)
    now = (
        f"A scan for a different mean gives {p_text(classical.pvalue)}, and gridscan gives "
        f"{p_text(scan.pvalue)}. The witness is above 0 at values that are commoner inside, and below at "
        f"those that are rarer. With endless cells, the two sides would differ by an MMD² of {exact:.3f}."
    )
    takeaway = (
        "gridscan compares whole distributions, by how far the lower curve, the witness, strays from 0: the "
        "maximum mean discrepancy, or MMD."
    )
    conclude(
        now,
        takeaway,
        "lattice",
        grid="Generate",
        grid_change="Two humps",
        grid_shape=effect,
        grid_radius=12,
        noise=seed,
        shape="Disks",
    )


def size() -> None:
    with ask(
        "How small a disk can be found?",
        "To be found, a disk must beat the best disk that the noise makes, and a larger grid has more tries.",
    ):
        effect = slider("How much higher the disk is", "size_effect", (0.5, 1.4), 0.8, 0.05, width=320)
    needed = lessons.smallest_disks(run(Step("ceilings", lessons.noise_ceilings), "Searching noise"), effect)
    chart(sizes_chart(needed), "sizes")
    (small, *_, large), (few, *_, many) = needed.index, needed
    now = (
        f"A grid with {(large // small) ** 2} times the cells needs a disk of about {many:.0f} cells, not "
        f"{few:.0f}, to find it at least half the time. (Simulated, for a search that knows the radius, "
        "with 5% false alarms.)"
    )
    takeaway = (
        "The disk need grow only with the logarithm of the grid: a few more cells for each doubling. "
        "Halve the effect, and it needs about four times as many."
    )
    conclude(
        now,
        takeaway,
        "lattice",
        grid="Generate",
        grid_mean=effect,
        grid_radius=4,
        grid_tab="The paper's test",
        risk="true",
    )


def smooth() -> None:
    with ask(
        "What if neighbours resemble each other?",
        "Nothing is planted here. The noise is only smooth, as in nearly all real data.",
    ):
        reach = slider("Smoothness, in cells", "smooth_range", (0.0, 4.0), 1.5, 0.25, width=280)
        seed = new_noise("smooth_noise", 1)
    values = Step(
        "simulated",
        gs.simulate_lattice,
        ((48, 48),),
        {"effect": 0.0, "correlation_range": reach, "rng": seed},
    )["values"]
    scan = run(Step("scan", gs.scan_lattice, (values,), {"shape": "disk"}), "Scanning")
    first, second, third = st.columns(3)
    with first:
        grid(run(values), "data", "The data, with the best disk", found_outlines(scan)[:1])
    with second:
        grid(
            scan.surrogate(independent=True),
            "shuffled",
            f"Against shuffles: {p_text(scan.pvalue_independent)}",
        )
    with third:
        grid(scan.surrogate(1), "surrogate", f"Against grids as smooth: {p_text(scan.pvalue)}")
    textbook = "raises a false alarm" if scan.pvalue_independent <= 0.05 else "stays quiet"
    ours = "raises a false alarm, as it may one time in twenty" if is_found(scan) else "stays quiet"
    takeaway = (
        "Smooth noise has hills that no shuffle has. A fair test compares the data with resamples that "
        "are just as smooth."
    )
    conclude(
        f"The textbook test {textbook}. gridscan {ours}.",
        takeaway,
        "lattice",
        grid="Generate",
        grid_mean=0.0,
        grid_smooth=reach,
        noise=seed,
        shape="Disks",
    )
