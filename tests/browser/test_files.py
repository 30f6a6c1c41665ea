"""A file finds its page, and its questions have buttons."""

import numpy as np
import pandas as pd

VALUES = np.random.default_rng(0).normal(50, 2, 96).round(1)


def test_the_home_page_opens_a_file_and_a_button_answers_its_question(visitor):
    flow = np.where(np.arange(96) % 20 == 3, -1, VALUES)
    visitor.open().upload(
        "river.csv", pd.DataFrame({"year": range(1901, 1997), "flow": flow}).to_csv().encode()
    )
    assert "/stream" in visitor.page.url
    assert "-1 can be a code" in visitor.text(".st-key-question")
    visitor.click("Codes for “missing”")
    assert "What was read from river.csv: 96 rows, 1 variable" in visitor.text()
    assert "Read -1 as missing, in 5 cells" in visitor.verdict


def test_a_file_on_the_wrong_page_is_carried_to_the_right_one(visitor):
    plate = pd.DataFrame(VALUES.reshape(8, 12), [*"ABCDEFGH"], range(1, 13))
    visitor.open("stream", series="Upload").upload("plate.csv", plate.to_csv().encode())
    assert visitor.charts == 0
    with visitor.acting() as page:
        page.get_by_role("button", name="Open it in Grids").click()
    assert "8 × 12 cells" in visitor.verdict
    visitor.back()
    assert visitor.page.url.endswith("/stream?series=Upload")
