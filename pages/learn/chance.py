"""Lessons on what chance can do: shuffles, p-values and the price of searching."""

import streamlit as st

import gridscan_core as gs
from gridscan_core import lessons
from gridscan_core.inputs.cells import as_lattice
from gridscan_core.report.exports.recipe import Step
from gridscan_core.report.figures.distributions import null_histogram
from gridscan_core.report.figures.lattice import disk_outline, found_outlines, planted_outline
from gridscan_core.report.figures.lessons import searching_chart
from gridscan_core.report.figures.style import FOUND, RIVAL
from gridscan_core.report.verdicts.regions import is_found
from gridscan_core.report.verdicts.words import p_text
from pages.common import view
from pages.common.charts import chart
from pages.common.controls import number, slider, steps
from pages.common.running import run
from pages.learn.frame import ask, conclude, grid, new_noise

LETTERS = "ABCDEF"
MOST_SHUFFLES = 5_000


def spot() -> None:
    with ask(
        "Can you spot the real grid?",
        "One has a disk of raised values. The others are the same cells, shuffled.",
    ):
        effect = slider("How much higher", "spot_effect", (0.0, 1.5), 0.6, 0.05, width=260)
        seed = new_noise()
    lineup = st.container(horizontal=True, horizontal_alignment="distribute", gap="xsmall")
    guess = st.segmented_control("Your guess", list(LETTERS), key=f"guess_{seed}")
    simulation = Step(
        "simulated", gs.simulate_lattice, ((32, 32),), {"effect": effect, "radius": 6, "rng": seed}
    )
    grids, real = run(Step("lineup", lessons.lineup, (simulation, len(LETTERS), seed)))
    scan = (
        run(Step("scan", gs.scan_lattice, (simulation["values"],), {"shape": "disk"}), "Scanning")
        if guess
        else None
    )
    truth = run(simulation)
    marks = (
        [planted_outline(scan.cells.lattice, truth.center, truth.radius), *found_outlines(scan)]
        if scan
        else []
    )
    for k, letter in enumerate(LETTERS):
        with lineup.container(width=180, gap="xsmall"):  # six across a projector, two across a phone
            title = letter + ": the real one" * bool(scan and k == real)
            grid(grids[k], letter, title, marks * (k == real), 180)
    now = "Make a guess, and see what the test says."
    if scan:
        found = "finds a region" if is_found(scan) else "finds no evidence"
        now = (
            f"{'Right' if guess == LETTERS[real] else 'No'}: it is {LETTERS[real]}. The test {found} "
            f"({p_text(scan.pvalue)}). The green disk was planted, and the orange one is the test's best."
        )
    takeaway = (
        "A test plays this game with 999 shuffles. If the real grid stands out among them, chance is a "
        "poor explanation."
    )
    conclude(
        now,
        takeaway,
        "lattice",
        grid="Generate",
        grid_side=32,
        grid_radius=6,
        grid_mean=effect,
        noise=seed,
    )


def shuffle() -> None:
    with ask(
        "Where does a p-value come from?",
        "Is the disk higher than the rest? Shuffle the cells to see what chance gives.",
    ):
        effect = slider("How much higher", "shuffle_effect", (0.0, 1.0), 0.2, 0.05, width=130)
        count = number("Shuffles so far", "shuffles", (1, MOST_SHUFFLES), 1, width=110)
        for more in (1, 10, 1_000):
            st.button(f"Add {more:,}", on_click=view.put, args=("shuffles", min(count + more, MOST_SHUFFLES)))
    simulation = Step(
        "simulated", gs.simulate_lattice, ((24, 24),), {"effect": effect, "radius": 5, "rng": 0}
    )
    truth, result = run(simulation), run(Step("shuffles", lessons.shuffles, (simulation, count, 0)))
    lattice, (first, second, third) = as_lattice(truth.values), st.columns([1, 1, 2])
    with first:
        grid(truth.values, "real", "The data", [disk_outline(lattice, truth.center, 5, FOUND)], 280)
    with second:
        grid(
            result.latest,
            "latest",
            "The latest shuffle",
            [disk_outline(lattice, truth.center, 5, RIVAL)],
            280,
        )
    with third:
        chart(
            null_histogram(
                result.null, result.observed, "Mean inside less mean outside", height=320, span=(-0.45, 0.45)
            ),
            "null",
        )
    now = (
        f"{result.hits:,} of {count:,} shuffles reach the data's {result.observed:.2f}. Counting the data "
        f"as one more, that is {result.hits + 1:,} of {count + 1:,}: {p_text(result.pvalue)}."
    )
    takeaway = (
        "A p-value is the share of shuffles that look at least as striking as the data. More shuffles "
        "make it more precise."
    )
    row, column = truth.center
    conclude(
        now,
        takeaway,
        "lattice",
        grid="Generate",
        grid_side=24,
        grid_radius=5,
        grid_mean=effect,
        noise=0,
        click_row=row,
        click_column=column,
        click_radius=5,
    )


def search() -> None:
    with ask(
        "What does it cost to look everywhere?",
        "Here are 1,000 grids of pure noise. Compare a disk chosen beforehand with the best disk of each.",
    ):
        side = steps("Cells a side", "search_side", [8, 12, 16, 24, 32, 48, 64], 24, width=320)
    result = run(Step("searching", lessons.searching, (side, 3)), "Searching noise")
    lattice, (left, right) = as_lattice(result.example), st.columns([2, 3])
    with left:
        marks = [
            disk_outline(lattice, (3, 3), 3, RIVAL),
            disk_outline(lattice, result.example_best, 3, FOUND),
        ]
        grid(result.example, "example", "One of the grids", marks)
    with right:
        chart(searching_chart(result), "searching")
    now = (
        f"With {result.places:,} places to try, the best disk passes the line that is right for one disk "
        f"in {result.naive_alarms:.0%} of the grids, not in 5%."
    )
    takeaway = (
        "The best of many tries looks remarkable even in noise. So every shuffle must be searched as hard "
        "as the data."
    )
    conclude(now, takeaway, "lattice", grid="Generate", grid_side=side, grid_radius=3, grid_mean=0.0)
