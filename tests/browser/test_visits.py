"""An upload leaves the server's memory after its tab is closed, though no other visitor comes."""

import time
from subprocess import PIPE

import pandas as pd

import gridscan_core as gs
from tests.browser.census import MARK
from tests.browser.visitor import Visitor, serve

KEPT = 2  # seconds, in place of two minutes


def copies(process):
    print(file=process.stdin, flush=True)
    return next(int(line.split()[1]) for line in process.stdout if line.startswith("count"))


def test_an_upload_and_its_downloads_go_with_the_tab(browser):
    flag, pipes = f"--server.disconnectedSessionTTL={KEPT}", {"stdin": PIPE, "stdout": PIPE, "text": True}
    with serve(flag, module="tests.browser.census", **pipes) as (address, process):
        visitor = Visitor(browser, address).open("stream", series="Upload", series_tab="Share", resamples=199)
        table = pd.DataFrame({MARK: gs.simulate_stream(40, 1, effect=4.0).values[:, 0]})
        visitor.upload("mine.csv", table.to_csv(index=False).encode())
        assert MARK.encode() in visitor.download("Report")
        assert copies(process) > 0

        visitor.close()
        for _ in range(10):  # a busy machine may be late
            time.sleep(KEPT)
            if not (left := copies(process)):
                break
        assert left == 0
