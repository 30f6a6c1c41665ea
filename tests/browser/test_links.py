"""A link restores the view, Back returns to it, and a view holds only its own state."""

import re

import pandas as pd

import gridscan_core as gs

SMALL = {"grid": "Generate", "grid_side": "24", "grid_radius": "4", "resamples": "199"}
# What each lesson's link must set, among other things.
LESSONS = {
    "Spot it": {"grid_side": "32"},
    "Shuffle": {"click_radius": "5"},
    "Search": {"grid_mean": "0.0"},
    "Shape": {"grid_change": "Two humps"},
    "Size": {"risk": "true"},
    "Pairs": {"series_rows": "50"},
    "Promises": {"series_tab": "Other tests"},
    "Smooth noise": {"grid_smooth": "1.5"},
}
CELLS = """() => [...document.querySelectorAll('.js-plotly-plot')].flatMap(chart => chart._fullData)
    .filter(trace => trace.type === 'heatmap').map(trace => Math.round(1e4 * trace.z[0][1]))"""


def grid_file(seed):
    values = gs.simulate_lattice((16, 16), effect=0, radius=3, rng=seed).values
    return pd.DataFrame(values).to_csv(index=False, header=False).encode()


def test_each_lesson_leads_to_its_own_data_and_back_in_one_visit(visitor):
    visitor.open("lattice", **SMALL, kernel="Laplacian").go("Learn")
    with visitor.acting() as page:
        page.get_by_role("radio", name="A", exact=True).click()
    assert "The test finds" in visitor.text(".st-key-takeaway")
    for lesson, settings in LESSONS.items():
        if lesson != "Spot it":
            visitor.click(lesson)
        if lesson == "Promises":
            visitor.click("5%")
            assert "for a promised 5%, and JJS" in visitor.text(".st-key-takeaway")
        question, address, grids = visitor.text("h2"), visitor.page.url, visitor.page.evaluate(CELLS)
        link = visitor.page.get_by_role("link", name="Open this in the full page").get_attribute("href")

        visitor.click("Open this in the full page")
        assert visitor.page.url.partition("?")[2] == link.partition("?")[2], "nothing is inherited"
        assert settings.items() <= visitor.settings.items()
        assert visitor.verdict
        assert visitor.errors == []
        assert not grids or visitor.page.evaluate(CELLS)[0] in grids, lesson

        visitor.back()
        assert (visitor.text("h2"), visitor.page.url) == (question, address)
    visitor.back()
    assert visitor.settings == SMALL | {"kernel": "Laplacian"}
    assert "around row" in visitor.verdict


def test_a_link_copied_after_other_pages_and_tabs_reopens_the_view(visitor):
    visitor.open("lattice", **SMALL, grid_tab="Score map")
    visitor.nudge("Effect", "End")
    visitor.nudge("Radius of the disk, in cells", "Home")
    visitor.tab("Resamples")
    verdict, settings = visitor.verdict, visitor.settings
    assert settings == SMALL | {"grid_mean": "3", "score_radius": "1", "grid_tab": "Resamples"}

    visitor.go("Home")
    assert visitor.settings == {}
    visitor.go("Grids")
    assert (visitor.verdict, visitor.settings) == (verdict, settings)

    visitor.leave()
    visitor.open("lattice", **settings).tab("Score map")
    radius = visitor.page.get_by_role("group", name="Radius of the disk, in cells").get_by_role("slider")
    assert (visitor.verdict, radius.input_value()) == (verdict, "1")


def test_a_planted_disk_is_marked_in_downloads_and_leaves_with_its_file(visitor, tmp_path):
    what_if = {"click": "Plants a disk", "click_row": 8, "click_column": 8, "click_radius": 4}
    visitor.open("lattice", grid="Upload", grid_tab="Share", resamples=199, click_effect=4, **what_if)
    visitor.upload("first.csv", grid_file(0))
    assert re.match("What if: .* around row 8, column 8", visitor.verdict)
    findings = visitor.save("Findings", tmp_path)
    assert findings.name == "what-if-regions.csv"
    assert "was planted" in pd.read_csv(findings)["what if"][0]
    visitor.click("Pin this run")
    assert "Pinned" in visitor.text()

    visitor.upload("first.csv", grid_file(1))
    visitor.page.get_by_text("Pin this run").first.wait_for()
    assert "What if" not in visitor.verdict
    assert not [key for key in visitor.settings if key.startswith("click")]
