import json

import gridscan_core as gs
from tests.browser.visitor import middle


def test_a_click_plants_a_cluster_that_leaves_as_geojson(visitor):
    visitor.open("map", resamples=199, map_tab="Share")
    assert "Rates are uneven, and highest in Robeson" in visitor.verdict
    with visitor.acting() as page:
        spot = middle(page.locator(".st-key-chart_map .point").first)
        page.mouse.move(*spot)
        page.locator(".hovertext").wait_for()
        page.mouse.click(*spot)
    assert "What if: One cluster stands out" in visitor.verdict
    features = json.loads(visitor.download("GeoJSON"))["features"]
    assert "Mecklenburg" in [feature["properties"].get("place") for feature in features]


def test_cases_and_people_on_the_grids_page_are_carried_to_the_maps(visitor):
    truth = gs.simulate_map(40, size=3, risk=5.0)
    visitor.open("lattice", grid="Upload").upload("towns.csv", truth.table.to_csv(index=False).encode())
    visitor.click("Open it in Maps")
    assert all(name in visitor.verdict for name in truth.members)
