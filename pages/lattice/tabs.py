"""The detail under the map. Each function fills one tab."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

import gridscan_core as gs
from gridscan_core.analyses.grids.region import Region
from gridscan_core.analyses.grids.result import ScanResult
from gridscan_core.report.exports import tables
from gridscan_core.report.exports.recipe import Part, Step
from gridscan_core.report.figures.lattice import (
    band_values,
    colour_limits,
    evidence_map,
    found_outlines,
    scan_picture,
    value_map,
)
from gridscan_core.report.figures.style import bare
from pages.common.charts import chart, table
from pages.common.controls import slider
from pages.common.running import run, watched
from pages.common.share import share
from pages.common.sources import Source

MMD = (
    "MMD² (maximum mean discrepancy) measures how unlike two sets of values are, in level, spread or shape. "
    "It averages 0 when they are alike, so it can fall a little below."
)
LARGE = 10_000  # cells


@dataclass(frozen=True, eq=False)
class GridView:
    source: Source
    data: Step | Part
    step: Step
    scan: ScanResult
    drawn: dict[str, Any]  # the band, as `value_map` takes it
    region: Region  # the one that is looked at closely
    shown: dict[str, Any]  # the same choices and more, as `gs.save_report` takes them

    def options(self, *names: str) -> dict[str, Any]:
        return {name: self.step.options[name] for name in names}


def regions_tab(view: GridView) -> None:
    table(tables.regions_table(view.scan))
    _close_ups(view)
    region = view.region
    certainty, mmd2 = watched(lambda _: (region.certainty, region.mmd2), "Weighing the boundary")
    left, right = st.columns([3, 2], gap="large", vertical_alignment="center")
    with left:
        chart(
            evidence_map(view.scan.cells.lattice, certainty, "Share of redrawings", height=380),
            "certainty",
            "How sure the boundary is",
        )
    right.markdown(
        "The outline was redrawn with fresh noise. Bright cells were always inside, orange ones sometimes."
    )
    right.caption(f"Its inside and outside differ by an MMD² of {mmd2:.3g}. {MMD}")


def _close_ups(view: GridView) -> None:
    """On a large grid, a small finding hardly shows in the whole picture."""
    scan = view.scan
    if len(scan.cells) < LARGE:
        return
    outlines = found_outlines(scan)
    with st.container(horizontal=True):
        for k, region in enumerate(scan.regions, 1):
            with st.container(width=200, gap="xsmall"):
                picture = scan_picture(scan, outlines, focus=region, **view.drawn)
                chart(bare(picture, 200), f"close_{k}", f"Region {k}")


def scores_tab(view: GridView) -> None:
    lattice = view.scan.cells.lattice
    most = max(max(lattice.values.shape[:2]) // 2, 2)
    radius = slider(
        "Radius of the disk, in cells",
        "score_radius",
        (1, most),
        min(max(round(view.scan.best.radius), 1), most),
        1,
        width=420,
        of_data=True,
    )
    step = Step(
        "scores", gs.mmd_map, (view.data,), {"radius": radius, "clip": True, **view.options("kernel")}
    )
    picture = evidence_map(
        lattice, run(step, "Scoring every disk"), "MMD²", found_outlines(view.scan), height=480
    )
    about = (
        f"Each cell shows how much the disk around it differs from the rest. {MMD} Small disks score high "
        "by chance, so the verdict judges each size by its own standard."
    )
    chart(picture, "scores", caption=about)


def chance_tab(view: GridView) -> None:
    scan, lattice = view.scan, view.scan.cells.lattice
    grids = {"The data": lattice.values, "Shuffled": scan.surrogate(independent=True)}
    about = "Each resample shuffles the cells, and is searched just as the data were."
    if scan.correlated or scan.patterns:
        grids["As the model has it"] = watched(lambda _: scan.surrogate(), "Drawing a resample")
        about = (
            "A textbook test compares the data with shuffles. gridscan first takes out the background and "
            "what each cell's neighbours predict, and shuffles only what is left. On the right is a grid "
            "that this model could have made."
        )
    limits = colour_limits(band_values(lattice, view.drawn["band"]))
    for column, (title, values) in zip(st.columns(len(grids)), grids.items(), strict=True):
        with column:
            chart(bare(value_map(lattice, **view.drawn, values=values, limits=limits), 300), title, title)
    st.caption(f"{about} The p-value is the share of resamples that score as high as the data.")


def share_tab(view: GridView) -> None:
    share(view.source, view.step, **view.shown)
