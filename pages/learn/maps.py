"""A lesson on why cases must be set against people."""

import streamlit as st

import gridscan_core as gs
from gridscan_core import lessons
from gridscan_core.io.log import counted
from gridscan_core.report.exports.recipe import Step
from gridscan_core.report.figures.maps import counts_map, found_rings, planted_ring, rates_map
from gridscan_core.report.verdicts.words import p_text
from pages.common.charts import chart
from pages.common.controls import slider
from pages.common.running import run
from pages.learn.frame import ask, conclude, new_noise

HEIGHT = 370
AXES = {"xaxis_visible": False, "yaxis_visible": False, "showlegend": False, "margin_t": 8}


def counts() -> None:
    with ask(
        "Where are the most cases? And does that matter?",
        "Larger dots hold more people. The risk is the same everywhere, except in the green circle.",
    ):
        risk = slider("Relative risk in the circle", "counts_risk", (1.0, 4.0), 2.5, 0.1, width=280)
        seed = new_noise("counts_noise", 8)
    simulation = Step("simulated", gs.simulate_map, (200, 1), {"risk": risk, "rng": seed})
    data = Step("data", gs.read_map, (simulation["table"],))
    alone = Step("counted", lessons.without_population, (data,))
    truth, places = run(simulation), run(data)
    naive = run(Step("scan", gs.scan_map, (alone,), {"dependence": "none", "shape": "disk"}), "Scanning")
    fair = run(Step("scan", gs.scan_map, (data,)), "Scanning")
    circle = [planted_ring(places, truth.center, len(truth.members))] * (risk > 1)
    panels = (
        (counts_map, naive, "counts", "Cases alone"),
        (rates_map, fair, "rates", "Cases against population"),
    )
    for column, (draw, scan, key, title) in zip(st.columns(2), panels, strict=True):
        with column:
            figure = draw(places, [*found_rings(scan), *circle], height=HEIGHT).update_layout(AXES)
            chart(figure, key, f"{title}: {p_text(scan.pvalue)}")
    hit = any(set(cluster.members) & set(truth.members) for cluster in fair.regions) and risk > 1
    ours = "finds the district" if hit else "raises a false alarm" if fair.regions else "finds no cluster"
    district = set(truth.members) if risk > 1 else set()
    towns = sum(2 * len(district.intersection(each.members)) < len(each.members) for each in naive.regions)
    conclude(
        f"Counting alone gives {counted(towns, 'cluster')} (orange) of mostly ordinary places. With the "
        f"population, gridscan {ours}.",
        "A map of counts is a map of where people live. Compare the cases with those that the people there "
        "would be expected to have.",
        "map",
        map="Generate",
        map_risk=risk,
        noise=seed,
    )
