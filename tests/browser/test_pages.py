import io

import networkx as nx
import numpy as np
import pandas as pd
from playwright.sync_api import expect

import gridscan_core as gs
from tests.browser.visitor import middle

HOSTILE = "<img src=//x.invalid/a> ![b](//x.invalid/b) $c$"


def lattice_verdict(values):
    return gs.verdict(gs.scan_lattice(values)).headline


def series_file(name="flow"):
    values = gs.simulate_stream(80, 2, effect=4.0, start=50).values
    return (
        pd.DataFrame({"year": range(1901, 1981), name: values[:, 0], "rain": values[:, 1]})
        .to_csv(index=False)
        .encode()
    )


def test_a_picture_on_the_home_page_leads_to_a_finished_example(visitor):
    with visitor.open().acting() as page:
        page.mouse.click(*middle(page.get_by_test_id("stPlotlyChart").first))
    assert lattice_verdict(gs.load_example("snow")) in visitor.verdict
    visitor.tab("The paper's test")
    assert "Theorem 1" in visitor.text()


def test_a_link_restores_the_view_and_a_slider_changes_link_and_verdict(visitor):
    visitor.open("lattice", grid="Generate", grid_mean=1.5, grid_radius=5, noise=3, truth="true")
    assert lattice_verdict(gs.simulate_lattice(effect=1.5, radius=5, rng=3).values) in visitor.verdict
    assert "Planted" in visitor.text(".st-key-chart_map")
    visitor.click("Pin this run")
    visitor.nudge("Effect", "Home")
    assert "grid_mean=0" in visitor.page.url
    assert "No evidence of an anomaly" in visitor.verdict
    assert "One region stands out" in visitor.text()  # the pinned run


def test_a_click_on_the_map_probes_and_plants(visitor):
    visitor.open("lattice", grid="Generate", grid_mean=0.0, grid_side=24)
    box = visitor.page.locator(".st-key-chart_map .nsewdrag").bounding_box()
    cell = box["x"] + box["width"] * 15.5 / 24, box["y"] + box["height"] * 6.5 / 24
    with visitor.acting() as page:
        page.mouse.move(*cell)
        page.locator(".hovertext").wait_for()
        page.mouse.click(*cell)
    assert "cells around row 6, column 15 have p" in visitor.text()
    assert "No evidence" in visitor.verdict
    visitor.click("Plants a disk")
    visitor.nudge("By", "End")
    assert "around row 6, column 15" in visitor.verdict


def test_an_upload_stays_text_outlasts_a_change_of_page_and_can_be_taken_away(visitor, tmp_path):
    visitor.open("stream", series="Upload", series_tab="Share")
    assert "upload the same file" in visitor.text()
    visitor.upload("river.csv", series_file(HOSTILE))
    assert "The series changes at 1951" in visitor.verdict
    assert HOSTILE in visitor.verdict
    assert HOSTILE in visitor.text(".st-key-chart_series")

    assert pd.read_csv(io.BytesIO(visitor.download("Findings")))["at"].tolist() == [1951]
    assert nx.read_graphml(io.BytesIO(visitor.download("Pairs"))).number_of_edges() >= 38
    (report := tmp_path / "report.html").write_bytes(visitor.download("Report"))
    visitor.go("Two samples")
    assert "“before” and “after” differ" in visitor.verdict
    visitor.page.goto(report.as_uri())
    expect(visitor.page.locator(".js-plotly-plot")).to_have_count(5)
    assert HOSTILE in visitor.text(".verdict")


def test_bad_input_shows_its_cause_and_nothing_else(visitor):
    visitor.open("lattice", grid="Upload")
    visitor.upload("flat.csv", pd.DataFrame(np.full((6, 6), 2.5)).to_csv(index=False, header=False).encode())
    assert len(visitor.errors) == 1
    assert "same value" in visitor.errors[0]
    assert visitor.charts == 0


def test_slow_work_shows_progress_and_a_first_look_and_gives_way_to_a_change(visitor):
    visitor.open("lattice", grid="Generate", grid_side=24, resamples=9999)
    visitor.page.get_by_text("More about the grid").click()
    side = visitor.page.get_by_role("slider", name="Cells a side")
    side.press("End")  # many minutes of work
    expect(visitor.page.get_by_role("progressbar")).to_be_visible(timeout=60_000)
    expect(visitor.page.get_by_text("A first look,")).to_be_visible(timeout=60_000)
    visitor.click("Example")
    expect(visitor.page.locator(".st-key-verdict")).to_contain_text("deaths", timeout=60_000)


def test_two_samples_opens_cold(visitor):
    visitor.open("two-samples", samples_tab="Distances", links="A matching")
    assert "The five groups differ" in visitor.verdict
    assert "join “sun” and “fog”" in visitor.text()
    assert visitor.charts == 3


def test_the_shuffle_lesson_counts(visitor):
    visitor.open("learn", lesson="Shuffle", shuffles=7).click("Add 10")
    assert "of 17 shuffles" in visitor.text(".st-key-takeaway")
