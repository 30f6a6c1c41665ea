import io
import re
from functools import partial

import pandas as pd
from playwright.sync_api import expect

import gridscan_core as gs
from tests.browser.visitor import PATIENCE, Visitor

SMALL = {"power_rows": 50, "power_series_tests": "SPM"}


def await_status(visitor, pattern):
    expect(visitor.page.locator(".st-key-study_status")).to_contain_text(
        re.compile(pattern), timeout=PATIENCE
    )
    return re.search(pattern, visitor.text(".st-key-study_status"))


def numbers(visitor):
    return pd.read_csv(io.BytesIO(visitor.download("Download the numbers")))


def test_a_study_lets_others_in_and_stopping_keeps_what_is_done(visitor, browser, server):
    visitor.open("power", runs=1000)
    await_status(visitor, r"([4-9]|\d\d+) of 1,000 runs a point. About \d+")
    other = Visitor(browser, server)
    assert "Find a region" in other.open().text()
    other.close()

    visitor.page.locator(".st-key-study_status").get_by_role("button", name="Stop").click()
    done = int(await_status(visitor, r"Stopped at (\d+) of")[1])
    assert numbers(visitor)["runs"].min() == done > 0
    assert visitor.charts == 2
    assert "To catch the change 80% of the time" in visitor.verdict

    visitor.page.get_by_role("button", name="Continue").click()
    await_status(visitor, rf"^(?!{done} )\d+ of 1,000")


def test_a_link_gives_the_numbers_of_the_library(visitor):
    visitor.open("power", runs=10, seed=3, power_series_mean_reach=3.0, **SMALL)
    await_status(visitor, "Finished")
    grid, prepare = (
        {"n_rows": 50, "effect": [k / 2 for k in range(7)]},
        partial(gs.prepare_stream, n_resamples=199),
    )
    table = gs.power_study(gs.simulate_stream, gs.spm_test, grid, prepare=prepare, runs=10, rng=3)
    assert numbers(visitor)["detections"].tolist() == table["detections"].tolist()
    assert (
        f"SPM needs an effect of about {gs.smallest_detectable(table)['smallest'][0]:.2f}" in visitor.verdict
    )


def test_an_uploaded_file_is_the_noise_and_the_answer_is_in_its_units(visitor):
    name, values = "<b>flow</b> **$x$**", 100 * gs.simulate_stream(60, 1, effect=0).values[:, 0]
    visitor.open("power", runs=10, power_stream_noise="Like my own file", power_series_tests="Classical")
    visitor.upload("flow.csv", pd.DataFrame({name: values}).to_csv(index=False).encode())
    await_status(visitor, "Finished")
    smallest = re.search(rf"own units, [\d.]+ is (\d+) in {re.escape(name)}", visitor.verdict)
    assert smallest, visitor.verdict
    assert 50 < int(smallest[1]) < 160
