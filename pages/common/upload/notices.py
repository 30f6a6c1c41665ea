"""What stands above the verdict for a visitor's file: a preview, a question, or the way to another page."""

import re
from typing import Any

import streamlit as st

from gridscan_core.report.exports.preview import preview, size_text
from pages.common.text import plain
from pages.common.upload.controls import LABELS, choice_text
from pages.common.upload.inputs import carry
from pages.common.upload.kinds import KINDS
from pages.common.upload.state import HeldFile, Question

MOST_BUTTONS = 12  # more choices are easier to find in a list
PREVIEW_HEIGHT = 178  # pixels: a header and four rows


def reserve_notices() -> None:
    """Keep a place at the top of the page, for the panel in the sidebar to write to."""
    st.session_state["notices"] = st.container()


def notices() -> Any:
    return st.session_state["notices"]


def show_preview(held: HeldFile, data: Any) -> None:
    label = f"What was read from {plain(held.name)}: {size_text(data)}"
    with st.expander(label, expanded=held.is_sent, icon=":material/table_view:"):
        st.dataframe(preview(data), height=PREVIEW_HEIGHT, placeholder="missing", alt="The data as read")
        st.caption("Not as you meant it? Correct it in the sidebar, under “How the file was read”.")


def ask(held: HeldFile, question: Question) -> None:
    option, choices = question.option, question.choices
    # The name of the option is for Python's users, and the choices are on the buttons.
    text = re.sub(rf" \({option}(=\w+)?\)(: .*(?=\.$))?", "", question.text)
    with st.container(border=True, key="question"):
        st.subheader("One question about your file", anchor=False)
        st.markdown(plain(text))
        with st.container(horizontal=True):
            for k, choice in enumerate(choices[:MOST_BUTTONS]):
                label = plain(choice_text(option, choice))
                st.button(label, f"answer_{option}_{k}", on_click=held.correct, args=(option, choice))
        if len(choices) > MOST_BUTTONS:
            st.caption(f"All {len(choices):,} choices are in the sidebar, under “{LABELS[option]}”.")


def point_elsewhere(held: HeldFile, kind: str, better: str, *, may_stay: bool) -> None:
    """For a file that does not belong on this page. If it `may_stay`, it can be read here all the same."""
    with st.container(border=True, key="elsewhere"):
        st.subheader(f"This file looks like {KINDS[better].noun}", anchor=False)
        st.markdown(f"This page takes {KINDS[kind].noun}, so its verdict on the file could mislead.")
        with st.container(horizontal=True):
            carry_button(held, kind, better, type="primary")
            if may_stay:
                st.button(f"Read it as {KINDS[kind].noun} anyway", on_click=held.keep_here)


def suggest(held: HeldFile, kind: str, other: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"This file could also be {KINDS[other].noun}.", width="content")
        carry_button(held, kind, other)


def carry_button(held: HeldFile, kind: str, other: str, **style: Any) -> None:
    if st.button(f"Open it in {KINDS[other].page}", icon=":material/arrow_forward:", **style):
        carry(held, kind, other)
