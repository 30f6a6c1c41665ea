"""Every switch in every tab of every page, with no browser: each must hold, and the page must draw."""

from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from streamlit.testing.v1 import AppTest

import gridscan_core as gs
from pages.power.plans import UNITS

ROOT = Path(__file__).parents[2]
GRID = {"grid": "Generate", "grid_side": "24", "grid_radius": "4", "grid_mean": "2", "resamples": "199"}
SERIES = {"series": "Generate", "series_rows": "50", "series_mean": "3", "resamples": "199"}
# Where each page starts from, on data that are small. A page with examples offers the what-ifs on them.
VIEWS = {
    "a generated grid": ("lattice", GRID | {"grid_bands": "2", "click_row": "5", "click_column": "5"}),
    "a generated series": ("stream", SERIES),
    "an example series": ("stream", {"inject": "A jump", "resamples": "199"}),
    "two samples": ("two_samples", SERIES | {"samples": "Generate"}),
    "a generated map": (
        "map",
        {"map": "Generate", "map_places": "50", "map_weeks": "4", "plant": "3", "resamples": "199"},
    ),
    "a monitor": ("monitor", SERIES),
    "a monitor on an example": ("monitor", {"inject": "A jump"}),
}
# These choose other data.
DATA = {"grid", "series", "samples", "grid_example", "series_example", "samples_example", "map", "plant"}


def script(root, page):
    import runpy

    from pages.common.messages import refusals
    from pages.common.running import reserve_status
    from pages.common.view import open_view

    open_view(page)
    reserve_status()
    with refusals():
        runpy.run_path(f"{root}/pages/{page}/page.py")


def opened(page, link):
    app = AppTest.from_function(script, args=(str(ROOT), page), default_timeout=240)
    app.query_params.update(link)
    return app.run()


def address(app):
    return dict(app.session_state["view"].settings)


def probed(app):
    return next(each.value for each in app.markdown if "Probe" in each.value)


def switches(app):
    """By key: each control that chooses among a few things, and those other than its present one."""
    found = {each.key: (each, [not each.value]) for each in app.toggle}
    for each in (*app.selectbox, *app.radio, *app.segmented_control):
        found[each.key] = each, [option for option in each.options if option != each.value]
    return found


def flip_all(app, done, *, draws=True):
    """Try each position of each switch not yet `done`, and of those that this brings to light."""
    for key in [key for key in switches(app) if key not in done]:
        if key in done:
            continue
        done.add(key)
        control, others = switches(app)[key]
        first = control.value
        for position in others:
            switches(app)[key][0].set_value(position).run()
            assert not app.exception, f"{key} = {position}"
            written = str(position).lower() if isinstance(position, bool) else position
            assert address(app).get(key) in ([written], None)  # a default is left out
            assert switches(app)[key][0].value == position
            if not app.error:  # such as a matrix of distances that is none
                assert app.get("plotly_chart") or not draws, f"{key} = {position}"
                flip_all(app, done, draws=draws)
        switches(app)[key][0].set_value(first)
        app.run()


@pytest.mark.parametrize("name", VIEWS)
def test_every_switch_in_every_tab_draws(name):
    page, link = VIEWS[name]
    app, done = opened(page, link), set(DATA)
    tab_key = {"lattice": "grid", "stream": "series", "two_samples": "samples"}.get(page, page) + "_tab"
    if name.endswith(("example", "example series")):  # all but the what-ifs were tried on generated data
        done |= {key for key in switches(app) if not key.startswith("inject")} | {"theory"}
    for tab in [tab.label for tab in app.tabs]:
        app = opened(page, link | {tab_key: tab})
        assert not app.exception, tab
        assert not app.error, tab
        assert next(each for each in app.tabs if each.label == tab).children, tab
        flip_all(app, done)
    assert len(done - DATA) >= 2


def test_a_link_with_nonsense_opens_on_the_defaults():
    nonsense = {"grid_radius": "nan", "shape": "Stars", "alpha": "", "click_row": "-1", "paper_sizes": "7"}
    app = opened("lattice", GRID | nonsense | {"seed": "1e99", "grid_tab": "The paper's test", "truth": "2"})
    assert not app.exception
    assert app.slider("grid_radius").value == 8
    assert app.number_input("click_row").value is None


def test_the_boxes_of_a_what_if_are_in_the_coordinates_of_the_map():
    app = opened("lattice", {"click_row": "20", "click_column": "20", "resamples": "199"})
    across = app.number_input("click_column")
    assert f"{across.label} \\= {across.value:g}".replace("-", "\\-") in probed(app)
    across.set_value(type(across.value)(across.value + 2.2 * across.step)).run()
    assert address(app)["click_column"] == ["22"]


def test_the_probe_is_judged_at_the_chosen_level():
    link = GRID | {"click_row": "12", "click_column": "12", "grid_mean": "0"}
    for noise in range(200):
        values = gs.simulate_lattice((24, 24), radius=4, effect=0.0, rng=noise).values
        if 0.05 < gs.probe_disk(values, (12, 12), 2, n_resamples=199).pvalue <= 0.1:
            break
    for level, says in (("5%", True), ("10%", False)):
        app = opened("lattice", link | {"noise": str(noise), "alpha": level})
        assert ("no evidence" in probed(app)) == says


def test_the_monitor_hears_the_recession_in_the_jobs_example():
    app = opened("monitor", {"series_example": gs.EXAMPLES["employment"].title})
    assert app.subheader[0].value.startswith(("First alarm at 2008", "First alarm at 2009"))


def test_an_injection_of_size_zero_is_no_change():
    plain, injected = (opened("monitor", link) for link in ({}, {"inject": "A jump", "inject_effect": "0"}))
    assert injected.subheader[0].value == plain.subheader[0].value


@pytest.mark.parametrize(
    ("noise", "spread"),
    [("mixture", np.sqrt(0.9 + 0.1 * 16)), ("heavy", stats.t(3).std()), ("skewed", stats.lognorm(1).std())],
)
def test_the_unit_of_an_effect_is_not_called_the_standard_deviation_of_other_noise(noise, spread):
    assert f"{spread:.1f} units" in UNITS[noise]


@pytest.mark.parametrize("study", ["A change in a series", "A disk in a grid"])
def test_every_switch_of_a_power_study_gives_a_plan_that_can_be_simulated(study, monkeypatch):
    def try_once(_, tables, runs, show):
        simulate, _, settings = tables.args
        assert simulate(**settings[-1], rng=np.random.default_rng(0)).values.size

    monkeypatch.setattr("pages.power.runner.follow", try_once)
    app = opened("power", {"study": study})
    for key in [key for key in switches(app) if key.endswith("_noise")]:
        slow = [gs.EXAMPLES[name].title for name in ("cell", "retina", "seattle")]
        for noise in [
            each for each in switches(app)[key][0].options if each.removeprefix("Like: ") not in slow
        ]:
            switches(app)[key][0].set_value(noise).run()
            assert not app.exception, noise
            flip_all(app, {key, "study"}, draws=False)


def test_the_slides_preset_prints_our_figures_beside_theirs(monkeypatch):
    def follow(_, tables, runs, show):
        show(next(tables(runs=1)))

    monkeypatch.setattr("pages.power.presets.follow", follow)
    app = opened("power", {"study": "The slides' power tables"})
    assert [table.value.shape for table in app.table] == [(3, 5)] * 4
    assert "(0.60)" in app.table[0].value["ESPM"][1].replace("\\", "")
