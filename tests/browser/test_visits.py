"""An upload leaves the server's memory after its tab is closed, though no other visitor comes."""

import time

import pandas as pd

import gridscan_core as gs
from tests.browser.census import MARK


def copies(process):
    print(file=process.stdin, flush=True)
    return next(int(line.split()[1]) for line in process.stdout if line.startswith("count"))


def test_an_upload_and_its_downloads_go_with_the_tab(visitor, served):
    _, process = served
    visitor.open("stream", series="Upload", series_tab="Share", resamples=199)
    table = pd.DataFrame({MARK: gs.simulate_stream(40, 1, effect=4.0).values[:, 0]})
    visitor.upload("mine.csv", table.to_csv(index=False).encode())
    assert MARK.encode() in visitor.download("Report")
    assert copies(process) > 0

    visitor.leave()
    for _ in range(4):  # a busy machine may be late
        time.sleep(5)
        if not (left := copies(process)):
            break
    assert left == 0
