import re

import pytest

from pages.common.text import plain


@pytest.mark.parametrize("text", ["![a](b.png)", "<b>$x$</b>", "# `a` *b* _c_ \\", ":red[a]"])
def test_every_mark_is_escaped(text):
    assert not re.search(r"[^\w\s]", re.sub(r"\\.", "", plain(text)))
    assert re.sub(r"\\(.)", r"\1", plain(text)) == text


@pytest.mark.parametrize(
    "text", [":+1:", ":material/home:", "www.a.invalid", "http://a", "a@b.invalid", "->"]
)
def test_what_streamlit_finds_after_unescaping_is_broken_invisibly(text):
    shown = plain(text).replace("\\", "")
    assert text not in shown
    assert shown.replace("\u2060", "") == text


def test_ordinary_text_gains_no_hidden_characters():
    assert "\u2060" not in plain("Row 3: -1.5 at 12:30, in a-b.csv")
