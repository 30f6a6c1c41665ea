import io

from streamlit.testing.v1 import AppTest

from gridscan_core.io import read_lattice, read_stream
from pages.common.upload.state import HeldFile
from pages.common.upload.templates import lattice_template, stream_template

TWO_YEARS = "row,col,year,z\n" + "".join(
    f"{i},{j},{year},{i * j + year / 7}\n" for year in (1990, 1991) for i in range(3) for j in range(4)
)


def page():
    import streamlit as st

    from pages.common.messages import refusals
    from pages.common.upload.notices import reserve_notices
    from pages.common.upload.panel import upload_lattice

    reserve_notices()
    with refusals():
        st.session_state.result = None if st.session_state.get("away") else upload_lattice()


def pasted(text):
    app = AppTest.from_function(page, default_timeout=30).run()
    return app.text_area[0].set_value(text).run()


def test_several_grids_prompt_for_the_choice_of_one():
    app = pasted(TWO_YEARS)
    assert not app.error
    assert "several grids" in app.markdown[0].value
    app.button(key="answer_where_1").click().run()
    upload = app.session_state.result
    assert (upload.data.values.shape, upload.options) == ((3, 4), {"where": (("year", "1991"),)})


def test_an_upload_outlives_its_widgets_and_is_read_once():
    app = pasted(lattice_template())
    first = app.session_state.result.data
    for app.session_state.away in (True, False):
        app.run()
    assert app.session_state.result.data is first
    assert app.button(key="upload_lattice_remove").click().run().session_state.result is None


def test_the_digest_follows_bytes_and_options():
    files = [HeldFile("a", b"1\n5"), HeldFile("a", b"1\n6"), HeldFile("a", b"1\n5", {"missing": 5})]
    assert len({held.read(read_stream).digest for held in files}) == 3


def test_a_new_sheet_voids_the_choice_of_columns():
    held = HeldFile("a", b"", {"columns": ("a",), "missing": "-9"})
    held.correct("sheet", "two")
    assert held.options == {"missing": "-9", "sheet": "two"}


def test_the_templates_can_be_read():
    assert read_lattice(io.BytesIO(lattice_template().encode())).values.shape == (12, 12)
    assert read_stream(io.BytesIO(stream_template().encode())).columns == ("temperature", "flow")
