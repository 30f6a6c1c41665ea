import pandas as pd
from playwright.sync_api import expect

import gridscan_core as gs
from tests.browser.visitor import PATIENCE

MARKUP = "<b>x</b> ![y](y.png) $z$"


def test_a_link_shows_the_delay_and_skip_ends_the_replay(visitor):
    visitor.open("monitor", series="Generate", series_mean=2.0, series_start=80, run_length=200)
    rows = gs.simulate_stream(200, 3, effect=2.0, start=160).values
    headline = f"The alarm came {gs.replay_stream(rows, baseline=70, run_length=200).delay(160)} rows into"
    assert headline in visitor.verdict
    assert visitor.charts == 2

    verdict = visitor.page.locator(".st-key-verdict")
    verdict.get_by_role("button", name="Replay").click()
    expect(verdict).to_contain_text("No alarm in", timeout=PATIENCE)
    verdict.get_by_role("button", name="Skip to the end").click()
    expect(verdict.get_by_role("button", name="Replay")).to_be_visible(timeout=PATIENCE)
    visitor.page.wait_for_timeout(1_000)  # in which a replay that had started again would show
    assert headline in visitor.verdict
    assert "Skip" not in visitor.verdict


def test_an_uploaded_file_is_watched_and_its_names_stay_text(visitor):
    values = gs.simulate_stream(160, 1, effect=4.0, start=100).values[:, 0]
    frame = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=160), MARKUP: values})
    visitor.open("monitor", series="Upload", run_length="2,000")
    visitor.upload("days.csv", frame.to_csv(index=False).encode())
    assert "First alarm at 2024-04-1" in visitor.verdict
    assert f"the level of {MARKUP} had risen" in visitor.verdict
    assert MARKUP in visitor.text(".st-key-chart_watched")
    with visitor.acting() as page:
        page.get_by_role("slider", name="Baseline").press("End")
    assert "The baseline itself seems to change, at 2024-04-10" in visitor.text()
