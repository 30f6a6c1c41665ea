"""The pages in a real browser. It shares the cores with the server, as it does on a laptop."""

import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil

from benchmarks.markdown import header, line
from benchmarks.speed.measure import seconds, shown
from tests.browser.visitor import Visitor, chromium, serve

GRID, SERIES = {"grid": "Generate"}, {"series": "Generate"}
# The path, the link's settings, and the slider to move.
VIEWS = {
    "home": ("", {}, None),
    "grid, example": ("lattice", {}, None),
    "grid, 48 × 48": ("lattice", GRID, "Effect"),
    "grid, 48 × 48, correlated": ("lattice", GRID | {"grid_smooth": 1.5}, "Effect"),
    "grid, 256 × 256": ("lattice", GRID | {"grid_side": 256}, "Effect"),
    "grid, 2,048 × 2,048, view only": (
        "lattice",
        GRID | {"grid_side": 2048, "resamples": 199, "grid_tab": "Share"},
        "Show the truth",
    ),
    "series, example": ("stream", {}, "Matching number"),
    "series, 200 × 3": ("stream", SERIES, "Effect"),
    "series, 20,000 × 10": ("stream", SERIES | {"series_rows": 20_000, "series_variables": 10}, "Effect"),
    "series, 1,000,000 × 10, view only": (
        "stream",
        SERIES | {"series_rows": 1_000_000, "series_variables": 10},
        "Matching number",
    ),
    "series, each on its own": ("stream", SERIES | {"take": "Each on its own"}, "Effect"),
    "map, example": ("map", {}, None),
    "map, generated": ("map", {"map": "Generate"}, "Relative risk"),
    "two samples, example": ("two-samples", {}, "Trees"),
    "two samples, 200 × 3": ("two-samples", {"samples": "Generate"}, "Effect"),
    "monitor, example": ("monitor", {}, "Baseline"),
    "monitor, 20,000 × 3": ("monitor", SERIES | {"series_rows": 20_000}, "Effect"),
    "power, to the first curve": ("power", {}, None),
    "lesson 1": ("learn", {}, "How much higher"),
    "lesson 2": ("learn", {"lesson": "Shuffle"}, "How much higher"),
    "lesson 3": ("learn", {"lesson": "Search"}, "Cells a side"),
    "lesson 4": ("learn", {"lesson": "Shape"}, "How far apart the humps are"),
    "lesson 5": ("learn", {"lesson": "Size"}, "How much higher the disk is"),
    "lesson 6": ("learn", {"lesson": "Pairs"}, "Size of the jump"),
    "lesson 7": ("learn", {"lesson": "Promises"}, None),
    "lesson 8": ("learn", {"lesson": "Smooth noise"}, "Smoothness, in cells"),
    "lesson 9": ("learn", {"lesson": "Counts"}, "Relative risk in the circle"),
}
CROWD, ROUNDS = 8, 4


def show(visitor, path, settings):
    visitor.open(path, **settings).page.locator(".main-svg").first.wait_for()


def change(visitor, control):
    if control == "Show the truth":
        visitor.click(control)
    else:
        visitor.nudge(control, "ArrowLeft" if "humps" in control else "ArrowRight")


def every_page(seed, only):
    header("view", "first load", "a change", "server's MB")
    with chromium() as browser:
        visitor, start = Visitor(browser, "http://127.0.0.1"), time.perf_counter()
        with serve() as (visitor.address, server):
            show(visitor, "", {})
            line("from starting the server to the first picture", shown(time.perf_counter() - start), "", "")
            for name, (path, settings, control) in VIEWS.items():
                if only in name:
                    first = seconds(partial(show, visitor, path, settings | {"noise": seed}))
                    later = [seconds(partial(change, visitor, control)) for _ in range(3 * bool(control))]
                    line(
                        name, shown(first), shown(statistics.median(later)) if later else "", _memory(server)
                    )


def crowd(seed, _):
    """Eight visitors at once. One runs a long study, one reads the home page, and the others move sliders."""
    header("round", "the light page, seconds", "a change, seconds", "server's MB", "its % of a core")
    with serve() as (address, server), ThreadPoolExecutor(CROWD) as threads:
        times, process = [[] for _ in range(CROWD)], psutil.Process(server.pid)
        process.cpu_percent()  # each call reports on the time since the last

        def report():
            light, changes = times[1].pop(), [each.pop() for each in times[2:]]
            waits, busy = map(shown, (light, statistics.median(changes))), process.cpu_percent()
            line(str(next(rounds)), *waits, _memory(server), f"{busy:.0f}")

        rounds, together = iter(range(1, ROUNDS + 1)), threading.Barrier(CROWD, report, timeout=600)
        list(threads.map(partial(_visit, address, seed, together), range(CROWD), times))


def _visit(address, seed, together, number, times):
    with chromium() as browser:
        visitor = Visitor(browser, address)
        path, settings, control = VIEWS[
            "grid, 256 × 256" if number == 2 else "series, 200 × 3" if number % 2 else "grid, 48 × 48"
        ]
        show(
            visitor,
            *[("power", {"runs": 1000}), ("", {}), (path, settings | {"noise": seed + number})][
                min(number, 2)
            ],
        )
        for _ in range(ROUNDS):
            if number:
                work = partial(visitor.open) if number == 1 else partial(change, visitor, control)
                times.append(statistics.median(seconds(work) for _ in range(5)))
            together.wait()


def _memory(server):
    return f"{psutil.Process(server.pid).memory_info().rss / 2**20:,.0f}"
