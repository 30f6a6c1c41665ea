from streamlit.testing.v1 import AppTest


def page():
    import streamlit as st

    from pages.common.controls import choose

    choose("Groups", "groups", {name: name for name in st.session_state.get("names", ["split"])})


def test_a_control_follows_the_default_of_new_data_unless_it_was_moved():
    app = AppTest.from_function(page, default_timeout=30).run()
    app.session_state.names = ["arm", "split"]
    assert app.run().selectbox[0].value == "arm"
    app.selectbox[0].set_value("split").run()
    app.session_state.names = ["site", "split"]
    assert app.run().selectbox[0].value == "split"
