"""The report and the files of a lattice scan."""

from collections.abc import Sequence

from gridscan_core.analyses.grids.probe import ProbeResult
from gridscan_core.analyses.grids.result import ScanResult
from gridscan_core.checks import choice, whole_number
from gridscan_core.report.exports import shapes, tables
from gridscan_core.report.exports.contents.parts import Contents, File, Picture
from gridscan_core.report.figures.bands import band_choices, usual_band
from gridscan_core.report.figures.distributions import chance_chart
from gridscan_core.report.figures.lattice import (
    Planted,
    inside_outside,
    layer_names,
    scan_picture,
    shown_outlines,
)
from gridscan_core.report.verdicts import verdict
from gridscan_core.report.verdicts.regions import probe_text

SCORE = "Score of the most unusual patch"
CHANCE = "Grey: the same search on rearranged cells (resamples). A score past “Needed” is a finding."


def grid_contents(
    scan: ScanResult,
    *,
    band: str | None = None,
    region: int = 1,
    layer: str = "Data",
    zoom: bool = False,
    planted: Sequence[Planted] = (),
    probe: ProbeResult | None = None,
) -> Contents:
    lattice, regions = scan.cells.lattice, scan.regions or (scan.best,)
    close = regions[whole_number("region", region, 1, len(regions)) - 1]
    bands = band_choices(close)
    index, in_colour = bands[choice("band", band or usual_band(close), bands)]
    choice("layer", layer, layer_names(scan))

    def pictures() -> list[Picture]:
        outlines = shown_outlines(scan, planted, probe)
        where = scan_picture(
            scan, outlines, layer=layer, focus=close if zoom else None, band=index, in_colour=in_colour
        )
        inside = f"Inside region {region}" if len(regions) > 1 else "Inside"
        return [
            Picture(
                "Where" if layer == "Data" else f"Where: {layer.lower()}",
                where,
                f"Probe: {probe_text(probe, scan.alpha)}" if probe else "",
            ),
            Picture(f"{inside} against outside", inside_outside(close, index)),
            Picture("The data against chance", chance_chart(scan, SCORE), CHANCE),
        ]

    files = [
        File("Mask", "mask.csv", lambda: tables.matrix_csv(tables.region_labels(scan))),
        File("Data", "grid.csv", lambda: tables.to_csv(tables.lattice_table(lattice))),
    ]
    if shapes.has_place_on_earth(scan):
        files.append(File("GeoJSON", "regions.geojson", lambda: shapes.regions_geojson(scan)))
    return Contents(
        verdict=verdict(scan),
        pictures=pictures,
        findings=tables.regions_table(scan),
        findings_name="regions.csv",
        notes=lattice.notes,
        files=files,
    )
