"""A map's clusters and places, as tables and for a map program."""

import json
import math
from typing import Any

import numpy as np
import pandas as pd

from gridscan_core.analyses.maps.result import Cluster, MapResult
from gridscan_core.errors import InputError
from gridscan_core.places import Places
from gridscan_core.report.exports.globe import DECIMALS, multipolygon
from gridscan_core.report.exports.shapes import what_if_property
from gridscan_core.report.verdicts.maps import evidence, named_places
from gridscan_core.report.verdicts.words import when


def clusters_table(scan: MapResult) -> pd.DataFrame:
    """A row for each cluster that the verdict speaks of."""
    rows = [_row(scan, k, cluster) for k, cluster in enumerate(scan.shown, 1)]
    return pd.DataFrame(rows, columns=None if rows else ["cluster"])


def _row(scan: MapResult, number: int, cluster: Cluster) -> dict[str, Any]:
    places = scan.places
    row: dict[str, Any] = {
        "cluster": number,
        "where": named_places(cluster, places),
        "places": len(cluster.indices),
    }
    if cluster.period:
        row |= {"from": when(cluster.period[0]), "to": when(cluster.period[1])}
    row |= {"shape": cluster.shape, "radius" + " in km" * places.degrees: float(f"{cluster.radius:.3g}")}
    if places.model == "values":
        row["how it differs"] = evidence(cluster, places)
    else:
        row |= {
            "observed": cluster.observed,
            "expected": round(cluster.expected, 2),
            "relative risk": round(cluster.relative_risk, 3),
            "log-likelihood ratio": round(cluster.log_likelihood_ratio, 3),
        }
    return row | {
        "published " * bool(scan.uneven) + "p-value": cluster.pvalue,
        "significant": bool(scan.regions),
    }


def places_table(scan: MapResult) -> pd.DataFrame:
    """A row for each place, over all the periods, with the number of the cluster that holds it."""
    places = scan.places
    observed, people = (places.total(part).sum(axis=1) for part in (places.outcome, places.population))
    table = pd.DataFrame({"place": places.names} if places.names else {"row": places.first_rows()})
    table = table.assign(
        **dict(zip(("longitude", "latitude") if places.degrees else "xy", (places.x, places.y), strict=True))
    )
    if places.model == "values":
        table = table.assign(measurements=people.astype(int), mean=observed / people.clip(1))
    else:
        expected = scan.expected.sum(axis=1)
        table = table.assign(observed=observed.astype(int), expected=expected)
        table["observed over expected"] = observed / np.where(expected > 0, expected, np.nan)
    numbers = np.full(len(places), np.nan)
    for number, cluster in enumerate(scan.shown, 1):
        numbers[cluster.indices] = number
    return table.assign(**{"cluster" if scan.regions else "candidate": pd.array(numbers, "Int64")})


def clusters_geojson(scan: MapResult) -> str:
    """Each cluster's window as a polygon, and each of its places as a point, as RFC 7946 prescribes."""
    places = scan.places
    if not places.degrees:
        raise InputError("GeoJSON needs longitudes and latitudes, and these places lie on a plane.")
    features, marks = [], what_if_property(places.notes)
    for number, cluster in enumerate(scan.shown, 1):
        row = {
            name: None if value == math.inf else value for name, value in _row(scan, number, cluster).items()
        }
        features.append(_feature(_window(cluster), row | marks))
        for place in cluster.indices:
            own = {"cluster": number, "significant": row["significant"], "place": places.called([place])[0]}
            features.append(_feature(_point(places.x[place], places.y[place]), own | marks))
    return json.dumps({"type": "FeatureCollection", "features": features}, allow_nan=False)


def _feature(geometry: dict[str, Any], properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def _point(longitude: float, latitude: float) -> dict[str, Any]:
    return {"type": "Point", "coordinates": [round((longitude + 180) % 360 - 180, DECIMALS), latitude]}


def _window(cluster: Cluster) -> dict[str, Any]:
    return multipolygon([[cluster.outline]]) if cluster.radius else _point(*cluster.center)


def records_table(places: Places, most: int | None = None) -> pd.DataFrame:
    """The rows as they were read, or the first `most`, in a form that `read_map` takes."""
    place, columns = places.place[:most], places.columns
    parts = [("place", np.array(places.names, object)[place])] if places.names else []
    parts += [(columns["x"], places.x[place]), (columns["y"], places.y[place])]
    if places.periods is not None:
        parts.append((str(places.periods.name), places.periods[places.period[:most]].to_numpy()))
    if places.adjusted_for:
        parts.append(("stratum", places.stratum[:most] + 1))
    parts.append((columns["outcome"] if places.model == "values" else "cases", places.outcome[:most]))
    if places.model != "values":
        parts.append(("population" if places.model == "poisson" else "trials", places.population[:most]))
    names = pd.Series([name for name, _ in parts])
    names = names.mask(names.duplicated(), names + " (2)")
    return pd.DataFrame(dict(zip(names, (values for _, values in parts), strict=True)))
