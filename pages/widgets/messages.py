"""Verdicts, and refusals of bad input."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from gridscan_core.errors import InputError
from gridscan_core.verdicts import Verdict
from pages.widgets.text import plain

BADGES = {
    "found": ":orange-badge[:material/radar: Found]",
    "no evidence": ":gray-badge[:material/remove: No evidence]",
    "undecided": ":gray-badge[:material/help: Cannot decide]",
}
P_VALUE = (
    "The p-value, p, is how often chance alone would give something at least this striking. The smaller it "
    "is, the stronger the evidence. A large one does not show that nothing is there."
)


@contextmanager
def refusals() -> Iterator[None]:
    """Show bad input as its message alone, and go on after the block."""
    try:
        yield
    except InputError as error:
        st.error(plain(error), icon=":material/error:")


def show_verdict(verdict: Verdict) -> None:
    with st.container(border=True, key="verdict", gap="xsmall"):
        st.subheader(plain(verdict.headline), anchor=False, help=P_VALUE)
        st.markdown(f"{BADGES[verdict.status]} {plain(' '.join(verdict.details))}")
        if verdict.dependence:
            st.caption(plain(verdict.dependence))
