"""Verdicts, and refusals of bad input."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from gridscan_core.errors import InputError
from gridscan_core.report.verdicts import Verdict
from pages.common.text import plain

BADGES = {
    "found": ":orange-badge[:material/radar: Found]",
    "no evidence": ":gray-badge[:material/remove: No evidence]",
    "uneven": ":blue-badge[:material/landscape: Uneven]",
    "undecided": ":gray-badge[:material/help: Cannot decide]",
}
P_VALUE = (
    "The p-value, p, is how often chance alone would give something at least this striking. The smaller it "
    "is, the stronger the evidence. A large one does not show that nothing is there."
)
TERMS = {
    "relative risk": "The relative risk is the rate inside over the rate outside: 2 means twice as likely.",
    "median": "The median is the middle value: half lie below it.",
    "standard deviation": "The standard deviation is a value's typical distance from the mean.",
    "interquartile range": "The interquartile range is the width of the middle half of the values.",
    "correlation": "Correlation is how closely two variables move together, from −1 to 1.",
}


@contextmanager
def refusals() -> Iterator[None]:
    """Show bad input as its message alone, and go on after the block."""
    try:
        yield
    except InputError as error:
        st.error(plain(error), icon=":material/error:")


def show_what_if(planted: str) -> None:
    if planted:
        st.markdown(f":green-badge[:material/science: What if] {plain(planted)}")


def show_verdict(verdict: Verdict, key: str = "verdict") -> None:
    details = " ".join(verdict.details)
    about = "\n\n".join([P_VALUE, *(meaning for term, meaning in TERMS.items() if term in details)])
    with st.container(border=True, key=key, gap="xsmall"):
        st.subheader(plain(verdict.headline), anchor=False, help=about)
        st.markdown(f"{BADGES[verdict.status]} {plain(details)}")
        show_what_if(verdict.what_if)
        if verdict.dependence:
            st.caption(plain(verdict.dependence))
        if verdict.scope:
            st.caption(plain(verdict.scope))
