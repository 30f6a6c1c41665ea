"""The report and the files of a scan of a map."""

from collections.abc import Sequence

from gridscan_core.analyses.maps.result import Cluster, MapResult
from gridscan_core.checks import whole_number
from gridscan_core.report.exports import maps, tables
from gridscan_core.report.exports.contents.parts import Contents, File, Picture
from gridscan_core.report.figures.distributions import chance_chart
from gridscan_core.report.figures.maps import PlantedCluster, cluster_map, inside_outside, timeline
from gridscan_core.report.verdicts import verdict
from gridscan_core.report.verdicts.maps import during

SCORE = "Score of the strongest window"
CHANCE = "Grey: the same search on maps with no cluster (resamples). A score past “Needed” is a finding."


def map_contents(scan: MapResult, *, region: int = 1, planted: Sequence[PlantedCluster] = ()) -> Contents:
    close = chosen_cluster(scan, region)

    def pictures() -> list[Picture]:
        detail = [detail_picture(scan, close)] if close else []
        return [where_picture(scan, close, planted), *detail, chance_picture(scan)]

    files = [
        File("Places", "places.csv", lambda: tables.to_csv(maps.places_table(scan))),
        File("Data", "map.csv", lambda: tables.to_csv(maps.records_table(scan.places))),
    ]
    if scan.places.degrees:
        files.append(File("GeoJSON", "clusters.geojson", lambda: maps.clusters_geojson(scan)))
    return Contents(
        verdict=verdict(scan),
        pictures=pictures,
        findings=maps.clusters_table(scan),
        findings_name="clusters.csv",
        notes=scan.places.notes,
        files=files,
    )


def chosen_cluster(scan: MapResult, number: int) -> Cluster | None:
    return scan.shown[whole_number("region", number, 1, len(scan.shown)) - 1] if scan.shown else None


def where_picture(scan: MapResult, close: Cluster | None, planted: Sequence[PlantedCluster] = ()) -> Picture:
    places = scan.places
    size = {"poisson": "population", "bernoulli": "trials", "values": "number of measurements"}[places.model]
    period = f" The colours are those {during(close, places)}." if close and close.period else ""
    caption = f"Each dot is a place, sized by its {size}. Orange rims mark the places in a window.{period}"
    return Picture("Where", cluster_map(scan, close, planted), caption)


def detail_picture(scan: MapResult, close: Cluster, height: int = 300) -> Picture:
    if close.period:
        return Picture("When", timeline(scan, close, height=height), "Orange: the window's own periods.")
    return Picture("Inside the window", inside_outside(scan, close, height=height))


def chance_picture(scan: MapResult, height: int = 320) -> Picture:
    return Picture("The data against chance", chance_chart(scan, SCORE, height=height), CHANCE)
